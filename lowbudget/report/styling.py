"""How the figures look: the type, lines, markers and names."""

import textwrap
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

from lowbudget.core.space import Array
from lowbudget.report.layout import Layout
from lowbudget.report.marks import IMPORTED, SHIPPED, Look

STYLE: Any = {
    "font.size": 8,
    "figure.titlesize": 9,
    **dict.fromkeys(["figure.labelsize", "axes.titlesize"], 8),
    **dict.fromkeys(["legend.fontsize", "xtick.labelsize", "ytick.labelsize"], 7),
    **dict.fromkeys(["axes.linewidth", "grid.linewidth", "xtick.major.width", "ytick.major.width"], 0.6),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"], 2.5),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titley": 1,
    "axes.titlepad": 4,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "legend.handlelength": 3,
    "legend.columnspacing": 1,
    "legend.borderaxespad": 0,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "text.parse_math": False,  # names are text, whatever is in them
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "lowbudget",  # or the ids in a file are random
    "savefig.dpi": 300,
}

_LETTER = 0.068  # inches: a little more than the mean letter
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


def emphasis(name: str, looks: dict[str, Look], highlight: str | None) -> dict[str, Any]:
    """Unless one is highlighted, the reader's own optimizers stand out among shipped ones."""
    if highlight in looks:
        bold, others = name == highlight, {"alpha": 0.45}
    else:
        bold, others = not looks[name].shipped and any(look.shipped for look in looks.values()), {}
    return {"linewidth": 2.2, "zorder": 3} if bold else others


def legend(
    looks: dict[str, Look], partial: Collection[str], why: str, layout: Layout, timed: bool = False
) -> list[Line2D]:
    """`why` is what the `partial` ones lack. A `timed` figure has points against time, and not lines."""
    style, handles = point_style if timed else line_style, []
    labels = marked(looks, partial, min(letters(layout.width - 0.5), _MAX_LABEL))
    for (name, look), label in zip(looks.items(), labels, strict=True):
        own = style(look) | emphasis(name, looks, layout.highlight)
        handles.append(Line2D([], [], label=label + "‡" * (timed and look.shipped), **own))
    notes = footnotes(looks, partial, why) + [SHIPPED] * any(timed and own.shipped for own in looks.values())
    return handles + [Line2D([], [], linestyle="none", label=note) for note in notes]


def marked(looks: dict[str, Look], partial: Collection[str], length: int) -> list[str]:
    return [
        short(name, length) + "*" * (name in partial) + "†" * look.imported for name, look in looks.items()
    ]


def footnotes(looks: dict[str, Look], partial: Collection[str], why: str) -> list[str]:
    """What the marks of `marked` mean."""
    imported = any(look.imported for look in looks.values())
    return [f"* {why}"] * any(name in partial for name in looks) + [IMPORTED] * imported


def logarithmic(axes: Axes, which: Literal["x", "y"], values: Array) -> None:
    """With plain numbers as labels, and with some between the powers of ten if those are few."""
    axes.set(**{f"{which}scale": "log"})
    axis, decades = axes.xaxis if which == "x" else axes.yaxis, np.ptp(np.log10(values[values > 0]))
    leading = (1, 2, 5) if decades < 1.2 else (1, 3) if decades < 2.3 else (1,)
    axis.set_major_locator(LogLocator(subs=leading, numticks=6))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def letters(inches: float) -> int:
    """How many fit."""
    return int(inches / _LETTER)


def wrapped(text: str, inches: float) -> str:
    """Each of its lines on up to four of that length."""
    lines = (short(line, 3 * letters(inches)) for line in text.splitlines())
    return "\n".join(textwrap.fill(line, letters(inches), break_on_hyphens=False) for line in lines)


def short(text: str, length: int) -> str:
    """Cut in the middle, since names that differ often differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-(length // 2) :]}"
