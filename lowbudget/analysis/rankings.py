"""The order of a study's optimizers, and the paired tests that say how far it can be trusted."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.curves import Integers
from lowbudget.analysis.grouping import one_study
from lowbudget.analysis.scores import DIGITS, Scoreboard
from lowbudget.analysis.uncertainty import LEVEL, Flags, Means, holm
from lowbudget.core.space import Array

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

    Args:
        runs: The runs of one study, which is one suite at one budget.
        level: That of the intervals and tests.
        targets: Regrets to score by, in place of the suite's own.
        pool: Take several studies as one, with each budget and variant as a problem of its own.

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

    Args:
        runs: The runs of one study, which is one suite at one budget.
        level: That of the intervals and tests.
        targets: Regrets to score by, in place of the suite's own.
        pool: Take several studies as one, with each budget and variant as a problem of its own.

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


class Contest(Scoreboard):
    """A study's scores, with each pair tested on the cases that both ran."""

    @property
    def case_leads(self) -> Array:
        """For each case and pair, the first one's lead in the share of targets, or in wins less 1/2."""
        return self._case_leads(*self._pairs)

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
    def _tests(self) -> _Tests:
        means, margin, (_, problems, drawn) = self._leads, self.unit.margin, self._duel_totals
        p = means.p_value()
        p_holm, family_sizes = self._corrected(p)
        different = p_holm < 1 - self.level
        # Two names for one method end with equal losses every time.
        close = means.within(margin, self.level) | (drawn & (means.cases >= _DRAWS_FOR_A_TIE))
        if self.by_targets:
            low, high = np.clip(means.interval(self.level), -1, 1)
        else:
            low, high = np.subtract(replace(means, value=means.value + 0.5).rate_interval(self.level), 0.5)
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
        order = ranked[np.argsort(-strengths.round(DIGITS), kind="stable")]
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
