"""The fronts that the optimizers reach on problems with several objectives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lowbudget.core.space import Array
from lowbudget.report import styling
from lowbudget.report.charts import grid_of
from lowbudget.report.content import labelled, natural
from lowbudget.report.drawing import Captions, Grid
from lowbudget.report.layout import Layout
from lowbudget.report.marks import Look


class FrontPanel(NamedTuple):
    """A problem's first objective against one of its others."""

    problem: str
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


def front_panels(runs: pd.DataFrame) -> dict[str, list[FrontPanel]]:
    """For each problem's label. All fronts are of one seed, since a seed can move the problem."""
    if "front" not in runs or not runs["front_size"].any():
        return {}
    problems = dict(iter(labelled(runs[runs["front_size"].fillna(0) > 0]).groupby("label")))
    return {str(label): list(_panels(problems[label])) for label in sorted(map(str, problems), key=natural)}


def _panels(runs: pd.DataFrame) -> Iterator[FrontPanel]:
    """Of the lowest seed that the most optimizers have a front for."""
    cases = (case for _, case in runs.groupby(["seed", "instance"], dropna=False))
    case = max(cases, key=lambda each: each["optimizer"].nunique())
    first = case.iloc[0]
    names, subject = list(first["objectives"]), (first["problem"], first["seed"])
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


@dataclass(frozen=True, eq=False)
class FrontChart:
    title: str
    panels: Sequence[FrontPanel]
    looks: dict[str, Look]
    layout: Layout

    @property
    def grid(self) -> Grid:
        grid = grid_of(len(self.panels), self.layout)
        return grid._replace(height=grid.height + 0.15)  # each panel names its own axes

    def draw(self, plots: Sequence[Axes]) -> Captions:
        room = (self.layout.width - 0.3) / self.grid.columns - 0.15
        first, *others = self.panels
        share_a_seed = bool(others) and all(panel.seed == first.seed for panel in others)
        for axes, panel in zip(plots, self.panels, strict=True):
            title = panel.problem.rpartition("/")[2] if share_a_seed else panel.title
            axes.set_title(styling.wrapped(title, room))
            for name in reversed(self.looks):
                if name in panel.points:
                    style = styling.line_style(self.looks[name])
                    style.update(markersize=2.5, linewidth=0.6)
                    style |= styling.emphasis(name, self.looks, self.layout.highlight)
                    style |= {} if panel.is_whole else {"linestyle": "none"}
                    axes.plot(*panel.points[name], drawstyle="steps-post", **style)
            axes.axvline(panel.limits[0], color="#777777", linewidth=0.6, linestyle=":")
            axes.axhline(panel.limits[1], color="#777777", linewidth=0.6, linestyle=":")
            axes.locator_params(nbins=3 if room < 1.6 else 5)
            for axis in (axes.xaxis, axes.yaxis):  # A power of ten in the corner would run into the title.
                axis.set_major_formatter("{x:.8g}" if max(axis.get_view_interval()) < 1e6 else "{x:.4g}")
            x_label, y_label = (styling.short(each, styling.letters(room)) for each in panel.axes)
            axes.set_xlabel(x_label, labelpad=1)
            axes.set_ylabel(y_label, labelpad=1)
        legend = styling.legend(self.looks, (), "", self.layout)
        if not others:
            return Captions(*first.axes, legend)
        seed = f"seed {first.seed}" if share_a_seed else "one seed"
        return Captions(f"the fronts of {seed}, up to the dotted limits of the hypervolume", "", legend)
