"""A figure's legend, and the marks on its names."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lowbudget.report.marks import IMPORTED, SHIPPED, Look
from lowbudget.report.styling import emphasis, letters, line_style, point_style, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_LABEL = 44
_HANDLE = 0.5  # inches, with the space around it


@dataclass(frozen=True, eq=False)
class Legend:
    looks: dict[str, Look]
    partial: Collection[str]
    why: str
    """What the `partial` ones lack."""
    highlight: str | None
    timed: bool = False
    """Whether the figure has points against time, and not lines."""

    def add_below(self, figure: "Figure", width: float) -> float:
        """Add it below all else, in as many columns as fit the width. Returns its height. Both are inches."""
        handles, labels = self._entries(min(letters(width - _HANDLE), _MAX_LABEL))
        rows = math.ceil(len(labels) / max(int(width / (_HANDLE + 0.06 * max(map(len, labels)))), 1))
        columns = math.ceil(len(labels) / rows)
        figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, handlelength=3, columnspacing=1
        )
        return 0.1 + 0.15 * rows

    def add_to(self, axes: "Axes") -> None:
        axes.legend(*self._entries(_MAX_LABEL), handlelength=3)

    def _entries(self, length: int) -> tuple[list[Any], list[str]]:
        from matplotlib.lines import Line2D

        style = point_style if self.timed else line_style
        handles = [
            Line2D([], [], **style(look) | emphasis(name, self.looks, self.highlight))
            for name, look in self.looks.items()
        ]
        shipped = [self.timed and look.shipped for look in self.looks.values()]
        names = marked(self.looks, self.partial, length)
        labels = [name + "‡" * mark for name, mark in zip(names, shipped, strict=True)]
        labels += footnotes(self.looks, self.partial, self.why) + [SHIPPED] * any(shipped)
        return handles + [Line2D([], [], linestyle="none")] * (len(labels) - len(handles)), labels


def marked(looks: dict[str, Look], partial: Collection[str], length: int) -> list[str]:
    return [
        short(name, length) + "*" * (name in partial) + "†" * look.imported for name, look in looks.items()
    ]


def footnotes(looks: dict[str, Look], partial: Collection[str], why: str) -> list[str]:
    """What the marks of `marked` mean."""
    imported = any(look.imported for look in looks.values())
    return [f"* {why}"] * any(name in partial for name in looks) + [IMPORTED] * imported
