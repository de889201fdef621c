"""A figure's legend, and the marks on its names."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lowbudget.report.layout import Layout
from lowbudget.report.marks import IMPORTED, SHIPPED, Look
from lowbudget.report.styling import emphasis, letters, line_style, point_style, short

_MAX_LABEL = 44
_HANDLE = 0.5  # inches, with the space around it


class Legend(NamedTuple):
    handles: list[Artist]
    labels: list[str]
    beside: bool = False
    """Whether it must stand outside a user's axes, since nothing in them is empty."""

    def add_below(self, figure: Figure, width: float) -> float:
        """Add it below all else, in as many columns as fit the width. Returns its height. Both are inches."""
        count = len(self.labels)
        rows = math.ceil(count / max(int(width / (_HANDLE + 0.06 * max(map(len, self.labels)))), 1))
        place: dict[str, Any] = {"loc": "lower center", "ncols": math.ceil(count / rows), "borderaxespad": 0}
        figure.legend(self.handles, self.labels, handlelength=3, columnspacing=1, **place)
        return 0.05 + 0.15 * rows

    def add_to(self, axes: Axes) -> None:
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if self.beside else {}
        axes.legend(self.handles, self.labels, handlelength=3, **place)


def of_optimizers(
    looks: dict[str, Look], partial: Collection[str], why: str, layout: Layout, timed: bool = False
) -> Legend:
    """`why` is what the `partial` ones lack. A `timed` figure has points against time, and not lines."""
    style = point_style if timed else line_style
    handles: list[Artist] = [
        Line2D([], [], **style(look) | emphasis(name, looks, layout.highlight))
        for name, look in looks.items()
    ]
    shipped = [timed and look.shipped for look in looks.values()]
    names = marked(looks, partial, min(letters(layout.width - _HANDLE), _MAX_LABEL))
    labels = [name + "‡" * mark for name, mark in zip(names, shipped, strict=True)]
    labels += footnotes(looks, partial, why) + [SHIPPED] * any(shipped)
    return Legend(handles + [Line2D([], [], linestyle="none")] * (len(labels) - len(handles)), labels)


def marked(looks: dict[str, Look], partial: Collection[str], length: int) -> list[str]:
    return [
        short(name, length) + "*" * (name in partial) + "†" * look.imported for name, look in looks.items()
    ]


def footnotes(looks: dict[str, Look], partial: Collection[str], why: str) -> list[str]:
    """What the marks of `marked` mean."""
    imported = any(look.imported for look in looks.values())
    return [f"* {why}"] * any(name in partial for name in looks) + [IMPORTED] * imported
