"""Find the best known point of each problem in conf/problem/cutest/, and write the table of them.

    python -m benchmarks.cutest_table

The values that CUTEst's files state are often not the least. So SLSQP, with exact gradients, starts from
the problem's own start, and then from random points of all the boxes that an instance may have. A better
point moves those boxes, and the search begins again.
"""

import logging
from typing import Any

import msgspec
import numpy as np
from scipy.optimize import minimize

from lowbudget.components import catalog
from lowbudget.core.space import Array
from lowbudget.problems.cutest import TABLE, Best, constraints_of, loaded

STARTS = 8
VIOLATION = 1e-8


def widths_at(source: Any, point: Array) -> Array:
    """Twice the way from the start or, if more, a variable's own size. At most half of its range."""
    natural = np.maximum(2 * np.abs(source.x0 - point), np.abs(point))
    return np.minimum(np.where(natural > 1e-6, natural, 1.0), (source.xu - source.xl) / 2)


def descend(source: Any, start: Array, lower: Array, upper: Array) -> tuple[float, Array]:
    """The value is infinite if it ends at no feasible point. Each pass is scaled by its start."""
    x = start.clip(lower, upper)
    for _ in range(2):
        x = _slsqp(source, x, lower, upper)
    value = source.fun(x)
    return value if np.isfinite(value) and (constraints_of(source, x) <= VIOLATION).all() else np.inf, x


def _slsqp(source: Any, start: Array, lower: Array, upper: Array) -> Array:
    unit, size = np.where(np.abs(start) > 1e-6, np.abs(start), 1.0), abs(source.fun(start)) or 1.0
    limits = {
        "type": "ineq",
        "fun": lambda z: -constraints_of(source, z * unit),
        "jac": lambda z: -np.vstack([source.aub, source.jcub(z * unit).reshape(-1, len(z))]) * unit,
    }
    found = minimize(
        lambda z: source.fun(z * unit) / size,
        start / unit,
        jac=lambda z: source.grad(z * unit) * unit / size,
        bounds=list(zip(lower / unit, upper / unit, strict=True)),
        constraints=[limits] * bool(len(constraints_of(source, start))),
        method="SLSQP",
        options={"ftol": 1e-13, "maxiter": 150},
    )
    return (found.x * unit).clip(lower, upper)


def best_of(task: str) -> Best:
    source, rng = loaded(task), np.random.default_rng(0)
    (value, point), failures = descend(source, source.x0, source.xl, source.xu), 0
    while failures < STARTS:
        widths = widths_at(source, point)
        lower, upper = np.maximum(point - widths, source.xl), np.minimum(point + widths, source.xu)
        found, at = descend(source, rng.uniform(lower, upper), lower, upper)
        failures += 1
        if found + 1e-7 * abs(found) + 1e-12 < value:
            value, point, failures = found, at, 0
    return Best(value, point.tolist(), widths.tolist(), len(constraints_of(source, point)))


def main() -> None:
    logging.disable(logging.WARNING)
    with np.errstate(all="ignore"):
        rows = [msgspec.json.encode({task: best_of(task)})[1:-1] for task in catalog.names("problem/cutest")]
    TABLE.write_bytes(b"{\n" + b",\n".join(rows) + b"\n}\n")


if __name__ == "__main__":
    main()
