"""SMAC's hyperparameter and black-box facades, by ask and tell."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import Silence, for_a_surrogate
from lowbudget.optimizers.parameters import variable_names
from lowbudget.optimizers.starts import start_is_due


@dataclass(frozen=True)
class Smac(Optimizer):
    """Sobol points, then expected improvement on a random forest or a Gaussian process."""

    facade: Literal["HyperparameterOptimizationFacade", "BlackBoxFacade"]
    retrain_after: Annotated[int, msgspec.Meta(ge=1)]

    revision = 2
    box_only = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (
            Library("smac", ("smac",), "smac"),
            Library("ConfigSpace", (), "smac"),
            Library("scikit-learn", (), "smac"),
        )

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from ConfigSpace import Configuration
        from smac.acquisition.maximizer import local_search
        from smac.runhistory import TrialInfo, TrialValue

        names = variable_names(objective.dim)
        # The local search starts from a set of hashed texts, whose order differs in each process.
        with Silence("smac", (local_search, "set", _OrderedSet)) as silence:
            evaluate = silence.around(for_a_surrogate(objective))
            smac = self._facade(objective, names, library_seed(rng))
            if start_is_due(objective):
                start = dict(zip(names, objective.x0.tolist(), strict=True))
                trial = TrialInfo(Configuration(smac.scenario.configspace, start), seed=0)
                smac.tell(trial, TrialValue(evaluate(objective.x0)), save=False)
            while objective.remaining:
                trial = smac.ask()
                smac.tell(trial, TrialValue(evaluate([trial.config[name] for name in names])), save=False)

    def _facade(self, objective: Objective, names: list[str], seed: int) -> Any:
        import smac
        from ConfigSpace import ConfigurationSpace

        space = ConfigurationSpace(
            dict.fromkeys(names, (float(objective.lower[0]), float(objective.upper[0])))
        )
        facade = getattr(smac, self.facade)
        # SMAC saves its scenario when it is built, and would resume one that it found there.
        with tempfile.TemporaryDirectory() as folder:
            scenario = smac.Scenario(
                space,
                output_directory=Path(folder),
                deterministic=objective.deterministic,
                n_trials=objective.remaining,
                seed=seed,
            )
            selector = facade.get_config_selector(scenario, retrain_after=self.retrain_after)
            # SMAC would repeat points of any function that is not deterministic. That pays only under noise.
            repeats = {} if objective.deterministic or objective.noisy else {"max_config_calls": 1}
            return facade(
                scenario,
                model=None if self.facade == "BlackBoxFacade" else _forest(scenario),
                intensifier=facade.get_intensifier(scenario, **repeats),
                config_selector=selector,
                logging_level=False,
                overwrite=True,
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
