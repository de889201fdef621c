"""Linear equalities in the forms that libraries take: as a matrix, or as shares of a whole."""

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.encoding import RADIUS
from lowbudget.core.goal import Goal
from lowbudget.core.mixture import Mixture
from lowbudget.core.objective import View
from lowbudget.core.region import Region
from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Float

_EDGE = 1e-12
"""A number that stands for a share stays this far from 0 and 1, where its logarithm is of no use."""


def are_flat(space: Space, goal: Goal) -> bool:
    """Whether there are equalities, and they are planes in a box: on plain real numbers, and always on."""
    mixture = _mixture(space, goal)
    if not (mixture and space.bounded) or any(each.unless for each in mixture.equalities):
        return False
    variables = [
        space.variables[space.keys.index(name)] for each in mixture.equalities for name in each.names
    ]
    return all(isinstance(each, Float) and not (each.log or each.step or each.when) for each in variables)


def are_shares(space: Space, goal: Goal) -> bool:
    """Whether there is just one such equality, in which no variable is taken from the others."""
    if not ((mixture := _mixture(space, goal)) and are_flat(space, goal)):
        return False
    return len(mixture.equalities) == len({weight > 0 for _, weight in mixture.equalities[0].weights}) == 1


def _mixture(space: Space, goal: Goal) -> Mixture | None:
    return Region.of(space, goal.on_variables).encoding.mixture if goal.on_variables else None


def planes(view: View) -> tuple[Array, Array]:
    """A and b of `A @ point == b`, with no rows if the coordinates keep the equalities themselves."""
    if view.encoding.is_reduced or not are_flat(view.history.space, view.history.goal):
        return np.empty((0, view.dim)), np.empty(0)
    normals = view.encoding.normals(start := view.repaired(view.x0))
    matrix = np.pad(normals, [(0, 0), (0, view.dim - normals.shape[1])])
    return matrix, matrix @ start


def other_constraints(view: View) -> NDArray[np.bool_]:
    """For each excess of an `Outcome`, whether it is of a constraint that no point keeps by itself."""
    goal, mixture = view.history.goal, view.encoding.mixture
    kept = mixture.equalities if mixture else []
    return np.array([each not in kept for each in goal.on_outputs + goal.on_variables], bool)


class Shares:
    """The transform of Optuna's FAQ: a share is -log(u) over the sum of those, for a u from 0 to 1.

    Uniform points so become uniform blends. What is shared out is what the lower bounds leave, and a blend
    that passes an upper bound is moved to the nearest that does not. Other coordinates stay as they are.
    """

    def __init__(self, view: View) -> None:
        matrix, totals = planes(view)
        self._at = np.flatnonzero(matrix)
        self._rooms = (totals + RADIUS * matrix.sum(axis=1)) / matrix.ravel()[self._at]

    def blend(self, point: Array) -> Array:
        amounts = -np.log(np.clip(0.5 + point[self._at] / (2 * RADIUS), _EDGE, 1 - _EDGE))
        return self._with(point, self._rooms * amounts / amounts.sum() - RADIUS)

    def point(self, blend: Array) -> Array:
        """Of all that give this blend, the one whose logarithms have the mean of a uniform point's."""
        shares = (blend[self._at] + RADIUS) / self._rooms
        return self._with(blend, RADIUS * (2 * np.exp(-len(shares) * shares) - 1))

    def _with(self, point: Array, coordinates: Array) -> Array:
        point = point.copy()
        point[self._at] = coordinates
        return point
