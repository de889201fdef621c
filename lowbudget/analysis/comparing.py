"""Optimizers against each other, on the cases that each pair shares."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.grouping import has_targets, one_study
from lowbudget.analysis.pairing import Cases, Draws, losses_of, wins
from lowbudget.analysis.runtimes import run_shares
from lowbudget.analysis.uncertainty import LEVEL, WINNING_RATE, Flags, Means, Unit, holm, share_of
from lowbudget.core.space import Array
from lowbudget.core.targets import TARGETS

_DIGITS = 12  # so that the order of a sum breaks no tie
_DRAWS_FOR_A_TIE = 6  # as many as the wins that show a lead


def ranking(
    runs: pd.DataFrame, *, level: float = LEVEL, targets: ArrayLike = TARGETS, pool: bool = False
) -> pd.DataFrame:
    """One row for each optimizer, best first.

    The order is the least-squares fit to the differences of all pairs. When all ran the same cases, that
    is the order of the scores. Otherwise it gives no credit for easy cases. An optimizer has no rank if it
    ran at most half as many problems as the one with the most, or shares no case with it. Problems that
    only one optimizer ran do not count for that, and imported or shipped runs do not set the standard.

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
    runs: pd.DataFrame, *, level: float = LEVEL, targets: ArrayLike = TARGETS, pool: bool = False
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


