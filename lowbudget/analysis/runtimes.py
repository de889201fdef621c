"""COCO's measures on BBOB: the runtime ECDF with simulated restarts, and the expected running time.

See Hansen et al., "COCO: Performance Assessment", arXiv:1605.03560.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.curves import Curves, Integers, grid
from lowbudget.analysis.grouping import bbob_function, is_bbob, one_version
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array
from lowbudget.core.targets import TARGETS

ERT_TARGETS = (1e1, 1e0, 1e-1, 1e-2, 1e-3, 1e-5, 1e-8)
GROUPS = {
    "separable (f1-f5)": range(1, 6),
    "moderate (f6-f9)": range(6, 10),
    "ill-conditioned (f10-f14)": range(10, 15),
    "multimodal (f15-f19)": range(15, 20),
    "weak structure (f20-f24)": range(20, 25),
}
SCORINGS = {
    "standard": ((), TARGETS),
    "without f5": (("bbob/f5",), TARGETS),
    "without f1, f5": (("bbob/f1", "bbob/f5"), TARGETS),
    "targets 1e2 to 1e-2": ((), TARGETS[:21]),
    "targets 1e0 to 1e-8": ((), TARGETS[10:]),
}
"""The functions left out and the targets, for each column of `sensitivity`."""

_CURVE = ["optimizer", "dim", "budget"]
_POINTS = 100
_MAX_CLOCK_TICKS = 20_000


def ecdf(
    runs: pd.DataFrame,
    by: Literal["group", "problem"] | None = None,
    *,
    targets: ArrayLike = TARGETS,
    at: Sequence[int] | None = None,
) -> pd.DataFrame:
    """The `share` of targets reached after so many `evaluations`, for each optimizer, dim and budget.

    Each function weighs the same. `functions` counts them, and `complete` is false if another
    optimizer has more. `at` replaces the evaluation counts, and may go beyond the budget.
    """
    keys = [*_CURVE, by] if by else _CURVE
    parts = []
    for budget, part in _bbob(runs).groupby("budget"):
        counts = grid(int(str(budget)), _POINTS) if at is None else np.asarray(at, np.int64)
        parts.append(_averaged(part, keys, _reached(part, targets, counts), counts))
    columns = [*keys, "evaluations", "share", "functions", "complete"]
    table = pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)
    return table.sort_values([*keys, "evaluations"], ignore_index=True)


def shares(
    runs: pd.DataFrame, by: Literal["group", "problem"] | None = None, *, targets: ArrayLike = TARGETS
) -> pd.DataFrame:
    """The height of each curve of `ecdf` at its budget."""
    runs = _bbob(runs)
    keys = [*_CURVE, by] if by else _CURVE
    table = _averaged(runs, keys, run_shares(runs, targets)[:, None], np.zeros(1, np.int64))
    return table[[*keys, "share", "functions", "complete"]]


def sensitivity(runs: pd.DataFrame) -> pd.DataFrame:
    """`shares` in one column for each way of scoring: without the easy functions, and with other targets."""
    columns = {
        name: shares(runs[~runs["problem"].isin(left_out)], targets=targets).set_index(_CURVE)["share"]
        for name, (left_out, targets) in SCORINGS.items()
    }
    return pd.DataFrame(columns).reset_index()


def ert(runs: pd.DataFrame, targets: ArrayLike = ERT_TARGETS) -> pd.DataFrame:
    """The expected running time: all evaluations spent before reaching a target, per success."""
    runs, levels = _bbob(runs), np.atleast_1d(np.asarray(targets, float))
    hits = Curves(runs).hitting_times(levels)
    keys = [*_CURVE, "problem"]
    trials = runs.loc[runs.index.repeat(len(levels)), keys].assign(
        target=np.tile(levels, len(runs)),
        spent=np.minimum(hits, _lengths(runs)[:, None]).ravel(),
        successes=np.isfinite(hits).ravel(),
        runs=1,
    )
    table = trials.groupby([*keys, "target"], sort=False).sum()
    table.insert(0, "ert", table.pop("spent") / table["successes"])
    return table.reset_index()


def run_shares(runs: pd.DataFrame, targets: ArrayLike = TARGETS) -> Array:
    """Each run's share of the targets at its budget. Their mean is the ECDF's height."""
    found = (Curves(runs).final()[:, None] <= np.ravel(targets)).mean(axis=1)
    for budget in runs["budget"][_lengths(runs) < runs["budget"]].unique():  # where restarts add to that
        rows = (runs["budget"] == budget).to_numpy()
        found[rows] = _reached(runs[rows], targets, np.array([budget]))[:, 0]
    return found


def _bbob(runs: pd.DataFrame) -> pd.DataFrame:
    runs = one_version(runs[is_bbob(runs)])
    if runs[["problem", "variant"]].drop_duplicates().duplicated("problem").any():
        raise UsageError("The table has several variants of one problem. Keep one value of variant.")
    groups = {
        problem: next(
            (name for name, numbers in GROUPS.items() if bbob_function(problem) in numbers), "other"
        )
        for problem in runs["problem"].unique()
    }
    return runs.assign(group=runs["problem"].map(groups))


def _averaged(runs: pd.DataFrame, keys: list[str], reached: Array, counts: Integers) -> pd.DataFrame:
    """The mean over each function's runs and then over the functions, as a long table."""
    per_function = pd.DataFrame(reached, runs.index).groupby([runs[key] for key in (*keys, "problem")]).mean()
    curves = per_function.groupby(level=list(range(len(keys))))
    table = curves.size().rename_axis(keys).reset_index(name="functions")
    offered = runs.groupby(keys[1:])["problem"].nunique().rename("offered")
    table["complete"] = table["functions"] == table.join(offered, on=keys[1:])["offered"]
    table = table.loc[table.index.repeat(len(counts))].reset_index(drop=True)
    return table.assign(evaluations=np.resize(counts, len(table)), share=curves.mean().to_numpy().ravel())


