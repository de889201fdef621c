"""The kinds of figure for a paper, each a `Drawable`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array
from lowbudget.core.wording import listed
from lowbudget.report import styling
from lowbudget.report.drawing import Captions, Grid
from lowbudget.report.fronts import FrontPanel
from lowbudget.report.layout import Layout
from lowbudget.report.marks import PARTIAL, Look, Panel
from lowbudget.report.styling import emphasis, letters, line_style, point_style, short, wrapped

_MAX_SPREADS = 8
_FEW_POINTS = 8
_MARKERS_ON_A_LINE = 3
_MAX_ROWS = 6
_HUGE = 1e150  # an axis that went further would overflow in the arithmetic of its ticks
# In inches:
_LEAST_PANEL = 1.5
_Y_AXIS = 0.35
_CELL_FOR_NUMBER, _CELL_FOR_NAME = 0.16, 0.11


def panels_per_figure(layout: Layout) -> int:
    return _MAX_ROWS * _max_columns(layout)


def _grid_of(panels: int, layout: Layout) -> Grid:
    most = _max_columns(layout)
    if most <= 2:
        columns = 1 if panels <= 2 else most
    else:
        columns = 2 if panels == 4 else min(panels, 3 if panels <= 9 else most)
    return Grid(0.35 + min(0.7 * layout.width / columns, 2.7), panels, columns)


def _room(columns: int, layout: Layout) -> float:
    """For the title of a panel, in inches."""
    return (layout.width - 0.3) / columns - 0.15


def _number_in_full(axes: Axes, room: float) -> None:
    """A power of ten in the corner would run into the title. Long numbers get fewer ticks."""
    bins = 3 if room < 1.6 else 5
    axes.locator_params(nbins=bins)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:.8g}" if max(axis.get_view_interval()) < 1e6 else "{x:.4g}")
    longest = max(len(label.get_text()) for label in axes.get_xticklabels())
    axes.locator_params("x", nbins=np.clip(letters(room - _Y_AXIS) // (longest + 1), 1, bins))


def _max_columns(layout: Layout) -> int:
    return min(int(layout.width / _LEAST_PANEL), 4)


@dataclass(frozen=True, eq=False)
class LineChart:
    """Panels in a grid, with one legend in the order of `looks`."""

    title: str
    panels: Sequence[Panel]
    x_label: str
    y_label: str
    spread: str
    """What the bands are. Unless asked for, they are left out when there are too many to see."""
    looks: dict[str, Look]
    layout: Layout

    @property
    def grid(self) -> Grid:
        return _grid_of(len(self.panels), self.layout)

    def draw(self, plots: Sequence[Axes]) -> Captions:
        first, columns = self.panels[0], self.grid.columns
        room = _room(columns, self.layout)
        titles = [panel.title for panel in self.panels]
        folders = {folder for title in titles for folder in re.findall(r"\w+/", title)}
        if len(folders) == 1 and max(map(len, titles)) >= letters(room):  # the figure's title has the suite
            titles = [title.replace(min(folders), "") for title in titles]
        for axes, panel, title in zip(plots, self.panels, titles, strict=True):
            axes.set_title(wrapped(title, room))
            self._plot(axes, panel, narrow=room < 1.6)
        if all(np.array_equal(panel.x, first.x) for panel in self.panels):
            for axes in plots[:-columns]:
                axes.tick_params(labelbottom=False)
        partial = {name for panel in self.panels for name in panel.partial}
        why = f"lacks some {'problems' if first.shares else 'seeds'}"
        banded = any(np.isfinite(self._band(panel)).any() for panel in self.panels)
        legend = styling.legend(self.looks, partial, why, self.layout)
        return Captions(self.x_label, self.y_label + self.spread * banded, legend)

    def _band(self, panel: Panel) -> Array:
        """Its lower and its upper edge, or nothing."""
        shown = len(self.looks) <= _MAX_SPREADS if self.layout.bands is None else self.layout.bands
        return np.array(panel.band if panel.band and shown else [])

    def _plot(self, axes: Axes, panel: Panel, narrow: bool) -> None:
        values = np.append(panel.y, self._band(panel))
        values = values[np.isfinite(values) & ((values > 0) | (not panel.log_y))]
        if np.abs(values).max(initial=0) > _HUGE:
            axes.set_ylim(values.min().clip(-_HUGE, _HUGE / 10), values.max().clip(-_HUGE / 10, _HUGE))
        styling.logarithmic(axes, "x", panel.x)
        if panel.log_y and len(values) and values.max() / 5 > values.min():
            styling.logarithmic(axes, "y", values)
        if panel.x[0] > 1 and len(panel.x) <= _FEW_POINTS:
            axes.set_xticks(panel.x)
            axes.tick_params("x", labelrotation=90 * (narrow and len(panel.x) > 5))
        for name in reversed(self.looks):
            if name in panel.optimizers:
                self._line(axes, panel, name)
        if not np.isfinite(panel.y).any():
            axes.text(0.5, 0.5, "most runs\nhave no result", ha="center", size=6, transform=axes.transAxes)
            axes.set(xlim=(panel.x[0] / 1.1, panel.x[-1] * 1.1), yticks=[])
        elif panel.shares:
            axes.set_ylim(0, None if values.any() else 1)
            _in_percent(axes.yaxis)

    def _line(self, axes: Axes, panel: Panel, name: str) -> None:
        """Where there are only a few points, the spreads are bars side by side."""
        row, look, band = panel.optimizers.index(name), self.looks[name], self._band(panel)
        x, y, few = panel.x, panel.y[row], len(panel.x) <= _FEW_POINTS
        if len(band) and few:
            x = x * (x[-1] / x[0]) ** (0.012 * (row - (len(panel.y) - 1) / 2))
            axes.vlines(x, *np.ma.masked_invalid(band[:, row]), color=look.colour, alpha=0.5, linewidth=0.8)
        elif len(band):
            axes.fill_between(x, *band[:, row], color=look.colour, alpha=0.12, linewidth=0)
        known = np.isfinite(y)
        markers = known if few else _markers(x, shift=row / len(panel.y))
        style = line_style(look) | emphasis(name, self.looks, self.layout.highlight)
        axes.plot(x[known], y[known], markevery=markers[known], clip_on=not panel.shares, **style)


def _markers(x: Array, shift: float) -> Flags:
    """Which points have one: the last, and some evenly along the axis. `shift` keeps two lines' apart."""
    stretch = np.floor(_MARKERS_ON_A_LINE * np.log(x / x[0]) / np.log(x[-1] / x[0]) - shift)
    return np.diff(stretch, append=np.inf) > 0


