"""The docs' tables with a row or a column for each kind of problem."""

from collections.abc import Iterator

import pandas as pd

from lowbudget import analysis
from lowbudget.analysis.advice import advice
from lowbudget.analysis.grouping import suite_titles
from lowbudget.components.suites import suites

_DIM = 5
_BUDGETS = (40, 80)
_IN_ROUNDS = (48, 96)
_OPPONENT = "optuna"


def what_to_use(runs: pd.DataFrame) -> tuple[list[str], Iterator[list[str]]]:
    """The first two of what `advise` lists."""
    headers = ["Your problem", "Suite", *(f"About {budget} evaluations" for budget in _BUDGETS)]
    return headers, _choices(runs[runs["optimizer"] != "centre"])


def _choices(runs: pd.DataFrame) -> Iterator[list[str]]:
    for suite in suites().values():
        if advising := suite.advising:
            own = runs[runs["suite"] == suite.name]
            for size in sorted(own["parallel"].unique()):
                budgets = _BUDGETS if size == 1 else _IN_ROUNDS
                tables = (advice(own, advising.kind, _DIM, budget, None, size).table for budget in budgets)
                words = advising.problems + f", {size} at a time" * bool(size > 1)
                yield [words, f"`{suite.name}`", *map(_first_two, tables)]


def _first_two(table: pd.DataFrame) -> str:
    first, second = table.iloc[0], table.iloc[1]
    is_clear = second["high"] < first["score"] and second["score"] < first["low"]
    return f"`{first['optimizer']}`{', then' if is_clear else ' or'} `{second['optimizer']}`"


def against_optuna(runs: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """Each optimizer's winning rate against Optuna's default sampler, in percent, at two budgets."""
    runs, rows = newer(runs), []
    for title, study in runs.groupby(suite_titles(runs)):
        if _OPPONENT in set(study["optimizer"]):
            parts = (study[place_of_budget(study) == place] for place in (2, 1))
            rates = pd.concat([analysis.winning_rates(part, pool=True)[_OPPONENT] for part in parts], axis=1)
            rates = rates.loc[rates.mean(axis=1).sort_values(ascending=False).index].drop(_OPPONENT)
            percents = rates.mul(100).map("{:.0f}".format, na_action="ignore").fillna("-")
            cells = (f"`{name}` {first} / {second}" for name, first, second in percents.itertuples())
            rows.append([str(title), ", ".join(cells)])
    return ["Suite", "Wins against `optuna`"], rows


def place_of_budget(study: pd.DataFrame) -> "pd.Series[float]":
    """For each run of one suite: 1 at the largest budget of its problem, 2 at the next, and so on."""
    return study.groupby(["problem", "dim"])["budget"].rank(method="dense", ascending=False)


def newer(runs: pd.DataFrame) -> pd.DataFrame:
    """Without the paper's two studies."""
    return runs[runs["suite"].ne("bbob") & runs["suite"].ne("gym") | (runs["parallel"] > 1)]
