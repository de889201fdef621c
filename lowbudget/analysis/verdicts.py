"""A study's result in plain words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.analysis.baselines import TOLD_APART, on_cases_of
from lowbudget.analysis.cost import break_even_of
from lowbudget.analysis.grouping import one_study, without_head_starts
from lowbudget.analysis.rankings import Contest
from lowbudget.analysis.rows import rows_of
from lowbudget.analysis.uncertainty import LEVEL
from lowbudget.components.spec import describe_run
from lowbudget.components.suites import suite_named
from lowbudget.core.wording import MAX_NAMES, counted, duration, listed

_MAX_GAPS = 3
_OPEN = ("undecided", "untested")
MUCH_CHEAPER = 2
"""An optimizer counts as cheaper than one that thinks so many times as long."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """Which optimizer to use and how sure that is, with the tables behind it. All text is plain.

    Attributes:
        headline: The answer in a sentence.
        evidence: The sentences that support it.
        caveats: The sentences that limit it.
        best: The leader, and the ranked optimizers that have a result and that it was not shown to beat.
        by_targets: Whether runs are scored by the targets that they reach, and not by their wins.
        ranking: The table of `analysis.ranking`.
        comparisons: The table of `analysis.comparisons`.
        break_even: The table of `analysis.break_even`.

    Example:
        >>> analysis.verdict(runs).best
        ('bobyqa',)
    """

    headline: str
    evidence: tuple[str, ...]
    caveats: tuple[str, ...]
    best: tuple[str, ...]
    by_targets: bool
    ranking: pd.DataFrame
    comparisons: pd.DataFrame
    break_even: pd.DataFrame

    @property
    def measure(self) -> str:
        """What the `score` of the ranking is, either `share of targets` or `winning rate`."""
        return "share of targets" if self.by_targets else "winning rate"

    def __str__(self) -> str:
        return " ".join((self.headline, *self.evidence, *self.caveats))


def verdict(runs: pd.DataFrame, *, level: float = LEVEL, pool: bool = False) -> Verdict:
    """The verdict on the runs of one study.

    Args:
        runs: The runs of one study, which is one suite at one budget.
        level: That of the intervals and tests.
        pool: Take several studies as one, with each budget and variant as a problem of its own.

    Example:
        >>> analysis.verdict(runs).headline
        'bobyqa is best.'
    """
    fresh, notes = without_head_starts(runs)
    found = verdict_on(Contest(one_study(fresh if len(fresh) else runs, pool), level))
    return replace(found, caveats=(*found.caveats, *notes))


def verdict_on(contest: Contest) -> Verdict:
    table, payoffs = contest.ranking, break_even_of(contest)
    rows: list[Any] = rows_of(table)
    ranked = [row for row in rows if pd.notna(row.rank)]
    best = [row for row in ranked if row.standing != "behind"]
    productive = contest.names[np.isfinite(contest.losses).sum(axis=0) > 0].tolist()
    valueless = not productive
    early = all(row.standing in _OPEN for row in ranked[1:])
    best = [row for row in best if row.optimizer in productive] or best
    evidence = [
        *_scores(contest, ranked),
        *_lead(contest, ranked),
        *(() if early else _cost(ranked, payoffs, productive)),
        *_among_shipped(contest, rows),
    ]
    caveats = [
        *_coverage(contest, rows),
        *_gaps(contest, rows),
        *_failures(rows),
        *_feasibility(contest, rows),
        *_power(contest, ranked),
        *_origins(contest, rows),
    ]
    nothing = (
        "No run found a feasible point." if any(row.infeasible for row in rows) else "No run gave a result."
    )
    return Verdict(
        headline=nothing if valueless else _headline(rows, ranked, best, early),
        evidence=() if valueless else tuple(evidence),
        caveats=tuple(caveats),
        best=() if valueless else tuple(row.optimizer for row in best),
        by_targets=contest.by_targets,
        ranking=table,
        comparisons=contest.comparisons,
        break_even=payoffs,
    )


def _headline(rows: list[Any], ranked: list[Any], best: list[Any], early: bool) -> str:
    leader = ranked[0].optimizer
    if len(rows) == 1:
        return f"Only {leader} was run, so there is nothing to compare."
    if len(ranked) == 1:
        return f"No verdict yet: only {leader} has run enough of these cases."
    if early:
        return "No verdict yet: there are too few runs to tell the optimizers apart."
    if len(best) == 1:
        return f"{best[0].optimizer} is best."
    if any(row.standing == "ahead" for row in best):
        return f"No clear winner among {listed([row.optimizer for row in best])}."
    tied = [row.optimizer for row in best if row.standing == "tied"]
    if not (undecided := [row.optimizer for row in best if row.standing in _OPEN]):
        return f"A tie between {listed([row.optimizer for row in best])}."
    too_few = f"the runs are too few to tell it from {listed(undecided)}"
    if tied:
        return f"{leader} is tied with {listed(tied)}, and {too_few}."
    return f"{leader} comes first, but {too_few}."


def _scores(contest: Contest, ranked: list[Any]) -> Iterator[str]:
    first = ranked[0]
    basis = f"in {counted(first.runs, 'run')} on {counted(first.problems, 'problem')}"
    dims = contest.runs["dim"].nunique()
    if dims > 1 and first.problems == dims * (names := contest.runs["problem"].nunique()):
        basis += f" ({names:,} in each of {dims} dimensions)"
    interval = f" ({contest.level:.0%} interval {first.low:.1%} to {first.high:.1%})"
    interval = "" if math.isnan(first.low) else interval
    if contest.by_targets:
        yield f"{first.optimizer} reaches {first.score:.1%} of the targets{interval} {basis}."
    elif not math.isnan(first.score):
        wins = f"beats a rival on the same problem and seed {first.score:.1%} of the time"
        yield f"{first.optimizer} {wins}{interval}, {basis}."
    runs = contest.runs
    own = runs["loss"][runs["optimizer"] == first.optimizer].to_numpy(float, na_value=np.inf)
    if first.problems == 1 and not contest.by_targets and math.isfinite(loss := np.median(own)):
        kind = next(
            (name for name in ("regret", "hypervolume") if name in runs and runs[name].count()), "result"
        )
        result = -loss if kind == "hypervolume" or (kind == "result" and runs["maximize"].any()) else loss
        yield f"The {'median ' * (first.runs > 1)}{kind} of {first.optimizer} is {result:z.6g}."


def _lead(contest: Contest, ranked: list[Any]) -> Iterator[str]:
    tested = [row for row in ranked if row.standing not in ("leader", "untested")]
    if not tested:
        return
    leader, rival = ranked[0].optimizer, tested[0]
    cases = counted(rival.shared, "shared case")
    if contest.by_targets:
        points, low, high = (-100 * gap for gap in (rival.gap, rival.gap_high, rival.gap_low))
        words = f"Its lead over {rival.optimizer} is"
        if points < 0:  # the order also goes by other rivals, on other cases
            words, points, low, high = f"It trails {rival.optimizer} by", -points, -high, -low
        interval = "" if math.isnan(low) else f" ({low:z.1f} to {high:z.1f})"
        finding = f"{words} {points:z.1f} points{interval} on {cases}"
    else:
        rate, low, high = (0.5 - gap for gap in (rival.gap, rival.gap_high, rival.gap_low))
        interval = "" if math.isnan(low) else f" ({low:.0%} to {high:.0%})"
        finding = f"Against {rival.optimizer} it wins {rate:.0%}{interval} of {cases}"
    reading = {"tied": "so the two are close", "undecided": "which chance could explain"}
    words = reading.get(rival.standing, "which is unlikely to be chance")
    yield f"{finding}, {words} (corrected {p_in_words(rival.p_holm)})."
    behind = [row.optimizer for row in ranked if row.standing == "behind"]
    if behind and len(ranked) > 2:
        everyone = len(behind) == len(ranked) - 1 > MAX_NAMES
        others = f"all {len(behind)} others" + " that have a rank" * (len(ranked) < len(contest.ranking))
        yield f"{leader} beats {others if everyone else listed(behind)}."


def _among_shipped(contest: Contest, rows: list[Any]) -> Iterator[str]:
    """Where the user's own optimizers stand, since the headline may not name them."""
    own, runs = [row for row in rows if not row.shipped and not row.imported], contest.runs
    for row in own[:MAX_NAMES] if any(row.shipped for row in rows) else ():
        if pd.notna(row.rank):
            yield from _place(contest, row.optimizer, "")
        else:
            alone = runs[runs["optimizer"] == row.optimizer]
            rivals = runs[(runs["source"] == "shipped") & on_cases_of(runs, alone)]
            narrow = Contest(pd.concat([alone, rivals], ignore_index=True), contest.level)
            yield from _place(narrow, row.optimizer, " on its own cases, beside the shipped ones")