def _lengths(runs: pd.DataFrame) -> Array:
    """What each run cost. One that failed is charged its whole budget, so failing earns no restart."""
    return np.where(runs["status"] == "done", runs["evaluations"], runs["budget"]).astype(float)


def _reached(runs: pd.DataFrame, targets: ArrayLike, counts: Integers) -> Array:
    """For each run and evaluation count, the expected share of targets that it or its restarts reach."""
    hits, lengths = Curves(runs).hitting_times(np.atleast_1d(np.asarray(targets, float))), _lengths(runs)
    reached = np.stack([(hits <= count).mean(axis=1) for count in counts], axis=1)
    restarted = (lengths < counts.max()) & np.isinf(hits).any(axis=1)
    if restarted.any():
        for rows in runs.groupby([*_CURVE, "problem", "variant"]).indices.values():
            if restarted[rows].any():
                reached[rows] += _reached_by_restarts(hits[rows], lengths[rows], counts)
    return reached


def _reached_by_restarts(hits: Array, lengths: Array, counts: Integers) -> Array:
    """What COCO samples, computed exactly: a trial that ends short of a target is followed by a random one.

    The chance F(n) of a hit within n evaluations obeys the renewal equation
    F(n) = mean over trials of: [hit <= n] if the trial hit, else F(n - its length).
    """
    tick = -(-int(counts.max()) // _MAX_CLOCK_TICKS)  # one evaluation, unless the counts are huge
    ends, spans = counts // tick, np.ceil(np.maximum(lengths, 1) / tick).astype(np.int64)
    missed, clock = np.isinf(hits), np.arange(ends.max() + 1)
    mixed = np.flatnonzero(missed.any(axis=0) & ~missed.all(axis=0))  # only there does a restart help
    chance = np.empty((len(clock), len(mixed)))
    for column, times in enumerate(np.sort(np.ceil(hits[:, mixed] / tick), axis=0).T):
        chance[:, column] = np.searchsorted(times, clock, side="right") / len(hits)
    weights = missed[:, mixed] / len(hits)
    short = [(span, weights[spans == span].sum(axis=0)) for span in np.unique(spans[missed.any(axis=1)])]
    stride = short[0][0]
    for start in range(stride, len(clock), stride):
        block = clock[start : start + stride]
        chance[block] += sum(weight * chance[np.maximum(block - span, 0)] for span, weight in short)
    later = chance[np.maximum(ends - spans[:, None], 0)] * missed[:, None, mixed]
    return later.sum(axis=2) / hits.shape[1]
