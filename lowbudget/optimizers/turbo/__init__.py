"""TuRBO: Eriksson et al., "Scalable Global Optimization via Local Bayesian Optimization" (2019)."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Annotated, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import KEEPS_IDS, Abilities
from lowbudget.core.errors import UsageError
from lowbudget.core.objective import Objective
from lowbudget.optimizers.asktell import AskTell, Session

Count = Annotated[int, msgspec.Meta(ge=1)]


@dataclass(frozen=True)
class Turbo(AskTell):
    """Thompson sampling from a Gaussian process in each of `regions` trust regions.

    The published schedule is `fit_steps=50`, `warm_start=False`, `sampler="exact"`, `candidates="sobol"`.
    """

    abilities = Abilities(noise=True, batches=True, earlier_data=True)
    box_only = True
    models_values = True
    self_contained = True

    n_init: Count = 20
    regions: Count = 1
    fit_steps: Count = 1
    warm_start: bool = True
    sampler: Literal["pathwise", "exact"] = "pathwise"
    candidates: Literal["uniform", "sobol"] = "uniform"
    reuse_samples: bool = field(default=False, metadata={KEEPS_IDS: True})

    def __post_init__(self) -> None:
        if self.reuse_samples and not self._can_reuse_samples:
            raise UsageError("optimizer.reuse_samples=true needs regions=1 and sampler=pathwise.")

    @property
    def _can_reuse_samples(self) -> bool:
        return self.regions == 1 and self.sampler == "pathwise"

    @property
    def revision(self) -> int:  # type: ignore[override]
        """Revision 1 reused samples above 40 dimensions wherever it could, without being asked."""
        return 2 if self._can_reuse_samples else 1

    def prepare(self) -> None:
        import_module("lowbudget.optimizers.turbo.search")
        if self.candidates == "sobol":
            import_module("scipy.stats.qmc")

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from lowbudget.optimizers.turbo.search import Regions

        return Regions(objective, rng, self)
