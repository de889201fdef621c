"""Figures for print, drawn by Matplotlib at the width of a two-column page."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from lowbudget.core.space import Array
from lowbudget.report.marks import PARTIAL, Look, Panel
from lowbudget.report.styling import (
    STYLE,
    WIDTH,
    add_legend,
    footnotes,
    in_percent,
    line_style,
    marked,
    plain_ticks,
    point_style,
    short,
)
from lowbudget.store.files import writing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("pdf", "png")

_MAX_SPREADS = 8
_FEW_POINTS = 8


class Chart(Protocol):
    def draw(self, figure: "Figure") -> None: ...


def save(chart: Chart, stem: Path) -> None:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        chart.draw(figure)
        for suffix in FORMATS:
            with writing(path := stem.with_name(f"{stem.name}.{suffix}")):
                figure.savefig(path, metadata={"CreationDate": None} if suffix == "pdf" else None)
            figure.set_layout_engine("none")  # laying out is half of the work, and is done now


@dataclass(frozen=True, eq=False)
class Lines:
    """Panels in a grid, with one legend in the order of `looks`."""

    title: str
    panels: Sequence[Panel]
    x_label: str
    y_label: str
    spread: str
    """What the bands are. They are left out when there are too many to see."""
    looks: dict[str, Look]

    def draw(self, figure: "Figure") -> None:
        count = len(self.panels)
        columns = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
        rows = math.ceil(count / columns)
        partial = {name for panel in self.panels for name in panel.partial}
        lacking = "seeds" if self.panels[0].band else "functions"
        legend = add_legend(figure, self.looks, partial, f"lacks some {lacking}")
        figure.set_size_inches(WIDTH, rows * min(6 / columns, 3.2) + 0.5 + legend)
        grid = figure.add_subfigure(figure.add_gridspec()[0])
        grid.suptitle(short(self.title, 100))
        grid.supxlabel(self.x_label)
        grid.supylabel(self.y_label + self.spread * (len(self.looks) <= _MAX_SPREADS))
        for number, panel in enumerate(self.panels, start=1):
            self._draw_panel(grid.add_subplot(rows, columns, number), panel, 120 // columns)

    def _draw_panel(self, axes: "Axes", panel: Panel, title_length: int) -> None:
        for name in reversed(self.looks):  # the leader on top
            if name in panel.optimizers:
                self._draw_line(axes, panel, panel.optimizers.index(name))
        axes.set(xscale="log", yscale="log" if panel.log_y else "linear")
        if panel.band is None:
            axes.set_ylim(0, None if panel.y.any() else 1)
            in_percent(axes.yaxis)
        axes.set_title(short(panel.title, title_length), y=1)
        plain_ticks(axes.xaxis, panel.x if panel.x[0] > 1 and len(panel.x) <= _FEW_POINTS else None)
        if panel.log_y:
            plain_ticks(axes.yaxis)

    def _draw_line(self, axes: "Axes", panel: Panel, row: int) -> None:
        """Its spread is a band, or bars side by side where there are only a few points."""
        look, x, y = self.looks[panel.optimizers[row]], panel.x, panel.y[row]
        few, known = len(x) <= _FEW_POINTS, ~np.isnan(y)
        if panel.band and len(self.looks) <= _MAX_SPREADS:
            low, high = (edge[row] for edge in panel.band)
            if few:
                x = x * (x[-1] / x[0]) ** (0.012 * (row - (len(panel.y) - 1) / 2))
                axes.vlines(x, low, high, color=look.colour, alpha=0.5, linewidth=0.8)
            else:
                axes.fill_between(x, low, high, color=look.colour, alpha=0.1, linewidth=0)
        (line,) = axes.plot(x[known], y[known], markevery=1 if few else [-1], **line_style(look))
        if not look.shipped and any(other.shipped for other in self.looks.values()):
            line.set(linewidth=2.2, zorder=3)  # the reader's own, among many


@dataclass(frozen=True, eq=False)
class Scores:
    """The columns of a ranking, in the order of `looks`."""

    measure: str
    looks: dict[str, Look]
    partial: tuple[str, ...]
    score: Array
    low: Array
    high: Array
    seconds: Array


@dataclass(frozen=True, eq=False)
class Ranking:
    title: str
    scores: Scores

    def draw(self, figure: "Figure") -> None:
        scores, count = self.scores, len(self.scores.looks)
        figure.set_size_inches(WIDTH * 0.75, 1.1 + 0.18 * count)
        axes = figure.subplots()
        for place, look in enumerate(scores.looks.values()):
            axes.plot([scores.low[place], scores.high[place]], [place, place], color=look.colour)
            axes.plot(scores.score[place], place, **point_style(look))
        axes.set_yticks(range(count), marked(scores.looks, scores.partial))
        note = "".join(f"\n{line}" for line in footnotes(scores.looks, scores.partial, PARTIAL))
        axes.set(ylim=(count - 0.5, -0.5), xlabel=f"{scores.measure}, with 95% interval{note}")
        in_percent(axes.xaxis)
        figure.suptitle(short(self.title, 80))


@dataclass(frozen=True, eq=False)
class Cost:
    title: str
    scores: Scores

    def draw(self, figure: "Figure") -> None:
        scores, timed = self.scores, {}
        axes = figure.subplots()
        for place, (name, look) in enumerate(scores.looks.items()):
            if (seconds := scores.seconds[place]) > 0:
                timed[name] = look
                axes.plot([seconds, seconds], [scores.low[place], scores.high[place]], color=look.colour)
                axes.plot(seconds, scores.score[place], **point_style(look))
        axes.set(xscale="log", xlabel="thinking time per run (seconds)", title=short(self.title, 100))
        axes.set_ylabel(f"{scores.measure}, with 95% interval")
        plain_ticks(axes.xaxis)
        in_percent(axes.yaxis)
        legend = add_legend(figure, timed, scores.partial, PARTIAL, timed=True)
        figure.set_size_inches(WIDTH, 3.4 + legend)


@dataclass(frozen=True, eq=False)
class Matrix:
    title: str
    per: str
    optimizers: list[str]
    rates: Array

    def draw(self, figure: "Figure") -> None:
        count, names = len(self.optimizers), [short(name, 28) for name in self.optimizers]
        side = min(2.6 + 0.3 * count, 9)
        figure.set_size_inches(max(side, 5), side)
        axes = figure.subplots()
        axes.pcolormesh(self.rates, cmap="RdBu", vmin=-0.1, vmax=1.1, edgecolors="white", linewidth=0.5)
        for (row, column), rate in np.ndenumerate(self.rates):
            if row != column and not np.isnan(rate):
                colour, size = "white" if abs(rate - 0.5) > 0.35 else "black", min(7, 200 / count)
                text = axes.text(column + 0.5, row + 0.5, f"{100 * rate:.0f}", color=colour, size=size)
                text.set(ha="center", va="center", in_layout=False)
        ticks = np.arange(count) + 0.5
        axes.set_xticks(ticks, names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(ticks, names)
        axes.set(ylim=(count, 0), frame_on=False)
        axes.grid(visible=False)
        axes.tick_params(length=0)
        basis = "run against run" if self.per == "run" else "by each problem's mean loss"
        figure.suptitle(f"{short(self.title, 75)}\nHow often the row beats the column (%), {basis}")
