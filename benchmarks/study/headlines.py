"""Scout against its rivals in the shipped runs: the tables of its page, and the README's figures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.study.kinds import newer
from lowbudget.analysis.cases import losses_of, wins
from lowbudget.analysis.claims import without_fresh_seeds
from lowbudget.analysis.curves import Curves
from lowbudget.analysis.grouping import CASE, suite_titles
from lowbudget.analysis.runtimes import run_shares
from lowbudget.analysis.uncertainty import TARGET_SHARE, WINNING_RATE, Means, Unit, mean_of
from lowbudget.components.suites import suites
from lowbudget.core.suite import BBOB

Table = tuple[list[str], list[list[str]]]

_OPTUNA = ("optuna", "optuna_gp")
_CONTROLS = ("random", "centre")
_OTHERS = 3
"""So many of the other rivals are shown for a suite: those that scout beats least often."""
_SEPARABLE = [f"bbob/f{number}" for number in range(1, 6)]


class Rate(NamedTuple):
    """A winning rate, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}–{self.high:.2f})"  # noqa: RUF001


class Meeting(NamedTuple):
    """Scout's winning rates on the same problem and seed. The first three are of the held-out problems."""

    suite: str
    rival: str
    pairs: int
    same: Rate
    half: Rate | None
    """With half the rival's budget, if scout has such runs."""
    on_all: Rate


def held_out(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["problem"].isin([name for suite in suites().values() for name in suite.held_out])]


def winning_rate(ours: pd.DataFrame, theirs: pd.DataFrame) -> Rate:
    pairs = ours.assign(score=losses_of(ours)).merge(theirs.assign(score=losses_of(theirs)), on=CASE)
    means = _mean(pairs.assign(value=wins(*pairs[["score_x", "score_y"]].to_numpy().T)), WINNING_RATE)
    return Rate(*np.ravel([means.value, *means.rate_interval()]).tolist())


def meetings(runs: pd.DataFrame) -> Iterator[Meeting]:
    runs = newer(runs)
    for title, study in runs.groupby(suite_titles(runs)):
        ours, found = study[study["optimizer"] == "scout"], []
        doubled = ours.assign(budget=2 * ours["budget"])
        for rival, theirs in (
            study[~study["optimizer"].isin(["scout", *_CONTROLS])].merge(ours[CASE]).groupby("optimizer")
        ):
            unseen = held_out(theirs)
            half = winning_rate(doubled, unseen) if len(unseen.merge(doubled[CASE])) else None
            rates = winning_rate(ours, unseen), half, winning_rate(ours, without_fresh_seeds(theirs))
            found.append(Meeting(str(title), str(rival), len(unseen), *rates))
        others = sorted((each for each in found if each.rival not in _OPTUNA), key=lambda each: each.same)
        yield from [*(each for each in found if each.rival in _OPTUNA), *others[:_OTHERS]]


def against_rivals(found: list[Meeting]) -> Table:
    rows = [[each.suite, f"`{each.rival}`", *(str(part or "-") for part in each[2:])] for each in found]
    return ["Suite", "Against", "Pairs of runs", "Same budget", "Half the budget", "On all problems"], rows


def best_and_worst(found: list[Meeting]) -> Table:
    """Of the rows of `against_rivals`. Among the other rivals, each suite's strongest counts."""
    rows, others = [], sorted({each.rival for each in found} - {*_OPTUNA})
    for words, rivals, column in (
        ("Optuna's default sampler", ["optuna"], "same"),
        ("The same, with half the budget for `scout`", ["optuna"], "half"),
        ("Optuna's slower `GPSampler`", ["optuna_gp"], "same"),
        ("The strongest other rival", others, "same"),
    ):
        rates = sorted(
            (getattr(each, column), each.suite, each.rival) for each in found if each.rival in rivals
        )
        hardest = sorted({suite: (rate, suite, rival) for rate, suite, rival in reversed(rates)}.values())
        ends = (hardest[-1], hardest[0])
        rows.append([words, *(f"{a}, {b}{f', `{c}`' * (len(rivals) > 1)}" for a, b, c in ends)])
    return ["Against", "Best suite", "Worst suite"], rows


def separable_share(bbob: pd.DataFrame) -> Table:
    """Scout's lead over the best rival of those that have all its seeds."""
    bbob = bbob.assign(score=run_shares(bbob, np.array(BBOB.targets), Curves(bbob)))
    rows = []
    for (level, dim), cell in bbob.groupby([bbob["budget"] // bbob["dim"], "dim"]):
        counts = cell.groupby("optimizer")["score"].transform("size")
        cell = cell[counts == counts.max()]
        (rival, whole), (other, rest) = _leads(cell), _leads(cell[~cell["problem"].isin(_SEPARABLE)])
        share = whole["value"][whole["problem"].isin(_SEPARABLE)].sum() / whole["value"].sum()
        rows.append([f"{level}·D, {dim}-D", _lead(whole, rival), f"{share:.0%}", _lead(rest, other)])
    return ["Budget", "Lead on all 24", "Part of it from the five", "Lead on the other 19"], rows


def _leads(runs: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    is_ours = runs["optimizer"] == "scout"
    rival = str(runs[~is_ours].groupby("optimizer")["score"].mean().idxmax())
    pairs = runs[is_ours].merge(runs[runs["optimizer"] == rival], on=CASE)
    return rival, pairs.assign(value=pairs["score_x"] - pairs["score_y"])


def _mean(pairs: pd.DataFrame, unit: Unit) -> Means:
    """With one run on each problem, the spread between the problems counts as chance."""
    problem = pairs.groupby(["problem", "dim", "budget"]).ngroup()
    return replace(mean_of(pairs["value"], problem, pairs["seed"], unit), repeated=np.array([True]))


def _lead(pairs: pd.DataFrame, rival: str) -> str:
    """In points, with half the width of its 95% interval."""
    lead = _mean(pairs, TARGET_SHARE)
    return f"{100 * lead.value[0]:+z.1f} ± {100 * lead.half_width()[0]:.1f} over `{rival}`"
