"""The link from a part of a claim to the chart of its deciding comparison."""

import math
import re
from typing import Any
from urllib.parse import urlencode

from lowbudget.report.content import ReportContent, StudySection


def chart_link(row: Any, content: ReportContent) -> str:
    """For a row of `check_claims`. It is empty if the report lacks those runs."""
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
