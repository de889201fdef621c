"""How long a run will take: from stored timings, or else from its config's rough figure."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from lowbudget.components.spec import RunSpec
from lowbudget.core.space import Array
from lowbudget.store.index import Index, Rows

_OVERHEAD_SECONDS = 5e-4  # for handing a run to a worker and storing it
_EVALUATION_SECONDS = 1e-3  # for a benchmark problem whose config gives no figure


class Cost(NamedTuple):
    seconds: float
    """Infinite for a user's code that has never been timed."""
    measured: bool


class CostModel:
    def __init__(self, index: Index) -> None:
        self._index, columns = index, index.columns
        is_timed = np.isfinite(columns["optimizer_seconds"] + columns["objective_seconds"])
        rows = np.sort(index.latest)
        self._rows = rows[index.have_status(rows, "done") & is_timed[rows]]
        self._thinking, self._evaluating = cache(self._thinking_of), cache(self._evaluating_of)
        self._known: dict[tuple[object, ...], Cost] = {}

    def __call__(self, spec: RunSpec) -> Cost:
        key = (spec.optimizer, spec.problem, spec.budget)
        if key not in self._known:
            thinking, evaluating = self._think(spec), self._evaluate(spec)
            seconds = _OVERHEAD_SECONDS + spec.budget * (thinking.seconds + evaluating.seconds)
            seconds = min(seconds, spec.time_limit or math.inf)
            self._known[key] = Cost(seconds, thinking.measured and math.isfinite(seconds))
        return self._known[key]

    def _think(self, spec: RunSpec) -> Cost:
        """The timing of the nearest size, scaled up or down: a step costs more in a larger run."""
        timings = self._thinking(spec.optimizer.name)
        if timings:
            nearest = min(timings, key=lambda size: abs(math.log(_growth(spec, *size))))
            return Cost(timings[nearest] * _growth(spec, *nearest), measured=True)
        rough = spec.optimizer.config.get("about", {}).get("seconds")
        return Cost(math.inf if rough is None else rough * _growth(spec, 10, 100), measured=False)

    def _evaluate(self, spec: RunSpec) -> Cost:
        if (seconds := self._evaluating(spec.problem.name)) is not None:
            return Cost(seconds, measured=True)
        unknown = math.inf if spec.problem.component.expensive else _EVALUATION_SECONDS
        return Cost(spec.problem.config.get("about", {}).get("seconds") or unknown, measured=False)

    def _thinking_of(self, optimizer: str) -> dict[tuple[int, int], float]:
        """The mean seconds that it took to choose a point, by dimension and budget."""
        rows, seconds = self._timed("optimizer", optimizer, "optimizer_seconds")
        sizes = self._index.columns["dim"][rows].astype(np.int64) << 32 | self._index.columns["budget"][rows]
        sizes, groups = np.unique(sizes, return_inverse=True)
        means = np.bincount(groups, seconds) / np.bincount(groups)
        return {divmod(size, 2**32): mean for size, mean in zip(sizes.tolist(), means.tolist(), strict=True)}

    def _evaluating_of(self, problem: str) -> float | None:
        """The mean seconds of its evaluations."""
        _, seconds = self._timed("problem", problem, "objective_seconds")
        return float(seconds.mean()) if len(seconds) else None

    def _timed(self, role: str, name: str, column: str) -> tuple[Rows, Array]:
        """The timed runs of any version under a name, and their seconds for each evaluation."""
        index = self._index
        versions = {version for version in index.versions if version[0] == name}
        rows = self._rows[index.are_of(self._rows, role, versions)]
        return rows, index.columns[column][rows] / index.columns["budget"][rows]


def _growth(spec: RunSpec, dim: int, budget: int) -> float:
    return math.sqrt(spec.dim * spec.budget / (dim * budget))
