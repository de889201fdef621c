"""The table of docs/optimizers.md, made from the configs."""

import re
from pathlib import Path

from lowbudget.core import catalog
from tests.optimizers.shipped import NAMES, component

PAGE = Path(__file__).parents[2] / "docs" / "optimizers.md"

_GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->)", re.DOTALL)
_HEADERS = (
    "Name",
    "What it is",
    "Family",
    "Library",
    "Handles itself",
    "Start and initial scale",
    "Paper's label",
    "Reference",
)


def current_page():
    """The page, with the table and the notes as the configs now have them."""
    abouts = {name: catalog.read("optimizer", name)["about"] for name in NAMES}
    rows = [_HEADERS, ["---"] * len(_HEADERS), *(_row(name, about) for name, about in abouts.items())]
    table = [f"| {' | '.join(row)} |" for row in rows]
    notes = [f"- `{name}`: {about['note']}" for name, about in abouts.items() if about.get("note")]
    text = "\n".join([*table, "", "### Departures and inferences", "", *notes, ""])
    return _GENERATED.sub(lambda _: text, PAGE.read_text(encoding="utf-8"))


def _row(name, about):
    cells = [
        about["summary"],
        about["family"],
        _library(name),
        str(component(name).abilities),
        about["start"],
        about["paper"],
        about["reference"],
    ]
    return [f"`{name}`", *(str(cell or "").replace("|", r"\|") for cell in cells)]


def _library(name):
    """An adapter's module is named for the library that it lists first. Others use theirs as tools."""
    optimizer = component(name)
    module = type(optimizer).__module__.rpartition(".")[2].removeprefix("py")
    for library in optimizer.libraries[:1]:
        if module in library.name.lower():
            return library.name + (f" (extra `{library.extra}`)" if library.extra else "")
    return "yours" if name == "custom" else "ours"
