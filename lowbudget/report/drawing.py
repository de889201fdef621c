"""The kinds of figure. Each can `draw` a whole Matplotlib figure for print, or `draw_on` one axes."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array
from lowbudget.report.layout import Layout
from lowbudget.report.legends import Legend, footnotes, marked
from lowbudget.report.marks import PARTIAL, Look, Panel
from lowbudget.report.styling import (
    STYLE,
    add_title,
    emphasis,
    in_percent,
    letters,
    line_style,
    name_ticks,
    plain_ticks,
    point_style,
    short,
    wrapped,
)
from lowbudget.store.files import writing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_MAX_SPREADS = 8
_FEW_POINTS = 8
_MARKERS_ON_A_LINE = 3
_MAX_ROWS = 6
# In inches:
_MAX_HEIGHT = 8.5  # a page, less a caption
_LEAST_PANEL = 1.5
_AXIS = 0.5  # the ticks and the label of one
_CELL_FOR_NUMBER, _CELL_FOR_NAME = 0.16, 0.11


class Chart(Protocol):
    @property
    def layout(self) -> Layout: ...

    def draw(self, figure: "Figure") -> None: ...

    def draw_on(self, axes: "Axes") -> None: ...


def save(chart: Chart, stem: Path) -> None:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        chart.draw(figure)
        for suffix in chart.layout.formats:
            with writing(path := stem.with_name(f"{stem.name}.{suffix}")):
                figure.savefig(path, metadata=_UNDATED.get(suffix))
            figure.set_layout_engine("none")  # laying out is half of the work, and is done now


def panels_per_figure(layout: Layout) -> int:
    return _MAX_ROWS * _max_columns(layout)


def _columns(panels: int, layout: Layout) -> int:
    most = _max_columns(layout)
    if most <= 2:
        return 1 if panels <= 2 else most
    return 2 if panels == 4 else min(panels, 3 if panels <= 9 else most)


def _max_columns(layout: Layout) -> int:
    return min(int(layout.width / _LEAST_PANEL), 4)


@dataclass(frozen=True, eq=False)
class Lines:
    """Panels in a grid, with one legend in the order of `looks`."""

    title: str
    panels: Sequence[Panel]
    x_label: str
    y_label: str
    spread: str
    """What the bands are. Unless asked for, they are left out when there are too many to see."""
    looks: dict[str, Look]
    layout: Layout

    def draw(self, figure: "Figure") -> None:
        count, width = len(self.panels), self.layout.width
        columns = _columns(count, self.layout)
        rows = math.ceil(count / columns)
        around = self._legend.add_below(figure, width) + add_title(figure, self.title, self.layout) + 0.25
        row = max(min(0.8 * width / columns + 0.2, 3.2, (_MAX_HEIGHT - around) / rows), 1)
        figure.set_size_inches(width, rows * row + around)
        grid = figure.add_subfigure(figure.add_gridspec()[0])
        grid.supxlabel(self.x_label)
        grid.supylabel(wrapped(self._y_label, rows * row), multialignment="center")
        room = (width - 0.3) / columns
        titles = [wrapped(panel.title, room) for panel in self.panels]
        # The layout makes no room for a title that is wider than its axes. There is some above the ticks.
        wide = any(len(line) > letters(room - _AXIS / 2) for title in titles for line in title.splitlines())
        place: dict[str, Any] = {"x": 1, "ha": "right"} if wide else {}
        for number, (panel, title) in enumerate(zip(self.panels, titles, strict=True), start=1):
            axes = grid.add_subplot(rows, columns, number)
            self._draw_panel(axes, panel)
            axes.set_title(title, y=1, **place)
            if room < 2 and 5 < len(panel.x) <= _FEW_POINTS:  # each point has a tick
                axes.tick_params("x", labelrotation=90)

    def draw_on(self, axes: "Axes") -> None:
        (panel,) = self.panels
        self._draw_panel(axes, panel)
        title = self.layout.titled(f"{self.title}\n{panel.title}")
        axes.set(xlabel=self.x_label, ylabel=wrapped(self._y_label, 2.5), title=title)
        self._legend.add_to(axes)

    @property
    def _has_bands(self) -> bool:
        return len(self.looks) <= _MAX_SPREADS if self.layout.bands is None else self.layout.bands

    @property
    def _y_label(self) -> str:
        known = any(panel.band and np.isfinite(panel.band[0]).any() for panel in self.panels)
        return self.y_label + self.spread * (self._has_bands and known)

    @property
    def _legend(self) -> Legend:
        partial = {name for panel in self.panels for name in panel.partial}
        why = f"lacks some {'functions' if self.panels[0].shares else 'seeds'}"
        return Legend(self.looks, partial, why, self.layout.highlight)

    def _draw_panel(self, axes: "Axes", panel: Panel) -> None:
        for name in reversed(self.looks):  # the leader on top
            if name in panel.optimizers:
                self._draw_line(axes, panel, panel.optimizers.index(name))
        axes.set(xscale="log", yscale="log" if panel.log_y else "linear")
        if panel.shares:
            axes.set_ylim(0, None if panel.y.any() else 1)
            in_percent(axes.yaxis)
        plain_ticks(axes.xaxis, panel.x if panel.x[0] > 1 and len(panel.x) <= _FEW_POINTS else None)
        if panel.log_y:
            plain_ticks(axes.yaxis)

    def _draw_line(self, axes: "Axes", panel: Panel, row: int) -> None:
        """Its spread is a band, or bars side by side where there are only a few points."""
        name, x, y = panel.optimizers[row], panel.x, panel.y[row]
        look, few, known = self.looks[name], len(x) <= _FEW_POINTS, ~np.isnan(y)
        if panel.band and self._has_bands:
            low, high = (edge[row] for edge in panel.band)
            if few:
                x = x * (x[-1] / x[0]) ** (0.012 * (row - (len(panel.y) - 1) / 2))
                axes.vlines(x, low, high, color=look.colour, alpha=0.5, linewidth=0.8)
            else:
                axes.fill_between(x, low, high, color=look.colour, alpha=0.12, linewidth=0)
        style = line_style(look) | emphasis(name, self.looks, self.layout.highlight)
        markers = np.full(len(x), True) if few else _markers(x, shift=row / len(panel.y))
        axes.plot(x[known], y[known], markevery=markers[known], **style)


def _markers(x: Array, shift: float) -> Flags:
    """Which points have one: the last, and some evenly along the axis. `shift` keeps two lines' apart."""
    stretch = np.floor(_MARKERS_ON_A_LINE * np.log(x / x[0]) / np.log(x[-1] / x[0]) - shift)
    return np.diff(stretch, append=np.inf) > 0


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

    def label(self, layout: Layout) -> str:
        return self.measure + ", with 95% interval" * (layout.bands is not False)


