"""Plots with a title, labels and a legend, laid out on a figure of their own or drawn on a user's axes.

On a figure of our own we place the plots ourselves. Matplotlib's `Axes` and its constrained layout took
several times as long as all the rest of a report.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.scale import LogTransform
from matplotlib.textpath import text_to_path
from matplotlib.transforms import (
    Bbox,
    BboxTransform,
    IdentityTransform,
    Transform,
    TransformedBbox,
    blended_transform_factory,
)

from lowbudget.report.legends import Legend
from lowbudget.report.scales import Scale
from lowbudget.report.styling import SMALL_TYPE, TITLE_TYPE, wrapped

# In inches:
_MAX_HEIGHT = 8.5  # a page, less a caption
_LEAST_PLOT = 0.4
_EDGE = 0.05
_LINE = 0.14  # of text
_TICK = 0.04
_TO_LABEL = 0.08  # from an axis to the label of a tick


class Plot(NamedTuple):
    title: str
    x: Scale
    y: Scale
    artists: Sequence[Artist]
    """In the coordinates of the data, from the bottom layer up."""
    framed: bool = True
    """Whether it has axis lines, tick marks and a grid."""


@dataclass(frozen=True, eq=False)
class FigureSheet:
    title: str
    plots: Sequence[Plot]
    x_label: str
    y_label: str
    legend: Legend | None
    plot_height: float
    """In inches. It is less if the figure would not fit a page."""
    columns: int = 1

    def draw(self, figure: Figure, width: float) -> None:
        """Gives the figure this width, and the height that it needs."""
        plots, columns, rows = self.plots, self.columns, math.ceil(len(self.plots) / self.columns)
        title = wrapped(self.title, width, TITLE_TYPE)
        x_label = "\n".join(wrapped(line, width) for line in self.x_label.splitlines())
        legend = self.legend.add_below(figure, width) if self.legend else 0
        top, bottom = _EDGE + 1.2 * _height(title), _EDGE + legend + _height(x_label)

        # Where all have the same x axis, only the lowest of each column labels it.
        shared = all((plot.x.limits, plot.x.ticks) == (plots[0].x.limits, plots[0].x.ticks) for plot in plots)
        titles = [wrapped(plot.title, (width - 2 * _LINE) / columns) for plot in plots]
        above = _EDGE + max(map(_height, titles))
        labels = _TO_LABEL + max(_widest(plot.x) if plot.x.upright else 0.8 * _LINE for plot in plots)
        below = 2 * _TICK if shared and len(plots) % columns == 0 else labels
        around = top + bottom + rows * (above + below) + labels - below
        height = max(min(self.plot_height, (_MAX_HEIGHT - around) / rows), _LEAST_PLOT)
        total = around + rows * height
        figure.set_size_inches(width, total)

        y_label = wrapped(self.y_label, total - top - bottom)
        left = _EDGE + _height(y_label)
        room = (width - left - _EDGE) / columns
        before = _TO_LABEL + _EDGE + max(_widest(plot.y) for plot in plots)
        after = max(_overhang(plot.x, room - before) for plot in plots)
        for number, (plot, name) in enumerate(zip(plots, titles, strict=True)):
            row, column = divmod(number, columns)
            x, y = left + column * room + before, total - top - (row + 1) * (above + height) - row * below
            box = Bbox.from_bounds(x, y, room - before - after, height)
            _draw_plot(figure, plot, box, labelled=not shared or number + columns >= len(plots))
            middle = min(box.x0 + box.width / 2, box.x1 + after - _width(name, rcParams["font.size"]) / 2)
            _write(figure, middle, box.y1 + _EDGE, name, ha="center", va="bottom")

        middle = min((left + before + width) / 2, width - _EDGE - _width(x_label, rcParams["font.size"]) / 2)
        _write(figure, width / 2, total - _EDGE, title, ha="center", va="top", size=TITLE_TYPE)
        _write(figure, middle, _EDGE + legend, x_label, ha="center", va="bottom")
        _write(figure, _EDGE, (bottom + total - top) / 2, y_label, va="center", ma="center", rotation=90)

    def draw_on(self, axes: Axes) -> None:
        (plot,) = self.plots
        axes.set(xscale="log" if plot.x.log else "linear", yscale="log" if plot.y.log else "linear")
        for axis, scale in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
            axis.set_major_locator(scale.locator)
            axis.set_major_formatter(scale.formatter)
            axis.set_minor_locator(ticker.NullLocator())
            if isinstance(scale.locator, ticker.FixedLocator):  # these may be names
                for tick, label in zip(scale.ticks, axis.get_ticklabels(), strict=False):
                    label.set(parse_math=False, rotation=90 * scale.upright, **_weight(tick, scale))
        for artist in plot.artists:
            axes.add_artist(artist)
        axes.set(xlim=plot.x.limits, ylim=plot.y.limits, title=self.title, frame_on=plot.framed)
        axes.set(xlabel=self.x_label, ylabel=wrapped(self.y_label, 2.5))
        if not plot.framed:
            axes.grid(visible=False)
            axes.tick_params(length=0)
        if self.legend:
            self.legend.add_to(axes)


def _draw_plot(figure: Figure, plot: Plot, box: Bbox, labelled: bool) -> None:
    """`box` is in inches. The x axis has no labels unless `labelled`."""
    (left, bottom, right, top), inches = map(float, box.extents), figure.dpi_scale_trans
    xs = [left + box.width * each for each in plot.x.fractions(list(plot.x.ticks))]
    ys = [bottom + box.height * each for each in plot.y.fractions(list(plot.y.ticks))]
    if plot.framed:
        grid = [[(x, bottom), (x, top)] for x in xs] + [[(left, y), (right, y)] for y in ys]
        marks = [[(x, bottom), (x, bottom - _TICK)] for x in xs] + [
            [(left, y), (left - _TICK, y)] for y in ys
        ]
        spines = [(left, top), (left, bottom), (right, bottom)]
        for lines, colour in ((grid, "#e6e6e6"), ([*marks, spines], "black")):
            figure.add_artist(
                LineCollection(lines, colors=colour, linewidths=0.6, transform=inches, zorder=0)
            )
    placed, clip = _placed(plot, box) + inches, TransformedBbox(box.padded(_TICK), inches)
    for artist in plot.artists:
        artist.set_transform(placed)
        artist.set_clip_box(clip)
        figure.add_artist(artist)
    for x, (tick, label) in zip(xs, plot.x.ticks.items(), strict=True) if labelled else ():
        turned = {"rotation": 90 * plot.x.upright, **_weight(tick, plot.x)}
        _write(figure, x, bottom - _TO_LABEL, label, ha="center", va="top", size=SMALL_TYPE, **turned)
    for y, (tick, label) in zip(ys, plot.y.ticks.items(), strict=True):
        style = {"ha": "right", "va": "center_baseline", "size": SMALL_TYPE, **_weight(tick, plot.y)}
        _write(figure, left - _TO_LABEL, y, label, **style)


def _placed(plot: Plot, box: Bbox) -> Transform:
    """From the data to the box."""
    scaled = blended_transform_factory(
        *(LogTransform(10) if scale.log else IdentityTransform() for scale in (plot.x, plot.y))
    )
    return scaled + BboxTransform(Bbox(scaled.transform(np.transpose([plot.x.limits, plot.y.limits]))), box)


def _write(figure: Figure, x: float, y: float, text: str, **style: Any) -> None:
    if text:
        figure.text(x, y, text, transform=figure.dpi_scale_trans, **style)


def _weight(tick: float, scale: Scale) -> dict[str, str]:
    return {"weight": "bold"} if tick == scale.bold else {}


def _overhang(scale: Scale, length: float) -> float:
    """The room that the labels of an x axis need beyond its right end."""
    halves = (0 if scale.upright else _width(label, SMALL_TYPE) / 2 for label in scale.ticks.values())
    places = scale.fractions(list(scale.ticks))
    return max([_EDGE, *(half - (1 - place) * length for half, place in zip(halves, places, strict=True))])


def _widest(scale: Scale) -> float:
    widths = (_width(label, SMALL_TYPE, tick == scale.bold) for tick, label in scale.ticks.items())
    return max(widths, default=0)


@cache
def _width(text: str, size: float, bold: bool = False) -> float:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    widths = (text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.splitlines())
    return max(widths, default=0) / 72


def _height(text: str) -> float:
    return _LINE * len(text.splitlines())
