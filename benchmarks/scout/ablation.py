"""What each of scout's parts gains: how often scout without it beats the whole, on the tuning problems."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.measuring import timed_run
from benchmarks.scout import suites
from lowbudget.analysis.cases import wins
from lowbudget.components.spec import shipped_optimizer, shipped_problem
from lowbudget.components.suites import suite_named
from lowbudget.core.space import Array
from lowbudget.optimizers.scout import curves, planning, warping
from lowbudget.optimizers.scout.local import fitting, model, search
from lowbudget.optimizers.scout.steps import descending, global_step

_QUICK_MODELS = ("kernel_diabetes", "neighbours_digits", "process_friedman", "sgd_cancer", "svr_impedance")
_QUICK_TASKS = ("mountaincar-v0", "mountaincarcontinuous-v0", "pendulum-v0", "cartpole-v1", "hottercolder-v0")


def _tuning(suite: str) -> list[str]:
    return [name for name in suite_named(suite).members if name not in suite_named(suite).held_out]


# The problems, their options, the budget and the seeds.
_TESTS: dict[str, tuple[list[str], dict[str, Any], int, int]] = {
    "BBOB in 5-D": ([f"bbob/f{number}" for number in range(1, 25)], {"dim": 5}, 50, 3),
    "many minima in 3-D": ([f"bbob/f{number}" for number in range(15, 25)], {"dim": 3}, 200, 8),
    "model tuning": ([f"hpo/{name}" for name in _QUICK_MODELS], {}, 30, 14),
    "noise": (_tuning("noisy"), {"dim": 5}, 40, 4),
    "learning curves": (_tuning("curves"), {}, 10, 6),
    "constraints": (_tuning("constrained"), {"dim": 5}, 30, 2),
    "Gym": ([f"gym/{name}" for name in _QUICK_TASKS], {"neural_factor": 1}, 50, 12),
}


def _without(module: Any, name: str) -> Any:
    return mock.patch.object(module, name, lambda *_: None)


_QUADRATIC = np.isin(np.arange(len(model._MEANS)), (1, 2))
_NO_QUADRATIC = mock.patch.multiple(
    model,
    _MEANS=np.where(_QUADRATIC, -28, model._MEANS),
    _PRECISIONS=np.where(_QUADRATIC, 1e9, model._PRECISIONS),
)
_NO_WARPS = mock.patch.multiple(warping, _POWERS=warping._POWERS[:1], _SHIFTS=warping._SHIFTS[:1])
_PARTS: dict[str, tuple[Any, str]] = {
    "walk": (_without(planning, "walk_step"), "BBOB in 5-D"),
    "line step": (_without(planning, "line_step"), "BBOB in 5-D"),
    "learnt metric": (mock.patch.object(fitting, "_EVIDENCE", math.inf), "BBOB in 5-D"),
    "quadratic terms": (_NO_QUADRATIC, "BBOB in 5-D"),
    "restarts": (_without(descending, "_restart"), "many minima in 3-D"),
    "look around": (_without(planning, "_should_look_around"), "many minima in 3-D"),
    "steps nearby": (_without(planning, "_is_turn_nearby"), "model tuning"),
    "global step": (mock.patch.multiple(planning, _FIRST_ODDS=1e99, _LAST_ODDS=1e99), "model tuning"),
    "warps": (_NO_WARPS, "model tuning"),
    "bowl": (mock.patch.object(global_step, "_BOWL", (0.0, 0.0)), "noise"),
    "descent under noise": (_without(planning, "_repeat"), "noise"),
    "margin under noise": (mock.patch.object(global_step, "_NOISY_MARGIN", 0.0), "noise"),
    "caution at constraints": (mock.patch.object(search, "_CAUTION", 0.0), "constraints"),
    "early stopping": (_without(curves, "is_poor_in_all"), "learning curves"),
    "ladder": (_without(planning, "ladder_step"), "Gym"),
}


def _runs(test: str, repeats: int) -> Iterator[tuple[float, float]]:
    """The loss and the CPU time of each."""
    names, options, budget, seeds = _TESTS[test]
    for problem in (shipped_problem(name, **options) for name in names):
        for seed in suites.seeds(seeds * repeats):
            record, seconds = timed_run(shipped_optimizer("scout"), problem, budget, seed)
            yield math.inf if record.loss is None else record.loss, seconds


def ablation(repeats: int) -> bool:
    @cache
    def whole(test: str) -> Array:
        return np.array([*_runs(test, repeats)]).T

    for part, (patch, test) in _PARTS.items():
        with patch:
            losses, seconds = np.array([*_runs(test, repeats)]).T
        rate, cost = suites.mean_of(wins(losses, whole(test)[0])), seconds.sum() / whole(test)[1].sum()
        figures = f"{rate.value:.2f} ± {rate.error:.2f}, in {cost:.2f} of the time"
        print(f"Without the {part}, on {test}: {figures}", flush=True)
    return True
