"""How the figures look: the type, lines and markers."""

import textwrap
from typing import Any

from lowbudget.report.marks import Look

TITLE_TYPE, SMALL_TYPE = 9, 7
STYLE: Any = {
    "font.size": 8,
    "legend.frameon": False,
    "legend.fontsize": SMALL_TYPE,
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