@dataclass(frozen=True, eq=False)
class FrontChart:
    title: str
    panels: Sequence[FrontPanel]
    looks: dict[str, Look]
    layout: Layout

    @property
    def grid(self) -> Grid:
        grid = _grid_of(len(self.panels), self.layout)
        return grid._replace(height=grid.height + 0.15)  # each panel names its own axes

    def draw(self, plots: Sequence[Axes]) -> Captions:
        room = _room(self.grid.columns, self.layout)
        first, *others = self.panels
        share_a_seed = bool(others) and all(panel.seed == first.seed for panel in others)
        for axes, panel in zip(plots, self.panels, strict=True):
            title = panel.problem.rpartition("/")[2] if share_a_seed else panel.title
            axes.set_title(wrapped(title, room))
            for name in reversed(self.looks):
                if name in panel.points:
                    style = line_style(self.looks[name])
                    style.update(markersize=2.5, linewidth=0.6)
                    style |= emphasis(name, self.looks, self.layout.highlight)
                    style |= {} if panel.is_whole else {"linestyle": "none"}
                    axes.plot(*panel.points[name], drawstyle="steps-post", **style)
            axes.axvline(panel.limits[0], color="#777777", linewidth=0.6, linestyle=":")
            axes.axhline(panel.limits[1], color="#777777", linewidth=0.6, linestyle=":")
            _number_in_full(axes, room)
            x_label, y_label = (short(each, letters(room)) for each in panel.axes)
            axes.set_xlabel(x_label, labelpad=1)
            axes.set_ylabel(y_label, labelpad=1)
        legend = styling.legend(self.looks, (), "", self.layout)
        if not others:
            return Captions(*first.axes, legend)
        seed = f"seed {first.seed}" if share_a_seed else "one seed"
        return Captions(f"the fronts of {seed}, up to the dotted limits of the hypervolume", "", legend)


@dataclass(frozen=True, eq=False)
class Scores:
    """The columns of a ranking, in the order of `looks`."""

    measure: str
    looks: dict[str, Look]
    partial: tuple[str, ...]
    unranked: list[str]
    """Those that are left out."""
    score: Array
    low: Array
    high: Array
    seconds: Array

    def label(self, layout: Layout) -> str:
        return self.measure + ", with 95% interval" * (layout.bands is not False)

    @property
    def notes(self) -> list[str]:
        return [f"left out, as run on too few problems: {listed(self.unranked)}"] if self.unranked else []

    def plot(self, axes: Axes, places: Array, layout: Layout, upright: bool) -> None:
        """Each score as a point on its interval, at its place on the other axis."""
        turn = slice(None, None, 1 if upright else -1)
        for row, (name, look) in enumerate(self.looks.items()):
            weight, place = emphasis(name, self.looks, layout.highlight), places[row]
            if layout.bands is not False:
                ends = [self.low[row], self.high[row]]
                axes.plot(*([place, place], ends)[turn], color=look.colour, **weight)
            axes.plot(*(place, self.score[row])[turn], **point_style(look) | weight)
        _in_percent(axes.yaxis if upright else axes.xaxis)


