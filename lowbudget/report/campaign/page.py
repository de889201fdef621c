"""The files of a campaign's report: `index.html`, which makes no request, and its two tables."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from lowbudget.core.history import Trial
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.variables import Choice, is_number
from lowbudget.core.wording import counted
from lowbudget.report import templates
from lowbudget.report.campaign import charts, findings, fit, front
from lowbudget.report.campaign.effects import FOLDS, Effects, Importance, effects_of
from lowbudget.report.campaign.findings import text_of
from lowbudget.report.campaign.snippets import snippets
from lowbudget.report.campaign.subject import Subject
from lowbudget.store.export import as_csv
from lowbudget.store.privacy import public_table, public_text, public_value
from lowbudget.store.traces import front_table, told_table

_MAX_CELLS = 60_000
"""A larger table makes a page slow to open."""
_MAX_TEXT = 200
_MAX_CAUSES = 10
_NUMBER = re.compile(r"0x[0-9a-f]+|[-+]?\d*\.?\d+(?:e[-+]?\d+)?", re.IGNORECASE)
_ORIGINS = {"data": "earlier data", "check": "a check", "confirmation": "a repeat"}


class Cell(NamedTuple):
    text: str
    key: float | None = None
    """What a number is sorted by."""


class PageRow(NamedTuple):
    id: int
    kind: str
    origin: str
    cells: list[Cell]
    cause: str


def report_files(subject: Subject, links: Mapping[str, str] | None = None) -> dict[str, bytes]:
    """Each file's name and bytes. `links` has the title of each other page, by its address."""
    shown = subject.shown
    if subject.goal.further_targets:
        told = told_table(subject.space, subject.evaluations)
        return {
            "index.html": _page(subject, Effects(), links or {}).encode(errors="replace"),
            "tables/evaluations.csv": as_csv(public_table(told)),
            "tables/front.csv": as_csv(public_table(front_table(told, subject.front))),
        }
    effects = effects_of(
        subject.space, subject.goal, subject.evaluations.told, shown.trial if shown else None
    )
    residuals = subject.residuals
    further = {} if residuals is None else {"tables/residuals.csv": as_csv(fit.table_of(residuals))}
    return further | {
        "index.html": _page(subject, effects, links or {}).encode(errors="replace"),
        "tables/evaluations.csv": as_csv(public_table(told_table(subject.space, subject.evaluations))),
        "tables/importances.csv": as_csv(_importances(subject, effects)),
    }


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


def _importances(subject: Subject, effects: Effects) -> pd.DataFrame:
    """Where the data cannot tell, each variable has a blank."""
    space = subject.space
    blanks = [Importance(space.keys[place], math.nan, math.nan, math.nan) for place in space.free]
    table = pd.DataFrame(effects.importances or blanks)
    return table.assign(among=effects.branch) if effects.branch else table


def _page(subject: Subject, effects: Effects, links: Mapping[str, str]) -> str:
    design = subject.shown
    environment = templates.environment()
    environment.finalize = _public(subject)
    environment.filters |= {
        "text": text_of,
        "output": lambda each, name, digits: _output(name, each, digits).text,
        "estimate": findings.value_text,
    }
    environment.globals |= {"counted": counted, "zip": zip}
    environment.globals |= {"range_text": findings.range_text, "tried_text": findings.tried_text}
    told = subject.evaluations.told
    further = list(subject.goal.directions or ())[1:]
    named = dict.fromkeys(name for trial in told for name in trial.outputs)
    outputs = [name for name in named if name not in (subject.objective, *further)]
    spans = [[each.low, each.high] for each in subject.space.variables]
    usual = {subject.objective: findings.digits_for(subject.evaluations.values.tolist())}
    usual |= dict(zip(subject.space.keys, map(findings.digits_for, spans), strict=True))
    digits = usual | findings.digits_of(subject, design, usual) if design else usual
    rows = _rows(subject, further, outputs, usual)
    if subject.goal.further_targets:
        own: dict[str, Any] = {"pairs": front.pairs(subject), "front": front.table(subject, usual)}
    else:
        own = {
            "trend": findings.trend(subject, design.noise if design else math.nan),
            "progress": charts.progress(subject) if told else None,
            "curves": charts.curves(subject),
            "branches": charts.branches(subject) if subject.space.needs else [],
            "slices": charts.slices(subject, effects),
        }
    return environment.get_template("campaign/assets/page.html").render(
        subject=subject,
        about=subject.about,
        design=design,
        estimate=design and findings.value_text(design.value, design.error, digits[subject.objective]),
        digits=digits,
        snippets=design and snippets(design.trial.params),
        tally=_tally(subject),
        margins=findings.margins(subject, design) if design else [],
        warnings=findings.on_bounds(subject, effects),
        fit=fit.fit_of(subject.residuals),
        effects=effects,
        ranges={each.name: each for each in effects.ranges},
        folds=FOLDS,
        causes=_causes(told),
        columns=[subject.objective, *further, *subject.space.keys, *outputs],
        rows=rows,
        links=links,
        **own,
    )


