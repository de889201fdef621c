"""The sheet that a user fills in, and what a filled one says of a history's trials."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lowbudget.core.constraints import Equality
from lowbudget.core.errors import UsageError
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement, understood
from lowbudget.core.steps import last_step
from lowbudget.core.trial import Trial, told_at
from lowbudget.core.variables import Choice, Value, Variable, is_number
from lowbudget.core.wording import as_json, counted, design_text, listed, point_text
from lowbudget.tables import cells, columns, earlier_data, ownership, residuals, sheets, summaries
from lowbudget.tables.columns import VALUE, Columns
from lowbudget.tables.sheets import Row, Sheet

ID = "id"
_SAME_SETTING = 1e-5
"""A setting that differs by less, of itself and of its range, was rounded by a spreadsheet and not edited."""
_SAME_VALUE = 1e-9


def result_names(history: History) -> list[str]:
    return columns.output_names(history.space, history.goal) or [VALUE]


def result_heads(history: History) -> list[str]:
    """What the user calls them."""
    is_nameless_fit = history.goal.residuals and not history.goal.objective
    return [residuals.COLUMN] if is_nameless_fit else result_names(history)


def to_fill_in(history: History, trials: Iterable[Trial], mark: str) -> list[list[Value]]:
    """A header, and a row for each trial. Names that could be confused get their `x.` or `y.`."""
    variables, results = history.space.keys, result_heads(history)
    taken = set(map(sheets.plain_name, [ID, *results]))
    header: list[Value] = [
        ID,
        *(f"x.{name}" if sheets.plain_name(name) in taken else name for name in variables),
        *(f"y.{name}" if sheets.plain_name(name) == ID else name for name in results),
        ownership.COLUMN,
    ]
    blanks = [None] * len(results)
    rows = [[each.id, *_cells(each)] for each in trials]
    return [header, *([*row, *blanks, mark] for row in rows)]


def _cells(trial: Trial) -> list[Value]:
    """That of a variable that is off is empty."""
    shown = {
        name: "None" if value is None else as_json(value) if isinstance(value, list | tuple) else value
        for name, value in trial.params.items()
    }
    return list(map(shown.get, trial.space.keys))


def expected_names(history: History) -> list[str]:
    return [ID, *columns.expected_names(history.space, history.goal)]


@dataclass
class News:
    """What telling a sheet would change. Nothing has been changed yet."""

    trials: list[Trial] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    known: int = 0
    """The rows that were told before."""
    blank: list[int] = field(default_factory=list)
    """The ids that stay pending."""
    unread: list[str] = field(default_factory=list)
    """What was typed into the sheet, and is not recorded."""


def news_in(sheet: Sheet, history: History, code: str | None, correct: bool = False) -> News:
    """Raises if any row cannot be told, so that a sheet is told whole or not at all.

    `code` is that of the campaign's sheets, or `None` for a row that was never in a file.
    """
    return _Filled(sheet, history, correct).news(code)


class _Filled(Columns):
    def __init__(self, sheet: Sheet, history: History, correct: bool) -> None:
        super().__init__(sheet, history.space, reserved=[ID, *result_heads(history)])
        self._history, self._correct, self._news = history, correct, News()
        self._id = self.take_all([ID])
        self.require([ID], self._id, " For experiments that were not asked for, use ask problem.data=FILE.")
        self._mark = self.take_all([ownership.COLUMN])
        self._results = self.take_outputs(history.goal)
        if not self._results and not correct:
            self.require(result_heads(history), self._results)
        self._moved: dict[int, list[Value]] = {}

    def news(self, code: str | None) -> News:
        news, seen, extra = self._news, dict[int, Row](), []
        rows = self._experiments()
        if code is not None:
            self._require_own([row for row in rows if row.cells[self._id[ID]] is not None], code)
        for row in rows:
            if row.cells[self._id[ID]] is None:
                extra += self._unasked(row)
                continue
            trial = self._trial_of(row)
            if (first := seen.setdefault(trial.id, row)) is row:
                self._tell(trial, row)
            elif first.cells != row.cells:
                raise UsageError(
                    f"{self.sheet.place(row)}: the id {trial.id} is also in row {first.number}. "
                    "If this is a further experiment, leave its id empty."
                )
        self._refuse_shuffled(self._moved)
        added, remarks = earlier_data.new_trials(
            earlier_data.Rows(extra, [], self.sheet.name), self._history, seen
        )
        if ids := [str(trial.id) for trial in added]:
            news.remarks.append(
                f"Added {counted(len(ids), 'row')} of your own at no cost, as id {listed(ids)}."
            )
        news.remarks += remarks
        news.trials += added
        news.known += len(extra) - len(added)
        for at, name in self.free.items():
            if any(row.cells[at] is not None for row in self.sheet.rows):
                news.unread.append(f"the column '{name}'" if name else "a column without a name")
        return news

    def _experiments(self) -> list[Row]:
        """All rows but those of units, summaries and notes."""
        results, at = self._results.values(), self._id[ID]
        doubtful = [row for row in self.sheet.rows if not cells.is_numeric(row.cells[at])]
        others = summaries.units_row(self, results) | summaries.summary_rows(self, results, doubtful)
        others |= {
            row.number
            for row in doubtful
            if row.cells[at] and all(row.cells[each] is None for each in results)
        }
        self._news.unread += [f"row {number}, which is no experiment" for number in sorted(others)]
        return [row for row in self.sheet.rows if row.number not in others]

    def _require_own(self, rows: list[Row], code: str) -> None:
        filled = [(row, row.cells[at]) for at in self._mark.values() for row in rows if row.cells[at]]
        marks = [(row, cell) for row, cell in filled if ownership.is_mark(cell)]
        self._news.unread += [f"the notes in the column '{ownership.COLUMN}'"] * (marks != filled)
        for row, mark in marks:
            ownership.require_mark(self.sheet, row, mark, code)
        if not (marks or self._correct):
            settings = {(trial := self._trial_of(row)).id: self._values(trial, row) for row in rows}
            self._refuse_shuffled(settings)
            ownership.require_own_points(self.sheet, settings, self._history)

    def _trial_of(self, row: Row) -> Trial:
        cell = row.cells[self._id[ID]]
        number = self.numbers.at(row, self._id[ID]) if cells.is_numeric(cell) else math.nan
        if number not in self._history:
            pending = listed(list(map(str, self._history.pending)) or ["none"])
            raise UsageError(f"{self.sheet.place(row)}: no trial has the id {cell}. Pending: {pending}.")
        return self._history[int(number)]

    def _typed(self, row: Row) -> tuple[dict[str, Any], bool]:
        """The row's outputs, and whether it says that the experiment failed."""
        filled = {name: at for name, at in self._results.items() if not cells.is_no_result(row.cells[at])}
        numbers = {name: at for name, at in filled.items() if not cells.says_failed(row.cells[at])}
        typed = {name: self.result(row, at) for name, at in numbers.items()}
        return typed | self.other_outputs(row), numbers != filled

    def _made(self, outputs: dict[str, Any], failed: bool) -> Measurement:
        is_named = bool(self._history.goal.objective)
        if failed:
            return Measurement(outputs=outputs if is_named else None, error="it was told as failed")
        return understood(outputs if is_named else outputs[VALUE], goal=self._history.goal)

    def _lacking(self, outputs: dict[str, Any]) -> list[str]:
        return [name for name in result_names(self._history) if name not in outputs]

    def _unasked(self, row: Row) -> list[Trial]:
        """A row that the user has added, for an experiment of their own."""
        outputs, failed = self._typed(row)
        if not (outputs or failed):
            self._news.unread.append(f"row {row.number}, which has no id and no result")
            return []
        if gaps := self.gaps(row) or ([] if failed else self._lacking(outputs)):
            raise UsageError(f"{self.sheet.place(row)} has a result, but no id and no {gaps[0]}.")
        values = self.settings(row)
        return [told_at(row.number, values, self._made(outputs, failed), self.space)]

    def _tell(self, trial: Trial, row: Row) -> None:
        news, values, (typed, failed) = self._news, self._values(trial, row), self._typed(row)
        had, had_failed = self._had(trial)
        is_moved = repr(values) != repr(trial.values)
        if trial.measurement and not (typed or failed or self._correct):
            if is_moved:
                news.unread.append(f"the edited setting of trial {trial.id}, which has no result here")
            return
        differs = any(name in had and not _is_same(had[name], each) for name, each in typed.items())
        if trial.state == "stopped":  # Its last report may stand in the sheet, but is no part of a result.
            if not (differs or failed or is_moved):
                news.known += 1
                return
            had = {}
        outputs, failed = had | typed, failed or (had_failed and not typed)
        if not failed and (lacking := self._lacking(outputs)):
            if trial.state == "pending":
                news.blank.append(trial.id)
            if typed or is_moved:
                news.unread.append(f"trial {trial.id}, which has no {listed(lacking)} yet")
            return
        replaces = trial.state != "pending" and (
            differs or is_moved or failed != had_failed or not trial.measurement
        )
        if trial.measurement and not replaces and typed.keys() <= had.keys():
            news.known += 1
            return
        if replaces and not self._correct:
            raise UsageError(
                f"{self.sheet.place(row)}: trial {trial.id} {_past(trial, had, is_moved)}. "
                "To replace that, add correct=true."
            )
        made = self._made(outputs, failed)
        made.steps = last_step(trial)
        told = told_at(trial.id, values, made, self.space)
        told.origin, told.memo, told.reports = trial.origin, None if is_moved else trial.memo, trial.reports
        news.trials.append(told)
        if replaces:
            news.remarks.append(f"Corrected trial {trial.id}, which {_past(trial, had, False)}.")
        if is_moved:
            self._moved[trial.id] = values
            news.remarks.append(_on_editing(trial, told))

    def _had(self, trial: Trial) -> tuple[dict[str, Any], bool]:
        made = trial.measurement
        if made is None:
            return {}, False
        if trial.state == "stopped":
            return trial.outputs | {result_names(self._history)[0]: trial.value}, False
        plain = {} if made.error else {VALUE: made.value}
        had = plain if made.outputs is None else made.outputs
        if made.residuals and (vector := made.residuals.vector) is not None:
            had = had | {self._history.goal.objective or VALUE: vector.tolist()}
        return had, bool(made.error)

    def _values(self, trial: Trial, row: Row) -> list[Value]:
        """The settings as they were run. An empty cell means as they were asked."""
        space, typed, asked = self.space, trial.values, trial.params
        for index in dict.fromkeys([*space.outer_first, *range(space.dim)]):
            name = space.keys[index]
            is_given = name in self.variables and row.cells[self.variables[name]] is not None
            if index in space.off(typed):
                typed[index] = None
                if is_given and name not in asked and not cells.is_gap(row.cells[self.variables[name]]):
                    self._news.unread.append(f"the {name} of trial {trial.id}, where that variable is off")
            elif is_given:
                typed[index] = self.setting(row, name, [typed[index]])
            elif name not in asked:
                raise UsageError(f"{self.sheet.place(row)}: as it is edited, it needs a setting of {name}.")
        values = list(map(_as_asked, space.variables, typed, trial.values))
        sums = (each for each in self._history.goal.on_variables if isinstance(each, Equality))
        is_kept = not any(each.violation(space.named(values)) for each in sums)
        return values if is_kept else earlier_data.unrounded(typed, self._history)

    def _refuse_shuffled(self, settings: dict[int, list[Value]]) -> None:
        """Sorting some columns without the ids would otherwise pass for edits."""
        moved = {
            number: each
            for number, each in settings.items()
            if repr(each) != repr(self._history[number].values)
        }
        asked = {repr(self._history[number].values): number for number in moved}
        for number, values in moved.items():
            if (other := asked.get(repr(values))) and not self._correct:
                raise UsageError(
                    f"{self.sheet.name} gives trial {number} the settings of trial {other}. Were the rows "
                    "sorted without their ids? If each row is as it was run, add correct=true."
                )


