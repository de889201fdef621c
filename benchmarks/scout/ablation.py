"""What each of scout's parts gains: the change in its score when that part alone is taken out."""

import math
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.scout import functions, suites
from lowbudget.core.space import Array
from lowbudget.optimizers.scout import descent, model, opening, proposal, search, warping
from lowbudget.optimizers.scout.attempt import Attempt


def _one_descent(attempt: Attempt, step: float, rng: np.random.Generator) -> None:
    descent.descend(attempt, step, rng)
    while True:
        attempt(attempt.best)


_QUADRATIC = np.isin(np.arange(6), (1, 2))
_WITHOUT: dict[str, Any] = {
    "axis search": mock.patch.object(opening, "adds_up", lambda *_: False),
    "quadratic terms": mock.patch.multiple(
        model,
        _PRIOR_MEANS=np.where(_QUADRATIC, -28, model._PRIOR_MEANS),
        _PRIOR_PRECISIONS=np.where(_QUADRATIC, 1e9, model._PRIOR_PRECISIONS),
    ),
    "growing amplitude": mock.patch.object(model, "_GROWTH", 0.0),
    "warps": mock.patch.multiple(warping, _POWERS=warping._POWERS[:1], _SHIFTS=warping._SHIFTS[:1]),
    "learnt metric": mock.patch.object(descent, "_EVIDENCE", math.inf),
    "plain model": mock.patch.object(descent, "_EVIDENCE", -math.inf),
    "optimism": mock.patch.object(proposal, "_OPTIMISM", 0.0),
    "restarts": mock.patch.object(search, "_descend_with_restarts", _one_descent),
}
_COLUMNS = ((2, "10d", 24), (5, "10d", 10), (10, "10d", 5), (2, "100d", 2))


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