class Contest:
    """The comparisons of one study, each computed once."""

    def __init__(self, runs: pd.DataFrame, level: float = LEVEL, targets: ArrayLike = TARGETS) -> None:
        self.runs, self.level, self.cases = runs, level, Cases.of(runs)
        self.by_targets = bool(has_targets(runs).all())
        self._names = pd.Index(self.cases.optimizers, name="optimizer")
        self._losses = self.cases.spread(losses_of(runs))
        self._first, self._second = np.triu_indices(len(self._names), 1)
        self._draws = Draws(runs, self.cases)
        self._targets = targets
        self.unit = share_of(np.size(targets)) if self.by_targets else WINNING_RATE
        # One duel moves a mean over many opponents by so much less.
        duels = 1 if self.by_targets else max(len(self._names) - 1, 1)
        self.score_unit = self.unit._replace(step=self.unit.step / duels)

    @cached_property
    def _shares(self) -> Array | None:
        return self.cases.spread(run_shares(self.runs, self._targets)) if self.by_targets else None

    def _means(self, values: Array, unit: Unit) -> Means:
        means = Means.of(self._draws.cases, self._draws.merged(values), unit)
        return replace(means, value=self.cases.mean(values))

    def winning_rates(self, per: Literal["run", "problem"] = "run") -> pd.DataFrame:
        rates = self._run_rates if per == "run" else self._problem_rates()
        table = pd.DataFrame(rates.round(_DIGITS), self._names, self._names.rename("opponent"))
        order = table.mean(axis=1).round(_DIGITS).sort_values(ascending=False, kind="stable").index
        return table.loc[order, order.rename("opponent")]

    @cached_property
    def _run_rates(self) -> Array:
        return np.array([self.cases.mean(wins(own[:, None], self._losses)) for own in self._losses.T])

    def _problem_rates(self) -> Array:
        """Fewer runs without a loss win a problem. Among equals, the mean of the other runs decides."""
        losses, sums, rates = self._losses, self.cases.problem_sums, []
        for own in losses.T:
            shared, pair = ~np.isnan(own[:, None] + losses), (own[:, None], losses)
            by_missing = wins(*(sums((shared & np.isinf(x)).astype(float)) for x in pair))
            by_loss = wins(*(sums(np.where(shared & np.isfinite(x), x, 0)) for x in pair))
            won = np.where(by_missing == 0.5, by_loss, by_missing)
            rates.append(pd.DataFrame(won).where(sums(shared.astype(float)) > 0).mean())
        return np.array(rates)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        table, means, margin = self._pairs, self._leads, self.unit.margin
        p = means.p_value()
        p_holm, tests = self._corrected(p)
        different = p_holm < 1 - self.level
        close = means.within(margin, self.level) | self._all_drawn
        limit = 1 if self.by_targets else 0.5
        low, high = np.clip(means.interval(self.level), -limit, limit)
        table = table.assign(
            # Zero is ruled out by the corrected test alone, so that no interval contradicts it.
            low=np.where(different, low, np.minimum(low, 0)),
            high=np.where(different, high, np.maximum(high, 0)),
            p=p,
            p_holm=p_holm,
            different=different,
            tied=close & ~different,
            seeds_needed=pd.Series(means.seeds_to_settle(margin, self.level, tests), dtype="Int64").mask(
                different | close | np.isnan(p)
            ),
        )
        mirrored = _mirrored(table).assign(low=0 - table["high"], high=0 - table["low"])
        return pd.concat([table, mirrored]).sort_values(["optimizer", "opponent"], ignore_index=True)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        order, pairs = self._order, self.comparisons
        beats = self._square(pairs.assign(beats=pairs["different"] & (pairs["difference"] > 0)), "beats") > 0
        against = pairs[pairs["opponent"] == order[0]].set_index("optimizer").reindex(self._names)
        table = self.scores.join(self._tallies).assign(
            rank=_ranks(order, beats),
            standing=_standings(against, order[0]),
            gap=against["difference"],
            gap_low=against["low"],
            gap_high=against["high"],
            p_holm=against["p_holm"],
            shared=against["cases"].astype("Int64"),
            seeds_needed=against["seeds_needed"],
        )
        rest = table.drop(order).sort_values("gap", ascending=False, kind="stable")
        table = pd.concat([table.loc[order], rest]).rename_axis("optimizer").reset_index()
        return table[["rank", *table.columns.drop("rank")]]

    @cached_property
    def _duels(self) -> Array:
        """For each case and pair, 1/2 if the first has the lower loss, 0 for a draw, and else -1/2."""
        return wins(self._losses[:, self._first], self._losses[:, self._second]) - 0.5

    @cached_property
    def case_leads(self) -> Array:
        """For each case and pair, the first one's lead in the share of targets, or else the duel."""
        if self._shares is None:
            return self._duels
        return self._shares[:, self._first] - self._shares[:, self._second]

    @cached_property
    def _leads(self) -> Means:
        return self._means(self.case_leads, self.unit)

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        """Each pair once, with all that needs no test."""
        shared = (~np.isnan(self._duels)).astype(float)
        return pd.DataFrame(
            {"optimizer": self._names[self._first], "opponent": self._names[self._second]}
        ).assign(
            cases=(~np.isnan(self._leads.terms)).sum(axis=0),
            problems=(self.cases.problem_sums(shared) > 0).sum(axis=0),
            difference=self._leads.value,
        )

    @property
    def _all_drawn(self) -> Flags:
        """The pairs that ended with equal losses every time, as two names for one method do."""
        return ~np.nan_to_num(self._duels).any(axis=0) & (self._pairs["cases"].to_numpy() >= _DRAWS_FOR_A_TIE)

    @cached_property
    def _order(self) -> pd.Index:
        """The optimizers that can be ranked, best first."""
        pairs = pd.concat([self._pairs, _mirrored(self._pairs)])
        differences, cases = self._square(pairs, "difference"), self._square(pairs, "cases")
        ranked = _well_covered(self._tallies, self.cases, cases)
        strength = _strengths(differences.loc[ranked, ranked], cases.loc[ranked, ranked])
        return strength.round(_DIGITS).sort_values(ascending=False, kind="stable").index

    def _corrected(self, p: Array) -> tuple[Array, Array]:
        """Holm's p-values for the question that each pair answers, and the number of tests in it.

        One question is who is behind the leader. Beside shipped or imported runs, another is where each of
        the user's optimizers stands. A pair in two questions must pass both; one in none is among all pairs.
        """
        own = self._names[~(self._tallies["shipped"] | self._tallies["imported"])]
        asked = np.full_like(p, np.nan)
        for name in {self._order[0], *(own if len(own) < len(self._names) else ())}:
            family = ((self._pairs["optimizer"] == name) | (self._pairs["opponent"] == name)).to_numpy()
            asked[family] = np.fmax(asked[family], holm(p[family]))
        corrected = np.where(np.isnan(asked), holm(p), asked)
        return corrected, np.where(np.isnan(asked), len(p), len(self._names) - 1)

    def _square(self, pairs: pd.DataFrame, column: str) -> pd.DataFrame:
        table = pairs.set_index(["optimizer", "opponent"])[column].unstack()
        return table.reindex(index=self._names, columns=self._names).astype(float)

    @cached_property
    def scores(self) -> pd.DataFrame:
        others = ~np.eye(len(self._names), dtype=bool)
        rate = pd.DataFrame(self._run_rates).where(others).mean(axis=1).to_numpy()
        means = self._means(self.case_scores, self.score_unit)
        low, high = np.clip(means.interval(self.level), 0, 1)
        problems = (self.cases.problem_sums((self.cases.row >= 0).astype(float)) > 0).sum(axis=0)
        return pd.DataFrame(
            {"score": means.value.round(_DIGITS), "low": low, "high": high}, self._names
        ).assign(
            winning_rate=rate,
            mean_rank=1 + (len(self._names) - 1) * (1 - rate),
            problems=problems,
            complete=problems == self.cases.problem.max() + 1,
        )

    @cached_property
    def luck(self) -> "pd.Series[float]":
        """How much easier each optimizer's cases are than all, going by the optimizers that ran them all."""
        ran = self.cases.row >= 0
        if not (witnesses := ran.all(axis=0)).any():
            return pd.Series(0.0, self._names)
        ease = self.case_scores[:, witnesses].mean(axis=1, keepdims=True)
        return pd.Series(self.cases.mean(np.where(ran, ease, np.nan)) - self.cases.mean(ease), self._names)

    @cached_property
    def case_scores(self) -> Array:
        """For each case and optimizer, the share of the targets, or of the others there that it beats."""
        if self._shares is not None:
            return self._shares
        duels = (
            wins(own[:, None], np.delete(self._losses, column, axis=1))
            for column, own in enumerate(self._losses.T)
        )
        return np.column_stack([pd.DataFrame(each).mean(axis=1) for each in duels])

    @cached_property
    def _tallies(self) -> pd.DataFrame:
        """Each problem weighs the same in the time, as it does in the score."""
        runs = self.runs
        counted = runs.assign(
            runs=1,
            failed=runs["status"] == "failed",
            timeouts=runs["status"] == "timeout",
            imported=runs["source"] == "imported",
            shipped=runs["source"] == "shipped",
        ).groupby("optimizer")
        seconds = pd.Series(self.cases.mean(self.cases.spread(runs["optimizer_seconds"])), self._names)
        table = counted[["runs", "failed", "timeouts", "restarts"]].sum().assign(seconds=seconds)
        return table.join(counted[["imported", "shipped"]].any())


