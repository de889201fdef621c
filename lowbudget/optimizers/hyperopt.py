"""Hyperopt's tree-structured Parzen estimator."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import msgspec
import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.encoding import RADIUS
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.optimizers.bridge import Silence, until_spent
from lowbudget.optimizers.parameters import variable_names
from lowbudget.optimizers.starts import start_is_due


@dataclass(frozen=True)
class Hyperopt(Optimizer):
    """Samples each variable where good values are dense and bad ones are not."""

    n_init: Annotated[int, msgspec.Meta(ge=1)] = 20

    box_only = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("hyperopt", ("hyperopt",), "hyperopt"),)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from hyperopt import fmin, hp, tpe

        names = variable_names(objective.dim)
        known = [dict(zip(names, objective.x0, strict=True))] if start_is_due(objective) else None
        with Silence("hyperopt") as silence:
            fmin(
                silence.around(until_spent(objective)),
                [hp.uniform(name, -RADIUS, RADIUS) for name in names],
                algo=partial(tpe.suggest, n_startup_jobs=self.n_init),
                max_evals=objective.remaining,
                points_to_evaluate=known,
                rstate=rng,
                verbose=False,
            )
