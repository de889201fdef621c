"""The report's speed against cocopp's: `python -m benchmarks.report_speed [FOLDER]`.

Each command runs in a new process, and is timed in CPU seconds from start to exit, children included.
The stores are kept in FOLDER if one is given, and are made only if they are not there.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.measuring import verdict
from lowbudget.core.component import Optimizer
from lowbudget.core.objective import Objective
from lowbudget.core.spec import RunSpec, choose_optimizer, shipped_problem
from lowbudget.execution.run import run
from lowbudget.store.runs import Store
from tests.store.offline_cocopp import cocopp_command

_LOWBUDGET = [sys.executable, "-m", "lowbudget"]


@dataclass(frozen=True)
class Climber(Optimizer):
    """A (1+1) evolution strategy: cheap, and with as many improvements in a run as a good optimizer."""

    step: float

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        x, best, step = objective.x0, np.inf, self.step
        for move in rng.standard_normal((objective.remaining, objective.dim)):
            if (value := objective(x + step * move)) < best:
                x, best, step = np.clip(x + step * move, -5, 5), value, step * 1.5
            else:
                step *= 0.9


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def make_store(folder: Path, optimizers: int, dims: tuple[int, ...], seeds: int) -> int:
    """Real runs on the 24 functions at 10·D. Returns their number."""
    store = Store(folder)
    if not store.files():
        problems = [shipped_problem(f"bbob/f{number}", dim=dim) for number in range(1, 25) for dim in dims]
        for number, step in enumerate(np.geomspace(2, 0.01, optimizers)):
            config = {"_target_": "benchmarks.report_speed.Climber", "step": float(step)}
            optimizer = choose_optimizer(f"climber{number}", config, config)
            cases = itertools.product(problems, range(seeds))
            store.add(run(RunSpec(optimizer, each, 10 * each.config["dim"], seed)) for each, seed in cases)
    return len(store.read().records)


def cost_of(command: list[str], folder: Path) -> Cost:
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed in {folder}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(folder: Path) -> bool:
    few = make_store(folder / "small", 2, (2, 5), 15)
    many = make_store(folder / "large", 30, (2, 3, 5, 10, 20, 40), 7)
    cost_of([*_LOWBUDGET, "export", "store=small", "format=coco", "out=exdata"], folder)
    small = cost_of([*_LOWBUDGET, "report", "store=small", "figures=false"], folder)
    large = cost_of([*_LOWBUDGET, "report", "store=large", "figures=false"], folder)
    page = (folder / "large/report/index.html").stat().st_size / 1e6
    drawn = cost_of([*_LOWBUDGET, "report", "store=small"], folder).seconds - small.seconds
    count = len(list((folder / "small/report/figures").glob("*.pdf")))
    print(f"{count} figures for {few:,} runs, as PDF and PNG: {drawn:.1f} s")
    baseline = cost_of(cocopp_command("cocopp.main('exdata/climber0 exdata/climber1')"), folder).seconds
    print(f"cocopp on {few:,} runs: {baseline:.1f} s")
    speed, share = baseline / small.seconds, large.seconds / baseline
    met = [
        verdict(f"{few:,} runs", f"{small.seconds:.2f} s, {speed:.1f} times as fast", "20", speed >= 20),
        verdict(f"{many:,} runs", f"{large.seconds:.1f} s, {share:.2f} of cocopp's", "0.25", share <= 0.25),
        verdict("Their page", f"{page:.1f} MB", "under 10", page < 10),
        verdict("Their memory", f"{large.megabytes:.0f} MB", "under 2,000", large.megabytes < 2000),
    ]
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not measure(Path(sys.argv[1] if sys.argv[1:] else scratch)))
