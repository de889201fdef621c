"""All that W&B is ever told, in plain values, and its limits on them."""

import re
from typing import Any, NamedTuple

from lowbudget.components.spec import digest

MAX_NAME = 128
"""The characters in the name of a run, a group or a project."""
MAX_TAG = 64
MAX_ROWS = 10_000
"""W&B drops the rows of a table beyond these."""
AXIS = "evaluations"
"""The column of a history against which W&B draws the others."""
STAMP = "stamp"
"""The key of a summary that tells which version of a run the server has."""


def shortened(name: str) -> str:
    """Within W&B's limit. The end stays, which has the seed, and a hash keeps two names apart."""
    middle = f"…{digest(name)[:6]}…"
    half = (MAX_NAME - len(middle)) // 2
    return name if len(name) <= MAX_NAME else name[:half] + middle + name[-half:]


def metric_name(name: str) -> str:
    """W&B sorts and filters only by names of ASCII letters, digits and underscores."""
    plain = re.sub(r"\W", "_", name, flags=re.ASCII)
    return plain if plain == name.replace(".", "_") else f"{plain}_{digest(name)[:4]}"


class Labels(NamedTuple):
    group: str | None = None
    tags: tuple[str, ...] = ()


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


class Lines(NamedTuple):
    """One of W&B's own charts, with a line for each value in the table's column `optimizer`."""

    title: str
    table: Table
    x: str
    y: str


class Figure(NamedTuple):
    """A Plotly figure."""

    title: str
    trace: dict[str, Any]
    layout: dict[str, Any]


Media = Table | Lines | Figure


class Content(NamedTuple):
    """What one W&B run holds."""

    name: str
    job_type: str
    config: dict[str, Any]
    summary: dict[str, Any]
    history: list[dict[str, float]]
    media: dict[str, Media]
    failed: bool = False


class Project(NamedTuple):
    entity: str | None
    name: str

    @property
    def path(self) -> str:
        return f"{self.entity}/{self.name}"


class Section(NamedTuple):
    """A study in the Report."""

    title: str
    headline: str
    sentences: list[str]
    media: dict[str, Media]


class Matchup(NamedTuple):
    """The W&B runs on one problem at one budget, whose curves the Report groups by optimizer."""

    title: str
    metric: str
    run_ids: list[str]


class Outline(NamedTuple):
    """What the Report shows."""

    comparison_id: str
    description: str
    sections: list[Section]
    tables: list[str]
    cells: list[Matchup]
