"""What the two pages share: their head, the base of their style, and how they are filled in."""

from importlib.resources import files

import jinja2


def environment() -> jinja2.Environment:
    """It knows each file of `report/` by its path, as `assets/base.html`."""
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("lowbudget", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals["file"] = lambda path: (files("lowbudget.report") / path).read_text("utf-8")
    return made
