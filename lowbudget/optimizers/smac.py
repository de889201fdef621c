"""SMAC's hyperparameter, black-box and multi-fidelity facades, by ask and tell."""

import math
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective, Outcome, View
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import AskTell, Session, inherited, reported_losses
from lowbudget.optimizers.parameters import Parameter, Parameters
from lowbudget.optimizers.surroundings import Replaced, Silence


@dataclass(frozen=True)
class Smac(AskTell):
    """Sobol points, then expected improvement on a random forest or a Gaussian process.

    Under noise it repeats points. Its model ignores pending ones, and it knows no constraints on outputs.
    """

    facade: Literal["HyperparameterOptimizationFacade", "BlackBoxFacade", "MultiFidelityFacade"]
    retrain_after: Annotated[int, msgspec.Meta(ge=1)]

    revision = 2
    box_only = True
    models_values = True

    @property
    def promotes(self) -> bool:
        """Hyperband says beforehand how many steps a trial gets, and starts the best again with more."""
        return self.facade == "MultiFidelityFacade"

    @property
    def abilities(self) -> Abilities:
        return Abilities(
            types=True,
            noise=not self.promotes,
            batches=True,
            earlier_data=True,
            conditions=True,
            stopping=self.promotes,
        )

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (
            Library("smac", ("smac",), "smac"),
            Library("ConfigSpace", (), "smac"),
            Library("scikit-learn", (), "smac"),
        )

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        from smac.acquisition.maximizer import local_search

        # The local search starts from a set of hashed texts, whose order differs in each process.
        return Silence("smac", (local_search, "set", _OrderedSet))

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        parameters = Parameters(objective)
        return _Smac(self._facade(objective, parameters, library_seed(rng)), parameters, objective)

    def _facade(self, objective: Objective, parameters: Parameters, seed: int) -> Any:
        import smac
        from smac.intensifier.hyperband_utils import get_n_trials_for_hyperband_multifidelity

        facade, goal, known = getattr(smac, self.facade), objective.history.goal, inherited(objective)
        trials, steps = objective.remaining, dict[str, Any]()
        if self.promotes:
            most = goal.steps or 1
            steps = {"min_budget": goal.min_steps, "max_budget": most}
            trials = get_n_trials_for_hyperband_multifidelity(
                trials * most, goal.min_steps, most, print_summary=False
            )
        # SMAC saves its scenario when it is built, and would resume one that it found there.
        with tempfile.TemporaryDirectory() as folder:
            scenario = smac.Scenario(
                _space(parameters),
                output_directory=Path(folder),
                deterministic=objective.deterministic,
                n_trials=trials + known,
                seed=seed,
                **steps,
            )
            selector = facade.get_config_selector(scenario, retrain_after=self.retrain_after)
            # SMAC would repeat points of any function that is not deterministic. That pays only under noise.
            as_it_is = objective.deterministic or objective.noisy or self.promotes
            repeats = {} if as_it_is else {"max_config_calls": 1}
            design = None
            if known:
                usual = len(facade.get_initial_design(scenario).select_configurations())
                design = facade.get_initial_design(scenario, n_configs=max(1, usual - known))
            return facade(
                scenario,
                initial_design=design,
                model=None if self.facade == "BlackBoxFacade" else _forest(scenario),
                intensifier=facade.get_intensifier(scenario, **repeats),
                config_selector=selector,
                logging_level=False,
                overwrite=True,
            )


class _Smac(Session):
    def __init__(self, smac: Any, parameters: Parameters, view: View) -> None:
        self._smac, self._parameters, self._view = smac, parameters, view
        self._seed = 0
        """SMAC compares only trials that share a seed, which our problems do not take."""

    def ask(self) -> tuple[Any, Array]:
        ticket = self._smac.ask()
        self._seed = ticket.seed
        return ticket, self._parameters.point_of(dict(ticket.config))

    def add(self, point: Array) -> Any:
        from ConfigSpace import Configuration
        from smac.runhistory import TrialInfo

        config = Configuration(self._smac.scenario.configspace, self._parameters.those_on(point))
        return TrialInfo(config, seed=self._seed, budget=self._smac.scenario.max_budget)

    def should_stop(self, ticket: Any, trial: Trial, step: int) -> bool:
        return bool(step >= round(ticket.budget))

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        from smac.runhistory import TrialValue

        loss = outcome.loss
        if ticket.budget and (trial.state == "stopped" or ticket.budget < self._smac.scenario.max_budget):
            ticket, loss = self._cut_short(ticket, trial, loss)
        self._smac.tell(ticket, TrialValue(loss), save=False)

    def _cut_short(self, ticket: Any, trial: Trial, otherwise: float) -> tuple[Any, float]:
        """The loss at the ticket's step. A trial that another optimizer has stopped counts where it ended."""
        losses = reported_losses(self._view.history, trial)
        step = next((each for each in losses if each >= round(ticket.budget)), None)
        if step is None and trial.state == "stopped":
            ticket = replace(ticket, budget=(step := max(losses)))
        return ticket, losses[step] if step is not None and math.isfinite(losses[step]) else otherwise


def _space(parameters: Parameters) -> Any:
    from ConfigSpace import AndConjunction, ConfigurationSpace, InCondition

    space = ConfigurationSpace()
    space.add([_hyperparameter(each) for each in parameters])
    for name, parents in parameters.conditions.items():
        if own := [InCondition(space[name], space[parent], values) for parent, values in parents.items()]:
            space.add(AndConjunction(*own) if len(own) > 1 else own[0])
    return space


def _hyperparameter(parameter: Parameter) -> Any:
    from ConfigSpace import Categorical, Float, Integer

    name, kind, low, high = parameter
    if kind == "choice":
        return Categorical(name, list(parameter.values))
    return (
        Float(name, (low, high))
        if kind == "real"
        else Integer(name, (int(low), int(high)), log=kind == "log")
    )


def _forest(scenario: Any) -> Any:
    """The facade's own forest, without its threads and its room for a million leaves. No point changes."""
    from smac.model.random_forest import RandomForest

    return RandomForest(
        scenario.configspace,
        log_y=True,
        n_trees=10,
        ratio_features=1.0,
        min_samples_split=2,
        min_samples_leaf=1,
        seed=scenario.seed,
        n_jobs=1,
        max_leaf_nodes=scenario.n_trials + 1,
    )


class _OrderedSet(dict[Any, None]):
    """As much of a set as SMAC's local search uses, in the order of insertion."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__(dict.fromkeys(items))

    def add(self, item: Any) -> None:
        self[item] = None