def _mirrored(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(
        optimizer=pairs["opponent"], opponent=pairs["optimizer"], difference=0 - pairs["difference"]
    )


def _well_covered(table: pd.DataFrame, cases: Cases, shared: pd.DataFrame) -> pd.Index:
    """The optimizers that can be ranked: those that meet the widest one, on over half as many problems.

    Problems that only one ran do not count, and the user's own runs set the standard if there are any.
    """
    ran = cases.problem_sums((cases.row >= 0).astype(float)) > 0
    table = table.assign(
        contested=ran[ran.sum(axis=1) > 1].sum(axis=0), own=~(table["imported"] | table["shipped"])
    )
    widest = table.sort_values(["own", "contested", "runs"], ascending=False, kind="stable").index[0]
    enough = (shared[widest] != 0) & (2 * table["contested"] > table["contested"][widest])
    return table.index[enough | (table.index == widest)]


def _strengths(differences: pd.DataFrame, cases: pd.DataFrame) -> "pd.Series[Any]":
    """The numbers whose differences best fit the pairs', by least squares.

    When all ran the same cases, this is the order of the scores. Otherwise it gives no credit
    for easy cases or for weak opponents.
    """
    weights = cases.fillna(0).to_numpy()
    leads = (weights * differences.fillna(0).to_numpy()).sum(axis=1)
    return pd.Series(np.linalg.lstsq(np.diag(weights.sum(axis=1)) - weights, leads)[0], cases.index)


def _ranks(order: pd.Index, beats: pd.DataFrame) -> "pd.Series[int]":
    """An optimizer shares the rank of the one before it, unless any of that rank beats it."""
    ranks, head = [], 0
    for position, name in enumerate(order):
        if beats.loc[order[head:position], name].any():
            head = position
        ranks.append(head + 1)
    return pd.Series(ranks, order, dtype="Int64")


def _standings(against: pd.DataFrame, leader: str) -> "pd.Series[str]":
    different = against["different"].eq(True)
    rules: dict[str, Any] = {
        "leader": against.index == leader,
        "untested": against["p"].isna(),
        "behind": different & (against["difference"] < 0),
        "ahead": different,
        "tied": against["tied"].eq(True),
    }
    return pd.Series(
        np.select(list(rules.values()), np.array(list(rules)), np.array("undecided")), against.index
    )
