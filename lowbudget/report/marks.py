"""What the page and the figures both draw, and how each optimizer looks."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lowbudget.core.space import Array

PARTIAL = "not run on all problems"
IMPORTED = "† imported, cut from longer runs"
SHIPPED = "‡ timed on another machine"

# Okabe and Ito's colours for colour-blind readers, with Tol's wine for their faint yellow.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#222222", "#56B4E9", "#882255")
_DASHES = ((), (5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (10, 2), (3, 3))
_MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "x", "star")


class Look(NamedTuple):
    colour: str
    dash: tuple[float, ...]
    """Lengths on and off, in line widths."""
    marker: str
    imported: bool
    shipped: bool


def looks(
    optimizers: Iterable[str], imported: Container[str] = (), shipped: Container[str] = ()
) -> dict[str, Look]:
    """The first eight differ in colour. Those that share a colour differ in dash and marker."""
    return {
        name: Look(
            _COLOURS[index % len(_COLOURS)],
            _DASHES[index // len(_COLOURS) % len(_DASHES)],
            _MARKERS[index % len(_MARKERS)],
            name in imported,
            name in shipped,
        )
        for index, name in enumerate(dict.fromkeys(optimizers))
    }


@dataclass(frozen=True, eq=False)
class Panel:
    """A line for each optimizer, over a logarithmic x axis."""

    title: str
    x: Array
    optimizers: list[str]
    y: Array
    """A row for each optimizer. A gap is not finite."""
    band: tuple[Array, Array] | None = None
    log_y: bool = False
    partial: tuple[str, ...] = ()
    """The optimizers whose line lacks runs that another's has: functions or, on one problem, seeds."""
