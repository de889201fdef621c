"""A report with its figures, against cocopp with its own. Each makes all its usual output."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.speed.commands import ours
from benchmarks.speed.rows import Cost, Peer, Row, command
from lowbudget.benchmark.run import run
from lowbudget.components.contracts import Optimizer
from lowbudget.components.spec import RunSpec, choose_optimizer, shipped_problem
from lowbudget.core.objective import Objective
from lowbudget.core.suite import BBOB
from lowbudget.store.runs import Store
from tests.store.offline_cocopp import cocopp_command

_STEPS, _DIMS, _SEEDS = (2.0, 0.01), (2, 5), 15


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


def _make_runs(_: int, folder: Path) -> None:
    """Two optimizers on the 24 functions at 10·D."""
    problems = [shipped_problem(name, dim=dim) for name in BBOB.members for dim in _DIMS]
    for number, step in enumerate(_STEPS):
        config = {"_target_": f"{__name__}.Climber", "step": step}
        optimizer = choose_optimizer(f"climber{number}", config, config)
        cases = itertools.product(problems, range(_SEEDS))
        specs = (RunSpec(optimizer, each, 10 * each.config["dim"], seed) for each, seed in cases)
        Store(folder / "outputs").add(map(run, specs))


def _cocopp(size: int, folder: Path) -> Cost:
    ours("export", "format=coco", "out=exdata", before=_make_runs)(size, folder)
    return command(folder, *cocopp_command("cocopp.main('exdata/climber0 exdata/climber1')"))


_RUNS = len(_STEPS) * len(BBOB.members) * len(_DIMS) * _SEEDS
ROWS = [
    Row(
        "command/cocopp", "runs", (_RUNS,), ours("report", before=_make_runs), Peer("cocopp", _cocopp, 1 / 20)
    )
]
