"""The files of a campaign's report: `index.html`, which needs no other file, and its tables."""

import html
import math
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd
from markupsafe import Markup

from lowbudget.core.variables import Choice
from lowbudget.core.wording import counted
from lowbudget.report import templates
from lowbudget.report.campaign import branches, course, fit, front, limits, rows, shares, slices
from lowbudget.report.campaign.digits import (
    digits_for,
    digits_of,
    range_text,
    text_of,
    tried_text,
    value_text,
)
from lowbudget.report.campaign.effects import FOLDS, Effects, Importance, effects_of
from lowbudget.report.campaign.snippets import snippets
from lowbudget.report.campaign.subject import Subject
from lowbudget.report.campaign.trend import trend_of
from lowbudget.store.export import as_csv
from lowbudget.store.files import unique_name
from lowbudget.store.privacy import public_table, public_text, public_value
from lowbudget.store.traces import front_table, told_table


class Objective(NamedTuple):
    """The campaign as if it had only this one."""

    subject: Subject
    effects: Effects

    @classmethod
    def of(cls, subject: Subject) -> Self:
        centre = subject.shown.trial if subject.shown else None
        return cls(subject, effects_of(subject.space, subject.goal, subject.evaluations.told, centre))


def report_files(
    subject: Subject, links: Mapping[str, str] | None = None, followed: bool | None = None
) -> dict[str, bytes]:
    """Each file's name and bytes. `links` has the title of each other page, by its address.

    A page that is `followed` opens itself again when `edition.js` names another. False ends that.
    """
    told, edition = told_table(subject.space, subject.evaluations), unique_name()
    objectives = list(map(Objective.of, subject.by_objective()))
    files = {
        "index.html": _page(subject, objectives, links or {}, followed and edition).encode(errors="replace"),
        "tables/evaluations.csv": as_csv(public_table(told)),
        "tables/importances.csv": as_csv(pd.concat(map(_importances, objectives))),
    }
    if subject.goal.further_targets:
        files["tables/front.csv"] = as_csv(public_table(front_table(told, subject.front)))
    if (residuals := subject.residuals) is not None:
        files["tables/residuals.csv"] = as_csv(fit.table_of(residuals))
    return files if followed is None else files | {"edition.js": f'latest("{edition}");\n'.encode()}


def _public(subject: Subject) -> Callable[[Any], Any]:
    """Every text passes through this on its way into the page."""
    choices = {
        text_of(value): str(shown)
        for name, variable in zip(subject.space.keys, subject.space.variables, strict=True)
        for value in (variable.values if isinstance(variable, Choice) else ())
        if isinstance(value, str) and (shown := public_value(name, value)) != value
    }
    hidden = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sorted(choices, key=len, reverse=True)))})(?!\w)")

    def public(text: Any) -> Any:
        if type(text) is not str:  # as is markup, whose parts have passed already
            return text
        return public_text(hidden.sub(lambda found: choices[found[0]], text) if choices else text)

    return public


def _for_plotly(data: Any, public: Callable[[Any], Any]) -> Any:
    """Plotly reads tags in all its text, so none is left in it. Nor can any then end a script."""
    if isinstance(data, dict):
        return {key: _for_plotly(each, public) for key, each in data.items() if each is not None}
    if isinstance(data, list | tuple):
        return [_for_plotly(each, public) for each in data]
    if isinstance(data, np.ndarray | np.generic):
        return data.tolist()
    if isinstance(data, str):
        return html.escape(public(data), quote=False).encode(errors="replace").decode()
    return data


def _importances(objective: Objective) -> pd.DataFrame:
    """Where the data cannot tell, each variable has a blank."""
    subject, effects = objective
    table = pd.DataFrame(
        effects.importances or [Importance(subject.space.keys[at]) for at in subject.space.free]
    )
    table = table.assign(among=_public(subject)(effects.branch)) if effects.branch else table
    return table.assign(objective=subject.objective) if subject.is_part else table


def _page(subject: Subject, objectives: list[Objective], links: Mapping[str, str], edition: Any) -> str:
    design, environment, public = subject.shown, templates.environment(), _public(subject)
    environment.finalize = public
    environment.filters |= {
        "text": text_of,
        "output": lambda each, name, digits: rows.output_cell(name, each, digits).text,
        "range_text": range_text,
        "tried_text": tried_text,
        "estimate": value_text,
        "for_plotly": lambda data: Markup(msgspec.json.encode(_for_plotly(data, public)).decode()),
    }
    environment.globals |= {"counted": counted, "zip": zip, "snippets": snippets, "folds": FOLDS}
    environment.globals |= {"limits": limits, "course": course, "slices": slices}
    environment.globals |= {"front": front, "branches": branches, "shares": shares}
    spans = [[each.low, each.high] for each in subject.space.variables]
    usual = {subject.objective: digits_for(subject.evaluations.values.tolist())}
    usual |= dict(zip(subject.space.keys, map(digits_for, spans), strict=True))
    digits = usual | digits_of(subject, design, usual) if design else usual
    if subject.goal.further_targets:
        trend, progress = front.progress(subject)
    else:
        trend, progress = trend_of(subject, design.noise if design else math.nan), course.progress(subject)
    columns, listed = rows.table(subject, usual)
    return environment.get_template("campaign/assets/page.html").render(
        subject=subject,
        objectives=objectives,
        design=design,
        usual=usual,
        digits=digits,
        tally=rows.tally(subject),
        trend=trend,
        progress=progress,
        fit=fit.fit_of(subject.residuals),
        causes=rows.causes(subject.evaluations.told),
        columns=columns,
        rows=listed,
        links=links,
        edition=edition,
    )