def _as_asked(variable: Variable, run: Any, asked: Any) -> Value:
    """What was asked for, if the setting is only a rounding of that."""
    if isinstance(variable, Choice) or variable.step or not (is_number(run) and is_number(asked)):
        return run
    return asked if abs(run - asked) <= _SAME_SETTING * min(abs(asked), variable.high - variable.low) else run


def _is_same(had: Any, typed: Any) -> bool:
    both_numbers = is_number(had) and is_number(typed)
    return math.isclose(had, typed, rel_tol=_SAME_VALUE) if both_numbers else bool(had == typed)


def _past(trial: Trial, had: dict[str, Any], with_point: bool) -> str:
    if trial.measurement is None:
        return "was dropped"
    if trial.state == "stopped":
        return "was stopped early"
    result = "failed" if trial.measurement.error else point_text(had.values(), list(had))
    point = f" at {design_text(trial.params)}" if with_point else ""
    return f"was told as {result:.300}{point}"


def _on_editing(asked: Trial, told: Trial) -> str:
    pairs = zip(told.space.keys, told.values, asked.values, strict=True)
    edited = {name for name, one, other in pairs if repr(one) != repr(other)}
    new, old = (
        design_text({name: value for name, value in each.params.items() if name in edited}, 10)
        for each in (told, asked)
    )
    outside = " That is outside the bounds, steps or choices, so it is never recommended."
    text = f"Trial {told.id} is recorded as it was run, with {new} in place of {old}."
    return text + outside if told.outside_values else text
