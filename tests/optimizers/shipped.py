"""Every file of conf/optimizer/ as a test case, so that a new optimizer is tested without a new test."""

import numpy as np
import pytest

import lowbudget
from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer
from lowbudget.components.options import build

FOR_FITS = ["dfols", "least_squares"]
"""They refuse all other problems, so test_fits.py tests them."""
NAMES = [name for name in catalog.names("optimizer") if name not in FOR_FITS]

# Values for what a file leaves to the user.
OPTIONS = {"custom": {"target": "tests.optimizers.shipped:search"}, "nevergrad": {"algorithm": "TwoPointsDE"}}

# Each sets one option of the other, which matters only with steps, conditions or mixtures.
VARIANTS = {f"optuna_{kind}": "optuna" for kind in ("grouped", "halving", "hyperband", "median", "plane")}
VARIANTS |= {f"optuna_gp_{kind}": "optuna_gp" for kind in ("flat", "median", "plane")}
VARIANTS |= {"random_halving": "random", "smac_hyperband": "smac2"}

# An optimizer is costly if it thinks for longer than this, going by `about.seconds`.
COSTLY_SECONDS = 0.04
# The least budgets that give each costly optimizer's model a step or two.
SHORT_BUDGETS = {"ax": 7, "bo": 6, "nomad": 20, "optuna_gp": 12, "smac": 4, "smac2": 6}


def search(objective, rng):
    """A user's optimizer: the (1+1) strategy."""
    x, step = objective.x0, 2.0
    best = objective(x)
    while objective.remaining:
        point = np.clip(x + step * rng.standard_normal(objective.dim), objective.lower, objective.upper)
        value = objective(point)
        x, best, step = (point, value, step * 2) if value < best else (x, best, step * 2**-0.25)


def component(name):
    """The optimizer, whether or not its libraries are installed."""
    return build(Optimizer, "optimizer", catalog.read("optimizer", name) | OPTIONS.get(name, {}))


def missing_libraries(name):
    return [library.name for library in component(name).libraries if library.version is None]


def is_costly(name):
    return (catalog.read("optimizer", name)["about"]["seconds"] or 0) > COSTLY_SECONDS


def budget_for(name, usual=60):
    """`usual` is past every initial design and population."""
    return SHORT_BUDGETS.get(VARIANTS.get(name, name), usual)


def every_optimizer(*, costly_too=False, variants_too=False, names=NAMES, slow=()):
    """Parametrizes `name`. `make test-full` has the `slow` ones and, by default, costly ones and variants."""

    def case(name):
        missing = missing_libraries(name)
        marks = [pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")]
        is_left = (
            name in slow or (is_costly(name) and not costly_too) or (name in VARIANTS and not variants_too)
        )
        return pytest.param(name, marks=marks + [pytest.mark.full] * is_left)

    return pytest.mark.parametrize("name", [case(name) for name in names])


def minimize(name, function, *bounds, **keys):
    keys.setdefault("budget", budget_for(name))
    return lowbudget.minimize(function, *bounds, optimizer=name, options=OPTIONS.get(name), **keys)
