"""The fronts that the optimizers reach on problems with several objectives."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lowbudget.core.space import Array
from lowbudget.report.content import labelled, natural


class FrontPanel(NamedTuple):
    """A problem's first objective against one of its others."""

    problem: str
    label: str
    seed: int
    axes: tuple[str, str]
    limits: tuple[float, float]
    """The point from which the hypervolume is measured."""
    points: dict[str, Array]
    """For each optimizer, a row for each of the two objectives. The best in the first comes first."""
    is_whole: bool
    """Whether the problem has no other objective, so that the points make a staircase."""

    @property
    def title(self) -> str:
        return f"{self.problem}, seed {self.seed}"

    @property
    def optimizers(self) -> list[str]:
        return list(self.points)


def front_panels(runs: pd.DataFrame) -> list[FrontPanel]:
    """All fronts are of one seed, since a seed can move the problem."""
    if "front" not in runs or not runs["front_size"].any():
        return []
    problems = dict(iter(labelled(runs[runs["front_size"].fillna(0) > 0]).groupby("label")))
    return [panel for label in sorted(map(str, problems), key=natural) for panel in _panels(problems[label])]


def _panels(runs: pd.DataFrame) -> Iterator[FrontPanel]:
    """Of the lowest seed that the most optimizers have a front for."""
    cases = (case for _, case in runs.groupby(["seed", "instance"], dropna=False))
    case = max(cases, key=lambda each: each["optimizer"].nunique())
    first = case.iloc[0]
    names, subject = list(first["objectives"]), (first["problem"], first["label"], first["seed"])
    signs = np.array([-1 if way == "max" else 1 for way in first["objectives"].values()])
    limits = np.array([first["limits"][name] for name in names])
    labels = [name + " (maximized)" * bool(sign < 0) for name, sign in zip(names, signs, strict=True)]
    fronts = {
        optimizer: signs * _shown(signs * _values(front, names), signs * limits)
        for optimizer, front in zip(case["optimizer"], case["front"], strict=True)
    }
    for at in range(1, len(names)):
        points = {optimizer: rows[:, [0, at]].T for optimizer, rows in fronts.items()}
        yield FrontPanel(*subject, (labels[0], labels[at]), (limits[0], limits[at]), points, len(names) == 2)


def _values(front: list[dict[str, Any]], names: list[str]) -> Array:
    return np.array([[design["y"][name] for name in names] for design in front], float)


def _shown(losses: Array, reference: Array) -> Array:
    """Those that count, or else the nearest. One far beyond would squeeze all the others into a corner."""
    excess = ((losses - reference).clip(0) / (np.ptp(np.vstack([losses, reference]), axis=0) + 1e-300)).sum(1)
    kept = losses[excess == excess.min()]
    return kept[np.argsort(kept[:, 0], kind="stable")]
