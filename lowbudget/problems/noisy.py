"""COCO's `bbob-noisy`, and its functions under plain additive noise. The noise is ours, so it has a seed."""

import math
from dataclasses import dataclass

import numpy as np

from lowbudget.components.contracts import Instance
from lowbudget.components.suites import members_of
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.limits import positive_number, whole_number
from lowbudget.core.seeds import Stream
from lowbudget.core.space import Array
from lowbudget.core.suite import Advising, Suite, targets_between
from lowbudget.problems import coco_random
from lowbudget.problems.bbob import CocoFunction, bbob_function
from lowbudget.problems.benchmark import Exact

_MEMBERS = members_of("noisy")
_BASES = (1, 8, 1, 8, 7, 10, 14, 17, 19, 21)
"""The BBOB function under each three of COCO's, from f101 on."""
_LAST_MODERATE = 106
_NOISELESS = 1e-8
"""COCO adds no noise to a smaller regret."""

SUITE = Suite(
    "noisy",
    "Noisy",
    members=_MEMBERS,
    scoring="targets",
    targets=targets_between(4, -4),
    about="Seven BBOB functions, under additive noise and under the three kinds of COCO's bbob-noisy.",
    loss_words=(
        "A run's loss is the noise-free value of the point that it recommends, less the optimum. "
        "Its curve shows the level that the recommendation reaches and then keeps."
    ),
    budget_per_dim=True,
    groups={
        "additive noise": tuple(name for name in _MEMBERS if "additive" in name),
        "moderate noise": tuple(name for name in _MEMBERS if "noisy/f101" <= name <= "noisy/f106"),
        "severe noise": tuple(name for name in _MEMBERS if name > "noisy/f106"),
    },
    held_out=_MEMBERS[2::3],
    advising=Advising("noisy", "Noisy values", features=("noise",)),
)


@dataclass(frozen=True, kw_only=True)
class _Noisy(CocoFunction):
    suite = SUITE.name

    @property
    def base(self) -> int:
        """The number of the BBOB function."""
        raise NotImplementedError

    def disturbed(self, regret: float, rng: np.random.Generator, seed: int) -> float:
        raise NotImplementedError

    @property
    def goal(self) -> Goal:
        return Goal(noisy=True, benchmark=True)

    def make(self, instance: int) -> Exact:
        """Two of the functions are milder here than in BBOB."""
        function = bbob_function(self.base, instance, self.dim)
        best, optimum = function.optimum.x, function.optimum.y
        if self.base == 10:
            rotation = coco_random.rotation(coco_random.seed_of(self.base, instance) + 10**6, self.dim)
            weights = np.logspace(0, 4, self.dim)
            return Exact(
                lambda x: optimum + float(weights @ _oscillated(rotation @ (x - best)) ** 2), optimum
            )
        if self.base == 19:
            return Exact(lambda x: optimum + (function(x.tolist()) - optimum) / 10, optimum)
        return Exact(lambda x: function(x.tolist()), optimum)

    def open(self, seed: int) -> Instance:
        value, optimum, _ = self.exact(seed)
        least = optimum or 0.0

        def reading(x: Array, index: int) -> float:
            return least + self.disturbed(value(x) - least, self.draws(seed, Stream.FUNCTION, index), seed)

        return Instance(reading, optimum)


@dataclass(frozen=True, kw_only=True)
class Additive(_Noisy):
    """Gaussian noise, whose standard deviation is `noise` times the regret of a typical random point."""

    noise: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        positive_number("problem.noise", self.noise)
        if self.function not in _BASES:
            raise UsageError(f"problem.function={self.function} is none of {sorted(set(_BASES))}.")

    @property
    def base(self) -> int:
        return self.function

    @property
    def label(self) -> str:
        return f"noisy/additive_f{self.function}"

    @property
    def variant(self) -> str:
        return f"noise {self.noise}"

    def disturbed(self, regret: float, rng: np.random.Generator, seed: int) -> float:
        return regret + self.noise * (self.typical_regret(seed) or 0.0) * rng.standard_normal()


@dataclass(frozen=True, kw_only=True)
class CocoNoise(_Noisy):
    """Each three functions in a row have Gaussian, uniform and Cauchy noise (Hansen et al., 2009)."""

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("problem.function", self.function, 101, 130)

    @property
    def base(self) -> int:
        return _BASES[(self.function - 101) // 3]

    def disturbed(self, regret: float, rng: np.random.Generator, seed: int) -> float:
        if regret < _NOISELESS:
            return regret
        strength, outliers = (0.01, 0.05) if self.function <= _LAST_MODERATE else (1.0, 0.2)
        match (self.function - 101) % 3:
            case 0:
                regret *= math.exp(strength * rng.standard_normal())
            case 1:
                power = strength * (0.49 + 1 / self.dim) * rng.random()
                regret *= rng.random() ** strength * max(1.0, (1e9 / regret) ** power)
            case _:
                regret += strength * max(0.0, 1000 + (rng.random() < outliers) * rng.standard_cauchy())
        return regret + 1.01 * _NOISELESS


def _oscillated(z: Array) -> Array:
    """BBOB's T_osz."""
    logarithm, is_positive = np.log(np.where(z == 0, 1.0, np.abs(z))), z > 0
    waves = np.sin(np.where(is_positive, [[10.0], [7.9]], [[5.5], [3.1]]) * logarithm).sum(axis=0)
    return z * np.exp(0.049 * waves)
