"""Optuna's tree-structured Parzen estimator and its Gaussian process."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.history import Trial
from lowbudget.core.objective import Objective, Outcome, View
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.optimizers.asktell import AskTell, Session
from lowbudget.optimizers.bridge import Replaced, Silence
from lowbudget.optimizers.parameters import Parameter, Parameters


@dataclass(frozen=True)
class _Optuna(AskTell):
    n_init: Annotated[int, msgspec.Meta(ge=1)] = 10

    box_only = True

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        return Silence("optuna")


@dataclass(frozen=True)
class OptunaTpe(_Optuna):
    """Samples where good points are dense and bad ones are not. Pending points count as bad."""

    multivariate: bool = True

    abilities = Abilities(types=True, constraints=True, batches=True, earlier_data=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("optuna", ("optuna",), "optuna"),)

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from optuna.samplers import TPESampler

        sampler = TPESampler(
            seed=library_seed(rng), n_startup_trials=self.n_init, multivariate=self.multivariate
        )
        return _Study(sampler, objective)


@dataclass(frozen=True)
class OptunaGp(_Optuna):
    """Log expected improvement on a Matérn 5/2 process, with one more process for each constraint."""

    abilities = Abilities(types=True, constraints=True, noise=True, batches=True, earlier_data=True)
    revision = 2
    models_values = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (
            Library("optuna", ("optuna._gp.optim_mixed", "scipy.optimize", "scipy.stats"), "optuna-gp"),
            Library("torch", ("torch",), "optuna-gp"),
            Library("greenlet", ("greenlet",), "optuna-gp"),
        )

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from optuna.samplers import GPSampler

        sampler = GPSampler(
            seed=library_seed(rng),
            n_startup_trials=self.n_init,
            deterministic_objective=objective.deterministic,
        )
        return _Study(sampler, objective)


class _Study(Session):
    """A failure is told as a bad value. Optuna ignores a failed trial, and would ask there again."""

    def __init__(self, sampler: Any, view: View) -> None:
        import optuna

        self._parameters, self._study = Parameters(view), optuna.create_study(sampler=sampler)
        self._space = {each.name: _distribution(each) for each in self._parameters}

    def ask(self) -> tuple[Any, Array]:
        ticket = self._study.ask(self._space)
        values = ticket.params
        return ticket, self._parameters.point([values[name] for name in self._space])

    def add(self, point: Array) -> Any:
        self._study.enqueue_trial(self._parameters.named(point))
        return self._study.ask(self._space)

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        for index, excess in enumerate(outcome.excess.tolist()):
            ticket.set_constraint(f"g{index}", excess)
        self._study.tell(ticket, outcome.loss)

    def drop(self, ticket: Any) -> None:
        from optuna.trial import TrialState

        self._study.tell(ticket, state=TrialState.FAIL)


def _distribution(parameter: Parameter) -> Any:
    from optuna import distributions

    if parameter.kind == "choice":
        return distributions.CategoricalDistribution(parameter.values)
    if parameter.kind == "real":
        return distributions.FloatDistribution(parameter.low, parameter.high)
    return distributions.IntDistribution(int(parameter.low), int(parameter.high), parameter.kind == "log")
