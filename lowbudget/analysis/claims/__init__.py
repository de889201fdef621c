"""The paper's 11 claims, judged on a table of runs. docs/reproduction.md gives each criterion."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from lowbudget.analysis.claims import bbob, gym, paper
from lowbudget.analysis.claims.evidence import NAMED, Evidence
from lowbudget.analysis.claims.judging import Judgement, Part, judge

FIRST_FRESH_SEED = 1000
"""The shipped runs from this seed up were made only to judge the claims and scout."""


def check_claims(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each part of a claim, in each setting, for the claims that the runs bear on.

    Imported runs are left out, since they were not told their budget. So are shipped runs beside a
    user's own, since a claim must not set the times of two machines against each other.

    Optimizers are known by name, so runs with changed options, runs that inherited evaluations or made them
    in parallel, and other budgets or dimensions are not used. A BBOB instance counts once.

    Args:
        runs: A table of runs, as from `lowbudget.load`.

    Returns:
        A table with these columns.

        - `claim`, `part`, `statement`, `criterion`: What the paper says, and our reading of it.
        - `setting`: The budget on BBOB, or the protocol and neural factor on Gym.
        - `answer`: `held`, `not held` or `undecided`. A claim has the worst answer of its rows.
        - `seeds`: Whether the runs are the `shipped` ones or your `own`.
        - `comparison`, `measure`, `figure`, `low`, `high`: The comparison that decides the answer, and its
          95% interval. Leads and rates are fractions of 1. They are NaN if it has no runs.
        - `support`: By how many of its half widths that interval's middle lies on the claim's side.
          It is NaN if a problem has no runs.
        - `comparisons`, `covered`, `shown`, `contradicted`: How many the criterion needs, how many have
          runs on every problem, and how many of those are for the claim and against it.
        - `reason`: Each comparison that is not shown, and why.
        - `evidence`: How many runs each problem has.

    Example:
        >>> found = analysis.check_claims(lowbudget.reference().query("optimizer in ['cobyla', 'pso']"))
        >>> found.query("claim == 1 and part == 'a'")["answer"].item()
        'undecided'
    """
    if not runs["optimizer"].isin(NAMED).any():
        return pd.DataFrame(columns=Judgement._fields)
    shipped = (runs["source"] == "shipped").all()
    every = list(parts(Evidence(runs if shipped else runs[runs["source"] == "run"])))
    borne = {part.claim for part in every if part.has_runs}
    needed = (part for part in every if part.has_runs or (part.claim in borne and not part.is_extra))
    rows = [judge(part, "shipped" if shipped else "own") for part in needed]
    return pd.DataFrame(rows, columns=Judgement._fields)


def has_the_papers_problems(runs: pd.DataFrame) -> bool:
    return bool(runs["problem"].isin([*paper.FUNCTIONS, *chain(*paper.TASKS.values())]).any())


def without_fresh_seeds(shipped: pd.DataFrame) -> pd.DataFrame:
    """The shipped runs to rank. Few optimizers have the fresh seeds, so those would tilt a ranking."""
    return shipped[shipped["seed"] < FIRST_FRESH_SEED]


def parts(evidence: Evidence) -> Iterator[Part]:
    """Every part of every claim in every setting, with or without runs."""
    for claim in (*bbob.CLAIMS, *gym.CLAIMS):
        yield from claim(evidence)
