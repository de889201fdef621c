"""A chart on a figure of its own, or on a user's axes. Matplotlib lays both out."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from lowbudget.report.layout import Layout
from lowbudget.report.styling import STYLE, wrapped
from lowbudget.store.files import writing

# No file has a date, so that the same runs give the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}
# In inches:
_MAX_HEIGHT = 8.5  # a page, less a caption
_LINE = 0.15  # of text
_LEAST_ROW = 0.8


class Grid(NamedTuple):
    height: float
    """Of a row, in inches, with its titles and ticks. It is less if the figure would not fit a page."""
    plots: int = 1
    columns: int = 1


class Captions(NamedTuple):
    x_label: str
    y_label: str = ""
    legend: Sequence[Line2D] = ()


class Drawable(Protocol):
    """A kind of figure. It holds plain data, so that another process can draw it."""

    @property
    def title(self) -> str: ...

    @property
    def layout(self) -> Layout: ...

    @property
    def grid(self) -> Grid: ...

    def draw(self, plots: Sequence[Axes]) -> Captions: ...


def save(chart: Drawable, stem: Path) -> None:
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = figure_of(chart)
        for suffix in chart.layout.formats:
            with writing(path := stem.with_name(f"{stem.name}.{suffix}")):
                figure.savefig(path, **_SAVING[suffix])


def figure_of(chart: Drawable) -> Figure:
    """It has the layout's width, and the height that it needs. It is laid out once, for all formats."""
    width, (height, count, columns) = chart.layout.width, chart.grid
    figure, rows = FigureCanvasAgg(Figure((width, _MAX_HEIGHT))).figure, math.ceil(count / columns)
    body = figure.add_subfigure(figure.add_gridspec()[0])  # or the legend would cover the x label
    places = body.add_gridspec(rows, columns)
    plots = [body.add_subplot(places[number]) for number in range(count)]
    x_label, y_label, legend = chart.draw(plots)
    title, x_label = wrapped(chart.layout.titled(chart.title), 0.88 * width), wrapped(x_label, 0.8 * width)
    if title:
        body.suptitle(title)
    (body.supxlabel if count > 1 else plots[0].set_xlabel)(x_label)
    (body.supylabel if count > 1 else plots[0].set_ylabel)(wrapped(y_label, rows * height), ma="center")
    lines = len(f"{title}\n{x_label}".splitlines())
    if legend:
        across = _legend_columns([len(str(each.get_label())) for each in legend], width)
        figure.legend(handles=legend, loc="outside lower center", ncols=across)
        lines += math.ceil(len(legend) / across)
    words = _LINE * (lines + 1)
    figure.set_figheight(words + min(rows * height, max(_MAX_HEIGHT - words, rows * _LEAST_ROW)))
    for axes in plots:  # Measuring these again and again is slow, and moves nothing.
        axes.spines[:].set_in_layout(False)
        for axis in (each for each in (axes.xaxis, axes.yaxis) if not each.get_label_text()):
            axis.set_label_coords(0.5, 0.5)
    ConstrainedLayoutEngine(h_pad=0.025, w_pad=0.04, hspace=0, wspace=0).execute(figure)
    for axes in plots:  # The layout takes no account of how wide a title is.
        over = max(axes.title.get_window_extent().x1 + 2 - figure.bbox.x1, 0)
        axes.title.set_x(0.5 - over / axes.bbox.width)
    return figure


def _legend_columns(lengths: list[int], width: float) -> int:
    """The fewest that give the fewest rows, of those that fit. Matplotlib lets a legend run over the edge."""
    counts = (math.ceil(len(lengths) / rows) for rows in range(1, len(lengths) + 1))
    inches = (
        (each, sum(0.48 + 0.058 * max(part) for part in np.array_split(lengths, each))) for each in counts
    )
    return next((count for count, needed in inches if needed <= width), 1)


def draw_on(axes: Axes, chart: Drawable) -> None:
    """For a chart of one plot."""
    x_label, y_label, legend = chart.draw([axes])
    title = chart.layout.titled(f"{chart.title}\n{axes.get_title()}".strip())
    axes.set(title=title, xlabel=x_label, ylabel=wrapped(y_label, 2.5))
    if legend:
        axes.legend(handles=legend, handlelength=3)