def _place(contest: Contest, name: str, where: str) -> Iterator[str]:
    order = contest.ranking.dropna(subset="rank")["optimizer"].tolist()
    pairs = contest.comparisons
    pairs = pairs[(pairs["optimizer"] == name) & pairs["opponent"].isin(order)]
    leads, tied = pairs["difference"][pairs["different"]], pairs["tied"].sum()
    if len(order) > 1:
        yield (
            f"{name} is in place {order.index(name) + 1} of {len(order)}{where}. The tests put it ahead of "
            f"{(leads > 0).sum()} and behind {(leads < 0).sum()}, {f'tie it with {tied}, ' if tied else ''}"
            f"and leave {len(pairs) - len(leads) - tied} open."
        )


def _cost(ranked: list[Any], payoffs: pd.DataFrame, productive: list[str]) -> Iterator[str]:
    """Against the best-placed rival that thinks much less, among those that have any result."""
    leader = ranked[0]
    cheaper = {
        row.cheaper: row.seconds
        for row in rows_of(payoffs[payoffs["optimizer"] == leader.optimizer])
        if row.cost_ratio >= MUCH_CHEAPER and row.same_machine and row.cheaper in productive
    }
    rivals = [row for row in ranked if row.optimizer in cheaper]
    level = {"tied": "is tied with it", "undecided": "may be as good"}
    if rivals and rivals[0].standing in level and rivals[0].problems == leader.problems:
        yield (
            f"{rivals[0].optimizer} {level[rivals[0].standing]}, and thinks for "
            f"{duration(rivals[0].seconds)} a run instead of {duration(leader.seconds)}."
        )
    elif rivals and rivals[0].standing == "behind":
        name, seconds = rivals[0].optimizer, cheaper[rivals[0].optimizer]
        worth = f"{leader.optimizer} thinks longer than {name}, and is worth it"
        if math.isinf(seconds):
            yield f"If only the clock counts, it is not worth its extra thinking over {name} in most cases."
        elif seconds:
            yield f"{worth} if an evaluation takes over {duration(seconds)}."
        else:
            yield f"{worth} however fast an evaluation is."


