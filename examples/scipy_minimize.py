"""The can of a third of a litre that needs the least tin, by `scipy.optimize.minimize`."""

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint, minimize

from lowbudget.integrations.scipy import scout


def tin(x: np.ndarray) -> float:
    radius, height = x
    return 2 * np.pi * radius * (radius + height)


if __name__ == "__main__":
    holds_enough = NonlinearConstraint(lambda x: np.pi * x[0] ** 2 * x[1], 330, np.inf, keep_feasible=True)
    is_slim = LinearConstraint([[-3, 1]], lb=0)  # at least three radii high
    result = minimize(
        tin,
        x0=[4, 15],
        bounds=[(1, 10), (1, 30)],
        constraints=[holds_enough, is_slim],
        method=scout,
        options={"maxfev": 40},
    )
    print(*result.x, result.fun)
