"""SMAC's hyperparameter and black-box facades, by ask and tell."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.history import Trial
from lowbudget.core.objective import Objective, Outcome
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.optimizers.asktell import AskTell, Session, inherited
from lowbudget.optimizers.bridge import Replaced, Silence
from lowbudget.optimizers.parameters import Parameter, Parameters


@dataclass(frozen=True)
class Smac(AskTell):
    """Sobol points, then expected improvement on a random forest or a Gaussian process.

    Under noise it repeats points. Its model ignores pending ones, and it knows no constraints on outputs.
    """

    facade: Literal["HyperparameterOptimizationFacade", "BlackBoxFacade"]
    retrain_after: Annotated[int, msgspec.Meta(ge=1)]

    abilities = Abilities(types=True, noise=True, batches=True, earlier_data=True)
    revision = 2
    box_only = True
    models_values = True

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
        return _Smac(self._facade(objective, parameters, library_seed(rng)), parameters)

    def _facade(self, objective: Objective, parameters: Parameters, seed: int) -> Any:
        import smac
        from ConfigSpace import ConfigurationSpace

        space, known = ConfigurationSpace(), inherited(objective)
        space.add([_hyperparameter(each) for each in parameters])
        facade = getattr(smac, self.facade)
        # SMAC saves its scenario when it is built, and would resume one that it found there.
        with tempfile.TemporaryDirectory() as folder:
            scenario = smac.Scenario(
                space,
                output_directory=Path(folder),
                deterministic=objective.deterministic,
                n_trials=objective.remaining + known,
                seed=seed,
            )
            selector = facade.get_config_selector(scenario, retrain_after=self.retrain_after)
            # SMAC would repeat points of any function that is not deterministic. That pays only under noise.
            repeats = {} if objective.deterministic or objective.noisy else {"max_config_calls": 1}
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
    def __init__(self, smac: Any, parameters: Parameters) -> None:
        self._smac, self._parameters = smac, parameters
        self._seed = 0
        """SMAC compares only trials that share a seed, which our problems do not take."""

    def ask(self) -> tuple[Any, Array]:
        ticket = self._smac.ask()
        self._seed = ticket.seed
        return ticket, self._parameters.point([ticket.config[each.name] for each in self._parameters])

    def add(self, point: Array) -> Any:
        from ConfigSpace import Configuration
        from smac.runhistory import TrialInfo

        config = Configuration(self._smac.scenario.configspace, self._parameters.named(point))
        return TrialInfo(config, seed=self._seed)

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        from smac.runhistory import TrialValue

        self._smac.tell(ticket, TrialValue(outcome.loss), save=False)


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
