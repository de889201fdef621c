"""LA-MCTS's loop: grow the tree anew, choose a leaf, and sample in it."""

import numpy as np

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import Floats
from lowbudget.optimizers.gp.observations import Observations, evaluate, initial_design, observe
from lowbudget.optimizers.lamcts import LaMcts
from lowbudget.optimizers.lamcts.pool import candidates
from lowbudget.optimizers.lamcts.surrogate import Surrogate, expected_improvement
from lowbudget.optimizers.lamcts.tree import select
from lowbudget.optimizers.turbo import Turbo
from lowbudget.optimizers.turbo.search import TrustRegion

_TURBO_DESIGN = 30


def search(objective: Objective, rng: np.random.Generator, options: LaMcts) -> None:
    """Spend the budget. As published, the tree and the surrogate see unscaled points and values."""
    lower, upper = objective.lower, objective.upper
    seen = observe(objective, initial_design(objective, options.n_init, rng))
    surrogate = Surrogate()
    while objective.remaining:
        points, values = lower + (upper - lower) * seen.points, seen.values
        leaf = select(points, values, options.leaf_size, options.cp, rng)
        if options.sampler == "turbo":
            pool = candidates(leaf, lower, upper, rng)
            design = pool[rng.permutation(len(pool))[: min(_TURBO_DESIGN, objective.remaining)]]
            seen.extend(_turbo(objective, _in_unit_cube(design, lower, upper), rng))
        elif leaf.path:
            pool = candidates(leaf, lower, upper, rng)
            best = expected_improvement(surrogate.posterior(points, values), pool, leaf.points).argmax()
            seen.extend(observe(objective, _in_unit_cube(pool[[best]], lower, upper)))
        else:
            seen.extend(observe(objective, rng.random((1, objective.dim))))


def _in_unit_cube(points: Floats, lower: Array, upper: Array) -> Array:
    return ((points - lower) / (upper - lower)).clip(0, 1)


def _turbo(objective: Objective, design: Array, rng: np.random.Generator) -> Observations:
    """One trust region, until it collapses. Only its design is bound to the leaf."""
    region = TrustRegion(observe(objective, design), Turbo())
    while objective.remaining and region.alive:
        point = region.bid(rng).point
        region.add([(point, evaluate(objective, point))])
    return region.seen