@dataclass(frozen=True, eq=False)
class Ranking:
    title: str
    scores: Scores
    layout: Layout

    @property
    def grid(self) -> Grid:
        return Grid(0.3 + 0.16 * len(self.scores.looks))

    def draw(self, plots: Sequence[Axes]) -> Captions:
        (axes,), scores, layout = plots, self.scores, self.layout
        labels = styling.marked(scores.looks, scores.partial, letters(0.45 * layout.width))
        scores.plot(axes, np.arange(len(labels), dtype=float), layout, upright=False)
        _name(axes.yaxis, labels, [name == layout.highlight for name in scores.looks])
        axes.set_ylim(len(labels) - 0.5, -0.5)
        notes = [*styling.footnotes(scores.looks, scores.partial, PARTIAL), *scores.notes]
        return Captions("\n".join([scores.label(layout), *notes]))


@dataclass(frozen=True, eq=False)
class CostChart:
    title: str
    scores: Scores
    layout: Layout

    @property
    def grid(self) -> Grid:
        return _grid_of(1, self.layout)

    def draw(self, plots: Sequence[Axes]) -> Captions:
        (axes,), scores, layout = plots, self.scores, self.layout
        seconds = np.where(scores.seconds > 0, scores.seconds, np.nan)
        timed = dict(item for item, own in zip(scores.looks.items(), seconds, strict=True) if own > 0)
        styling.logarithmic(axes, "x", seconds)
        scores.plot(axes, seconds, layout, upright=True)
        legend = styling.legend(timed, scores.partial, PARTIAL, layout, timed=True)
        x_label = "\n".join(["thinking time per run (seconds)", *scores.notes])
        return Captions(x_label, scores.label(layout), legend)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Where the cells are too small to read a number in, a bar of the colours takes the numbers' place."""

    title: str
    per: str
    optimizers: list[str]
    rates: Array
    layout: Layout

    @property
    def _names(self) -> list[str]:
        return [short(name, letters(0.3 * self.layout.width)) for name in self.optimizers]

    @property
    def _margin(self) -> float:
        return 0.25 + 0.065 * max(map(len, self._names))

    @property
    def _cell(self) -> float:
        return (self.layout.width - self._margin) / len(self.optimizers)

    @property
    def grid(self) -> Grid:
        below = 0.4 * (self._cell < _CELL_FOR_NUMBER) + self._margin * (self._cell >= _CELL_FOR_NAME)
        return Grid(below + len(self.optimizers) * min(max(self._cell, 0.13), 0.3))

    def draw(self, plots: Sequence[Axes]) -> Captions:
        (axes,), names, cell = plots, self._names, self._cell
        places, bold = np.arange(len(names)), [name == self.layout.highlight for name in self.optimizers]
        rates = np.where(places[:, None] == places, np.nan, 100 * self.rates)
        # The colours stop short of the darkest red and blue.
        mesh = axes.pcolormesh(places, places, rates, cmap="RdBu", vmin=-10, vmax=110, ec="white", lw=0.5)
        if cell < _CELL_FOR_NAME:
            axes.set_xticks(places[4::5], map(str, places[4::5] + 1))
            names = [f"{name}  {number}" for number, name in enumerate(names, 1)]
        else:
            _name(axes.xaxis, names, bold, rotation=90)
        _name(axes.yaxis, names, bold)
        axes.set(frame_on=False, ylim=(len(names) - 0.5, -0.5))
        axes.grid(visible=False)
        axes.tick_params(length=0)
        if cell < _CELL_FOR_NUMBER:
            axes.figure.colorbar(mesh, location="top", aspect=30, pad=0.01, use_gridspec=False)
        looks: dict[str, Any] = {"size": 7 if cell > 0.2 else 6, "ha": "center", "va": "center_baseline"}
        for row, column in np.argwhere(np.isfinite(rates) & (cell >= _CELL_FOR_NUMBER)).tolist():
            rate = rates[row, column]
            colour = "white" if abs(rate - 50) > 35 else "black"
            axes.text(column, row, f"{rate:.0f}", color=colour, in_layout=False, **looks)
        basis = "run against run" if self.per == "run" else "by each problem's mean loss"
        return Captions(f"How often the row beats the column (%), {basis}")


def _name(axis: Any, names: list[str], bold: list[bool], **style: Any) -> None:
    axis.set_ticks(range(len(names)), names, parse_math=False, **style)
    for label, is_bold in zip(axis.get_ticklabels(), bold, strict=True):
        label.set_fontweight("bold" if is_bold else "normal")


def _in_percent(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:z.4g}%")
