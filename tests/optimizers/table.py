"""The tables of docs/optimizers.md, made from the configs and from what each optimizer declares."""

import re
from pathlib import Path

from lowbudget.components import catalog
from lowbudget.components.contracts import Abilities
from tests.optimizers.shipped import component

NAMES = catalog.names("optimizer")
PAGE = Path(__file__).parents[2] / "docs" / "optimizers.md"

_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def current_page():
    """The page, with its tables and notes as the configs now have them."""
    abouts = {name: catalog.read("optimizer", name)["about"] for name in NAMES}
    abilities = [name.replace("_", " ").capitalize() for name in Abilities._fields]
    blocks = {
        "abilities": _table(
            ["What it is", "Library", *abilities],
            {name: [about["summary"], _library(name), *_marks(name)] for name, about in abouts.items()},
        ),
        "starts": _table(
            ["Family", "Start and initial scale", "Paper's label", "Reference"],
            {
                name: [each[key] for key in ("family", "start", "paper", "reference")]
                for name, each in abouts.items()
            },
        ),
        "notes": "".join(
            f"- `{name}`: {about['note']}\n" for name, about in abouts.items() if "note" in about
        ),
    }
    return _GENERATED.sub(
        lambda found: found[1] + blocks[found[2]] + found[3], PAGE.read_text(encoding="utf-8")
    )


def _table(headers, cells):
    rows = [["Name", *headers], ["---"] * (1 + len(headers))]
    rows += [
        [f"`{name}`", *(str(cell or "").replace("|", r"\|") for cell in row)] for name, row in cells.items()
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _marks(name):
    return ["yes" * has for has in component(name).abilities]


def _library(name):
    """An adapter's module is named for the library that it lists first. Others use theirs as tools."""
    optimizer = component(name)
    module = type(optimizer).__module__.rpartition(".")[2].removeprefix("py")
    for library in optimizer.libraries[:1]:
        if module in library.name.lower().replace("-", ""):
            return library.name + (f" (extra `{library.extra}`)" if library.extra else "")
    return "yours" if name == "custom" else "ours"
