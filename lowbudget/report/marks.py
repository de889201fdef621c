"""What the page and the figures both draw, and how each optimizer looks."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lowbudget.core.space import Array

PARTIAL = "not run on all problems"
IMPORTED = "† imported, cut from longer runs"
SHIPPED = "‡ timed on another machine"

# The first eight are Okabe and Ito's for colour-blind readers, with Tol's wine for their faint yellow. Each
# later one is as far as can be from all before it, in CIELAB, to normal sight and to the three dichromacies.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#222222", "#56B4E9", "#882255"),
    *("#553300", "#4422AA", "#99BB66", "#9977FF", "#886633", "#551177", "#CCAAAA", "#445533"),
    *("#773377", "#FF4477", "#6655CC", "#AA3300", "#999933", "#9999FF", "#CC11AA", "#AA5588"),
    *("#CC0055", "#88BBCC", "#661155", "#666655", "#114433", "#7777DD", "#DDAA88", "#779944"),
    *("#0055DD", "#BB77BB", "#66CC33", "#6633AA", "#EE77DD", "#663388", "#BB6655", "#556699"),
    *("#336611", "#CC0077", "#AABB55", "#00BB99", "#DD7788", "#115599", "#555522", "#8877CC"),
)
_DASHES = ((), (5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (10, 2), (3, 3))
_MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "x", "star", "cross")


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
    """Up to 48 optimizers each have a colour of their own, and need none: no two share dash and marker."""
    return {
        name: Look(
            COLOURS[index % len(COLOURS)],
            _DASHES[index // len(_MARKERS) % len(_DASHES)],
            _MARKERS[(index + index // len(COLOURS)) % len(_MARKERS)],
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
    """The optimizers whose line lacks runs that another's has: problems or, on one problem, seeds."""
    shares: bool = False
    """Whether the values are shares of the targets or of the problems, and not losses."""
