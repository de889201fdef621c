"""A user's Python function as a problem."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lowbudget.core import usercode
from lowbudget.core.component import Instance
from lowbudget.core.seeds import Stream, generator, library_seed
from lowbudget.core.space import Array
from lowbudget.problems.user import UserProblem

_KEY = "problem.target"


@dataclass(frozen=True, kw_only=True)
class Function(UserProblem):
    """`target` names a function of one NumPy vector."""

    target: str

    @property
    def label(self) -> str:
        return f"function({self.target})"

    @property
    def sources(self) -> tuple[Path, ...]:
        return (*usercode.sources(_KEY, self.target), *map(usercode.resolve, self.watch))

    @property
    def live_sources(self) -> bool:
        return bool(self.watch)

    def check(self) -> None:
        usercode.require_signature(usercode.load(_KEY, self.target), f"{self.target} as f(x)", None)

    def open(self, seed: int) -> Instance:
        function = usercode.load(_KEY, self.target)

        def evaluate(x: Array, index: int) -> object:
            # Noise from the global generators is then paired, and the same after a resume.
            noise = library_seed(generator(seed, Stream.FUNCTION, index))
            np.random.seed(noise)
            random.seed(noise)
            return function(x)

        return Instance(evaluate)
