"""Ax's Bayesian optimization, through its `Client`."""

import logging
from dataclasses import dataclass, field
from importlib import import_module
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import KEEPS_IDS, Abilities
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective, Outcome, View
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import AskTell, Session, inherited
from lowbudget.optimizers.parameters import Parameter, Parameters
from lowbudget.optimizers.surroundings import Replaced, Silence


@dataclass(frozen=True)
class Ax(AskTell):
    """The start and Sobol points, then noisy log expected improvement on BoTorch's Gaussian process.

    With several objectives it improves the hypervolume, and a constraint on one of them is its threshold.
    """

    n_init: Annotated[int, msgspec.Meta(ge=2)] = 5
    centre: bool = True
    method: Literal["fast", "quality"] = field(default="fast", metadata={KEEPS_IDS: True})

    abilities = Abilities(
        types=True, constraints=True, noise=True, batches=True, earlier_data=True, objectives=True
    )
    box_only = True
    models_values = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        usual = tuple(Library(name, extra="ax") for name in ("ax-platform", "botorch", "torch"))
        sampler = tuple(Library(name, (name,), "ax-quality") for name in ("jax", "numpyro"))
        return usual + sampler if self.method == "quality" else usual

    def prepare(self) -> None:
        level = logging.root.manager.disable
        logging.disable()  # Ax adds a handler and logs through it while it is being imported.
        try:
            import_module("ax.api.client")
        finally:
            logging.disable(level)

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        return Silence("ax")

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from ax.api.client import Client

        parameters, seed = Parameters(objective), library_seed(rng)
        goal = objective.history.goal
        limits = [f"g{index} <= 0" for index in range(len(goal.constraints))]
        names = ["loss", *(f"loss{index + 1}" for index in range(len(goal.further_targets)))]
        if goal.further_targets:
            stated = zip(names, goal.worst_losses, strict=True)
            limits += [f"{name} <= {worst!r}" for name, worst in stated if worst < np.inf]
        has_begun = objective.start_given or objective.restarts or inherited(objective)
        client = Client(random_seed=seed)
        client.configure_experiment([_config(each) for each in parameters])
        client.configure_optimization(", ".join(f"-{name}" for name in names), limits or None)
        client.configure_generation_strategy(
            method=self.method,
            initialization_budget=self.n_init,
            initialization_random_seed=seed,
            initialize_with_center=self.centre and not has_begun,
            allow_exceeding_initialization_budget=True,  # Else a first round would have too few points.
        )
        return _Experiment(client, parameters, objective, names)


class _Experiment(Session):
    def __init__(self, client: Any, parameters: Parameters, view: View, names: list[str]) -> None:
        self._client, self._parameters, self._view, self._names = client, parameters, view, names

    def ask(self) -> tuple[Any, Array]:
        ((ticket, values),) = self._client.get_next_trials(max_trials=1).items()
        return ticket, self._parameters.point([values[each.name] for each in self._parameters])

    def add(self, point: Array) -> Any:
        return self._client.attach_trial(self._parameters.named(point))

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        excesses = {f"g{index}": excess for index, excess in enumerate(outcome.excess.tolist())}
        losses = self._view.losses(trial).tolist() if len(self._names) > 1 else [outcome.loss]
        self._client.complete_trial(ticket, dict(zip(self._names, losses, strict=True)) | excesses)

    def drop(self, ticket: Any) -> None:
        self._client.mark_trial_abandoned(ticket)


def _config(parameter: Parameter) -> Any:
    from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig

    name, kind, low, high = parameter
    if kind == "choice":
        return ChoiceParameterConfig(name, list(parameter.values), "int", is_ordered=False)
    if kind == "real":
        return RangeParameterConfig(name, (low, high), "float")
    return RangeParameterConfig(name, (low, high), "int", scaling="log" if kind == "log" else "linear")
