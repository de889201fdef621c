"""The least of one model where others stay below zero, within a ball and a box, by SLSQP."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from lowbudget.core.space import Array

Bound = Callable[[Array], tuple[float, Array]]
"""A model's value at an offset from the centre, and its gradient."""

_PENALTY = 100.0
"""The price of the slack that lets a step break limits which it cannot keep."""
_TOLERANCE = 1e-6
_OPTIONS = {"maxiter": 20, "ftol": 1e-7}


class Subproblem(NamedTuple):
    loss: Bound
    limits: Sequence[Bound]
    lower: Array
    upper: Array
    radius: float

    def merit(self, offset: Array) -> tuple[float, float]:
        return max([_TOLERANCE, *(limit(offset)[0] for limit in self.limits)]), self.loss(offset)[0]

    def solve(self, start: Array, free: NDArray[np.bool_]) -> Array:
        """Move the `free` coordinates. The solver sees them in radii, and then the slack."""
        if not free.any():
            return start
        models, radius = (self.loss, *self.limits), self.radius
        gains = np.array([1 / (np.linalg.norm(model(start)[1][free]) * radius + 1e-9) for model in models])

        def offset(unknowns: Array) -> Array:
            whole = start.copy()
            whole[free] = unknowns[:-1] * radius
            return whole

        @lru_cache(maxsize=1)
        def terms(key: bytes) -> tuple[Array, Array]:
            """The objective, and then all that must not be positive, with a gradient for each."""
            unknowns = np.frombuffer(key)
            move, at = unknowns[:-1], offset(unknowns)
            values, slopes = map(np.array, zip(*(model(at) for model in models), strict=True))
            by_slack = np.array([_PENALTY] + [-1.0] * len(self.limits))
            slopes = np.column_stack([slopes[:, free] * (gains * radius)[:, None], by_slack])
            values = gains * values + by_slack * unknowns[-1]
            return np.append(values, move @ move - 1), np.vstack([slopes, np.append(2 * move, 0)])

        first = np.append(start[free] / radius, 0)
        first[-1] = terms(first.tobytes())[0][1:-1].max(initial=0)
        found = minimize(
            lambda unknowns: terms(unknowns.tobytes())[0][0],
            first,
            jac=lambda unknowns: terms(unknowns.tobytes())[1][0],
            method="SLSQP",
            bounds=Bounds(
                np.append(self.lower[free] / radius, 0), np.append(self.upper[free] / radius, np.inf)
            ),
            constraints={
                "type": "ineq",
                "fun": lambda unknowns: -terms(unknowns.tobytes())[0][1:],
                "jac": lambda unknowns: -terms(unknowns.tobytes())[1][1:],
            },
            options=_OPTIONS,
        ).x
        return offset(found / max(1, np.linalg.norm(found[:-1]))) if np.isfinite(found).all() else start
