"""What the rules share: the probes of one optimizer, their functions, and the form of a finding."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from lowbudget.benchmark.contract.probe import Function, Probe, watch
from lowbudget.components.contracts import Optimizer
from lowbudget.core.encoding import RADIUS
from lowbudget.core.space import Array, Space

DIM = 3
BUDGET = 53
"""The evaluations of most probes: a prime, so that no population divides it."""

Kind = Literal["fault", "limit"]


class Finding(NamedTuple):
    """What a rule found. A `limit` is worth knowing, but neither unfair nor broken."""

    kind: Kind
    text: str
    traceback: str = ""


class Examination:
    """The probes of one optimizer. Rules share them, since an optimizer may think for seconds."""

    def __init__(self, optimizer: Optimizer, budget: int = BUDGET) -> None:
        self.optimizer, self.budget = optimizer, budget
        self.probes: list[Probe] = []
        self._spheres: dict[int, Probe] = {}

    def run(
        self, function: Function, space: Space | None = None, budget: int = 0, seed: int = 0, **keys: Any
    ) -> Probe:
        """The other keywords are those of `watch`."""
        probe = watch(
            self.optimizer, function, space or Space.box(DIM, RADIUS), budget or self.budget, seed, **keys
        )
        self.probes.append(probe)
        return probe

    def sphere(self, seed: int = 0) -> Probe:
        """The probe on that seed's shifted sphere."""
        if seed not in self._spheres:
            self._spheres[seed] = self.run(sphere_at(shifted_optimum(DIM, seed)), seed=seed)
        return self._spheres[seed]


def shifted_optimum(dim: int, seed: int) -> Array:
    """Well off the centre in every variable, and inside BBOB's [-4, 4]."""
    rng = np.random.default_rng(seed)
    return rng.uniform(1.5, 3.5, dim) * rng.choice([-1, 1], dim)


def sphere_at(optimum: Array, sign: float = 1.0) -> Callable[[Array, int], float]:
    return lambda x, _: sign * float(np.sum((x - optimum) ** 2))


def crashes(kind: Kind, case: str, probe: Probe) -> Iterator[Finding]:
    if crash := probe.crash:
        yield Finding(kind, f"It crashes {case}: {crash.text.rstrip('.')}.", crash.traceback)
    elif probe.error and probe.history.spent < probe.budget:
        yield Finding(kind, f"It fails {case}. {probe.error}.")


def new_crashes(exam: Examination, kind: Kind, case: str, probe: Probe) -> Iterator[Finding]:
    """None if it crashes on the plain sphere too: the case is then not to blame."""
    if not exam.sphere().crash:
        yield from crashes(kind, case, probe)
