"""Data profiles: Moré and Wild, "Benchmarking Derivative-Free Optimization Algorithms", 2009."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lowbudget.analysis.cases import Cases
from lowbudget.analysis.curves import Curves
from lowbudget.analysis.grouping import one_study
from lowbudget.core.errors import UsageError

TOLERANCES = (1e-1, 1e-2, 1e-3, 1e-5)
_POINTS = 50


def data_profile(
    runs: pd.DataFrame,
    *,
    tolerances: Sequence[float] = TOLERANCES,
    at: Sequence[float] | None = None,
    pool: bool = False,
) -> pd.DataFrame:
    """The `share` of problems that each optimizer has solved to each `tolerance`, within so many `gradients`.

    A run has solved its problem once its regret is at most the tolerance times the `typical_regret`, which
    is that of a random point. That is equation 2.2 of Moré and Wild (2009), with the random point for their
    start and the optimum for the best value that any solver found. So no optimizer changes another's curve.

    A simplex gradient is dim + 1 evaluations, which puts all dimensions on one axis. Past its budget, a run
    solves no more. Each problem weighs the same, and those without a `typical_regret` are left out.
    `problems` counts an optimizer's, and `complete` is false if the study has more.

    Args:
        runs: The runs of one study, which is one suite at one budget.
        tolerances: Shares of the `typical_regret`, each with a curve of its own.
        at: The numbers of gradients.
        pool: Take several studies as one, with each budget and variant as a problem of its own.

    Example:
        >>> own = lowbudget.sweep(optimizer="bobyqa", problem="yabbob/sphere", problem__dim=2, wandb=False)
        1 run...
        >>> analysis.data_profile(own, tolerances=[0.001], at=[1, 5])[["gradients", "share"]]
           gradients  share
        0        1.0    0.0
        1        5.0    1.0
    """
    runs = one_study(runs, pool)
    if not runs["typical_regret"].count():
        raise UsageError("These runs have no typical_regret, from which a data profile measures progress.")
    return data_profile_of(runs, Cases.of(runs), Curves(runs), tolerances, at)


def data_profile_of(
    runs: pd.DataFrame,
    cases: Cases,
    curves: Curves,
    tolerances: Sequence[float] = TOLERANCES,
    at: Sequence[float] | None = None,
) -> pd.DataFrame:
    typical, sizes = runs["typical_regret"].to_numpy(float), runs["dim"].to_numpy() + 1
    hits = curves.hitting_times(np.outer(typical, tolerances)) / sizes[:, None]
    # A run that failed at once has no typical regret, and counts as unsolved if another on its problem has.
    measured = cases.problem_sums(~np.isnan(cases.spread(typical))).sum(axis=1) > 0
    counted = (cases.row >= 0) & measured[cases.problem, None]
    spans = (1 / sizes.max(), (runs["budget"].to_numpy() / sizes).max())
    gradients = np.unique(np.geomspace(*spans, _POINTS) if at is None else np.asarray(at, float))
    shares = [
        cases.mean(np.where(counted[..., None], cases.spread(own)[..., None] <= gradients, np.nan))
        for own in hits.T
    ]
    problems = (cases.problem_sums(counted) > 0).sum(axis=0)
    keys = {"tolerance": tolerances, "optimizer": cases.optimizers, "gradients": gradients}
    table = pd.MultiIndex.from_product(list(keys.values()), names=list(keys)).to_frame(index=False)
    problems = np.tile(problems.repeat(len(gradients)), len(tolerances))
    table = table.assign(share=np.ravel(shares), problems=problems, complete=problems == measured.sum())
    return table[problems > 0].reset_index(drop=True)
