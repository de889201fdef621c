"""COCO's measures for known optima: the runtime ECDF with simulated restarts, and the expected running time.

See Hansen et al., "COCO: Performance Assessment", arXiv:1605.03560.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.curves import Curves, Integers, grid
from lowbudget.analysis.grouping import comparable, has_targets, suite_titles
from lowbudget.core.space import Array
from lowbudget.core.suite import BBOB, Suite, suite_named
from lowbudget.core.targets import TARGETS

ERT_TARGETS = (1e1, 1e0, 1e-1, 1e-2, 1e-3, 1e-5, 1e-8)
UNGROUPED = "other"

_CURVE = ["optimizer", "dim", "budget"]
_POINTS = 100
_MAX_CLOCK_TICKS = 20_000


def scorings(suite: Suite) -> dict[str, tuple[tuple[str, ...], Array]]:
    """The problems left out and the targets, for each column of `sensitivity`."""
    return {
        "standard": ((), TARGETS),
        **{f"without {words}": (members, TARGETS) for words, members in suite.easy.items()},
        "targets 1e2 to 1e-2": ((), TARGETS[:21]),
        "targets 1e0 to 1e-8": ((), TARGETS[10:]),
    }


SCORINGS = scorings(BBOB)


def ecdf(
    runs: pd.DataFrame,
    by: Literal["group", "problem"] | None = None,
    *,
    targets: ArrayLike = TARGETS,
    at: Sequence[int] | None = None,
) -> pd.DataFrame:
    """The `share` of targets reached after so many `evaluations`, for each optimizer, dim, budget and suite.

    Each function weighs the same. `functions` counts them, and `complete` is false if another
    optimizer has more. `at` replaces the evaluation counts, and may go beyond the budget.

    A run that ends before the budget, as an imported one can, is followed by a random run on the same
    function. COCO samples these simulated restarts. We compute their expectation, which has no noise.

    Example:
        >>> curve = analysis.ecdf(runs, at=[10, 50]).query("optimizer == 'bobyqa'")
        >>> curve[["evaluations", "share"]].round(2)
           evaluations  share
        0           10   0.05
        1           50   0.19
    """
    keys = [*_CURVE, by, "suite"] if by else [*_CURVE, "suite"]
    parts = []
    for budget, part in _with_targets(runs).groupby("budget"):
        counts = grid(int(str(budget)), _POINTS) if at is None else np.asarray(at, np.int64)
        parts.append(_averaged(part, keys, _reached(part, targets, counts), counts))
    columns = [*keys[:-1], "evaluations", "share", "functions", "complete", "suite"]
    table = pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)
    return without_lone_suite(table.sort_values(["suite", *keys[:-1], "evaluations"], ignore_index=True))


def shares(
    runs: pd.DataFrame, by: Literal["group", "problem"] | None = None, *, targets: ArrayLike = TARGETS
) -> pd.DataFrame:
    """The height of each curve of `ecdf` at its budget.

    Example:
        >>> analysis.shares(runs)[["optimizer", "share"]].round(2)
          optimizer  share
        0    bobyqa   0.19
        1    random   0.05
        2     turbo   0.09
    """
    keys = [*_CURVE, by, "suite"] if by else [*_CURVE, "suite"]
    table = _heights(_with_targets(runs), keys, targets)
    return without_lone_suite(table[[*keys[:-1], "share", "functions", "complete", "suite"]])


def sensitivity(runs: pd.DataFrame) -> pd.DataFrame:
    """`shares` in one column for each way of scoring: without the easy functions, and with other targets.

    Example:
        >>> analysis.sensitivity(runs)[["optimizer", "standard", "without f1, f5"]].round(2)
          optimizer  standard  without f1, f5
        0    bobyqa      0.19            0.12
        1    random      0.05            0.04
        2     turbo      0.09            0.08
    """
    runs, keys = _with_targets(runs), [*_CURVE, "suite"]
    parts = []
    for _, part in runs.groupby("suite"):
        columns = {}
        for name, (left_out, targets) in scorings(suite_named(part["declared"].iloc[0])).items():
            kept = part[~part["problem"].isin(left_out)]
            columns[name] = _heights(kept, keys, targets).set_index(keys)["share"]
        parts.append(pd.DataFrame(columns).reset_index())
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=[*keys, "standard"])
    return without_lone_suite(table[[*table.columns.drop("suite"), "suite"]])


def ert(runs: pd.DataFrame, targets: ArrayLike = ERT_TARGETS) -> pd.DataFrame:
    """The expected running time: all evaluations spent before reaching a target, per success.

    Example:
        >>> sphere = runs.query("problem == 'bbob/f1' and optimizer == 'bobyqa'")
        >>> analysis.ert(sphere, targets=[1.0])[["target", "ert", "successes"]]
           target   ert  successes
        0     1.0  12.8         15
    """
    runs, levels = _with_targets(runs), np.atleast_1d(np.asarray(targets, float))
    hits = Curves(runs).hitting_times(levels)
    keys = [*_CURVE, "problem", "suite"]
    trials = runs.loc[runs.index.repeat(len(levels)), keys].assign(
        target=np.tile(levels, len(runs)),
        spent=np.minimum(hits, _lengths(runs)[:, None]).ravel(),
        successes=np.isfinite(hits).ravel(),
        runs=1,
    )
    table = trials.groupby([*keys, "target"], sort=False).sum()
    table.insert(0, "ert", table.pop("spent") / table["successes"])
    return without_lone_suite(table.reset_index()[[*keys[:-1], "target", *table, "suite"]])


def run_shares(runs: pd.DataFrame, targets: ArrayLike = TARGETS) -> Array:
    """Each run's share of the targets at its budget. Their mean is the ECDF's height."""
    found = (Curves(runs).final()[:, None] <= np.ravel(targets)).mean(axis=1)
    for budget in runs["budget"][_lengths(runs) < runs["budget"]].unique():  # where restarts add to that
        rows = (runs["budget"] == budget).to_numpy()
        found[rows] = _reached(runs[rows], targets, np.array([budget]))[:, 0]
    return found


def without_lone_suite(table: pd.DataFrame) -> pd.DataFrame:
    """A table of targets has the column `suite` only where that tells rows apart."""
    return table.drop(columns="suite") if "suite" in table and table["suite"].nunique() < 2 else table


def _with_targets(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that targets apply to, with their `group`. `suite` becomes the title of their study's."""
    runs = comparable(runs)
    runs = runs.assign(declared=runs["suite"], suite=suite_titles(runs))[has_targets(runs)]
    groups = {
        member: group
        for name in runs["declared"].unique()
        for group, members in suite_named(name).groups.items()
        for member in members
    }
    return runs.assign(group=runs["problem"].map(groups).fillna(UNGROUPED)).reset_index(drop=True)


def _heights(runs: pd.DataFrame, keys: list[str], targets: ArrayLike) -> pd.DataFrame:
    return _averaged(runs, keys, run_shares(runs, targets)[:, None], np.zeros(1, np.int64))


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
        for rows in runs.groupby([*_CURVE, "problem", "variant", "parallel"]).indices.values():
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
