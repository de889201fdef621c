"""A study's result in plain words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lowbudget.analysis.baselines import on_cases_of
from lowbudget.analysis.comparing import Contest
from lowbudget.analysis.cost import break_even
from lowbudget.analysis.grouping import PROBLEM, is_ours, one_study
from lowbudget.analysis.uncertainty import LEVEL
from lowbudget.core.wording import MAX_NAMES, counted, duration, listed

_FEW_SEEDS = 6
_THIN = 1 / 3  # of the most cases that the leader shares with any rival
MUCH_CHEAPER = 2
"""An optimizer counts as cheaper than one that thinks so many times as long."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """Which optimizer to use and how sure that is, with the tables behind it. All text is plain."""

    headline: str
    evidence: tuple[str, ...]
    caveats: tuple[str, ...]
    best: tuple[str, ...]
    """The leader, and the ranked optimizers that have a result and that it was not shown to beat."""
    measure: str
    """What the `score` of the ranking is: `share of targets` or `winning rate`."""
    ranking: pd.DataFrame
    comparisons: pd.DataFrame
    break_even: pd.DataFrame

    def __str__(self) -> str:
        return " ".join((self.headline, *self.evidence, *self.caveats))


def verdict(runs: pd.DataFrame, *, level: float = LEVEL, pool: bool = False) -> Verdict:
    """The verdict on the runs of one study."""
    return verdict_on(Contest(one_study(runs, pool), level))


def verdict_on(contest: Contest) -> Verdict:
    table, payoffs = contest.ranking, break_even(contest.runs, pool=True)
    rows: list[Any] = list(table.itertuples())
    ranked = [row for row in rows if pd.notna(row.rank)]
    best = [row for row in ranked if row.standing != "behind"]
    productive = set(contest.runs["optimizer"][contest.runs["loss"].notna()])
    valueless = not productive
    early = len(best) == len(ranked) and all(row.shared < _cases_needed(contest) for row in ranked[1:])
    best = [row for row in best if row.optimizer in productive] or best
    evidence = [
        *_scores(contest, ranked),
        *_lead(contest, ranked),
        *(
            ()
            if early
            else _cost(ranked, payoffs[payoffs["cheaper"].isin(productive) & payoffs["same_machine"]])
        ),
        *_among_shipped(contest, rows),
    ]
    caveats = [
        *_coverage(contest, rows),
        *_mishaps(rows),
        *_power(contest, ranked, early),
        *_origins(contest, rows),
    ]
    return Verdict(
        headline="No run gave a result." if valueless else _headline(rows, ranked, best, early),
        evidence=() if valueless else tuple(evidence),
        caveats=tuple(caveats),
        best=() if valueless else tuple(row.optimizer for row in best),
        measure="share of targets" if contest.bbob else "winning rate",
        ranking=table,
        comparisons=contest.comparisons,
        break_even=payoffs,
    )


def _cases_needed(contest: Contest) -> int:
    """With fewer, not even winning all of them would pass Holm's first step."""
    pairs = max(math.comb(len(contest.cases.optimizers), 2), 1)
    return math.floor(math.log2(2 * pairs / (1 - contest.level))) + 1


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
    rivals = listed([row.optimizer for row in best[1:]])
    # Each rival has a lower rank, or is left open only by the correction for many pairs.
    if all(row.rank > 1 or row.gap_high < 0 for row in best[1:]):
        return f"{leader} leads, but is not shown to beat {rivals}."
    if best[-1].rank > 1:
        return f"No clear winner: {leader} comes first, but is not shown to beat {rivals}."
    if len(best) == len(ranked) > 2:
        return f"A tie: {leader} scores highest, but is not shown to beat any other."
    return f"A tie between {listed([row.optimizer for row in best])}."


def _scores(contest: Contest, ranked: list[Any]) -> Iterator[str]:
    first = ranked[0]
    basis = f"in {counted(first.runs, 'run')} on {counted(first.problems, 'problem')}"
    interval = f" ({contest.level:.0%} interval {first.low:.1%} to {first.high:.1%})"
    interval = "" if math.isnan(first.low) else interval
    if contest.bbob:
        yield f"{first.optimizer} reaches {first.score:.1%} of the targets{interval} {basis}."
    elif not math.isnan(first.score):
        yield f"{first.optimizer} wins {first.score:.1%} of its duels{interval} {basis}."
    own = contest.runs[contest.runs["optimizer"] == first.optimizer]
    if (
        first.problems == 1
        and not contest.bbob
        and math.isfinite(loss := own["loss"].fillna(math.inf).median())
    ):
        result = -loss if own["maximize"].any() else loss
        yield f"The {'median ' * (first.runs > 1)}result of {first.optimizer} is {result:z.6g}."


