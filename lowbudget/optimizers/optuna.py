"""Optuna's tree-structured Parzen estimator and its Gaussian process."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import Evaluate, Silence, for_a_surrogate, variable_names
from lowbudget.optimizers.starts import start_is_due


@dataclass(frozen=True)
class OptunaTpe(Optimizer):
    """Samples where good points are dense and bad ones are not."""

    n_init: Annotated[int, msgspec.Meta(ge=1)] = 10
    multivariate: bool = True

    box_only = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("optuna", ("optuna",), "optuna"),)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from optuna.samplers import TPESampler

        sampler = TPESampler(
            seed=library_seed(rng), n_startup_trials=self.n_init, multivariate=self.multivariate
        )
        _study(sampler, objective, objective)


@dataclass(frozen=True)
class OptunaGp(Optimizer):
    """Log expected improvement on a Matérn 5/2 process."""

    n_init: Annotated[int, msgspec.Meta(ge=1)] = 10

    revision = 2
    box_only = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (
            Library("optuna", ("optuna._gp.optim_mixed", "scipy.optimize", "scipy.stats"), "optuna-gp"),
            Library("torch", ("torch",), "optuna-gp"),
            Library("greenlet", ("greenlet",), "optuna-gp"),
        )

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from optuna.samplers import GPSampler

        sampler = GPSampler(
            seed=library_seed(rng),
            n_startup_trials=self.n_init,
            deterministic_objective=objective.deterministic,
        )
        _study(sampler, objective, for_a_surrogate(objective))


def _study(sampler: Any, objective: Objective, evaluate: Evaluate) -> None:
    import optuna

    names = variable_names(objective.dim)
    interval = optuna.distributions.FloatDistribution(objective.lower[0], objective.upper[0])
    space: dict[str, Any] = dict.fromkeys(names, interval)
    with Silence("optuna") as silence:
        evaluate = silence.around(evaluate)
        study = optuna.create_study(sampler=sampler)
        if start_is_due(objective):
            study.enqueue_trial(dict(zip(names, objective.x0.tolist(), strict=True)))
        while objective.remaining:
            trial = study.ask(space)
            point = trial.params
            study.tell(trial, evaluate([point[name] for name in names]))
