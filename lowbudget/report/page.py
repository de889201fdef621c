"""`index.html`: one file with its data, its script and Plotly, which makes no request."""

from collections.abc import Mapping

import msgspec

from lowbudget.analysis.grouping import PROBLEM
from lowbudget.core.wording import counted
from lowbudget.report import claims, explanations, templates
from lowbudget.report.content import Progress, ReportContent
from lowbudget.report.links import chart_link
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
    index, *suites = (templates.packed(msgspec.json.encode(each)) for each in page_data(content, progress))
    is_later = [main not in suite.sections for suite in content.suites]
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
        chart_link=chart_link,
        counts=claims.counts,
        tally=claims.tally,
        key=claims.key(),
        sizes=[counted(number, noun) for noun, number in sizes.items()],
        index=index,
        packed=sorted(enumerate(suites), key=lambda item: is_later[item[0]]),
    )
    return b"".join(piece.encode() for piece in pieces)
