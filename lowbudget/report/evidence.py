"""The evidence for a claim on the page: a row for each part and setting, which leads to a chart."""

import math
import re
from typing import Any, NamedTuple
from urllib.parse import urlencode

from lowbudget.analysis.rows import rows_of
from lowbudget.report import claims
from lowbudget.report.claims import ClaimLine
from lowbudget.report.content import ReportContent, StudySection


class EvidenceRow(NamedTuple):
    line: ClaimLine
    judgement: Any
    """Its row of `check_claims`."""
    link: str
    """To the chart of the deciding comparison. It is empty if the report lacks those runs."""


def evidence(content: ReportContent) -> list[tuple[ClaimLine, list[EvidenceRow]]]:
    found = []
    for line in claims.rows(content.claims):
        rows = rows_of(content.claims[content.claims["claim"] == int(line.claim)])
        parts = zip(line.parts, rows, strict=True)
        found.append((line, [EvidenceRow(part, row, _link(row, content)) for part, row in parts]))
    return found


def _link(row: Any, content: ReportContent) -> str:
    section = _section(row, content)
    if section is None or math.isnan(row.figure):
        return ""
    views = (
        view for view in section.views if re.search(rf"in {re.escape(view.label)}(?! to)", row.comparison)
    )
    view = next(views, section.views[0])
    names = [word for word in re.findall(r"\w+", row.comparison) if word in view.optimizers]
    if row.measure == "lead in targets":
        place = "ecdf-section"
    elif row.measure == "time ratio":
        place = "cost-section"
    else:
        place = "duels-section" if len(names) > 1 and " against " in row.comparison else "ranking-section"
    choices = {"suite": section.study.suite, "budget": section.study.budget, "view": view.label}
    shown = {"charts": "none", "show": names} if len(names) > 1 else {}
    return f"#{place}&{urlencode({**choices, **shown}, doseq=True)}"


def _section(row: Any, content: ReportContent) -> StudySection | None:
    """On BBOB the setting names the budget. On Gym the comparison does, and the scale is the paper's."""
    title = f"{row.setting} evaluations"
    if budget := re.search(r"budget (?:\d+ to )?(\d+)", row.comparison):
        title = f"{row.setting.removesuffix(')')}, scale 1), {int(budget[1]):,} evaluations"
    return next((section for section in content.sections if section.study.title == title), None)
