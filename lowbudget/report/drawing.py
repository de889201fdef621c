"""Figures for print, drawn by Matplotlib at the width of a two-column page."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from lowbudget.core.space import Array
from lowbudget.report.marks import Look, Panel
from lowbudget.store.files import writing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("pdf", "png")

_WIDTH = 7.0  # inches
_MAX_BANDS = 8
_MAX_LABEL = 44
_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle-up": "^",
    "diamond": "D",
    "triangle-down": "v",
    "x": "X",
    "star": "*",
}
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 9,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # names are text, whatever is in them
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 300,
}


class Chart(Protocol):
    def draw(self, figure: "Figure") -> None: ...


def save(chart: Chart, stem: Path) -> None:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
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
    looks: dict[str, Look]

    def draw(self, figure: "Figure") -> None:
        count = len(self.panels)
        columns = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
        rows = math.ceil(count / columns)
        partial = {name for panel in self.panels for name in panel.partial}
        legend = _legend(figure, self.looks, partial, "lacks some functions")
        figure.set_size_inches(_WIDTH, rows * min(6 / columns, 3.2) + 0.5 + legend)
        grid = figure.subfigures()
        grid.suptitle(_short(self.title, 100))
        grid.supxlabel(self.x_label)
        grid.supylabel(self.y_label)
        for number, panel in enumerate(self.panels, start=1):
            self._draw_panel(grid.add_subplot(rows, columns, number), panel, 120 // columns)

    def _draw_panel(self, axes: "Axes", panel: Panel, title_length: int) -> None:
        every = 1 if len(panel.x) < 12 else [len(panel.x) - 1]
        for name, look in reversed(self.looks.items()):  # the leader on top
            if name in panel.optimizers:
                y = panel.y[panel.optimizers.index(name)]
                known = ~np.isnan(y)
                axes.plot(panel.x[known], y[known], markevery=every, **_line(look))
        axes.set(xscale="log", yscale="log" if panel.log_y else "linear")
        if panel.band is None:
            axes.set_ylim(0, None if panel.y.any() else 1)
        elif len(panel.optimizers) <= _MAX_BANDS:
            axes.set_ylim(axes.get_ylim())
            for name, low, high in zip(panel.optimizers, *panel.band, strict=True):
                axes.fill_between(panel.x, low, high, color=self.looks[name].colour, alpha=0.1, linewidth=0)
        axes.set_title(_short(panel.title, title_length), y=1)
        _plain_ticks(axes.xaxis, panel.x if panel.x[0] > 1 and len(panel.x) < 9 else None)
        if panel.log_y:
            _plain_ticks(axes.yaxis)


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
        figure.set_size_inches(_WIDTH * 0.75, 0.9 + 0.18 * count)
        axes = figure.subplots()
        for place, look in enumerate(scores.looks.values()):
            axes.plot([scores.low[place], scores.high[place]], [place, place], color=look.colour)
            axes.plot(scores.score[place], place, **_point(look))
        axes.set_yticks(range(count), [_label(name, scores.partial) for name in scores.looks])
        note = "\n* not run on all problems; ranked by the cases that each pair shares" * bool(scores.partial)
        axes.set(ylim=(count - 0.5, -0.5), xlabel=f"{scores.measure}, with 95% interval{note}")
        figure.suptitle(_short(self.title, 80))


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
                axes.plot(seconds, scores.score[place], **_point(look))
        axes.set(xscale="log", xlabel="thinking time per run (seconds)", title=_short(self.title, 100))
        axes.set_ylabel(f"{scores.measure}, with 95% interval")
        _plain_ticks(axes.xaxis)
        legend = _legend(figure, timed, set(scores.partial), "not run on all problems", lines=False)
        figure.set_size_inches(_WIDTH, 3.4 + legend)


@dataclass(frozen=True, eq=False)
class Matrix:
    title: str
    per: str
    optimizers: list[str]
    rates: Array

    def draw(self, figure: "Figure") -> None:
        count, names = len(self.optimizers), [_short(name, 28) for name in self.optimizers]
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
        figure.suptitle(f"{_short(self.title, 75)}\nHow often the row beats the column (%), {basis}")


def _point(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": _MARKERS[look.marker], "linestyle": "none", "markersize": 5}


def _line(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": _MARKERS[look.marker], "linestyle": (0, look.dash)}


def _legend(
    figure: "Figure", looks: dict[str, Look], partial: set[str], why: str, lines: bool = True
) -> float:
    """Add a legend below all else, and return its height in inches."""
    from matplotlib.lines import Line2D

    labels = [_label(name, tuple(partial)) for name in looks]
    handles = [Line2D([], [], **(_line(look) if lines else _point(look))) for look in looks.values()]
    if partial & looks.keys():
        labels.append(f"* {why}")
        handles.append(Line2D([], [], linestyle="none"))
    columns = max(int(_WIDTH / (0.6 + 0.058 * max(map(len, labels)))), 1)
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=3, columnspacing=1)
    return 0.1 + 0.15 * math.ceil(len(labels) / columns)


def _plain_ticks(axis: Any, ticks: Array | None = None) -> None:
    """Label a logarithmic axis with plain numbers. Minor ticks would double the time to draw."""
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    if ticks is not None:
        axis.set_ticks(ticks)
    elif high / low < 5:
        axis.set_major_locator(ticker.MaxNLocator(4))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 40 else (1,), numticks=6))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(ticker.NullLocator())


def _label(name: str, partial: tuple[str, ...]) -> str:
    return _short(name, _MAX_LABEL) + "*" * (name in partial)


def _short(text: str, length: int) -> str:
    """Cut in the middle, since names that differ often differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-(length // 2) :]}"
