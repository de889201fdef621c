"""Which points a local model sees, and how its hyperparameters are carried from step to step."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.local.metric import Metric
from lowbudget.optimizers.scout.local.model import LOG_RANGE, Beliefs, Data, Model

_MAX_NEIGHBOURS = 160
_FEW, _MAX_STEPS = 45, 3
"""Among fewer points, each new one changes the metric much, so its fit takes several steps."""
_EVIDENCE = 1.1
"""The lead in log likelihood, over dim^1.5, with which the learnt metric earns its use."""


def nearest(squares: Array, dim: int) -> NDArray[np.intp]:
    """Six points for each variable and, as the points grow, up to two for each coefficient of a quadratic."""
    count = min(
        max(6 * dim, min(len(squares) // 2, (dim + 1) * (dim + 2))), max(_MAX_NEIGHBOURS, 3 * dim // 2)
    )
    return squares.argpartition(count)[:count] if len(squares) > count else np.arange(len(squares))


def middling(excess: Array) -> Array:
    """The values less the best one, in which a failure (infinity) counts as a usual value."""
    if not (failed := excess == math.inf).any():
        return excess
    return np.where(failed, np.median(excess[~failed]) or excess[~failed].max() or 1.0, excess)


class Fit(NamedTuple):
    """The beliefs of two models: a plain one, and one that learns a metric and has to earn its use."""

    plain: Beliefs
    learnt: Beliefs | None
    metric: Metric
    """That of the model in use."""
    extra_steps: int = 0

    @classmethod
    def initial(cls, dim: int, learns: bool = True) -> "Fit":
        beliefs = Beliefs.initial(dim)
        return cls(beliefs, beliefs if learns else None, beliefs.metric, extra_steps=3)

    def packed(self) -> Array:
        """As one row of numbers, for a memo."""
        if self.learnt is None:
            return self.plain.logs
        is_used = self.metric.stretches.any()
        return np.concatenate([self.plain.logs, self.learnt.logs, [is_used], self.learnt.metric.packed()])

    def restored(self, numbers: Array) -> "Fit":
        """The fit that was packed as these numbers, if it had this one's shape. Otherwise this one."""
        size, dim = len(self.plain.logs), len(self.metric.axes)
        if len(numbers) != size + (self.learnt is not None) * (size + 1 + math.comb(dim + 1, 2)):
            return self
        plain = self.plain._replace(logs=numbers[:size].clip(*LOG_RANGE))
        if self.learnt is None:
            return Fit(plain, None, plain.metric)
        metric = Metric.unpacked(numbers[2 * size + 1 :], dim)
        learnt = Beliefs(numbers[size : 2 * size].clip(*LOG_RANGE), metric)
        return Fit(plain, learnt, metric if numbers[2 * size] else plain.metric)

    def improved(self, data: Data, known: int) -> tuple[Model, "Fit"]:
        """The better model of the data, which are among so many `known` points, and the next step's fit."""
        chosen, plain = _stepped(data, self.plain, 1 + self.extra_steps, with_metric=False)
        if learnt := self.learnt:
            steps = self.extra_steps + min(_MAX_STEPS, math.ceil(_FEW / known))
            rival, learnt = _stepped(data, learnt, steps, with_metric=True)
            if rival.likelihood - chosen.likelihood > _EVIDENCE * data.offsets.shape[1] ** 1.5:
                chosen = rival
        return chosen, Fit(plain, learnt, chosen.beliefs.metric)


def _stepped(data: Data, beliefs: Beliefs, steps: int, with_metric: bool) -> tuple[Model, Beliefs]:
    for _ in range(steps):
        model = Model(data, beliefs)
        beliefs = model.improved(with_metric)
    return model, beliefs
