"""The kinds of figure. Each holds plain data, and makes the `FigureSheet` that shows it."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from matplotlib import colormaps, style
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array
from lowbudget.core.wording import listed
from lowbudget.report import fonts, legends, scales
from lowbudget.report.layout import Layout
from lowbudget.report.marks import PARTIAL, Look, Panel
from lowbudget.report.sheets import FigureSheet, Plot
from lowbudget.report.styling import STYLE, emphasis, letters, line_style, point_style, short
from lowbudget.store.files import writing

# No file has a date, so that the same runs give the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}
_MAX_SPREADS = 8
_FEW_POINTS = 8
_MARKERS_ON_A_LINE = 3
_MAX_ROWS = 6
# In inches:
_LEAST_PANEL = 1.5
_CELL_FOR_NUMBER, _CELL_FOR_NAME = 0.16, 0.11


class Drawable(Protocol):
    @property
    def layout(self) -> Layout: ...

    def sheet(self) -> FigureSheet: ...


def save(chart: Drawable, stem: Path) -> None:
    with style.context(["default", STYLE, {"font.family": fonts.families()}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        chart.sheet().draw(figure := Figure(), chart.layout.width)
        for suffix in chart.layout.formats:
            with writing(path := stem.with_name(f"{stem.name}.{suffix}")):
                figure.savefig(path, **_SAVING[suffix])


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

    def sheet(self) -> FigureSheet:
        layout, columns = self.layout, _columns(len(self.panels), self.layout)
        room = layout.width / columns
        partial = {name for panel in self.panels for name in panel.partial}
        why = f"lacks some {'problems' if self.panels[0].shares else 'seeds'}"
        titles = [panel.title for panel in self.panels]
        folders = {folder for title in titles for folder in re.findall(r"\w+/", title)}
        if len(folders) == 1 and max(map(len, titles)) >= letters(room):  # the figure's title has the suite
            titles = [title.replace(min(folders), "") for title in titles]
        banded = any(np.isfinite(self._band(panel)).any() for panel in self.panels)
        return FigureSheet(
            title=layout.titled(self.title),
            plots=[
                self._plot(panel, title, room < 2) for panel, title in zip(self.panels, titles, strict=True)
            ],
            x_label=self.x_label,
            y_label=self.y_label + self.spread * banded,
            legend=legends.of_optimizers(self.looks, partial, why, layout),
            plot_height=min(0.7 * room, 2.7),
            columns=columns,
        )

    def _band(self, panel: Panel) -> Array:
        """Its lower and its upper edge, or nothing."""
        shown = len(self.looks) <= _MAX_SPREADS if self.layout.bands is None else self.layout.bands
        return np.array(panel.band if panel.band and shown else [])

    def _plot(self, panel: Panel, title: str, narrow: bool) -> Plot:
        rows = [panel.optimizers.index(name) for name in reversed(self.looks) if name in panel.optimizers]
        band, ticked = self._band(panel), panel.x[0] > 1 and len(panel.x) <= _FEW_POINTS
        across = [self._x(panel, row) for row in rows]
        x = scales.numbers(across, True, panel.x if ticked else None, ticked and narrow and len(panel.x) > 5)
        if not np.isfinite(panel.y).any():
            note = Text(
                np.sqrt(np.prod(x.limits)), 0, "most runs\nhave no result", ha="center", va="center", size=6
            )
            return Plot(title, x, scales.names([""], None, downward=False), [note])
        up = np.append(panel.y, band)
        y = scales.percentages(up, from_zero=True) if panel.shares else scales.numbers(up, panel.log_y)
        return Plot(title, x, y, [artist for row in rows for artist in self._line(panel, row)])

    def _x(self, panel: Panel, row: int) -> Array:
        """Where there are only a few points, the spreads are bars side by side."""
        bars = len(panel.x) <= _FEW_POINTS and len(self._band(panel))
        shift = 0.012 * (row - (len(panel.y) - 1) / 2) if bars else 0
        return panel.x * (panel.x[-1] / panel.x[0]) ** shift

    def _line(self, panel: Panel, row: int) -> Iterator[Artist]:
        name, x, y = panel.optimizers[row], self._x(panel, row), panel.y[row]
        look, few, known = self.looks[name], len(x) <= _FEW_POINTS, np.isfinite(y)
        if len(band := self._band(panel)):
            low, high = (
                np.column_stack([x, edge])[np.isfinite(band[:, row]).all(axis=0)] for edge in band[:, row]
            )
            if few:
                bars = list(np.stack([low, high], axis=1))
                yield LineCollection(bars, colors=look.colour, alpha=0.5, linewidths=0.8)
            else:
                yield PolyCollection(
                    [[*low, *high[::-1]]] * bool(len(low)), color=look.colour, alpha=0.12, lw=0
                )
        markers = np.full(len(x), True) if few else _markers(x, shift=row / len(panel.y))
        looks = line_style(look) | emphasis(name, self.looks, self.layout.highlight)
        yield Line2D(x[known], y[known], markevery=markers[known], **looks)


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

    def scale(self, layout: Layout) -> scales.Scale:
        return scales.percentages(self.score if layout.bands is False else [self.score, self.low, self.high])

    def artists(self, places: Array, layout: Layout, upright: bool) -> Iterator[Artist]:
        """Each score as a point on its interval, at its place on the other axis."""
        turn = slice(None, None, 1 if upright else -1)
        for row, (name, look) in enumerate(self.looks.items()):
            weight, place = emphasis(name, self.looks, layout.highlight), places[row]
            if layout.bands is not False:
                yield Line2D(
                    *([place, place], [self.low[row], self.high[row]])[turn], color=look.colour, **weight
                )
            yield Line2D(*([place], [self.score[row]])[turn], **point_style(look) | weight)


@dataclass(frozen=True, eq=False)
class Ranking:
    title: str
    scores: Scores
    layout: Layout

    def sheet(self) -> FigureSheet:
        scores, layout = self.scores, self.layout
        labels = legends.marked(scores.looks, scores.partial, letters(0.45 * layout.width))
        names = scales.names(labels, _place(layout.highlight, list(scores.looks)), downward=True)
        points = list(scores.artists(np.arange(len(labels), dtype=float), layout, upright=False))
        notes = [*legends.footnotes(scores.looks, scores.partial, PARTIAL), *scores.notes]
        x_label = "\n".join([scores.label(layout), *notes])
        plot = Plot("", scores.scale(layout), names, points)
        return FigureSheet(layout.titled(self.title), [plot], x_label, "", None, 0.1 + 0.16 * len(labels))


@dataclass(frozen=True, eq=False)
class CostChart:
    title: str
    scores: Scores
    layout: Layout

    def sheet(self) -> FigureSheet:
        scores, layout = self.scores, self.layout
        seconds = np.where(scores.seconds > 0, scores.seconds, np.nan)
        timed = dict(item for item, own in zip(scores.looks.items(), seconds, strict=True) if own > 0)
        points = list(scores.artists(seconds, layout, upright=True))
        return FigureSheet(
            title=layout.titled(self.title),
            plots=[Plot("", scales.numbers(seconds, log=True), scores.scale(layout), points)],
            x_label="\n".join(["thinking time per run (seconds)", *scores.notes]),
            y_label=scores.label(layout),
            legend=legends.of_optimizers(timed, scores.partial, PARTIAL, layout, timed=True),
            plot_height=min(0.65 * layout.width, 2.7),
        )


@dataclass(frozen=True, eq=False)
class Matrix:
    """Where the cells are too small to read a number in, a legend of the colours takes the numbers' place."""

    title: str
    per: str
    optimizers: list[str]
    rates: Array
    layout: Layout

    def sheet(self) -> FigureSheet:
        layout, count = self.layout, len(self.optimizers)
        names = [short(name, letters(0.3 * layout.width)) for name in self.optimizers]
        cell = (layout.width - 0.25 - 0.065 * max(map(len, names))) / count
        bold = _place(layout.highlight, self.optimizers)
        if cell < _CELL_FOR_NAME:
            across = scales.names([str(number + 1) for number in range(count)], None, downward=False, every=5)
            names = [f"{name}  {number + 1}" for number, name in enumerate(names)]
        else:
            across = scales.names(names, bold, downward=False, upright=True)
        steps = range(0, 101, 25)
        key = legends.Legend(
            [Patch(facecolor=_colour(step), edgecolor="grey", linewidth=0.3) for step in steps],
            list(map(str, steps)),
            beside=True,
        )
        basis = "run against run" if self.per == "run" else "by each problem's mean loss"
        return FigureSheet(
            title=layout.titled(self.title),
            plots=[
                Plot("", across, scales.names(names, bold, downward=True), list(self._cells(cell)), False)
            ],
            x_label=f"How often the row beats the column (%), {basis}",
            y_label="",
            legend=key if cell < _CELL_FOR_NUMBER else None,
            plot_height=count * min(max(cell, 0.12), 0.3),
        )

    def _cells(self, inches: float) -> Iterator[Artist]:
        places = np.argwhere(~np.isnan(self.rates) & ~np.eye(len(self.rates), dtype=bool))
        rates = 100 * self.rates[tuple(places.T)]
        corners = places[:, None, ::-1] + np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) / 2
        yield PolyCollection(list(corners), facecolors=_colour(rates), edgecolors="white", linewidths=0.5)
        looks: dict[str, Any] = {"size": 7 if inches > 0.2 else 6, "ha": "center", "va": "center_baseline"}
        for (row, column), rate in zip(places, rates, strict=True) if inches >= _CELL_FOR_NUMBER else ():
            colour = "white" if abs(rate - 50) > 35 else "black"
            yield Text(column, row, f"{rate:.0f}", color=colour, in_layout=False, **looks)


def _colour(percent: Any) -> Any:
    """It stops short of the darkest red and blue."""
    return colormaps["RdBu"]((percent + 10) / 120)


def _place(name: str | None, names: list[str]) -> int | None:
    return names.index(name) if name in names else None
