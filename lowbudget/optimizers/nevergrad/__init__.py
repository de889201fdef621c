"""Any optimizer of nevergrad's registry, by ask and tell."""

import warnings
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from functools import cache

import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.objective import Objective
from lowbudget.optimizers.asktell import AskTell, Session
from lowbudget.optimizers.nevergrad.repairs import Threads, repaired
from lowbudget.optimizers.nevergrad.run import Run
from lowbudget.optimizers.pycma import PYCMA
from lowbudget.optimizers.surroundings import Replaced

_NEVERGRAD = Library("nevergrad", ("nevergrad",))
_SCIPY = Library("scipy", ("scipy.optimize",))
_SKLEARN = Library("scikit-learn", ("sklearn.linear_model",))
_ANY = (PYCMA, _SCIPY, _SKLEARN)

_BACKENDS: dict[str, tuple[Library, ...]] = {
    "BO": (Library("bayesian-optimization"), _SCIPY, _SKLEARN),
    "Cobyla": (_SCIPY,),
    "DE": (),
    "DiagonalCMA": (PYCMA,),
    "GeneticDE": (),
    "MetaModel": _ANY,
    "MetaRecentering": (),
    "MetaTuneRecentering": (),
    "MixDeterministicRL": (PYCMA,),
    "MultiCMA": (PYCMA,),
    "MultiScaleCMA": (PYCMA,),
    "NGOpt": _ANY,
    "NGOpt16": _ANY,
    "OldCMA": (PYCMA,),
    "OnePlusOne": (),
    "PSO": (),
    "QORandomSearch": (),
    "RotatedTwoPointsDE": (),
    "SDiagonalCMA": (PYCMA,),
    "SpecialRL": (PYCMA,),
}
"""The libraries behind the algorithms that we ship. Knowing the names saves planning a slow import."""

_SEQUENTIAL = {"BO", "Cobyla"}
_WIZARDS = {"NGOpt", "NGOpt16"}
"""Told of noise, these would choose an algorithm that is too slow to start. So none is told."""
_LEARN_FROM_STRANGERS = {"BO", "DE", "GeneticDE", "PSO", "RotatedTwoPointsDE"}
"""The others refuse a point that they did not ask for, are upset by it, or use only the best one."""

_PACKAGES = {"fcmaes": "fcmaes", "poap": "pySOT", "pybobyqa": "Py-BOBYQA"}
"""The distributions of modules that some other algorithms import."""

_BROKEN = {"AX": "ax", "AXP": "ax", "SMAC3": "smac2"}
"""Wrappers that crash or take no seed, and our own adapters of their libraries."""


@dataclass(frozen=True)
class Nevergrad(AskTell):
    """One algorithm, on the array that the paper gave it, or on a tuple if there are types."""

    algorithm: str

    def __post_init__(self) -> None:
        if self.algorithm in _BROKEN:
            raise UsageError(
                f"Nevergrad's {self.algorithm} cannot make a run that can be repeated. "
                f"Use optimizer={_BROKEN[self.algorithm]}, which calls the same library."
            )
        if self.algorithm not in _BACKENDS:
            _NEVERGRAD.require(f"The optimizer '{self.algorithm}'")
            from nevergrad.optimization import registry

            if self.algorithm not in registry:
                raise unknown("nevergrad algorithm", self.algorithm, registry)

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        if self.algorithm not in _BACKENDS and (module := _missing_module(self.algorithm)):
            fix = f" Run: pip install {_PACKAGES[module]}" if module in _PACKAGES else ""
            raise UsageError(f"Nevergrad's {self.algorithm} needs {module}, which is not installed.{fix}")

    @property
    def revision(self) -> int:  # type: ignore[override]
        """Revision 1 told of noise, which a wizard heeds, and an algorithm that we do not know may."""
        return 1 if self.algorithm in _BACKENDS.keys() - _WIZARDS else 2

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (_NEVERGRAD, *_BACKENDS.get(self.algorithm, _ANY))

    @property
    def abilities(self) -> Abilities:
        """Nevergrad's only treatment of constraints on outputs is a penalty, so it gets ours."""
        return Abilities(
            types=True,
            batches=self.algorithm in _BACKENDS.keys() - _SEQUENTIAL,
            earlier_data=self.algorithm in _LEARN_FROM_STRANGERS,
        )

    @property
    def models_values(self) -> bool:
        return self.algorithm == "BO"

    def prepare(self) -> None:
        if _SCIPY in self.libraries:
            from scipy.optimize import minimize

            with self.surroundings(np.random.default_rng(0)):  # COBYLA imports its solver at its first call
                minimize(lambda _: 0.0, [0.0], method="COBYLA", tol=0.5)

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        return repaired(self.algorithm, PYCMA in self.libraries, rng)

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        # In one dimension MetaRecentering divides by log 1, and CMA switches every later run of the
        # process to another package. So they get a second variable that has no effect.
        needs_two = PYCMA in self.libraries or self.algorithm == "MetaRecentering"
        return Run(self.algorithm, objective, rng, least_size=1 + needs_two)


@cache
def _missing_module(algorithm: str) -> str | None:
    """Nevergrad imports an algorithm's own package only when it is first asked for a point."""
    from nevergrad.optimization import registry
    from nevergrad.parametrization.parameter import Array

    state = np.random.get_state()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(None), closing(Threads()) as threads:
            threads.ask(registry[algorithm](Array(shape=(2,), lower=-5.0, upper=5.0), budget=100))
    except Exception as error:  # any other fault is for the real run to show
        for cause in (error, error.__cause__, error.__context__):
            if isinstance(cause, ModuleNotFoundError):
                return cause.name
    finally:
        np.random.set_state(state)
    return None
