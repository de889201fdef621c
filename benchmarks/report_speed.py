"""The report's speed against cocopp's: `python -m benchmarks.report_speed [FOLDER]`.

Both make all their usual output, figures included, from the same runs. Each command runs in a new process,
and is timed in CPU seconds from start to exit, children included. The report is timed before and after
cocopp, which takes over a minute. The store is kept in FOLDER if one is given.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measuring import verdict
from lowbudget.core.component import Optimizer
from lowbudget.core.objective import Objective
from lowbudget.core.spec import RunSpec, choose_optimizer, shipped_problem
from lowbudget.core.suite import BBOB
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


def make_store(folder: Path) -> None:
    """1,440 real runs: two optimizers on the 24 functions in 2-D and 5-D, at 10·D with 15 seeds."""
    store = Store(folder)
    problems = [shipped_problem(name, dim=dim) for name in BBOB.members for dim in (2, 5)]
    for number, step in enumerate((2.0, 0.01)):
        config = {"_target_": "benchmarks.report_speed.Climber", "step": step}
        optimizer = choose_optimizer(f"climber{number}", config, config)
        cases = itertools.product(problems, range(15))
        store.add(run(RunSpec(optimizer, each, 10 * each.config["dim"], seed)) for each, seed in cases)


def seconds_of(command: list[str], folder: Path) -> float:
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed in {folder}")
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path) -> bool:
    if not (folder / "outputs").exists():
        make_store(folder / "outputs")
    seconds_of([*_LOWBUDGET, "export", "format=coco", "out=exdata"], folder)
    whole = [seconds_of([*_LOWBUDGET, "report"], folder) for _ in range(2)]
    baseline = seconds_of(cocopp_command("cocopp.main('exdata/climber0 exdata/climber1')"), folder)
    bare = seconds_of([*_LOWBUDGET, "report", "figures=false"], folder)
    whole += [seconds_of([*_LOWBUDGET, "report"], folder) for _ in range(2)]
    seconds, count = statistics.median(whole), len(list(folder.glob("outputs/report/figures/*.pdf")))
    print(f"cocopp: {baseline:.1f} s. The report without figures: {bare:.2f} s")
    figure = f"{seconds:.2f} s ({min(whole):.2f} to {max(whole):.2f}), {baseline / seconds:.1f} times as fast"
    return verdict(f"With its {count} figures as PDF and PNG", figure, "20", baseline / seconds >= 20)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not measure(Path(sys.argv[1] if sys.argv[1:] else scratch)))
