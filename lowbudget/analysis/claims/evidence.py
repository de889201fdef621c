"""The runs that lie in the paper's design, and the paired samples that claims are made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from lowbudget.analysis.claims import paper
from lowbudget.analysis.curves import Integers
from lowbudget.analysis.grouping import one_version
from lowbudget.analysis.pairing import Cases, losses_of, wins
from lowbudget.analysis.runtimes import SCORINGS, run_shares
from lowbudget.analysis.uncertainty import SHARE_STEP, Means
from lowbudget.core.space import Array

MIN_RUNS = 3
"""On each problem. With fewer, the luck of a seed can hardly be told from merit."""

_NAMED = {*paper.ON_BBOB[10], *paper.ON_GYM, "ngopt", "cauchy"}
_TIME_STEP = 0.3  # in decades: a run that takes twice as long


@dataclass(frozen=True, eq=False)
class Sample:
    """A value for each case, whose mean over the problems is a figure. Cases are sorted by problem."""

    values: Array
    problem: Integers
    draw: Integers
    """The instance on BBOB and the seed on Gym, both counted from 0."""
    step: float
    sources: tuple[tuple["Cell", str], ...]
    """The cells and optimizers that were asked for."""
    met: frozenset[tuple[str, str]]
    """The pairs of optimizers behind the values."""
    covered: bool
    """Whether all that were asked for share `MIN_RUNS` cases on every problem."""

    def means(self) -> Means:
        problem = np.unique(self.problem, return_inverse=True)[1]
        cases = Cases([], np.arange(len(problem))[:, None], problem, self.draw)
        return Means.of(cases, self.values[:, None], self.step)

    def __neg__(self) -> Self:
        return replace(self, values=-self.values)

    def __sub__(self, other: "Sample") -> "Sample":
        """A sample whose mean is the difference of the two means. It is empty unless the same pairs met."""
        sides = (self, -other)
        sizes = np.array([len(np.unique(side.problem)) for side in sides])
        if not sizes.all() or self.met != other.met:
            none = np.empty(0, np.int64)
            return replace(joined(sides), values=np.empty(0), problem=none, draw=none)
        return joined(
            replace(side, values=side.values * weight, step=side.step * weight)
            for side, weight in zip(sides, sizes.sum() / sizes, strict=True)
        )


def joined(samples: Iterable[Sample]) -> Sample:
    """One sample of all their problems, each weighing the same."""
    parts = list(samples)
    starts = np.cumsum([0, *(part.problem.max(initial=0) + 1 for part in parts[:-1])])
    return Sample(
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.problem + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.draw for part in parts]),
        max(part.step for part in parts),
        tuple(source for part in parts for source in part.sources),
        frozenset(pair for part in parts for pair in part.met),
        all(part.covered for part in parts),
    )


@dataclass(frozen=True, eq=False)
class Cell:
    """The runs of one panel of the paper's figures: one budget, and one dimension or size of network."""

    label: str
    problems: Sequence[str]
    problem: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    draw: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    measures: dict[str, dict[str, Array]] = field(default_factory=dict)
    """For each optimizer and measure, a value for each case, or NaN."""

    @classmethod
    def of(cls, label: str, problems: Sequence[str], runs: pd.DataFrame | None) -> Self:
        if runs is None:
            return cls(label, problems)
        problem = pd.Index(problems).get_indexer(pd.Index(runs["problem"]))
        runs, problem = runs[problem >= 0], problem[problem >= 0]
        draws, draw = np.unique(runs["draw"].to_numpy(), return_inverse=True)
        cases, case = np.unique(problem * len(draws) + draw, return_inverse=True)
        column, names = pd.factorize(runs["optimizer"])
        kinds = [kind for kind in ("loss", "decades", *SCORINGS) if kind in runs]
        values = np.full((len(names), len(kinds), len(cases)), np.nan)
        values[column, :, case] = runs[kinds].to_numpy(float)
        measures = {name: dict(zip(kinds, own, strict=True)) for name, own in zip(names, values, strict=True)}
        return cls(label, problems, cases // len(draws), draws[cases % len(draws)], measures)

    def lead(self, first: str, second: str, scoring: str = "standard") -> Sample:
        """How many more of the targets the first reaches."""
        kept = len(self.problems) - len(SCORINGS[scoring][0])
        return self._sample([(first, second)], scoring, np.subtract, SHARE_STEP, kept)

    def duels(self, first: Iterable[str], second: Sequence[str]) -> Sample:
        """How often one of the first has a lower loss than one of the second."""
        return self.paired_duels([(one, other) for one in first for other in second])

    def paired_duels(self, pairs: Sequence[tuple[str, str]]) -> Sample:
        return self._sample(pairs, "loss", wins, 1.0, len(self.problems))

    def slowness(self, first: Iterable[str], second: Sequence[str]) -> Sample:
        """By how many powers of ten the first take longer."""
        pairs = [(one, other) for one in first for other in second]
        return self._sample(pairs, "decades", np.subtract, _TIME_STEP, len(self.problems))

    def runs_on_each_problem(self, optimizer: str) -> Integers:
        ran = ~np.isnan(self.measures[optimizer]["loss"])
        return np.bincount(self.problem[ran], minlength=len(self.problems))

    def _sample(
        self,
        pairs: Sequence[tuple[str, str]],
        measure: str,
        compare: Callable[[Array, Array], Array],
        step: float,
        problems: int,
    ) -> Sample:
        """The mean over the pairs that ran here, on the cases that all of those share."""
        met = [pair for pair in pairs if all(name in self.measures for name in pair)]
        results = [compare(*(self.measures[name][measure] for name in pair)) for pair in met]
        values = np.mean(results, axis=0) if met else np.full(len(self.problem), np.nan)
        shared = ~np.isnan(values)
        covered = len(met) == len(pairs) and (np.bincount(self.problem[shared]) >= MIN_RUNS).sum() == problems
        sources = tuple((self, name) for name in dict.fromkeys(name for pair in pairs for name in pair))
        cases = values[shared], self.problem[shared], self.draw[shared]
        return Sample(*cases, step, sources, frozenset(met), bool(covered))


class Evidence:
    """A table's runs by cell.

    Imported runs are left out, since they were not told their budget. So are shipped runs beside a
    user's own, since a claim must not set the times of two machines against each other.
    """

    def __init__(self, runs: pd.DataFrame) -> None:
        source = "shipped" if (runs["source"] == "shipped").all() else "run"
        runs = one_version(runs[runs["optimizer"].isin(_NAMED) & (runs["source"] == source)])
        bbob = _on_bbob(runs[runs["problem"].isin(paper.FUNCTIONS) & runs["instance"].notna()])
        gym = _on_gym(runs[runs["problem"].isin(paper.TASKS[3]) & runs["protocol"].notna()])
        self.protocols: list[str] = sorted(gym["protocol"].unique(), reverse=True)
        self._bbob = dict(list(bbob.groupby(["dim", "budget"])))
        self._gym = dict(list(gym.groupby(["protocol", "neural_factor", "budget"])))
        self.bbob, self.gym = cache(self._bbob_cell), cache(self._gym_cell)

    def _bbob_cell(self, per_dim: int, dim: int) -> Cell:
        return Cell.of(f"{dim}-D", paper.FUNCTIONS, self._bbob.get((dim, per_dim * dim)))

    def _gym_cell(self, protocol: str, factor: int, budget: int) -> Cell:
        runs = self._gym.get((protocol, factor, budget))
        return Cell.of(f"budget {budget:,}", paper.TASKS[factor], runs)


def at_scale(optimizer: str, scale: float) -> str:
    """The name in a cell. At any scale but 1, an optimizer is a contestant of its own."""
    return optimizer if scale == 1 else f"{optimizer} at scale {scale:g}"


def _on_bbob(runs: pd.DataFrame) -> pd.DataFrame:
    """An instance counts once, so that many seeds on one do not pass for many instances."""
    runs = runs.sort_values("seed").drop_duplicates(["optimizer", "problem", "dim", "budget", "instance"])
    seconds = (runs["optimizer_seconds"] + runs["objective_seconds"]).where(runs["status"] == "done")
    table = runs[["optimizer", "problem", "dim", "budget"]].assign(
        draw=runs["instance"].astype("int64") - 1,
        loss=losses_of(runs),
        decades=np.log10(seconds.where(seconds > 0)),
    )
    for scoring, (left_out, targets) in SCORINGS.items() if len(runs) else ():
        table[scoring] = np.where(runs["problem"].isin(left_out), np.nan, run_shares(runs, targets))
    return table


def _on_gym(runs: pd.DataFrame) -> pd.DataFrame:
    """A run that was made both compiled and not has one result, and counts once."""
    keys = ["problem", "protocol", "neural_factor", "budget"]
    runs = runs.drop_duplicates([*keys, "optimizer", "scale", "seed"])
    names = list(map(at_scale, runs["optimizer"].tolist(), runs["scale"].tolist()))
    return runs[keys].assign(optimizer=names, draw=runs["seed"], loss=losses_of(runs))
