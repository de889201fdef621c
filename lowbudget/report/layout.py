"""What the user chooses about the figures and tables of a paper."""

from collections.abc import Iterable
from dataclasses import dataclass

from lowbudget.core.errors import UsageError, unknown

WIDTHS = {"page": 6.25, "column": 3.25}
"""Inches: the text of an A4 or letter page with margins of an inch, and one column of two."""
FORMATS = ("pdf", "png", "svg")

_LEAST_WIDTH, _MOST_WIDTH = 2.5, 20


@dataclass(frozen=True)
class Layout:
    width: float = WIDTHS["page"]
    formats: tuple[str, ...] = ("pdf", "png")
    title: str | None = None
    """In place of each figure's own. An empty one leaves it out."""
    bands: bool | None = None
    """Whether to show uncertainty. None leaves that to each figure."""
    highlight: str | None = None
    """The optimizer that stands out."""

    def check(self, optimizers: Iterable[str]) -> None:
        if self.highlight is not None and self.highlight not in (names := sorted(optimizers)):
            raise unknown("optimizer to highlight", self.highlight, names)

    def titled(self, usual: str) -> str:
        return usual if self.title is None else self.title


USUAL = Layout()


def inches(text: str) -> float:
    """The value of the key `width`."""
    if text in WIDTHS:
        return WIDTHS[text]
    if text.replace(".", "", 1).isdecimal() and _LEAST_WIDTH <= float(text) <= _MOST_WIDTH:
        return float(text)
    raise UsageError(
        f"width={text} is not valid: expected page, column, or inches from {_LEAST_WIDTH} to {_MOST_WIDTH}."
    )


def formats(text: str) -> tuple[str, ...]:
    """The value of the key `format`."""
    chosen = tuple(dict.fromkeys(item.strip() for item in text.split(",")))
    if not set(chosen) <= set(FORMATS):
        raise UsageError(f"format={text} is not valid: expected some of {', '.join(FORMATS)}, with commas.")
    return chosen
