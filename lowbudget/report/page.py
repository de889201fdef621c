"""`index.html`: one file with its data, its script and Plotly, which makes no request."""

import base64
import gzip
from collections.abc import Mapping
from functools import cache

import msgspec
from plotly.offline import get_plotlyjs

from lowbudget.analysis.grouping import PROBLEM
from lowbudget.core.wording import counted
from lowbudget.report import claims, explanations, templates
from lowbudget.report.content import Progress, ReportContent
from lowbudget.report.evidence import evidence
from lowbudget.report.page_data import page_data
from lowbudget.store.privacy import public_text


def page(content: ReportContent, links: Mapping[str, str] | None = None, progress: Progress = iter) -> bytes:
    """`links` has the title of each other page of the report, by its address."""
    runs, main = content.runs, content.main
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
        claims=evidence(content),
        counts=claims.counts,
        tally=claims.tally,
        key=claims.key(),
        sizes=[counted(number, noun) for noun, number in sizes.items()],
        plotly=_packed_plotly(),
        data=_packed(b"\n".join(map(msgspec.json.encode, page_data(content, progress)))),
    )
    return b"".join(piece.encode() for piece in pieces)


def _packed(text: bytes) -> str:
    return base64.b64encode(gzip.compress(text, compresslevel=6, mtime=0)).decode()


@cache
def _packed_plotly() -> str:
    return _packed(get_plotlyjs().encode())
