"""Hyperopt's tree-structured Parzen estimator."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.history import Trial
from lowbudget.core.objective import Objective, Outcome
from lowbudget.core.space import Array
from lowbudget.optimizers.asktell import AskTell, Session
from lowbudget.optimizers.bridge import Replaced, Silence
from lowbudget.optimizers.parameters import Parameter, Parameters


@dataclass(frozen=True)
class Hyperopt(AskTell):
    """Samples each variable where good values are dense and bad ones are not. Pending points count as bad."""

    n_init: Annotated[int, msgspec.Meta(ge=1)] = 20

    abilities = Abilities(types=True, batches=True, earlier_data=True)
    box_only = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("hyperopt", ("hyperopt",), "hyperopt"),)

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        return Silence("hyperopt")

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        return _Trials(Parameters(objective), self.n_init, rng)


class _Trials(Session):
    """The steps of `fmin`, which itself cannot wait for a value."""

    def __init__(self, parameters: Parameters, n_init: int, rng: np.random.Generator) -> None:
        from hyperopt import Domain, Trials

        self._parameters, self._n_init, self._rng = parameters, n_init, rng
        self._domain, self._trials = Domain(None, [_expression(each) for each in parameters]), Trials()

    def ask(self) -> tuple[Any, Array]:
        from hyperopt import tpe

        self._trials.refresh()
        ids, seed = self._trials.new_trial_ids(1), self._rng.integers(2**31 - 1)
        (document,) = tpe.suggest(ids, self._domain, self._trials, seed, n_startup_jobs=self._n_init)
        values = [document["misc"]["vals"][each.name][0] for each in self._parameters]
        return self._insert(document), self._parameters.point(values)

    def add(self, point: Array) -> Any:
        from hyperopt.fmin import generate_trial

        return self._insert(generate_trial(self._trials.new_trial_ids(1)[0], self._parameters.named(point)))

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        from hyperopt import JOB_STATE_DONE, STATUS_OK

        ticket.update(state=JOB_STATE_DONE, result={"loss": outcome.loss, "status": STATUS_OK})

    def drop(self, ticket: Any) -> None:
        from hyperopt import JOB_STATE_ERROR

        ticket["state"] = JOB_STATE_ERROR

    def _insert(self, document: Any) -> Any:
        """The document as it is kept, which may be a copy."""
        self._trials.insert_trial_doc(document)
        self._trials.refresh()
        return self._trials.trials[-1]


def _expression(parameter: Parameter) -> Any:
    """Whole numbers reach half a step past each end. `hp.uniformint` would draw the ends half as often."""
    from hyperopt import hp

    name, kind, low, high = parameter
    if kind == "choice":
        return hp.choice(name, list(parameter.values))
    if kind == "log":
        return hp.qloguniform(name, math.log(low - 0.5), math.log(high + 0.5), 1)
    return hp.quniform(name, low - 0.5, high + 0.5, 1) if kind == "whole" else hp.uniform(name, low, high)
