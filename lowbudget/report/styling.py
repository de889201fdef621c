"""How the figures look: the style, markers, ticks and labels."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lowbudget.core.space import Array
from lowbudget.report.layout import Layout
from lowbudget.report.marks import Look

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    "svg.hashsalt": "lowbudget",  # or the ids in a file are random
    "savefig.dpi": 300,
}

_LETTER = 0.0085  # inches for each point of type size: a little more than the mean letter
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


def add_title(figure: "Figure", usual: str, layout: Layout) -> float:
    """Add the title, if there is to be one, and return its height in inches."""
    if not (title := wrapped(layout.titled(usual), layout.width, STYLE["figure.titlesize"])):
        return 0
    figure.suptitle(title)
    return 0.1 + 0.15 * len(title.splitlines())


def name_ticks(
    axis: Any, names: Sequence[str], labels: Sequence[str], highlight: str | None, **text: Any
) -> None:
    """Label the places 0, 1, ... of an axis, which are those of the optimizers `names`."""
    axis.set_ticks(range(len(names)), labels, parse_math=False, **text)
    if highlight in names:
        axis.get_ticklabels()[names.index(highlight)].set_fontweight("bold")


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


def letters(inches: float, size: float = STYLE["font.size"]) -> int:
    """How many fit."""
    return int(inches / (_LETTER * size))


def wrapped(text: str, inches: float, size: float = STYLE["font.size"]) -> str:
    """On up to four lines of that length."""
    return textwrap.fill(
        short(text, 3 * letters(inches, size)), letters(inches, size), break_on_hyphens=False
    )


def short(text: str, length: int) -> str:
    """Cut in the middle, since names that differ often differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-(length // 2) :]}"