def _coverage(contest: Contest, rows: list[Any]) -> Iterator[str]:
    leader, problems = rows[0].optimizer, int(contest.cases.problem.max()) + 1
    if contest.independent.pools_budgets:
        yield "Each budget counts as a problem of its own. In tests, a seed at all budgets is one case."
    if ahead := [row.optimizer for row in rows if row.standing == "ahead"]:
        yield f"On the cases that they share, {leader} is beaten by {listed(ahead)}."
    if partial := [f"{row.optimizer} ({row.problems})" for row in rows if not row.complete]:
        yield f"Not run on all {problems} problems: {listed(partial)}. Pairs are compared where both ran."
    if unranked := [row.optimizer for row in rows if pd.isna(row.rank)]:
        yield f"Too few cases in common with the others for a rank: {listed(unranked)}."
    if imported := [row for row in rows if row.imported]:
        yield (
            f"Imported, and cut from runs that were not told this budget: "
            f"{listed([row.optimizer for row in imported])}. Scores use all of their instances, "
            "and tests only those that a pair shares."
        )


def _gaps(contest: Contest, rows: list[Any]) -> Iterator[str]:
    """The runs that one of the user's optimizers lacks and another has. Many of them are a design."""
    own = sorted(row.optimizer for row in rows if not row.shipped and not row.imported)
    places = contest.cases.row[:, np.isin(contest.cases.optimizers, own)]
    gaps = np.argwhere((places < 0) & (places >= 0).any(axis=1, keepdims=True))
    if 0 < len(gaps) <= _MAX_GAPS:
        others = contest.runs.iloc[places[gaps[:, 0]].max(axis=1)][["problem", "dim", "budget", "seed"]]
        names = [
            describe_run(own[column], *case)
            for column, case in zip(gaps[:, 1], others.to_numpy(), strict=True)
        ]
        yield f"Missing, and so compared with nothing: {listed(names)}."


