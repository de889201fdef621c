"""Find the best point of each problem in conf/problem/fit/, and write the table of them.

    python -m benchmarks.fit_table

The data and starts of the published problems stay as the table has them. NIST's are in the public domain, and
were read from CUTEst's copy. Those of Moré and Wild are printed in Moré, Garbow and Hillstrom, 1981.
The data of a differential equation are simulated here, with Gaussian noise.

Least squares begins at the start, and then at random points of all the boxes that an instance may have.
A better point moves those boxes, and the search begins again.
"""

import math
from typing import Any

import msgspec
import numpy as np
from scipy.optimize import least_squares

from lowbudget.core.residuals import sum_of_squares
from lowbudget.core.space import Array
from lowbudget.problems.fit.dynamics import SYSTEMS
from lowbudget.problems.fit.problem import TABLE, Residuals, Row, residuals_of, table

STARTS = 8
SPAN = 10
"""The box of a differential equation spans this factor in each parameter."""
NOISE = 0.03
"""As a share of the spread of the data."""
MEASUREMENTS = 20

SIMULATED = {
    "ode_building": (48, [0.3, 0.1, 2, 0.08, 0.05, 15, 8]),
    "ode_cascade": (12, [2, 1.5, 1.2, 1, 0.6, 0.5, 0.4, 0.3, 0.2, 3]),
    "ode_drug": (16, [1.2, 0.5, 0.3, 1.5, 2, 10]),
    "ode_epidemic": (60, [0.9, 0.3, 0.2, 0.005]),
    "ode_fermentation": (24, [0.6, 2, 0.3, 0.04, 2, 0.5, 0.05, 0.2]),
    "ode_gas_oil": (1, [12, 8, 2]),
    "ode_glucose": (120, [0.02, 0.05, 0.06, 2]),
    "ode_neuron": (8, [0.3, 0.4, 3]),
    "ode_pinene": (36_000, [5.9e-5, 3e-5, 2e-5, 2.7e-4, 4e-5]),
    "ode_predators": (12, [0.55, 0.028, 0.024, 0.8, 33, 6]),
    "ode_spring": (8, [1, 0.5, 0.4, 2]),
    "ode_virus": (8, [1.5, 1.5, 12, 3, 1e-4]),
}
"""The time of the last measurement, and the true parameters."""
NARROWER = {
    "mw_meyer": {0: 0.005, 1: 1500, 2: 100},
    "mw_osborne2": {5: 1, 6: 1.5, 8: 1.5, 9: 1.5, 10: 1},
    "nist_eckerle4": {1: 4, 2: 20},
    "nist_enso": {3: 12, 6: 6},
    "nist_gauss3": {3: 50, 6: 50},
}
"""Widths of parameters whose size is no measure of their doubt: exponents, places of peaks, and periods."""


def simulated(task: str) -> Row:
    end, truth = SIMULATED[task]
    times = np.linspace(0, end, MEASUREMENTS + 1)[1:].round(6)
    clean = SYSTEMS[task](np.log(truth), times)
    data = clean + np.random.default_rng(0).normal(0, NOISE * clean.std(), len(clean))
    return Row(times.tolist(), [float(f"{each:.4g}") for each in data], np.log(truth).tolist(), 0, [], [])


def widths_at(task: str, start: list[float], point: Array) -> Array:
    """For a published problem, twice the way from its start or, if more, a parameter's own size."""
    if task in SYSTEMS:
        return np.full(len(point), math.log(SPAN))
    natural = np.maximum(2 * np.abs(start - point), np.abs(point))
    usual = np.where(natural > 1e-3 * (np.array(start) == 0), natural, 1.0)
    return np.array([NARROWER.get(task, {}).get(at, width) for at, width in enumerate(usual)])


def descend(residuals: Residuals, start: Array, **limits: Any) -> tuple[float, Array]:
    if not np.isfinite(sum_of_squares(residuals(start))):
        return math.inf, start
    found = least_squares(residuals, start, x_scale="jac", xtol=1e-15, ftol=1e-15, gtol=None, **limits)
    return sum_of_squares(found.fun), found.x


def searched(task: str, row: Row) -> Row:
    residuals, rng = residuals_of(task, row), np.random.default_rng(0)
    (value, point), failures = descend(residuals, np.array(row.start), max_nfev=5000), 0
    while failures < STARTS:
        widths, failures = widths_at(task, row.start, point), failures + 1
        lower, upper = point - widths, point + widths
        found, at = descend(residuals, rng.uniform(lower, upper), max_nfev=30, bounds=(lower, upper))
        if found + 1e-7 * found + 1e-20 < value:
            (value, point), failures = descend(residuals, at, max_nfev=5000), 0
    return Row(row.x, row.y, row.start, value, point.tolist(), widths.tolist())


def main() -> None:
    rows = table() | {task: simulated(task) for task in SYSTEMS}
    with np.errstate(all="ignore"):
        lines = [msgspec.json.encode({task: searched(task, row)})[1:-1] for task, row in sorted(rows.items())]
    TABLE.write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")


if __name__ == "__main__":
    main()
