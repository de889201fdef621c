"""What the two pages share: their head, Plotly, the base of their style, and how they are filled in."""

import base64
import gzip
from functools import cache
from importlib.resources import files

import jinja2
from plotly.offline import get_plotlyjs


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
    made.globals["plotly"] = _plotly
    return made


def packed(text: bytes) -> str:
    """For `unpack` in `assets/base.js`."""
    return base64.b64encode(gzip.compress(text, compresslevel=6, mtime=0)).decode()


@cache
def _plotly() -> str:
    return packed(get_plotlyjs().encode())