@dataclass(frozen=True, eq=False)
class Ranking:
    title: str
    scores: Scores
    layout: Layout

    def draw(self, figure: "Figure") -> None:
        title, notes = add_title(figure, self.title, self.layout), self._notes
        figure.set_size_inches(self.layout.width, title + 0.6 + 0.16 * (len(self.scores.looks) + len(notes)))
        self._draw_scores(figure.subplots())
        figure.supxlabel("\n".join([self.scores.label(self.layout), *notes]))

    def draw_on(self, axes: "Axes") -> None:
        self._draw_scores(axes)
        label = "\n".join([self.scores.label(self.layout), *self._notes])
        axes.set(xlabel=label, title=self.layout.titled(self.title))

    @property
    def _notes(self) -> list[str]:
        return footnotes(self.scores.looks, self.scores.partial, PARTIAL)

    def _draw_scores(self, axes: "Axes") -> None:
        scores, layout = self.scores, self.layout
        for place, (name, look) in enumerate(scores.looks.items()):
            style = emphasis(name, scores.looks, layout.highlight)
            if layout.bands is not False:
                axes.plot([scores.low[place], scores.high[place]], [place, place], color=look.colour, **style)
            axes.plot(scores.score[place], place, **point_style(look) | style)
        labels = marked(scores.looks, scores.partial, letters(0.45 * layout.width))
        name_ticks(axes.yaxis, list(scores.looks), labels, layout.highlight)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        in_percent(axes.xaxis)


