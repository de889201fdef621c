"""What a history tells the models: points of the cube, their losses, and how they keep each constraint."""

from collections.abc import Sequence

import numpy as np

from lowbudget.core.history import Trial
from lowbudget.core.objective import View
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.kernel import squared_distances
from lowbudget.optimizers.scout.curves import stand_ins
from lowbudget.optimizers.scout.proposals.cube import Cube

_MAX_POINTS = 200
"""A model sees no more, so that a step's cost does not grow with the history."""
_FAR = 3.0
"""A row that lies so many widths outside the bounds says nothing of what is within them."""
_HUGE = 1e100
_APART = 2e-3
"""The least distance from a pending point. A nearer one would tell the same again."""


class Known:
    """`points` are those with a value, the best first: feasible ones by loss, and then by violation."""

    def __init__(self, view: View, cube: Cube, rng: np.random.Generator) -> None:
        history, self._cube, self.noisy = view.history, cube, view.noisy
        done = [trial for trial in history if trial.state == "done"]
        done += stand_ins(view, done)
        done.sort(
            key=lambda trial: (trial.outside_values is not None, trial.violation, history.sign * trial.value)
        )
        front = history.front if history.goal.further_targets else []
        leading = [front[at] for at in rng.permutation(len(front))[: _MAX_POINTS * 3 // 4]] if front else []
        done = list({trial.id: trial for trial in leading + done}.values())
        self.trials, self.points = _thinned(*_placed(done, view, cube), len(leading), rng)
        self.failed = _placed([trial for trial in history if trial.state == "failed"], view, cube)[1]
        self.failed = self.failed[-_MAX_POINTS // 2 :]
        self.pending = _placed(list(history.pending.values()), view, cube)[1]
        self.losses = np.array([history.sign * trial.value for trial in self.trials]).clip(-_HUGE, _HUGE)
        self.feasible = np.array([trial.feasible for trial in self.trials], bool)
        self.excesses = [_finite(each) for each in np.array([trial.excesses for trial in self.trials]).T]
        """For each constraint, how far each point breaks it. Those on outputs come first."""
        self.on_outputs = self.excesses[: len(history.goal.on_outputs)]

    @property
    def tells_points_apart(self) -> bool:
        further = np.array([trial.further_values for trial in self.trials]).T
        return any(len(each) > 1 and np.ptp(each) > 0 for each in (self.losses, *further, *self.on_outputs))

    def is_new(self, point: Array) -> bool:
        """Whether evaluating it could tell anything. Under noise, a repeat does."""
        if len(self.pending) and np.linalg.norm(self.pending - point, axis=1).min() < _APART:
            return False
        return self.noisy or not self._cube.is_known(point)


def _placed(trials: Sequence[Trial], view: View, cube: Cube) -> tuple[list[Trial], Array]:
    if not trials:
        return [], np.empty((0, cube.dim))
    points = cube.placed(view.points(trials))
    near = np.flatnonzero((np.abs(points - 0.5) < _FAR).all(axis=1))
    return [trials[index] for index in near.tolist()], points[near]


def _thinned(
    trials: list[Trial], points: Array, leading: int, rng: np.random.Generator
) -> tuple[list[Trial], Array]:
    """The `leading` ones, the best point's neighbours, good points, the latest, and a sample of the rest."""
    if len(trials) <= _MAX_POINTS:
        return trials, points
    nearest = squared_distances(points - points[0], np.zeros_like(points[:1]))[:, 0].argsort(kind="stable")
    latest = np.argsort([-trial.id for trial in trials])
    share = _MAX_POINTS // 8
    wanted = np.r_[: max(share, leading), nearest[: 4 * share], latest[:share], rng.permutation(len(trials))]
    kept = sorted(list(dict.fromkeys(wanted.tolist()))[:_MAX_POINTS])
    return [trials[index] for index in kept], points[kept]


def _finite(excesses: Array) -> Array:
    """A constraint without a value counts as broken, as badly as anywhere."""
    if not (finite := np.isfinite(excesses)).all():
        size = float(np.abs(excesses[finite]).max(initial=0)) or 1.0
        excesses = np.nan_to_num(excesses, nan=size, posinf=size, neginf=-size)
    return excesses.clip(-_HUGE, _HUGE)
