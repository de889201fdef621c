"""The runs that lie in the paper's design, laid out for comparing.

Every array here has a row for each problem and a column for each draw, which is an instance on BBOB and
a seed on Gym. A NaN is a run that was not made.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from lowbudget.analysis.cases import losses_of, wins
from lowbudget.analysis.claims import paper
from lowbudget.analysis.curves import Curves
from lowbudget.analysis.grouping import comparable
from lowbudget.analysis.runtimes import run_shares, scorings
from lowbudget.core.space import Array
from lowbudget.core.suite import BBOB

NAMED = {*paper.ON_BBOB[10], *paper.ON_GYM, "ngopt"}
_SCORINGS = scorings(BBOB, np.array(BBOB.targets))


@dataclass(frozen=True, eq=False)
class RunGrid:
    """The runs of one panel of the paper's figures: one budget, and one dimension or size of network."""

    problems: Sequence[str]
    draws: int
    values: dict[tuple[str, str], Array]
    """For each optimizer and column of the runs."""

    def of(self, optimizer: str, column: str = "loss") -> Array:
        return self.values.get((optimizer, column), np.full((len(self.problems), self.draws), np.nan))

    def lead(self, first: str, second: str, scoring: str = "standard") -> Array:
        """How many more of the targets the first reaches."""
        kept = [name not in _SCORINGS[scoring][0] for name in self.problems]
        return (self.of(first, scoring) - self.of(second, scoring))[kept]

    def duels(self, first: str, rivals: Sequence[str]) -> Array:
        """How often the first has a lower loss than the rivals that ran a case, if most of them did."""
        won = wins(self.of(first)[None], np.array([self.of(name) for name in rivals]))
        ran = (~np.isnan(won)).sum(axis=0)
        return np.where(2 * ran > len(rivals), np.nansum(won, axis=0) / np.maximum(ran, 1), np.nan)

    def are_one(self, first: str, second: str) -> bool:
        """Whether both ran every problem, and ended alike in every case: one algorithm under two names."""
        ran = ~np.isnan(won := wins(self.of(first), self.of(second)))
        return bool(ran.any(axis=1).all() and (won[ran] == 0.5).all())

    def distinct(self, names: Sequence[str]) -> list[str]:
        """Each algorithm under the first of its names."""
        return [name for at, name in enumerate(names) if not any(self.are_one(name, b) for b in names[:at])]

    def absent(self, rivals: Sequence[str]) -> float:
        """The share of them that did not run."""
        return sum((name, "loss") not in self.values for name in rivals) / len(rivals)

    def slowness(self, first: str, second: str) -> Array:
        """By how many powers of ten the first takes longer."""
        return self.of(first, "decades") - self.of(second, "decades")


class Evidence:
    """A table's runs by cell."""

    def __init__(self, runs: pd.DataFrame) -> None:
        runs = comparable(runs[runs["optimizer"].isin(NAMED) & (runs["parallel"] == 1)])
        self._bbob = _on_bbob(runs[runs["problem"].isin(paper.FUNCTIONS) & runs["instance"].notna()])
        self._gym = _on_gym(runs[runs["problem"].isin(paper.TASKS[3]) & runs["protocol"].notna()])
        self.bbob, self.gym = cache(self._bbob_cell), cache(self._gym_cell)

    def _bbob_cell(self, per_dim: int, dim: int) -> RunGrid:
        keys = {"dim": dim, "budget": per_dim * dim}
        return _cell(self._bbob, keys, paper.FUNCTIONS, ["loss", "decades", *_SCORINGS])

    def _gym_cell(self, protocol: str, factor: int, budget: int, scale: float = 1) -> RunGrid:
        keys = {"budget": budget, "neural_factor": factor, "scale": scale, "protocol": protocol}
        return _cell(self._gym, keys, paper.TASKS[factor], ["loss"])


def _cell(
    runs: pd.DataFrame, keys: Mapping[str, object], problems: Sequence[str], columns: list[str]
) -> RunGrid:
    draws = runs["draw"].to_numpy().max(initial=0) + 1
    for key, value in keys.items():
        runs = runs[runs[key] == value]
    runs = runs[runs["problem"].isin(problems)]
    optimizer, names = pd.factorize(runs["optimizer"])
    problem = pd.Index(problems).get_indexer(pd.Index(runs["problem"]))
    grid = np.full((len(names), len(columns), len(problems), draws), np.nan)
    grid[optimizer, :, problem, runs["draw"].to_numpy()] = runs[columns].to_numpy(float)
    values = {(name, column): grid[i, j] for i, name in enumerate(names) for j, column in enumerate(columns)}
    return RunGrid(problems, draws, values)


def _on_bbob(runs: pd.DataFrame) -> pd.DataFrame:
    """An instance counts once, so that many seeds on one do not pass for many instances."""
    keys = ["optimizer", "problem", "dim", "budget"]
    runs = runs.sort_values("seed").drop_duplicates([*keys, "instance"])
    seconds = (runs["optimizer_seconds"] + runs["objective_seconds"]).where(runs["status"] == "done")
    curves = Curves(runs)
    return runs[keys].assign(
        draw=pd.factorize(runs["instance"], sort=True)[0],
        loss=losses_of(runs),
        decades=np.log10(seconds.where(seconds > 0)),
        **{name: run_shares(runs, targets, curves) for name, (_, targets) in _SCORINGS.items()},
    )


def _on_gym(runs: pd.DataFrame) -> pd.DataFrame:
    """A run that was made both compiled and not has one result, and counts once."""
    keys = ["optimizer", "problem", "protocol", "neural_factor", "budget", "scale"]
    runs = runs.drop_duplicates([*keys, "seed"])
    return runs[keys].assign(draw=pd.factorize(runs["seed"], sort=True)[0], loss=losses_of(runs))
