"""All that the steps of one proposal share. Each part is worked out only if a step asks for it."""

from functools import cached_property

import numpy as np

from lowbudget.components.contracts import Proposal
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.optimizers.scout.cube import Cube
from lowbudget.optimizers.scout.descent import Descent
from lowbudget.optimizers.scout.evidence import Known
from lowbudget.optimizers.scout.ledger import Ledger
from lowbudget.optimizers.scout.memo import Fits, Step, written
from lowbudget.optimizers.scout.noise import Noise

_VAGUE, _CROWDED = 2.5, 1.0
"""The doubt if all variables are vague, and for as many pending local steps as there are ranges."""


class Situation:
    def __init__(self, view: View, rng: np.random.Generator) -> None:
        self.view, self.rng, self.goal, self.ledger = view, rng, view.history.goal, Ledger.of(view)
        self.fits = Fits(self.ledger.fits)

    @cached_property
    def cube(self) -> Cube:
        return Cube.of(self.view)

    @cached_property
    def evidence(self) -> Known:
        return Known(self.view, self.cube, self.rng)

    @cached_property
    def descent(self) -> Descent:
        return Descent(self.ledger, self.cube)

    @cached_property
    def noise(self) -> Noise:
        return Noise(self.ledger, self.cube.ranges)

    @cached_property
    def progress(self) -> float:
        """The share of the work that is done. Earlier data counts: it has done some of the exploring."""
        history = self.view.history
        work = len(history)
        if self.goal.steps:
            work = history.spent + sum(each.origin == "data" for each in history)
        return work / (work + self.view.remaining)

    @cached_property
    def doubt(self) -> float:
        """From 0 to 1: how little can be expected of a descent from the start, one point after another."""
        cube = self.cube
        if self.goal.steps or self.goal.residuals or cube.space.needs:
            return 1.0
        return min(1.0, _VAGUE * cube.vagueness + _CROWDED * self.descent.waiting / cube.ranges)

    def made(self, point: Array, step: Step) -> Proposal:
        """The proposal for a point of the cube."""
        return Proposal(self.cube.outside(point), written(step, self.fits))
