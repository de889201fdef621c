"""How long a run will take: from stored timings, or else from its config's rough figure."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from lowbudget.core.record import Record
from lowbudget.core.spec import RunSpec

_OVERHEAD_SECONDS = 5e-4  # for handing a run to a worker and storing it
_EVALUATION_SECONDS = 1e-3  # for a benchmark problem whose config gives no figure


class Cost(NamedTuple):
    seconds: float
    """Infinite for a user's code that has never been timed."""
    measured: bool


class CostModel:
    def __init__(self, records: Iterable[Record]) -> None:
        # Seconds for one evaluation, by optimizer and then (dim, budget), and by problem.
        self._thinking: dict[str, dict[tuple[int, int], list[float]]] = defaultdict(lambda: defaultdict(list))
        self._evaluating: dict[str, list[float]] = defaultdict(list)
        self._known: dict[tuple[object, ...], Cost] = {}
        for run in records:
            if (
                run.status == "done"
                and run.optimizer_seconds is not None
                and run.objective_seconds is not None
            ):
                self._thinking[run.optimizer][run.dim, run.budget].append(run.optimizer_seconds / run.budget)
                self._evaluating[run.problem].append(run.objective_seconds / run.budget)

    def __call__(self, spec: RunSpec) -> Cost:
        key = (spec.optimizer, spec.problem, spec.budget)
        if key not in self._known:
            thinking, evaluating = self._think(spec), self._evaluate(spec)
            seconds = _OVERHEAD_SECONDS + spec.budget * (thinking.seconds + evaluating.seconds)
            self._known[key] = Cost(seconds, thinking.measured and math.isfinite(seconds))
        return self._known[key]

    def _think(self, spec: RunSpec) -> Cost:
        """The timing of the nearest size, scaled up or down: a step costs more in a larger run."""
        timings = self._thinking.get(spec.optimizer.name)
        if timings:
            nearest = min(timings, key=lambda size: abs(math.log(_growth(spec, *size))))
            return Cost(fmean(timings[nearest]) * _growth(spec, *nearest), measured=True)
        rough = spec.optimizer.config.get("about", {}).get("seconds")
        return Cost(math.inf if rough is None else rough * _growth(spec, 10, 100), measured=False)

    def _evaluate(self, spec: RunSpec) -> Cost:
        if timings := self._evaluating.get(spec.problem.name):
            return Cost(fmean(timings), measured=True)
        unknown = math.inf if spec.problem.component.expensive else _EVALUATION_SECONDS
        return Cost(spec.problem.config.get("about", {}).get("seconds") or unknown, measured=False)


def _growth(spec: RunSpec, dim: int, budget: int) -> float:
    return math.sqrt(spec.dim * spec.budget / (dim * budget))
