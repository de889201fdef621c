"""Giving each evaluation of a function random numbers of its own."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lowbudget.core.seeds import Stream, generator, library_seed
from lowbudget.usercode.reach import Reach


@dataclass
class Generators:
    """The global ones and, under noise, the function's own, of which each process has a copy."""

    function: Callable[..., object]
    seed: int
    noisy: bool

    @cached_property
    def _own(self) -> list[Any]:
        return Reach(self.function).generators if self.noisy else []

    def reseed(self, index: int) -> None:
        rng = generator(self.seed, Stream.FUNCTION, index)
        np.random.seed(shared := library_seed(rng))
        random.seed(shared)
        if self.noisy and (torch := sys.modules.get("torch")):
            torch.manual_seed(shared)
        for each in self._own:
            if isinstance(each, np.random.Generator):
                each.bit_generator.state = type(each.bit_generator)(library_seed(rng)).state
            else:
                each.seed(library_seed(rng))
