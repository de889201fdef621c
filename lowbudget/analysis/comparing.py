"""Optimizers against each other, on the cases that each pair shares."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.grouping import is_bbob, one_study
from lowbudget.analysis.pairing import Cases, Draws, losses_of, wins
from lowbudget.analysis.runtimes import run_shares
from lowbudget.analysis.uncertainty import LEVEL, TARGET_SHARE, WINNING_RATE, Means, holm
from lowbudget.core.space import Array
from lowbudget.core.targets import TARGETS

_DIGITS = 12  # so that the order of a sum breaks no tie


def ranking(
    runs: pd.DataFrame, *, level: float = LEVEL, targets: ArrayLike = TARGETS, pool: bool = False
) -> pd.DataFrame:
    """One row for each optimizer, best first. docs/method.md describes the columns."""
    return Contest(one_study(runs, pool), level, targets).ranking


def comparisons(
    runs: pd.DataFrame, *, level: float = LEVEL, targets: ArrayLike = TARGETS, pool: bool = False
) -> pd.DataFrame:
    """The paired test of each `optimizer` against each `opponent`, with Holm's correction over all pairs.

    `difference` is the lead in the share of targets on BBOB, and otherwise the winning rate less 1/2.
    """
    return Contest(one_study(runs, pool), level, targets).comparisons


def winning_rates(
    runs: pd.DataFrame, per: Literal["run", "problem"] = "run", *, pool: bool = False
) -> pd.DataFrame:
    """How often the row's optimizer has a lower loss than the column's. A tie is half a win.

    `per="run"` compares run with run. `per="problem"` compares each problem's mean loss, as the paper does.
    """
    return Contest(one_study(runs, pool)).winning_rates(per)


class Contest:
    """The comparisons of one study, each computed once."""

    def __init__(self, runs: pd.DataFrame, level: float = LEVEL, targets: ArrayLike = TARGETS) -> None:
        self.runs, self.level, self.cases = runs, level, Cases.of(runs)
        self.bbob = bool(is_bbob(runs).all())
        self._names = pd.Index(self.cases.optimizers, name="optimizer")
        self._losses = self.cases.spread(losses_of(runs))
        self._draws = Draws(runs, self.cases)
        self._targets, self.unit = targets, TARGET_SHARE if self.bbob else WINNING_RATE

    @cached_property
    def _shares(self) -> Array | None:
        return self.cases.spread(run_shares(self.runs, self._targets)) if self.bbob else None

    def _means(self, values: Array) -> Means:
        means = Means.of(self._draws.cases, self._draws.merged(values), self.unit)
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
        first, second = np.triu_indices(len(self._names), 1)
        if self._shares is None:
            leads = wins(self._losses[:, first], self._losses[:, second]) - 0.5
        else:
            leads = self._shares[:, first] - self._shares[:, second]
        means, shared, drawn = self._means(leads), ~np.isnan(leads), self._draws.merged(leads)
        p = means.p_value()
        limit = 1 if self.bbob else 0.5
        low, high = np.clip(means.interval(self.level), -limit, limit)
        one, other = self._names[first], self._names[second]
        table = pd.DataFrame({"optimizer": one, "opponent": other}).assign(
            cases=(~np.isnan(drawn)).sum(axis=0),
            problems=(self.cases.problem_sums(shared.astype(float)) > 0).sum(axis=0),
            difference=means.value,
            low=low,
            high=high,
            p=p,
            p_holm=holm(p),
            different=holm(p) < 1 - self.level,
        )
        mirrored = table.assign(
            optimizer=other, opponent=one, difference=0 - means.value, low=-high, high=-low
        )
        return pd.concat([table, mirrored]).sort_values(["optimizer", "opponent"], ignore_index=True)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        table = self.scores.join(self._tallies())
        pairs = self.comparisons.set_index(["optimizer", "opponent"])
        square = {
            column: pairs[column].unstack().reindex(index=self._names, columns=self._names).astype(float)
            for column in ("difference", "cases", "different")
        }
        ranked = _well_covered(table, self.cases, square["cases"])
        strength = _strengths(square["difference"].loc[ranked, ranked], square["cases"].loc[ranked, ranked])
        order = strength.round(_DIGITS).sort_values(ascending=False, kind="stable").index
        against = pairs.reindex(pd.MultiIndex.from_product([self._names, order[:1]])).droplevel(1)
        table = table.assign(
            rank=_ranks(order, (square["different"] > 0) & (square["difference"] > 0)),
            standing=_standings(against, order[0]),
            gap=against["difference"],
            gap_low=against["low"],
            gap_high=against["high"],
            p_holm=against["p_holm"],
            shared=against["cases"].astype("Int64"),
        )
        rest = table.drop(order).sort_values("gap", ascending=False, kind="stable")
        table = pd.concat([table.loc[order], rest]).rename_axis("optimizer").reset_index()
        return table[["rank", *table.columns.drop("rank")]]

    @cached_property
    def scores(self) -> pd.DataFrame:
        others = ~np.eye(len(self._names), dtype=bool)
        rate = pd.DataFrame(self._run_rates).where(others).mean(axis=1).to_numpy()
        means = self._means(self._per_case)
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
        ease = self._per_case[:, witnesses].mean(axis=1, keepdims=True)
        return pd.Series(self.cases.mean(np.where(ran, ease, np.nan)) - self.cases.mean(ease), self._names)

    @cached_property
    def _per_case(self) -> Array:
        """For each case and optimizer, the share of the targets, or of the others there that it beats."""
        if self._shares is not None:
            return self._shares
        ranks = pd.DataFrame(self._losses).rank(axis=1)
        return (1 - (ranks - 1).div(ranks.count(axis=1) - 1, axis=0)).to_numpy()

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
    }
    return pd.Series(np.select(list(rules.values()), np.array(list(rules)), np.array("tied")), against.index)
