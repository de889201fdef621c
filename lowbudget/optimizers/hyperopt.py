"""Hyperopt's tree-structured Parzen estimator."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective, Outcome
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import AskTell, Session
from lowbudget.optimizers.parameters import Parameter, Parameters
from lowbudget.optimizers.surroundings import Replaced, Silence


@dataclass(frozen=True)
class Hyperopt(AskTell):
    """Samples each variable where good values are dense and bad ones are not. Pending points count as bad."""

    n_init: Annotated[int, msgspec.Meta(ge=1)] = 20

    abilities = Abilities(types=True, batches=True, earlier_data=True, conditions=True)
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
        self._domain, self._trials = Domain(None, _space(parameters)), Trials()

    def ask(self) -> tuple[Any, Array]:
        from hyperopt import tpe

        self._trials.refresh()
        ids, seed = self._trials.new_trial_ids(1), self._rng.integers(2**31 - 1)
        (document,) = tpe.suggest(ids, self._domain, self._trials, seed, n_startup_jobs=self._n_init)
        chosen = {name: values[0] for name, values in document["misc"]["vals"].items() if values}
        return self._insert(document), self._parameters.point_of(chosen)

    def add(self, point: Array) -> Any:
        from hyperopt.fmin import generate_trial

        document = generate_trial(self._trials.new_trial_ids(1)[0], self._parameters.those_on(point))
        for each in self._parameters:
            for key in ("idxs", "vals"):
                document["misc"][key].setdefault(each.name, [])
        return self._insert(document)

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


def _space(parameters: Parameters) -> list[Any]:
    """A variable with a condition is behind a `switch`, which is what nested calls of `hp.choice` make."""
    from hyperopt.pyll import scope

    expressions = {each.name: _expression(each) for each in parameters}
    needs: dict[str, dict[str, set[int]]] = {}
    for name, *_ in parameters.outer_first:
        own = needs[name] = {}
        for parent, values in parameters.conditions[name].items():
            for key, allowed in (*needs[parent].items(), (parent, set(values))):
                own[key] = allowed & own.get(key, allowed)

    def nested(names: list[str], passed: set[str]) -> list[Any]:
        """All variables meet their parents in one order, or hyperopt's graph would have a circle."""
        found, branches = [], defaultdict(list)
        for name in names:
            if parent := next((each for each in needs if each in needs[name].keys() - passed), None):
                branches[parent, tuple(sorted(needs[name][parent]))].append(name)
            else:
                found.append(expressions[name])
        for (parent, values), inside in branches.items():
            is_on = scope.sum([scope.eq(expressions[parent], each) for each in values])
            found.append(scope.switch(scope.int(is_on), None, nested(inside, passed | {parent})))
        return found

    return nested(list(expressions), set())


def _expression(parameter: Parameter) -> Any:
    """Whole numbers reach half a step past each end. `hp.uniformint` would draw the ends half as often."""
    from hyperopt import hp

    name, kind, low, high = parameter
    if kind == "choice":
        return hp.choice(name, list(parameter.values))
    if kind == "log":
        return hp.qloguniform(name, math.log(low - 0.5), math.log(high + 0.5), 1)
    return hp.quniform(name, low - 0.5, high + 0.5, 1) if kind == "whole" else hp.uniform(name, low, high)
