"""What each of scout's parts gains: the change in its score when that part alone is taken out."""

import math
from functools import cache
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.scout import functions, kinds, suites, tasks
from lowbudget.core.space import Array
from lowbudget.optimizers.scout import warping
from lowbudget.optimizers.scout.local import fitting, model
from lowbudget.optimizers.scout.loop import descent, opening, search
from lowbudget.optimizers.scout.loop.attempt import Attempt
from lowbudget.optimizers.scout.proposals import global_step, neighbourhood, planning, spreading


def _one_descent(attempt: Attempt, step: float, rng: np.random.Generator) -> None:
    descent.descend(attempt, step, rng)
    while True:
        attempt(attempt.best)


_QUADRATIC = np.isin(np.arange(len(model._MEANS)), (1, 2))
_WITHOUT: dict[str, Any] = {
    "axis search": mock.patch.object(opening, "adds_up", lambda *_: False),
    "quadratic terms": mock.patch.multiple(
        model,
        _MEANS=np.where(_QUADRATIC, -28, model._MEANS),
        _PRECISIONS=np.where(_QUADRATIC, 1e9, model._PRECISIONS),
    ),
    "growing amplitude": mock.patch.object(model, "_GROWTH", 0.0),
    "warps": mock.patch.multiple(warping, _POWERS=warping._POWERS[:1], _SHIFTS=warping._SHIFTS[:1]),
    "learnt metric": mock.patch.object(fitting, "_EVIDENCE", math.inf),
    "plain model": mock.patch.object(fitting, "_EVIDENCE", -math.inf),
    "optimism": mock.patch.object(descent, "_OPTIMISM", 0.0),
    "restarts": mock.patch.object(search, "_descend_with_restarts", _one_descent),
}
_COLUMNS = ((2, "10d", 24), (5, "10d", 10), (10, "10d", 5), (2, "100d", 2))

_NO_OWN_EFFECTS = global_step._ASSUMED._replace(own_weight=(-8.0, 0.01))
_ONLY_LOCAL = {"_FIRST_ODDS": 1e99, "_LAST_ODDS": 1e99, "_FIRST_GAIN": 1e-99, "_LAST_GAIN": 1e-99}
_EXACT, _FREE = ("mixed", "constrained", "rounds"), ("mixed", "noisy", "rounds")
# Each with the kinds of task on which it acts.
_PROPOSALS_WITHOUT: dict[str, tuple[Any, tuple[str, ...]]] = {
    "local step": (mock.patch.object(planning, "_MAX_LOCAL_DIM", 0), _EXACT),
    "global step": (mock.patch.multiple(planning, **_ONLY_LOCAL), _EXACT),
    "learnt metric": (_WITHOUT["learnt metric"], _EXACT),
    "other choices": (
        mock.patch.object(neighbourhood, "_data", lambda *given: model.Data(*given[:2])),
        ("mixed",),
    ),
    "own effects": (mock.patch.object(global_step, "_ASSUMED", _NO_OWN_EFFECTS), _FREE),
    "bowl": (mock.patch.object(global_step, "_BOWL", (0.0, 0.0)), _FREE),
    "narrow spread": (mock.patch.object(spreading, "_WIDTH", 1.0), _FREE),
    "noise margin": (mock.patch.object(global_step, "_NOISY_MARGIN", 0.0), ("noisy", "growing noise")),
    "growing noise": (
        mock.patch.object(global_step, "warp_noisy", lambda excess, _: warping.warp_noisy(excess, False)),
        ("noisy", "growing noise"),
    ),
}


def proposals(repeats: int) -> bool:
    """The winning rate of scout without a part against the whole scout, on the tuning tasks."""
    runs = kinds.Runs(tasks.TUNING, 4 * repeats, 0, None)
    whole = cache(runs.of)
    for part, (patch, acts_on) in _PROPOSALS_WITHOUT.items():
        for kind in acts_on:
            with patch:
                without = runs.of(kind)
            rate = suites.mean_of(kinds.rates(without, whole(kind)))
            print(f"Without the {part}, {kind}: {rate.value:.2f} ± {rate.error:.2f}", flush=True)
    return True


def ablation(repeats: int) -> bool:
    def scores() -> list[Array]:
        bbob = [suites.shares("scout", dim, budget, count * repeats) for dim, budget, count in _COLUMNS]
        return [*bbob, _digits(6 * repeats)]

    whole = scores()
    print("| Without |", " | ".join(f"D={dim}, {budget}" for dim, budget, _ in _COLUMNS), "| Own functions |")
    for part, patch in _WITHOUT.items():
        with patch:
            changes = [suites.lead(*pair) for pair in zip(scores(), whole, strict=True)]
        print(f"| {part} |", " | ".join(map(str, changes)), "|", flush=True)
    _without_the_ladder(3 * repeats)
    return True


def _digits(runs: int) -> Array:
    """Minus the logarithm of the error on our own functions, at D=5 and 20·D."""
    cases = [[functions.Case(name, 5, s, "none") for s in suites.seeds(runs)] for name in functions.FUNCTIONS]
    return -np.log10([[case.solve("scout", "20d") for case in row] for row in cases])


def _without_the_ladder(runs: int) -> None:
    problems = [problem for problem in suites.gym_problems() if problem.component.neural_factor == 1]
    cases = [(problem, budget) for problem in problems for budget in (25, 100)]
    whole = [suites.losses("scout", *case, runs) for case in cases]
    with mock.patch.object(search, "_find_scale", lambda *_: None):
        wins = [suites.win(suites.losses("scout", *c, runs), w) for c, w in zip(cases, whole, strict=True)]
    print(f"Without the ladder, its winning rate against itself on Gym is {suites.mean_of(wins)}")
