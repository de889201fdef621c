"""`index.html`: one file with its data, its script and Plotly, which makes no request."""

import base64
import gzip
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec
from plotly.offline import get_plotlyjs

from lowbudget.analysis.grouping import PROBLEM
from lowbudget.core.wording import counted
from lowbudget.report import claims, explanations
from lowbudget.report.content import Content
from lowbudget.report.page_data import page_data

_SCRIPTS = ("elements.js", "address.js", "charts.js", "tables.js", "page.js")


def page(content: Content, links: Mapping[str, str] | None = None, store: Path = Path()) -> bytes:
    """`links` has the title of each other page of the report, by its address.

    Where a note names the `store`, the page has only its last name, since it may be mailed.
    """
    assets = files("lowbudget.report") / "assets"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    runs, main = content.runs, content.main
    data = page_data(content)
    notes = [note.replace(str(store), store.name) if store.parent.name else note for note in content.notes]
    sizes = {
        "run": len(runs),
        "optimizer": runs["optimizer"].nunique(),
        "problem": len(runs[PROBLEM].drop_duplicates()),
    }
    scripts = [(assets / name).read_text("utf-8") for name in _SCRIPTS]
    html = environment.from_string((assets / "page.html").read_text("utf-8")).render(
        content=content,
        main=main,
        links=links or {},
        notes=notes,
        words=main and explanations.of_study(main.study),
        suites=explanations.of_suites(section.study for section in content.sections),
        shipped=(runs["source"] == "shipped").any(),
        claims=claims.rows(content.claims),
        tally=claims.tally,
        sizes=[counted(number, noun) for noun, number in sizes.items()],
        style=(assets / "page.css").read_text("utf-8"),
        scripts=[get_plotlyjs(), *scripts] if main else [],
        data=base64.b64encode(gzip.compress(msgspec.json.encode(data), compresslevel=6, mtime=0)).decode(),
    )
    return html.encode()