def _power(contest: Contest, ranked: list[Any]) -> Iterator[str]:
    """What more runs would add."""
    if undecided := [row for row in ranked if row.standing == "undecided"]:
        needs = listed([f"{row.optimizer} ({row.seeds_needed:,})" for row in undecided])
        if len(undecided) == 1:
            words = f"About {undecided[0].seeds_needed:,} seeds in all would settle {undecided[0].optimizer}"
            words += f" against {ranked[0].optimizer}."
        else:
            words = (
                f"Settling each against {ranked[0].optimizer} takes about this many seeds in all: {needs}."
            )
        first = contest.runs["seed"].min()  # the user may be keeping lower ones unseen
        more = f"range({f'{first},' if first else ''}{first + undecided[0].seeds_needed})"
        yield words + f" Add seeds with 'seed={more}'." * (not any(row.shipped for row in ranked))
    if untested := [row.optimizer for row in ranked if row.standing == "untested"]:
        yield (
            f"Too few cases in common with {ranked[0].optimizer} for any test: {listed(untested)}. "
            "Even a clear lead on one problem takes about 6 seeds to show."
        )
    if len(ranked) > 1 and (single := [row.optimizer for row in ranked if math.isnan(row.low)]):
        yield f"With one run on most problems, there is no interval for {listed(single)}."


def _origins(contest: Contest, rows: list[Any]) -> Iterator[str]:
    suites = map(suite_named, contest.runs["suite"].unique())
    problems = set(contest.runs["problem"].unique())
    tuned = {name for suite in suites if not problems.isdisjoint(suite.members) for name in suite.tuned}
    for name in tuned if len(rows) > 1 else ():
        if rows[0].optimizer in (name, name + TOLD_APART):
            yield f"{name} is lowbudget's own optimizer, and was tuned on these benchmarks."
    if shipped := sum(row.shipped for row in rows):
        whose = (
            "These runs" if shipped == len(rows) else f"The runs of {shipped} of these {len(rows)} optimizers"
        )
        yield f"{whose} ship with lowbudget, and their times are from another machine."


def _failures(rows: list[Any]) -> Iterator[str]:
    unfinished = [
        f"{row.optimizer} ({row.failed + row.timeouts} of {row.runs})"
        for row in rows
        if row.failed + row.timeouts
    ]
    if unfinished:
        yield f"Runs that failed or timed out count with what they had reached: {listed(unfinished)}."


def _feasibility(contest: Contest, rows: list[Any]) -> Iterator[str]:
    if lacking := [f"{row.optimizer} ({row.infeasible} of {row.runs})" for row in rows if row.infeasible]:
        yield f"Runs that found no feasible point lose to every run that found one: {listed(lacking)}."
    if contest.runs["feasible"].count():
        suites = map(suite_named, contest.runs["suite"].unique())
        yield from dict.fromkeys(suite.tolerance_words for suite in suites if suite.tolerance)


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
