"""Ax's Bayesian optimization, through its `Client`."""

import logging
from dataclasses import dataclass, field
from importlib import import_module
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.core.component import KEEPS_IDS, Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import Silence, for_a_surrogate
from lowbudget.optimizers.parameters import variable_names
from lowbudget.optimizers.starts import start_is_due


@dataclass(frozen=True)
class Ax(Optimizer):
    """The start and Sobol points, then noisy log expected improvement on BoTorch's Gaussian process."""

    n_init: Annotated[int, msgspec.Meta(ge=2)] = 5
    centre: bool = True
    method: Literal["fast", "quality"] = field(default="fast", metadata={KEEPS_IDS: True})

    box_only = True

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

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        names = variable_names(objective.dim)
        with Silence("ax") as silence:
            evaluate = silence.around(for_a_surrogate(objective))
            client = self._client(objective, names, library_seed(rng))
            if start_is_due(objective):
                index = client.attach_trial(dict(zip(names, objective.x0.tolist(), strict=True)))
                client.complete_trial(index, {"loss": evaluate(objective.x0)})
            while objective.remaining:
                ((index, point),) = client.get_next_trials(max_trials=1).items()
                client.complete_trial(index, {"loss": evaluate([point[name] for name in names])})

    def _client(self, objective: Objective, names: list[str], seed: int) -> Any:
        from ax.api.client import Client
        from ax.api.configs import RangeParameterConfig

        bounds = (float(objective.lower[0]), float(objective.upper[0]))
        client = Client(random_seed=seed)
        client.configure_experiment([RangeParameterConfig(name, bounds, "float") for name in names])
        client.configure_optimization("-loss")
        client.configure_generation_strategy(
            method=self.method,
            initialization_budget=self.n_init,
            initialization_random_seed=seed,
            initialize_with_center=self.centre and not objective.start_given and not objective.restarts,
        )
        return client
