"""Optimizers against each other, on the cases that each pair shares."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.curves import Curves, Integers
from lowbudget.analysis.grouping import has_targets, one_study, targets_of
from lowbudget.analysis.pairing import Cases, IndependentCases, blocks, known_mean, losses_of, ratio, wins
from lowbudget.analysis.runtimes import run_shares
from lowbudget.analysis.uncertainty import LEVEL, WINNING_RATE, Flags, Means, Unit, holm, share_of
from lowbudget.core.space import Array

_DIGITS = 12  # so that the order of a sum breaks no tie
_DRAWS_FOR_A_TIE = 6  # as many as the wins that show a lead


def ranking(
    runs: pd.DataFrame, *, level: float = LEVEL, targets: ArrayLike | None = None, pool: bool = False
) -> pd.DataFrame:
    """One row for each optimizer, best first.

    The order is the least-squares fit to the differences of all pairs. When all ran the same cases, that is
    the order of the scores. Otherwise it gives no credit for easy cases, though any two with the same cases
    keep the order of their shares of targets. An optimizer has no rank if it ran at most half as many
    problems as the one with the most, or shares no case with it. Problems that only one optimizer ran do not
    count for that, and imported or shipped runs do not set the standard.

    Returns:
        A table with these columns.

        - `score`, `low`, `high`: The share of targets or, without known optima, of the other optimizers
          beaten on a case, with its interval. It comes from all of the optimizer's own runs.
        - `rank`: Shared with the optimizer above, unless one of that rank is shown to be better.
        - `standing`: Against the leader: `leader`, `behind`, `ahead`, `tied`, `undecided` or `untested`.
        - `seeds_needed`, `gap`, `gap_low`, `gap_high`, `p_holm`, `shared`: The row of `comparisons`
          against the leader, and its number of cases.
        - `winning_rate`, `mean_rank`: The mean over opponents, and the mean rank that it implies.
        - `problems`, `complete`: How many problems it ran, and whether those are all of the study's.
        - `runs`, `failed`, `timeouts`, `restarts`: Counts.
        - `infeasible`: The runs that ended without a point that keeps the constraints.
        - `seconds`: The mean thinking time of a run, with each problem weighing the same.
        - `imported`, `shipped`: Where its runs came from, if not from your sweeps.

    Example:
        >>> analysis.ranking(runs)[["optimizer", "score", "standing"]].round(2)
          optimizer  score standing
        0    bobyqa   0.19   leader
        1     turbo   0.09   behind
        2    random   0.05   behind
    """
    return Contest(one_study(runs, pool), level, targets).ranking


def comparisons(
    runs: pd.DataFrame, *, level: float = LEVEL, targets: ArrayLike | None = None, pool: bool = False
) -> pd.DataFrame:
    """The paired test of each `optimizer` against each `opponent`, on the `cases` that both ran.

    Returns:
        A table with these columns.

        - `difference`, `low`, `high`: The lead in the share of targets if the optima are known, or else
          the winning rate less 1/2, with its interval.
        - `p`, `p_holm`: The p-value, before and after Holm's correction.
        - `different`, `tied`: Whether the two are shown to differ, or shown to be close.
        - `seeds_needed`: If neither, the seeds (up to 1,000) that would settle it four times in five,
          if the gap and the spread stayed as they are. Take it as an order of magnitude.

    Example:
        >>> pairs = analysis.comparisons(runs).query("optimizer == 'bobyqa'")
        >>> pairs[["opponent", "difference", "different"]].round(2)
          opponent  difference  different
        0   random        0.14       True
        1    turbo        0.10       True
    """
    return Contest(one_study(runs, pool), level, targets).comparisons


def winning_rates(
    runs: pd.DataFrame, per: Literal["run", "problem"] = "run", *, pool: bool = False
) -> pd.DataFrame:
    """How often the row's optimizer has a lower loss than the column's. A tie is half a win.

    `per="run"` compares run with run. `per="problem"` compares each problem's mean loss, as the paper does.

    Unlike in the paper, an optimizer does not lose the problems that it did not run. Where runs have no
    loss, the optimizer with fewer of those wins the problem.

    Example:
        >>> print(analysis.winning_rates(runs).loc["bobyqa", "turbo"].round(2))
        0.77
    """
    return Contest(one_study(runs, pool)).winning_rates(per)


class _Tests(NamedTuple):
    """The columns of `comparisons`, as matrices of optimizers by opponents."""

    cases: Integers
    problems: Integers
    difference: Array
    low: Array
    high: Array
    p: Array
    p_holm: Array
    different: Flags
    tied: Flags
    seeds_needed: Array


class Contest:
    """The comparisons of one study, each computed once. Arrays have the optimizers in alphabetical order."""

    def __init__(self, runs: pd.DataFrame, level: float = LEVEL, targets: ArrayLike | None = None) -> None:
        self.runs, self.level, self.cases = runs, level, Cases.of(runs)
        self.independent = IndependentCases(runs, self.cases)
        self.names = pd.Index(self.cases.optimizers, name="optimizer")
        self.losses = self.cases.spread(losses_of(runs))
        self._pairs = np.triu_indices(len(self.names), 1)
        own = targets is not None and has_targets(runs).all()
        self._targets = np.ravel(np.asarray(targets, float)) if own else targets_of(runs)
        self.by_targets = self._targets is not None
        self.unit = WINNING_RATE if self._targets is None else share_of(len(self._targets))
        # One duel moves a mean over many opponents by so much less.
        duels = 1 if self.by_targets else max(len(self.names) - 1, 1)
        self.score_unit = self.unit._replace(step=self.unit.step / duels)

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.runs)

    @cached_property
    def case_scores(self) -> Array:
        """For each case and optimizer, the share of the targets, or of the others there that it beats."""
        if self._targets is not None:
            return self.cases.spread(run_shares(self.runs, self._targets, self.curves))
        parts = (self.losses[block] for block in blocks(len(self.losses), len(self.names) ** 2))
        won = np.vstack([np.nansum(wins(part[:, :, None], part[:, None]), axis=2) for part in parts])
        ran = self.cases.row >= 0
        # Less its draw with itself.
        return np.where(ran, ratio(won - 0.5, ran.sum(axis=1, keepdims=True) - 1), np.nan)

    @property
    def case_leads(self) -> Array:
        """For each case and pair, the first one's lead in the share of targets, or in wins less 1/2."""
        return self._case_leads(*self._pairs)

    def winning_rates(self, per: Literal["run", "problem"] = "run") -> pd.DataFrame:
        rates = (self._run_rates if per == "run" else self._problem_rates()).round(_DIGITS)
        order = np.argsort(-known_mean(rates, axis=1).round(_DIGITS), kind="stable")
        names = self.names[order]
        return pd.DataFrame(rates[np.ix_(order, order)], names, names.rename("opponent"))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        first, second = np.nonzero(~np.eye(len(self.names), dtype=bool))
        columns: dict[str, Any] = {name: each[first, second] for name, each in self._tests._asdict().items()}
        columns["seeds_needed"] = _whole(columns["seeds_needed"])
        return pd.DataFrame({"optimizer": self.names[first], "opponent": self.names[second], **columns})

    @cached_property
    def ranking(self) -> pd.DataFrame:
        order, tests = self._order, self._tests
        against = _Tests._make(each[:, order[0]] for each in tests)
        is_leader = np.arange(len(self.names)) == order[0]
        columns = {
            "rank": _whole(_ranks(order, tests.different & (tests.difference > 0))),
            "optimizer": self.names,
            **self._scores,
            **self._counts,
            "standing": _standings(against, is_leader),
            "gap": against.difference,
            "gap_low": against.low,
            "gap_high": against.high,
            "p_holm": against.p_holm,
            "shared": _whole(np.where(is_leader, np.nan, against.cases)),
            "seeds_needed": _whole(against.seeds_needed),
        }
        by_gap = np.argsort(-against.difference, kind="stable")
        rows = np.append(order, by_gap[~np.isin(by_gap, order)])
        return pd.DataFrame({name: column[rows] for name, column in columns.items()})

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The columns of `ranking` that need no test."""
        return pd.DataFrame(self._scores, self.names)

    @cached_property
    def luck(self) -> "pd.Series[float]":
        """How much easier each optimizer's cases are than all, going by the optimizers that ran them all."""
        ran = self.cases.row >= 0
        if not (ran_all := ran.all(axis=0)).any():
            return pd.Series(0.0, self.names)
        ease = self.case_scores[:, ran_all].mean(axis=1, keepdims=True)
        return pd.Series(self.cases.mean(np.where(ran, ease, np.nan)) - self.cases.mean(ease), self.names)

    @cached_property
    def _ran_problems(self) -> Flags:
        return self.cases.problem_sums(self.cases.row >= 0) > 0

    @cached_property
    def _scores(self) -> dict[str, Any]:
        rate = known_mean(np.where(np.eye(len(self.names)), np.nan, self._run_rates), axis=1)
        means = self._means(self.case_scores, self.score_unit)
        low, high = np.clip(means.interval(self.level), 0, 1)
        return {
            "score": means.value.round(_DIGITS),
            "low": low,
            "high": high,
            "winning_rate": rate,
            "mean_rank": 1 + (len(self.names) - 1) * (1 - rate),
            "problems": self._ran_problems.sum(axis=0),
            "complete": self._ran_problems.all(axis=0),
        }

    @cached_property
    def _counts(self) -> dict[str, Any]:
        """Each problem weighs the same in the time, as it does in the score."""
        runs, cases = self.runs, self.cases
        status, source = runs["status"].array, runs["source"].array

        def total(per_run: ArrayLike) -> Integers:
            return np.nansum(cases.spread(per_run), axis=0).astype(np.int64)

        return {
            "runs": (cases.row >= 0).sum(axis=0),
            "failed": total(status == "failed"),
            "timeouts": total(status == "timeout"),
            "infeasible": total((status == "done") & ~runs["feasible"].to_numpy(bool, na_value=True)),
            "restarts": total(runs["restarts"]),
            "seconds": cases.mean(cases.spread(runs["optimizer_seconds"])),
            "imported": total(source == "imported") > 0,
            "shipped": total(source == "shipped") > 0,
        }

    @property
    def _own(self) -> Flags:
        return ~(self._counts["imported"] | self._counts["shipped"])

    def _means(self, values: Array, unit: Unit) -> Means:
        means = Means.of(self.independent.cases, self.independent.merged(values), unit)
        return replace(means, value=self.cases.mean(values)) if self.independent.pools_budgets else means

    def _pair_blocks(self) -> Iterator[tuple[Integers, Integers]]:
        first, second = self._pairs
        return ((first[block], second[block]) for block in blocks(len(first), len(self.losses)))

    def _square(self, above: ArrayLike, below: ArrayLike | None = None, diagonal: Any = np.nan) -> Any:
        """A matrix from a value of each pair, and that of the reversed pair if it differs."""
        matrix = np.full((len(self.names),) * 2, diagonal)
        matrix[self._pairs], matrix[self._pairs[::-1]] = above, above if below is None else below
        return matrix

    def _duels(self, first: Integers, second: Integers) -> Array:
        """For each case and pair, 1/2 if the first has the lower loss, 0 for a draw, and else -1/2."""
        return wins(self.losses[:, first], self.losses[:, second]) - 0.5

    def _case_leads(self, first: Integers, second: Integers) -> Array:
        if self.by_targets:
            return self.case_scores[:, first] - self.case_scores[:, second]
        return self._duels(first, second)

    @cached_property
    def _leads(self) -> Means:
        return Means.joined(
            [self._means(self._case_leads(*pairs), self.unit) for pairs in self._pair_blocks()]
        )

    @cached_property
    def _duel_totals(self) -> tuple[Array, Integers, Flags]:
        """For each pair: the mean duel, the number of shared problems, and whether all duels were draws."""
        parts = []
        for pairs in self._pair_blocks():
            means = self.cases.problem_means(duels := self._duels(*pairs))
            parts.append(
                (known_mean(means), (~np.isnan(means)).sum(axis=0), ~(np.abs(duels) > 0).any(axis=0))
            )
        mean, problems, drawn = map(np.hstack, zip(*parts, strict=True))
        return mean, problems, drawn

    @cached_property
    def _run_rates(self) -> Array:
        return self._square(0.5 + self._duel_totals[0], 0.5 - self._duel_totals[0], 0.5)

    def _problem_rates(self) -> Array:
        """Fewer runs without a loss win a problem. Among equals, the mean of the other runs decides."""
        sums, ran, parts = self.cases.problem_sums, self.cases.row >= 0, []
        missing, finite = np.isinf(self.losses), np.where(np.isfinite(self.losses), self.losses, 0)
        for pair in self._pair_blocks():
            shared = ran[:, pair[0]] & ran[:, pair[1]]
            by_missing = wins(*(sums(shared & missing[:, side]) for side in pair))
            by_loss = wins(*(sums(shared * finite[:, side]) for side in pair))
            won = np.where(by_missing == 0.5, by_loss, by_missing)
            parts.append(known_mean(np.where(sums(shared) > 0, won, np.nan)))
        return self._square(np.hstack(parts), 1 - np.hstack(parts), 0.5)

    @cached_property
    def _tests(self) -> _Tests:
        means, margin, (_, problems, drawn) = self._leads, self.unit.margin, self._duel_totals
        p = means.p_value()
        p_holm, family_sizes = self._corrected(p)
        different = p_holm < 1 - self.level
        # Two names for one method end with equal losses every time.
        close = means.within(margin, self.level) | (drawn & (means.cases >= _DRAWS_FOR_A_TIE))
        limit = 1 if self.by_targets else 0.5
        low, high = np.clip(means.interval(self.level), -limit, limit)
        # Zero is ruled out by the corrected test alone, so that no interval contradicts it.
        low, high = np.where(different, [low, high], [np.minimum(low, 0), np.maximum(high, 0)])
        seeds = means.seeds_to_settle(margin, self.level, family_sizes)
        return _Tests(
            cases=self._square(means.cases, diagonal=0),
            problems=self._square(problems, diagonal=0),
            difference=self._square(means.value, 0 - means.value),
            low=self._square(low, 0 - high),
            high=self._square(high, 0 - low),
            p=self._square(p),
            p_holm=self._square(p_holm),
            different=self._square(different, diagonal=False),
            tied=self._square(close & ~different, diagonal=False),
            seeds_needed=self._square(np.where(different | close | np.isnan(p), np.nan, seeds)),
        )

    @cached_property
    def _order(self) -> Integers:
        """The optimizers that can be ranked, best first.

        They meet the widest one, on over half as many problems. Problems that only one ran do not count,
        and the user's own runs set the standard if there are any.
        """
        leads, ran = np.nan_to_num(self._leads.value), self._ran_problems
        shared, contested = (
            self._square(self._leads.cases, diagonal=0.0),
            ran[ran.sum(axis=1) > 1].sum(axis=0),
        )
        widest = np.lexsort((-self._counts["runs"], -contested, ~self._own))[0]
        enough = (shared[widest] > 0) & (2 * contested > contested[widest])
        ranked = np.union1d(np.flatnonzero(enough), [widest])
        among = np.ix_(ranked, ranked)
        strengths = _strengths(self._square(leads, -leads, 0.0)[among], shared[among])
        order = ranked[np.argsort(-strengths.round(_DIGITS), kind="stable")]
        if self.by_targets:  # Among those that ran the very same cases, no third one's few runs decide.
            coverage = np.unique(
                np.packbits(self.cases.row.T[order] >= 0, axis=1), axis=0, return_inverse=True
            )[1]
            by_score = np.lexsort((-self._scores["score"][order], coverage))
            order[np.argsort(coverage, kind="stable")] = order[by_score]
        return order

    def _corrected(self, p: Array) -> tuple[Array, Array]:
        """Holm's p-values for the question that each pair answers, and the number of tests in it.

        One question is who is behind the leader. Beside shipped or imported runs, another is where each of
        the user's optimizers stands. A pair in two questions must pass both; one in none is among all pairs.
        """
        asked = np.full_like(p, np.nan)
        for place in {self._order[0], *(() if self._own.all() else np.flatnonzero(self._own))}:
            family = (self._pairs[0] == place) | (self._pairs[1] == place)
            asked[family] = np.fmax(asked[family], holm(p[family]))
        corrected = np.where(np.isnan(asked), holm(p), asked)
        return corrected, np.where(np.isnan(asked), len(p), len(self.names) - 1)


def _whole(numbers: Array) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(np.nan_to_num(numbers).astype(np.int64), np.isnan(numbers))


def _strengths(differences: Array, cases: Array) -> Array:
    """The numbers whose differences best fit the pairs', by least squares.

    When all ran the same cases, this is the order of the scores. Otherwise it gives no credit
    for easy cases or for weak opponents.
    """
    return np.linalg.lstsq(np.diag(cases.sum(axis=1)) - cases, (cases * differences).sum(axis=1))[0]


def _ranks(order: Integers, beats: Flags) -> Array:
    """An optimizer shares the rank of the one before it, unless any of that rank beats it."""
    ranks, head = np.full(len(beats), np.nan), 0
    for position, place in enumerate(order):
        if beats[order[head:position], place].any():
            head = position
        ranks[place] = head + 1
    return ranks


def _standings(against: _Tests, is_leader: Flags) -> Any:
    rules = {
        "leader": is_leader,
        "untested": np.isnan(against.p),
        "behind": against.different & (against.difference < 0),
        "ahead": against.different,
        "tied": against.tied,
    }
    return np.select(list(rules.values()), np.array(list(rules)), np.array("undecided"))