@dataclass(frozen=True, eq=False)
class Cost:
    title: str
    scores: Scores
    layout: Layout

    def draw(self, figure: "Figure") -> None:
        width = self.layout.width
        around = self._legend.add_below(figure, width) + add_title(figure, self.title, self.layout)
        figure.set_size_inches(width, min(0.8 * width, 3.2) + around)
        self._draw_scores(figure.subplots())

    def draw_on(self, axes: "Axes") -> None:
        self._draw_scores(axes)
        axes.set_title(self.layout.titled(self.title))
        self._legend.add_to(axes)

    @property
    def _legend(self) -> Legend:
        scores = self.scores
        timed = {
            name: look for place, (name, look) in enumerate(scores.looks.items()) if scores.seconds[place] > 0
        }
        return Legend(timed, scores.partial, PARTIAL, self.layout.highlight, timed=True)

    def _draw_scores(self, axes: "Axes") -> None:
        scores = self.scores
        for place, (name, look) in enumerate(scores.looks.items()):
            if (seconds := scores.seconds[place]) > 0:
                style = emphasis(name, scores.looks, self.layout.highlight)
                if self.layout.bands is not False:
                    ends = [scores.low[place], scores.high[place]]
                    axes.plot([seconds, seconds], ends, color=look.colour, **style)
                axes.plot(seconds, scores.score[place], **point_style(look) | style)
        axes.set(xscale="log", xlabel="thinking time per run (seconds)")
        axes.set_ylabel(wrapped(scores.label(self.layout), 0.8 * self.layout.width - _AXIS))
        plain_ticks(axes.xaxis)
        in_percent(axes.yaxis)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Where the cells are too small to read a number in, a colour bar takes the numbers' place."""

    title: str
    per: str
    optimizers: list[str]
    rates: Array
    layout: Layout

    def draw(self, figure: "Figure") -> None:
        width, count = self.layout.width, len(self.optimizers)
        names = 0.15 + 0.065 * max(map(len, self._names))
        cell = (width - names - 0.1) / count
        below = 0.6 if cell < _CELL_FOR_NAME else names + 0.4 * (cell < _CELL_FOR_NUMBER)
        title = add_title(figure, self.title, self.layout)
        figure.set_size_inches(width, title + 0.4 + below + count * min(max(cell, 0.12), 0.3))
        self._draw_cells(figure.subplots(), cell)
        figure.supxlabel(wrapped(self._label, width))

    def draw_on(self, axes: "Axes") -> None:
        self._draw_cells(axes, axes.bbox.width / axes.figure.dpi / len(self.optimizers))
        axes.set(xlabel=wrapped(self._label, 3), title=self.layout.titled(self.title))

    @property
    def _names(self) -> list[str]:
        return [short(name, letters(0.3 * self.layout.width)) for name in self.optimizers]

    @property
    def _label(self) -> str:
        basis = "run against run" if self.per == "run" else "by each problem's mean loss"
        return f"How often the row beats the column (%), {basis}"

    def _draw_cells(self, axes: "Axes", cell: float) -> None:
        """`cell` is the width of one, in inches."""
        count, names, highlight = len(self.optimizers), self._names, self.layout.highlight
        edges = np.arange(count + 1) - 0.5
        rates = np.where(np.eye(count), np.nan, 100 * self.rates)
        mesh = axes.pcolormesh(edges, edges, rates, cmap="RdBu", vmin=-10, vmax=110, ec="white", lw=0.5)
        if cell < _CELL_FOR_NUMBER:
            axes.figure.colorbar(mesh, ax=axes, location="bottom", aspect=40, pad=0.02).ax.set_xlim(0, 100)
        else:
            for row, column in np.argwhere(~np.isnan(rates)):
                rate = rates[row, column]
                colour, size = "white" if abs(rate - 50) > 35 else "black", 7 if cell > 0.2 else 6
                text = axes.text(column, row, f"{rate:.0f}", color=colour, size=size)
                text.set(ha="center", va="center", in_layout=False)
        if cell < _CELL_FOR_NAME:
            names = [f"{name}  {number}" for number, name in enumerate(names, start=1)]
            axes.set_xticks(range(4, count, 5), map(str, range(5, count + 1, 5)))
        else:
            name_ticks(axes.xaxis, self.optimizers, names, highlight, rotation=90)
        name_ticks(axes.yaxis, self.optimizers, names, highlight)
        axes.set(ylim=(count - 0.5, -0.5), frame_on=False)
        axes.grid(visible=False)
        axes.tick_params(length=0)
