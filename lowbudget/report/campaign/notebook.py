"""How a result shows itself in a notebook."""

from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 10


def as_html(message: str, facts: Mapping[str, object], tables: Mapping[str, "pd.DataFrame"]) -> str:
    """The user's names and values stay text."""
    rows = "".join(
        f"<tr><th>{escape(name)}</th><td>{escape(str(value))}</td></tr>" for name, value in facts.items()
    )
    parts = [f"<p>{escape(message)}</p>", f"<table>{rows}</table>" * bool(facts)]
    for title, table in tables.items():
        shown = table.drop(columns=["evaluation", "failed", "x"], errors="ignore").dropna(axis=1, how="all")
        parts += [f"<p><b>{title}</b></p>", shown.to_html(index=False, max_rows=_ROWS, na_rep="")] * bool(
            len(table)
        )
    return "".join(parts)
