"""SciPy's COBYQA, SLSQP and least squares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.encoding import RADIUS
from lowbudget.core.goal import Goal
from lowbudget.core.objective import Objective, Outcome
from lowbudget.core.region import Region
from lowbudget.core.space import Array, Space
from lowbudget.optimizers.bridge import Apart, residuals_until_spent, until_spent
from lowbudget.optimizers.equalities import are_flat, other_constraints, planes
from lowbudget.optimizers.starts import Step, first_step, start

_ITERATIONS_PER_EVALUATION = 10
_LIBRARIES = (Library("scipy", ("scipy.optimize",)),)
_STEP_IN_A_MIXTURE = 1e-4
"""Shares are rounded to nine digits, which is as much as the usual finite difference."""


@dataclass(frozen=True)
class _Constrained(Optimizer):
    abilities = Abilities(constraints=True, equalities=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def region(self, space: Space, goal: Goal) -> Region:
        return Region.of(space, goal.on_variables, reduced=not are_flat(space, goal))


@dataclass(frozen=True)
class Cobyqa(_Constrained):
    """A trust region on a quadratic model, within the bounds."""

    step: Step = None

    def prepare(self) -> None:
        import cobyqa  # noqa: F401

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        # SciPy locks its copy of this package for a whole run, so a second campaign would wait for ever.
        from cobyqa import minimize

        unit = _unit(objective)
        radius = first_step(self.step, objective) if unit == 1 else (self.step or RADIUS) / unit
        _solve(minimize, objective, rng, radius_init=radius, maxfev=objective.remaining)


@dataclass(frozen=True)
class Slsqp(_Constrained):
    """Quasi-Newton steps on finite differences, each of which costs an evaluation."""

    ftol: Annotated[float, msgspec.Meta(gt=0)] = 1e-11

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from scipy.optimize import minimize

        step = {"eps": _STEP_IN_A_MIXTURE / _unit(objective)} if objective.encoding.mixture else {}
        _solve(partial(minimize, method="SLSQP"), objective, rng, ftol=self.ftol, **step)


@dataclass(frozen=True)
class LeastSquares(Optimizer):
    """Gauss-Newton steps in a trust region, on finite differences of the residuals."""

    method: Literal["dogbox", "trf"] = "dogbox"
    step: Step = None

    abilities = Abilities(residuals=True)
    needs_residuals = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return _LIBRARIES

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from scipy.optimize import least_squares

        least_squares(
            residuals_until_spent(objective),
            start(objective, rng),
            bounds=(objective.lower, objective.upper),
            method=self.method,
            x_scale=first_step(self.step, objective),
            gtol=None,  # Residuals may be in any units.
            max_nfev=objective.remaining,
        )


def _unit(objective: Objective) -> float:
    """The solver's unit of length. It sees shares as ranges of width 1, on which its own steps are best."""
    return 2 * RADIUS if are_flat(objective.history.space, objective.history.goal) else 1.0


def _solve(
    minimize: Callable[..., object], objective: Objective, rng: np.random.Generator, **options: float
) -> None:
    """Both solvers also ask for points beside an equality, which get the value of the nearest on it."""
    from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

    (matrix, totals), others, unit = planes(objective), other_constraints(objective), _unit(objective)
    kept: Callable[[Array], Array] = objective.repaired if len(matrix) else np.asarray

    def outcome(point: Array) -> Outcome:
        loss, excess = objective.outcome(objective.submit(kept(unit * point)), unit * point)
        return Outcome(loss, excess[others])

    apart, evaluate = Apart(objective, outcome), until_spent(objective)
    constraints: list[Any] = [LinearConstraint(unit * matrix, totals, totals)] if len(matrix) else []
    if others.any():
        constraints.append(NonlinearConstraint(apart.excess, -np.inf, 0))
    # With constraints, many iterations evaluate nothing, and only change the penalty or the radius.
    options["maxiter"] = (_ITERATIONS_PER_EVALUATION if constraints else 1) * objective.remaining
    minimize(
        apart.loss if others.any() else lambda point: evaluate(kept(unit * point)),
        kept(start(objective, rng)) / unit,
        bounds=Bounds(objective.lower / unit, objective.upper / unit) if objective.bounded else None,
        constraints=constraints,
        options=options,
    )
