"""A user's runs, set among the shipped ones."""

import pandas as pd

from lowbudget.analysis.grouping import CASE, without_head_starts

TOLD_APART = " (shipped)"


def with_baselines(own: pd.DataFrame, shipped: pd.DataFrame) -> pd.DataFrame:
    """All of `own`, and the shipped runs on its cases.

    A shipped run never fills a gap in the user's, nor shares a name with them. If she has made all
    of an optimizer's shipped runs herself, those are left out. Otherwise they become `NAME (shipped)`.
    A run that inherited evaluations brings no shipped runs, and replaces none.

    Args:
        own: Your runs, as from `lowbudget.load`.
        shipped: The table of `lowbudget.reference`, or a part of it.

    Example:
        >>> own = lowbudget.sweep(optimizer="centre", problem__dim=5, wandb=False)
        1 run...
        >>> sorted(analysis.with_baselines(own, runs)["optimizer"])
        ['bobyqa', 'centre', 'random', 'turbo']
    """
    fresh = without_head_starts(own)[0]
    shipped = shipped[on_cases_of(shipped, fresh)]
    repeated = shipped["run_id"].isin(fresh["run_id"]).groupby(shipped["optimizer"]).transform("all")
    shipped = shipped[~repeated.astype(bool)]
    clashes = shipped["optimizer"].isin(own["optimizer"])
    renamed = {key: shipped[key].mask(clashes, shipped[key] + TOLD_APART) for key in ("optimizer", "run_id")}
    return pd.concat([own, shipped.assign(**renamed)], ignore_index=True)


def on_cases_of(runs: pd.DataFrame, others: pd.DataFrame) -> "pd.Series[bool]":
    """Which of the runs have a case that one of the others has too."""
    keys = [*CASE, "problem_version"]
    found = runs[keys].merge(others[keys].drop_duplicates(), how="left", indicator=True)
    return (found["_merge"] == "both").set_axis(runs.index)