def _lead(contest: Contest, ranked: list[Any]) -> Iterator[str]:
    tested = [row for row in ranked if row.standing not in ("leader", "untested")]
    if not tested:
        return
    leader, rival = ranked[0].optimizer, tested[0]
    cases = counted(rival.shared, "shared case")
    if contest.bbob:
        points, low, high = (-100 * gap for gap in (rival.gap, rival.gap_high, rival.gap_low))
        lead = f"{points:z.1f} points ({low:z.1f} to {high:z.1f})"
        finding = f"Its lead over {rival.optimizer} is {lead} on {cases}"
    else:
        rate = f"{0.5 - rival.gap:.0%} ({0.5 - rival.gap_high:.0%} to {0.5 - rival.gap_low:.0%})"
        finding = f"Against {rival.optimizer} it wins {rate} of {cases}"
    chance = "which chance could explain" if rival.standing == "tied" else "which is unlikely to be chance"
    yield f"{finding}, {chance} (corrected {_p_in_words(rival.p_holm)})."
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
    leads = pairs["difference"][pairs["different"]]
    if len(order) > 1:
        yield (
            f"{name} is in place {order.index(name) + 1} of {len(order)}{where}. The tests put it ahead of "
            f"{(leads > 0).sum()} and behind {(leads < 0).sum()}, and leave {len(pairs) - len(leads)} open."
        )


def _cost(ranked: list[Any], payoffs: pd.DataFrame) -> Iterator[str]:
    leader = ranked[0]
    cheaper = payoffs[(payoffs["optimizer"] == leader.optimizer) & (payoffs["cost_ratio"] >= MUCH_CHEAPER)]
    by_name = cheaper.set_index("cheaper")
    rivals = [row for row in ranked if row.optimizer in by_name.index]
    if rivals and rivals[0].standing == "tied" and rivals[0].problems == leader.problems:
        yield (
            f"{rivals[0].optimizer} is tied with it, and thinks for {duration(rivals[0].seconds)} a run "
            f"instead of {duration(leader.seconds)}."
        )
    elif rivals and rivals[0].standing == "behind":
        name, seconds = rivals[0].optimizer, by_name["seconds"][rivals[0].optimizer]
        if math.isinf(seconds):
            yield f"By the clock it does not overtake the cheaper {name} in most cases."
        elif seconds:
            slow = duration(seconds)
            yield f"By the clock it overtakes the cheaper {name} if an evaluation takes over {slow}."
        else:
            yield f"By the clock it overtakes the cheaper {name} however fast an evaluation is."


def _coverage(contest: Contest, rows: list[Any]) -> Iterator[str]:
    leader, problems = rows[0].optimizer, int(contest.cases.problem.max()) + 1
    if problems > contest.runs.groupby(PROBLEM).ngroups:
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


def _power(contest: Contest, ranked: list[Any], early: bool) -> Iterator[str]:
    seeds = contest.runs["seed"].nunique()
    first = contest.runs["seed"].min()  # the user may be keeping lower ones unseen
    more = f"range({first},{first + 15})" if first >= 15 else "range(15)"
    advice = "" if any(row.shipped for row in ranked) else f" Add seeds with 'seed={more}'."
    if len(ranked) > 1 and early:
        yield f"Telling these optimizers apart takes at least {_cases_needed(contest)} shared cases.{advice}"
    elif len(ranked) > 1 and seeds < _FEW_SEEDS:
        yield f"With {counted(seeds, 'seed')}, only large differences can show.{advice}"
    open_ended = [row for row in ranked[1:] if row.standing in ("tied", "untested") and not early]
    enough = max([_cases_needed(contest), *(_THIN * row.shared for row in ranked[1:])])
    if few := [f"{row.optimizer} ({row.shared})" for row in open_ended if row.shared < enough]:
        yield f"Few cases in common with {ranked[0].optimizer}, which can hide any difference: {listed(few)}."


def _origins(contest: Contest, rows: list[Any]) -> Iterator[str]:
    if is_ours(rows[0].optimizer) and len(rows) > 1 and contest.runs["problem"].str.match("bbob/|gym/").any():
        yield "scout is lowbudget's own optimizer, and was tuned on these benchmarks."
    if shipped := sum(row.shipped for row in rows):
        whose = (
            "These runs" if shipped == len(rows) else f"The runs of {shipped} of these {len(rows)} optimizers"
        )
        yield f"{whose} ship with lowbudget, and their times are from another machine."


def _mishaps(rows: list[Any]) -> Iterator[str]:
    unfinished = [
        f"{row.optimizer} ({row.failed + row.timeouts} of {row.runs})"
        for row in rows
        if row.failed + row.timeouts
    ]
    if unfinished:
        yield f"Runs that failed or timed out count with what they had reached: {listed(unfinished)}."


def _p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
