"""The paper's 11 claims, judged on a table of runs. docs/claims.md gives each criterion."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pandas as pd

from lowbudget.analysis.claims import bbob, gym, paper
from lowbudget.analysis.claims.evidence import NAMED, Evidence
from lowbudget.analysis.claims.judging import Judgement, Part, judge

FIRST_FRESH_SEED = 1000
"""The shipped runs from this seed up were made after the criteria had been fixed."""


def check_claims(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each part of a claim, in each setting that the runs bear on, with its `answer` and `figure`.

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
        - `answer`, `seeds`: The answer, and whether it rests on `fresh`, `seen` or your `own` seeds.
        - `comparison`, `measure`, `figure`, `low`, `high`: The least favourable comparison, and its
          interval. Leads and rates are fractions of 1.
        - `comparisons`, `covered`, `shown`: How many the criterion needs, how many have runs on every
          problem, and how many are shown.
        - `reason`: Each comparison that is not shown, and why.
        - `evidence`: How many runs each problem has, and how many comparisons are on fresh seeds.

    Example:
        >>> found = analysis.check_claims(lowbudget.reference().query("optimizer in ['smac2', 'cmafmin2']"))
        >>> found.query("claim == 2 and part == 'a'")["answer"].item()
        'level'
    """
    if not runs["optimizer"].isin(NAMED).any():
        return pd.DataFrame(columns=Judgement._fields)
    shipped = (runs["source"] == "shipped").all()
    found = _on_shipped_runs(runs) if shipped else parts(Evidence(runs[runs["source"] == "run"], "own"))
    return pd.DataFrame([judge(part) for part in found if part.has_runs], columns=Judgement._fields)


def has_the_papers_problems(runs: pd.DataFrame) -> bool:
    return bool(runs["problem"].isin([*paper.FUNCTIONS, *chain(*paper.TASKS.values())]).any())


def without_fresh_seeds(shipped: pd.DataFrame) -> pd.DataFrame:
    """The shipped runs to rank. Few optimizers have the fresh seeds, so those would tilt a ranking."""
    return shipped[shipped["seed"] < FIRST_FRESH_SEED]


def _on_shipped_runs(runs: pd.DataFrame) -> Iterator[Part]:
    """Each comparison is made on the fresh seeds alone if they cover it, whatever they show."""
    # The fresh runs were made on a busy machine, so their times decide nothing.
    fresh = runs[runs["seed"] >= FIRST_FRESH_SEED].assign(optimizer_seconds=float("nan"))
    seen = without_fresh_seeds(runs)
    for new, old in zip(parts(Evidence(fresh, "fresh")), parts(Evidence(seen, "seen")), strict=True):
        pairs = zip(new.comparisons, old.comparisons, strict=True)
        yield replace(new, comparisons=[first if first.covered else second for first, second in pairs])


def parts(evidence: Evidence) -> Iterator[Part]:
    """Every part of every claim in every setting, with or without runs."""
    for claim in (*bbob.CLAIMS, *gym.CLAIMS):
        yield from claim(evidence)
