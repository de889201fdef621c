"""Formulas on trees of conditions, whose least value is exactly zero."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np

from lowbudget.core.space import Array, Space
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.problems.benchmark import Benchmark, Exact
from lowbudget.problems.conditional import SUITE

_Named = Iterator[tuple[str, Variable]]


def _numbers(name: str, count: int, **when: Any) -> _Named:
    return ((f"{name}_{at + 1}", Float(0, 1, when=when)) for at in range(count))


def _wide() -> _Named:
    """Five branches side by side."""
    yield "branch", Choice(*"abcde")
    yield from _numbers("shared", 1)
    for branch, count in zip("abcde", (2, 4, 1, 3, 2), strict=True):
        yield from _numbers(branch, count, branch=branch)


def _deep(path: str = "n", **when: str) -> _Named:
    """Three forks in a row, with a number at each and two at the end, as in Jenatton et al. (2017)."""
    is_leaf = len(path) > 3
    yield from _numbers(path, 1 + is_leaf, **when) if when else ()
    if not is_leaf:
        yield path, Choice("l", "r", when=when)
        for side in "lr":
            yield from _deep(path + side, **{path: side})


def _layers() -> _Named:
    """A count of layers, each of which brings two numbers."""
    yield "layers", Int(1, 4)
    yield from _numbers("shared", 2)
    for layer in (2, 3, 4):
        yield from _numbers(f"layer{layer}", 2, layers=range(layer, 5))


def _stages() -> _Named:
    """Three choices that do not depend on each other."""
    for stage in ("first", "second", "third"):
        yield stage, Choice(*"abc")
        for count, option in enumerate("abc"):
            yield from _numbers(f"{stage}_{option}", count, **{stage: option})


_SHAPES = {"wide": _wide, "deep": _deep, "layers": _layers, "stages": _stages}


@dataclass(frozen=True, kw_only=True)
class BranchedBowl(Benchmark):
    """Each value of a parent has a cost, and the numbers under each condition form a bowl of their own.

    An instance draws the costs, and each bowl's bottom, depth, axes, sharpness and ripples. So the best
    branch often looks worse than others until its numbers are tuned.
    """

    suite = SUITE.name

    shape: Literal["wide", "deep", "layers", "stages"]

    @property
    def label(self) -> str:
        return f"conditional/tree_{self.shape}"

    @cached_property
    def space(self) -> Space:
        return Space.from_user(variables=dict(_SHAPES[self.shape]()))

    def bottom(self, instance: int) -> Array:
        """The best point."""
        return self._drawn(instance)[1]

    def make(self, instance: int) -> Exact:
        raw, bottom = self._drawn(instance)
        least = raw(bottom)
        return Exact(lambda x: raw(x) - least, 0.0)

    def _drawn(self, instance: int) -> tuple[Callable[[Array], float], Array]:
        space, rng = self.space, self.draws(instance)
        parents, bottom = sorted(space.parents), rng.uniform(0.05, 0.95, space.dim)
        options = [list(space.variables[at].numbers()) for at in parents]
        costs = [dict(zip(own, rng.uniform(0, 0.5, len(own)), strict=True)) for own in options]
        groups: dict[object, list[int]] = {}
        for at in sorted(set(range(space.dim)) - space.parents):
            groups.setdefault(space.variables[at].when, []).append(at)
        bowls = [(own, _bowl(rng, len(own))) for own in groups.values()]

        def raw(x: Array) -> float:
            is_on = space.is_on(x)
            paid = sum(own[x[at]] for at, own in zip(parents, costs, strict=True) if is_on[at])
            return float(paid + sum(bowl(x[own] - bottom[own]) for own, bowl in bowls if is_on[own[0]]))

        ways = np.tile(bottom, (math.prod(map(len, options)), 1))
        ways[:, parents] = list(product(*options))
        return raw, space.settled(min(ways, key=raw))


def _bowl(rng: np.random.Generator, size: int) -> Callable[[Array], float]:
    axes = np.linalg.qr(rng.standard_normal((size, size)))[0] * 10 ** rng.uniform(-0.3, 0.3, size)
    depth, power, ripples = 10 ** rng.uniform(-0.3, 0.4), rng.uniform(0.5, 1), rng.uniform(0, 0.02)

    def bowl(offset: Array) -> float:
        along = offset @ axes
        return float(depth * (along**2 + ripples * (1 - np.cos(15 * along))).sum() ** power)

    return bowl