def _causes(told: list[Trial]) -> list[tuple[str, int]]:
    """Each kind of failure, by one of its messages, and how often. Messages of a kind differ in numbers."""
    kinds = defaultdict[str, list[str]](list)
    for line in (public_text(trial.error).strip().split("\n")[0] for trial in told if trial.error):
        kinds[_NUMBER.sub("0", line)].append(line)
    ranked = sorted(kinds.values(), key=len, reverse=True)
    causes = [(own[0] + " (or with other numbers)" * (len(set(own)) > 1), len(own)) for own in ranked]
    if len(rare := causes[_MAX_CAUSES:]) < 2:
        return causes
    return [*causes[:_MAX_CAUSES], (f"{len(rare):,} rarer causes", sum(count for _, count in rare))]


def _tally(subject: Subject) -> list[str]:
    told, budget = subject.evaluations.told, subject.about.budget
    paid = sum(trial.origin != "data" for trial in told)
    counts = {
        "from earlier data": len(told) - paid,
        "failed": sum(trial.state == "failed" for trial in told),
        "stopped early": sum(trial.state == "stopped" for trial in told),
        "infeasible": sum(trial.state == "done" and bool(trial.violation) for trial in told),
        "pending": len(subject.pending),
    }
    spent = f"{paid:,} of {counted(budget, 'evaluation')}" if budget else counted(paid, "evaluation")
    if subject.goal.steps and budget:
        spent = f"{counted(paid, 'evaluation')} for a budget of {budget:,} whole ones"
    return [spent, *(f"{count:,} {words}" for words, count in counts.items() if count)]


def _rows(subject: Subject, further: list[str], outputs: list[str], usual: dict[str, int]) -> list[PageRow]:
    """The pending ones first. If not all fit: the recommended, the improving, the failed and the latest."""
    told, chosen = subject.evaluations.told, set(subject.ids)
    improved = {told[at - 1].id for at in subject.evaluations.improved_at}
    ranked = sorted(
        told, key=lambda each: (each.id in chosen, each.id in improved, bool(each.error), each.id)
    )
    kept = ranked[-max(1, _MAX_CELLS // (subject.space.dim + len(outputs) + 3)) :]

    def row(trial: Trial) -> PageRow:
        made = {} if trial.state == "stopped" else trial.outputs
        value = trial.value if trial.state == "done" else ""
        digits = usual | findings.digits_of(subject, Recommendation.as_read(trial), usual)
        cells, params = [_cell(value, digits[subject.objective])], trial.params
        cells += [_output(name, made.get(name, ""), digits.get(name, 6)) for name in further]
        cells += [_cell(params.get(name, ""), digits[name]) for name in subject.space.keys]
        cells += [_output(name, made.get(name, ""), digits.get(name, 6)) for name in outputs]
        kind = ("front" if subject.front else "recommended") if trial.id in chosen else _kind(trial)
        cause = trial.error or _last_report(trial) or _broken(subject, trial)
        return PageRow(trial.id, kind, _ORIGINS.get(trial.origin, ""), cells, cause)

    return list(map(row, [*subject.pending, *sorted(kept, key=lambda each: each.id)]))


def _kind(trial: Trial) -> str:
    if trial.state != "done":
        return trial.state
    return "out of range" if trial.outside_values is not None else "infeasible" if trial.violation else "done"


def _last_report(trial: Trial) -> str:
    if not (trial.state == "stopped" and trial.measurement):
        return ""
    return f"at {text_of(trial.value, 4)}, after {counted(trial.measurement.steps, 'step')}"


def _broken(subject: Subject, trial: Trial) -> str:
    if not trial.violation:
        return ""
    found = [findings.margin_of(each, trial.outputs | trial.params, {}) for each in subject.goal.constraints]
    broken = [f"{each.text} {each.room}".strip() for each in found if each.standing == "broken"]
    return f"breaks {' and '.join(broken)}"


def _cell(value: Any, digits: int) -> Cell:
    is_sortable = is_number(value) and abs(value) < math.inf
    return Cell(text_of(value, digits), value if is_sortable else None)


def _output(name: str, value: Any, digits: int) -> Cell:
    """An output may be a path, or a whole curve."""
    value = public_value(name, value)
    if is_number(value):
        return _cell(value, digits)
    text = str(value)
    return Cell(text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…")
