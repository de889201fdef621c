"""`index.html`: one file with its data, its script and Plotly, which makes no request."""

import base64
import gzip
from collections.abc import Mapping

import msgspec
from plotly.offline import get_plotlyjs

from lowbudget.analysis.grouping import PROBLEM
from lowbudget.core.wording import counted
from lowbudget.report import claims, explanations, templates
from lowbudget.report.content import ReportContent
from lowbudget.report.page_data import page_data
from lowbudget.store.privacy import public_text


def page(content: ReportContent, links: Mapping[str, str] | None = None) -> bytes:
    """`links` has the title of each other page of the report, by its address."""
    runs, main = content.runs, content.main
    data = gzip.compress(msgspec.json.encode(page_data(content)), compresslevel=4, mtime=0)
    notes = [public_text(note) for note in content.notes]
    sizes = {
        "run": len(runs),
        "optimizer": runs["optimizer"].nunique(),
        "problem": len(runs[PROBLEM].drop_duplicates()),
    }
    template = templates.environment().get_template("assets/page.html")
    pieces = template.generate(
        content=content,
        main=main,
        links=links or {},
        notes=notes,
        words=main and explanations.of_study(main),
        suites=explanations.of_suites(section.study for section in content.sections),
        shipped=(runs["source"] == "shipped").any(),
        claims=claims.rows(content.claims),
        tally=claims.tally,
        key=claims.key(),
        sizes=[counted(number, noun) for noun, number in sizes.items()],
        plotly=get_plotlyjs(),
        data=base64.b64encode(data).decode(),
    )
    return b"".join(piece.encode() for piece in pieces)
