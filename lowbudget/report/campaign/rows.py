"""The evaluations as a table, with their tally and the causes of their failures."""

import math
import re
from collections import defaultdict
from typing import Any, NamedTuple

from lowbudget.core.recommendation import Recommendation
from lowbudget.core.trial import Trial
from lowbudget.core.variables import is_number
from lowbudget.core.wording import counted, spent_text
from lowbudget.report.campaign.digits import digits_of, text_of
from lowbudget.report.campaign.limits import margin_of
from lowbudget.report.campaign.subject import Subject
from lowbudget.store.privacy import public_text, public_value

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


def causes(told: list[Trial]) -> list[tuple[str, int]]:
    """Each kind of failure, by one of its messages, and how often. Messages of a kind differ in numbers."""
    kinds = defaultdict[str, list[str]](list)
    for line in (public_text(trial.error).strip().split("\n")[0] for trial in told if trial.error):
        kinds[_NUMBER.sub("0", line)].append(line)
    ranked = sorted(kinds.values(), key=len, reverse=True)
    found = [(own[0] + " (or with other numbers)" * (len(set(own)) > 1), len(own)) for own in ranked]
    if len(rare := found[_MAX_CAUSES:]) < 2:
        return found
    return [*found[:_MAX_CAUSES], (f"{len(rare):,} rarer causes", sum(count for _, count in rare))]


def tally(subject: Subject) -> list[str]:
    told, budget = subject.evaluations.told, subject.about.budget
    paid = sum(trial.origin != "data" for trial in told)
    counts = {
        "from earlier data": len(told) - paid,
        "failed": sum(trial.state == "failed" for trial in told),
        "stopped early": sum(trial.state == "stopped" for trial in told),
        "infeasible": sum(trial.state == "done" and bool(trial.violation) for trial in told),
        "pending": len(subject.pending),
    }
    spent = spent_text(paid, budget)
    if subject.goal.steps and budget:
        spent = f"{counted(paid, 'evaluation')} for a budget of {budget:,} whole ones"
    return [spent, *(f"{count:,} {words}" for words, count in counts.items() if count)]


def table(subject: Subject, usual: dict[str, int]) -> tuple[list[str], list[PageRow]]:
    """Pending rows are first. If not all fit: the recommended, the improving, the failed and the latest."""
    told, chosen = subject.evaluations.told, set(subject.ids)
    further = list(subject.goal.directions or ())[1:]
    named = dict.fromkeys(name for trial in told for name in trial.outputs)
    outputs = [name for name in named if name not in (subject.objective, *further)]
    improved = {told[at - 1].id for at in subject.evaluations.improved_at}
    ranked = sorted(
        told, key=lambda each: (each.id in chosen, each.id in improved, bool(each.error), each.id)
    )
    kept = ranked[-max(1, _MAX_CELLS // (subject.space.dim + len(outputs) + 3)) :]

    def row(trial: Trial) -> PageRow:
        made = {} if trial.state == "stopped" else trial.outputs
        value = trial.value if trial.state == "done" else ""
        digits = usual | digits_of(subject, Recommendation.as_read(trial), usual)
        cells, params = [_cell(value, digits[subject.objective])], trial.params
        cells += [output_cell(name, made.get(name, ""), digits.get(name, 6)) for name in further]
        cells += [_cell(params.get(name, ""), digits[name]) for name in subject.space.keys]
        cells += [output_cell(name, made.get(name, ""), digits.get(name, 6)) for name in outputs]
        kind = ("front" if subject.front else "recommended") if trial.id in chosen else _kind(trial)
        cause = trial.error or _last_report(trial) or _broken(subject, trial)
        return PageRow(trial.id, kind, _ORIGINS.get(trial.origin, ""), cells, cause)

    head = [subject.objective, *further, *subject.space.keys, *outputs]
    return head, list(map(row, [*subject.pending, *sorted(kept, key=lambda each: each.id)]))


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
    found = [margin_of(each, trial.outputs | trial.params, {}) for each in subject.goal.constraints]
    broken = [f"{each.text} {each.room}".strip() for each in found if each.standing == "broken"]
    return f"breaks {' and '.join(broken)}"


def _cell(value: Any, digits: int) -> Cell:
    is_sortable = is_number(value) and abs(value) < math.inf
    return Cell(text_of(value, digits), value if is_sortable else None)


def output_cell(name: str, value: Any, digits: int) -> Cell:
    """An output may be a path, or a whole curve."""
    value = public_value(name, value)
    if is_number(value):
        return _cell(value, digits)
    text = str(value)
    return Cell(text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…")
