"""How well each optimizer of a study did: its score, and its winning rates. No test is made here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lowbudget.analysis.cases import Cases, IndependentCases, blocks, known_mean, losses_of, ratio, wins
from lowbudget.analysis.curves import Curves, Integers
from lowbudget.analysis.grouping import has_targets, one_study, targets_of
from lowbudget.analysis.runtimes import run_shares
from lowbudget.analysis.uncertainty import LEVEL, WINNING_RATE, Flags, Means, Unit, share_of
from lowbudget.core.space import Array

DIGITS = 12  # so that the order of a sum breaks no tie


def winning_rates(
    runs: pd.DataFrame, per: Literal["run", "problem"] = "run", *, pool: bool = False
) -> pd.DataFrame:
    """How often the row's optimizer has a lower loss than the column's. A tie is half a win.

    Unlike in the paper, an optimizer does not lose the problems that it did not run. Where runs have no
    loss, the optimizer with fewer of those wins the problem.

    Args:
        runs: The runs of one study, which is one suite at one budget.
        per: `run` compares run with run. `problem` compares each problem's mean loss, as the paper does.
        pool: Take several studies as one, with each budget and variant as a problem of its own.

    Example:
        >>> print(analysis.winning_rates(runs).loc["bobyqa", "turbo"].round(2))
        0.77
    """
    return Scoreboard(one_study(runs, pool)).winning_rates(per)


class Scoreboard:
    """The scores of one study, each computed once. Arrays have the optimizers in alphabetical order."""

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

    def winning_rates(self, per: Literal["run", "problem"] = "run") -> pd.DataFrame:
        rates = (self._run_rates if per == "run" else self._problem_rates()).round(DIGITS)
        order = np.argsort(-known_mean(rates, axis=1).round(DIGITS), kind="stable")
        names = self.names[order]
        return pd.DataFrame(rates[np.ix_(order, order)], names, names.rename("opponent"))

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
        low, high = np.clip((means.interval if self.by_targets else means.rate_interval)(self.level), 0, 1)
        return {
            "score": means.value.round(DIGITS),
            "low": low,
            "high": high,
            "winning_rate": rate,
            "mean_rank": 1 + (len(self.names) - 1) * (1 - rate),
            "problems": self._ran_problems.sum(axis=0),
            "complete": self._ran_problems.all(axis=0),
        }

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
