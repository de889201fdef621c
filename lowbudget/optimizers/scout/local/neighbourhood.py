"""The local models of the loss and of each constraint, from the points nearest to the best one."""

import math
from typing import NamedTuple

import numpy as np

from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.local.ball import Bound
from lowbudget.optimizers.scout.local.fitting import Fit, middling, nearest
from lowbudget.optimizers.scout.local.model import Data, Model
from lowbudget.optimizers.scout.memo import Fits
from lowbudget.optimizers.scout.warping import Warps, warp, warp_keeping_zero

_STRETCH = 0.6
"""Offsets are divided by this power of the global length scales, so steps are long where little changes."""
_MAX_LEARNT, _MAX_LEARNT_FOR_LIMITS = 20, 12
"""With more ranges, a few hundred points do not earn a learnt metric what it costs."""


class Output(NamedTuple):
    """A model as a function of offsets: its mean, plus `shift`, less `optimism` standard deviations."""

    model: Model
    optimism: float
    shift: float = 0.0

    @property
    def forward(self) -> Array:
        """Offsets times this matrix are the model's points."""
        return self.model.beliefs.metric.forward / self.model.unit

    def at(self, offsets: Array) -> Array:
        mean, deviation = self.model.predict(offsets @ self.forward)
        return mean + self.shift - self.optimism * deviation

    def around(self, origin: Array, backward: Array) -> Bound:
        """The same with its gradient, for a point that stands for the offset `origin + point @ backward`."""
        start, forward = origin @ self.forward, backward @ self.forward

        def bound(point: Array) -> tuple[float, Array]:
            value, slope = self.model.bound(start + point @ forward, self.optimism)
            return value + self.shift, forward @ slope

        return bound


class Neighbourhood:
    """An offset leads from the best point to another with the same choices. `lengths` are the global ones."""

    def __init__(self, cube: Cube, evidence: Known, lengths: Array, fits: Fits) -> None:
        self._ranges, self._evidence, self._fits, self.centre = (
            cube.ranges,
            evidence,
            fits,
            evidence.points[0],
        )
        self._stretches = (lengths / np.exp(np.log(lengths[: cube.ranges]).mean())) ** _STRETCH * cube.units
        self._fit = self._recalled("local loss", _MAX_LEARNT)
        offsets, others = self._split(np.vstack([evidence.points, evidence.failed]))
        squares = np.square(offsets @ self._fit.metric.forward).sum(axis=1) + np.square(others).sum(axis=1)
        squares[0] = -1
        near = nearest(squares, cube.count)
        self._near = near = near[squares[near].argsort()]
        self._offsets, self._others = offsets[near], others[near] / (np.abs(others[near]).max(initial=0) or 1)
        losses = np.append(evidence.losses, np.full(len(evidence.failed), math.inf))[near]
        self._excess = middling(losses - losses.min())

    @property
    def spread(self) -> float:
        """How far the neighbours' losses typically lie above the least."""
        return float(np.sort(self._excess)[len(self._excess) // 2])

    @property
    def is_flat(self) -> bool:
        """Whether the neighbours are too much alike for a model."""
        return not (self._excess.any() and self._offsets.any())

    def offsets(self, points: Array) -> Array:
        return self._split(points)[0]

    def points(self, offsets: Array) -> Array:
        points = np.tile(self.centre, (len(offsets), 1))
        points[:, : self._ranges] += offsets * self._stretches[: self._ranges]
        return points

    def loss(self, optimism: float) -> tuple[Output, float]:
        """The model of the loss, and the loss that one of its units stands for near the best point."""
        rows, log_jacobians = warp(self._excess)
        warps = Warps(rows - rows[:, :1], log_jacobians)
        model = self._fitted("local loss", self._fit, _data(self._offsets, warps, self._others))
        values, gaps = warps.values[model.warp], np.abs(self._excess - self._excess[0])
        closest = np.where(values != 0, gaps, np.inf).argmin()
        unit = model.scale * gaps[closest] / abs(values[closest])
        return Output(self._believing(model, values), optimism), unit

    def limits(self, caution: float) -> list[Output]:
        """A model of each constraint that the neighbours break, or come near to."""
        evidence, limits = self._evidence, []
        measured = self._near < len(evidence.points)
        offsets, others = self._offsets[measured], self._others[measured]
        for number, everywhere in enumerate(evidence.excesses):
            name, excess = f"local constraint {number}", everywhere[self._near[measured]]
            is_idle = number < len(evidence.on_outputs) and number not in evidence.binding
            if is_idle or not (0 < np.ptp(excess) >= -excess.max() and offsets.any()):
                continue
            rows, log_jacobians = warp_keeping_zero(excess)
            data = _data(offsets, Warps(rows - rows[:, :1], log_jacobians), others)
            model = self._fitted(name, self._recalled(name, _MAX_LEARNT_FOR_LIMITS), data)
            limits.append(Output(model, -caution, rows[model.warp, 0] / model.scale))
        return limits

    def _split(self, points: Array) -> tuple[Array, Array]:
        """The offsets in the ranges, and those in the choices."""
        offsets = (points - self.centre) / self._stretches
        return offsets[:, : self._ranges], offsets[:, self._ranges :]

    def _believing(self, model: Model, values: Array) -> Model:
        """The model after it has seen its own mean at the pending points nearby."""
        if not len(self._evidence.pending):
            return model
        pending, others = self._split(self._evidence.pending)
        is_near = np.linalg.norm(pending, axis=1) < np.linalg.norm(self._offsets, axis=1).max()
        if not len(pending := pending[is_near & ~others.any(axis=1)][-len(values) :]):
            return model
        believed = Warps(np.append(values, Output(model, 0).at(pending) * model.scale)[None], np.zeros(1))
        others = np.vstack([self._others, np.zeros((len(pending), others.shape[1]))])
        return Model(_data(np.vstack([self._offsets, pending]), believed, others), model.beliefs, model.unit)

    def _recalled(self, name: str, max_learnt: int) -> Fit:
        return Fit.initial(self._ranges, self._ranges <= max_learnt).restored(self._fits.recalled(name))

    def _fitted(self, name: str, fit: Fit, data: Data) -> Model:
        model, fit = fit.improved(data, len(self._evidence.points))
        self._fits.keep(name, fit.packed())
        return model


def _data(offsets: Array, warps: Warps, others: Array) -> Data:
    return Data(offsets, warps, others @ others.T if others.any() else None)
