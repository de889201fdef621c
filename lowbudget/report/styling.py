"""How the figures look: the style, markers, ticks, labels and legends."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from lowbudget.core.space import Array
from lowbudget.report.marks import IMPORTED, SHIPPED, Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 7.0
"""Inches: the text of a two-column page."""
STYLE: Any = {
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

_MAX_LABEL = 44
_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle-up": "^",
    "diamond": "D",
    "triangle-down": "v",
    "x": "X",
    "star": "*",
    "cross": "P",
}


def point_style(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": _MARKERS[look.marker], "linestyle": "none", "markersize": 5}


def line_style(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": _MARKERS[look.marker], "linestyle": (0, look.dash)}


def add_legend(
    figure: "Figure", looks: dict[str, Look], partial: Collection[str], why: str, timed: bool = False
) -> float:
    """Add a legend below all else, and return its height in inches. A `timed` figure has points."""
    from matplotlib.lines import Line2D

    handles = [
        Line2D([], [], **(point_style(look) if timed else line_style(look))) for look in looks.values()
    ]
    shipped = [timed and look.shipped for look in looks.values()]
    labels = [label + "‡" * mark for label, mark in zip(marked(looks, partial), shipped, strict=True)]
    labels += footnotes(looks, partial, why) + [SHIPPED] * any(shipped)
    handles += [Line2D([], [], linestyle="none")] * (len(labels) - len(handles))
    rows = math.ceil(len(labels) / int(WIDTH / (0.5 + 0.06 * max(map(len, labels)))))
    columns = math.ceil(len(labels) / rows)
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=3, columnspacing=1)
    return 0.1 + 0.15 * rows


def plain_ticks(axis: Any, ticks: Array | None = None) -> None:
    """Label a logarithmic axis with plain numbers. Minor ticks would double the time to draw."""
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    if ticks is not None:
        axis.set_ticks(ticks)
    elif high / low < 5:
        axis.set_major_locator(ticker.MaxNLocator(4))
    else:
        subs = (1, 2, 5) if high / low < 20 else (1, 3) if high / low < 300 else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=subs, numticks=6))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(ticker.NullLocator())


def in_percent(axis: Any) -> None:
    from matplotlib import ticker

    axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def marked(looks: dict[str, Look], partial: Collection[str]) -> list[str]:
    return [
        short(name, _MAX_LABEL) + "*" * (name in partial) + "†" * look.imported
        for name, look in looks.items()
    ]


def footnotes(looks: dict[str, Look], partial: Collection[str], why: str) -> list[str]:
    """What the marks of `marked` mean."""
    return [f"* {why}"] * any(name in partial for name in looks) + [IMPORTED] * any(
        look.imported for look in looks.values()
    )


def short(text: str, length: int) -> str:
    """Cut in the middle, since names that differ often differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-(length // 2) :]}"
