"""Evaluations that were made elsewhere, as trials of a history. docs/earlier-data.md has the rules."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement, understood
from lowbudget.core.region import Region
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial
from lowbudget.core.variables import Value
from lowbudget.core.wording import MAX_NAMES, counted, listed, point_text
from lowbudget.store import journal_text, snapshots
from lowbudget.store.journal_lines import TrialLine
from lowbudget.store.residuals import restore
from lowbudget.tables import cells, columns, duplicates, exports, residuals, sheets, summaries
from lowbudget.tables.columns import VALUE, Columns
from lowbudget.tables.sheets import Row, Sheet

_QUANTITY = re.compile(r"[-+<>~$€£]? ?\d[\d.,]* ?[^\d\s]{0,8}")


@dataclass(frozen=True)
class Rows:
    """A table's evaluations, and what the user should know of its other rows."""

    trials: list[Trial] = field(default_factory=list)
    """The id of each is the number of its row."""
    remarks: list[str] = field(default_factory=list)
    source: str = ""
    noun: str = "row"

    def about(self, numbers: Sequence[object], what: str) -> list[str]:
        """A remark that counts some rows and names them, if there are any."""
        if not numbers:
            return []
        which = f"{self.noun}{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)))}"
        return [f"{self.source}: {counted(len(numbers), self.noun)} {what} ({which})."]


def read(source: Any, space: Space, goal: Goal) -> Rows:
    """From a file, which is known by its contents and not by its name, or from a DataFrame."""
    if source is None:
        return Rows()
    if not isinstance(source, str | os.PathLike):
        return _of_sheet(sheets.from_frame(source), space, goal)
    data = sheets.contents(path := Path(source))
    if journal_text.is_journal(data):
        return _of_journal(path, space, goal)
    expected = [*columns.expected_names(space, goal), "x"]
    return _of_sheet(sheets.from_bytes(str(path), data, expected), space, goal)


def trial_at(number: int, values: list[Value], made: Measurement, space: Space) -> Trial:
    """An evaluation at the user's own values, which are never clipped."""
    x = space.point(values)
    return Trial(number, x, space, "data", None, "done", made, values if space.outside(x) else None)


def unrounded(values: list[Value], history: History) -> list[Value]:
    """Values that miss an equality only by their rounding are put on it. Any others stay as they are."""
    space, constraints = history.space, history.goal.on_variables
    if not (mixture := Region.of(space, constraints).encoding.mixture) or space.outside(
        x := space.point(values)
    ):
        return values
    is_broken = any(each.violation(space.named(values)) for each in mixture.equalities)
    found = mixture.unrounded(x) if is_broken else None
    return values if found is None else space.values(found)


def other_variables(lines: Iterable[TrialLine], space: Space) -> str:
    """The variables of a journal's trials in words, if they are not those of the space."""
    odd = next((line.x for line in lines if not line.fits(space)), None)
    if odd is None:
        return ""
    return ", ".join(odd) if isinstance(odd, dict) else counted(len(odd), "variable")


def _of_journal(path: Path, space: Space, goal: Goal) -> Rows:
    kept = snapshots.read(path.expanduser())
    if had := other_variables(kept.told, space):
        raise UsageError(
            f"The evaluations in {path} have other variables: {had}. Give a table with a column for each."
        )
    rows = Rows([line.trial(space) for line in kept.told], [], str(path), "trial")
    restore(kept.path, rows.trials)
    faults = [History(space, goal).fault_in(trial.measurement) for trial in rows.trials if trial.measurement]
    if faults and all(faults):
        raise UsageError(f"Cannot take over the evaluations in {path}. {faults[0]}")
    lacking = [trial.id for trial, fault in zip(rows.trials, faults, strict=True) if fault]
    pending = [line.id for line in kept.pending]
    rows.remarks.extend(rows.about(lacking, "taken as failed for lack of an output"))
    rows.remarks.extend(rows.about(pending, "left out as pending"))
    if kept.is_damaged:
        rows.remarks.append(f"{path} has a damaged line. The others are used.")
    return rows


def _of_sheet(sheet: Sheet, space: Space, goal: Goal) -> Rows:
    rows = Rows(source=sheet.name)
    if not sheet.rows:
        rows.remarks.append(f"{sheet.name} has no rows.")
        return rows
    table = _Table(exports.spread(sheet, space), space, goal)
    left_out, problems = defaultdict(list), set()
    for row in (row for row in table.sheet.rows if row.number not in table.units):
        if reason := table.reason_to_leave_out(row):
            left_out[reason].append(row.number)
        else:
            rows.trials.append(table.trial(row))
            problems.add(table.mark(row, "problem"))
    if len(problems) > 1:
        raise UsageError(
            f"{sheet.name} has runs on several problems: {listed(sorted(problems))}. "
            "Export one of them, with problem=."
        )
    rows.remarks.extend(table.remarks())
    rows.remarks.extend(rows.about(table.overruled(), "taken as failed for its state, in spite of a result"))
    for reason, numbers in left_out.items():
        rows.remarks.extend(rows.about(numbers, f"left out {reason}"))
    return rows


class _Table(Columns):
    """The user's own table, or one that a program has exported."""

    def __init__(self, sheet: Sheet, space: Space, goal: Goal) -> None:
        super().__init__(sheet, space)
        self.require([name for at, name in enumerate(space.keys) if at not in space.needs], self.variables)
        self._named = columns.output_names(space, goal)
        self._outputs = self.take_outputs(goal)
        self._marks = self._take_marks()
        self._guessed, self._goal = "", goal
        if goal.residuals and not (self._named or self._outputs):
            self.require([residuals.COLUMN], [], f" Sums of squares alone go in a column '{VALUE}'.")
        if not self._named and not self._outputs:
            self._take_nameless_value()
        self.require(self._named, self._outputs)
        others = {name[2:]: at for at, name in self.free.items() if name.startswith("y.")}
        self._others = others if goal.objective else {}
        results = self._outputs.values()
        self.units = summaries.units_row(self, results)
        doubtful = [row for row in sheet.rows if not self._is_a_programs(row)]
        self._summaries = summaries.summary_rows(self, results, doubtful)

    def _take_marks(self) -> dict[str, int]:
        """The columns in which a program says how a row's evaluation went."""
        header = set(map(sheets.plain_name, self.sheet.header))
        if {"run_id", "problem", "best"} <= header:
            return self.take_all(["problem", "best"])
        marks = self.take_all(["failed", "error"]) if "failed" in header else {}
        for at in self.take_all(exports.STATE_COLUMNS).values():
            # Beside `pass`, `fail` is a verdict on a valid measurement.
            if not any(exports.state_in(row.cells[at]) in ("pass", "passed") for row in self.sheet.rows):
                marks.setdefault("state", at)
        return marks

    def _take_nameless_value(self) -> None:
        """A table of runs has it as `best`. Otherwise it is the one column that can hold results."""
        if "best" in self._marks:
            self._outputs[VALUE] = self._marks["best"]
            return
        is_optunas = any(name.startswith("params_") for name in self.sheet.header)
        named = {at: name for at, name in self.free.items() if is_optunas and re.match("values?_", name)}
        found = named or {at: name for at, name in self.free.items() if self._may_hold_results(at)}
        if len(found) != 1 or not all(found.values()):
            which = listed([f"'{name}'" if name else f"column {at + 1}" for at, name in found.items()])
            advice = f" Name the column of results '{VALUE}', or give its name as the objective."
            self.require([VALUE], [], f" The results could be in {which}." * bool(found) + advice)
        ((self._outputs[VALUE], name),) = found.items()
        self._guessed = "" if named else name

    def _may_hold_results(self, at: int) -> bool:
        """So may a column that is still empty, or whose numbers have units."""
        name = self.free[at]
        if sheets.plain_name(name) in exports.BOOKKEEPING or name.startswith(exports.NO_RESULTS):
            return False
        filled = [row.cells[at] for row in self.sheet.rows if not cells.is_no_result(row.cells[at])]
        has_numbers = any(cells.is_numeric(cell) or _QUANTITY.fullmatch(str(cell)) for cell in filled)
        return bool(name or at) and has_numbers if filled else bool(name)

    def remarks(self) -> Iterator[str]:
        if (at := self._fitted) is not None and any(
            cells.is_numeric(row.cells[at]) for row in self.sheet.rows
        ):
            yield f"{self.sheet.name} has rows without residuals, whose value is taken as the sum of squares."
        if self._guessed:
            yield f"{self.sheet.name} has no column '{VALUE}', so '{self._guessed}' is taken as the value."
        if strange := [name for name in self.free.values() if name.startswith(("x.", "params_"))]:
            yield f"{self.sheet.name} has variables that the problem lacks. Not read: {listed(strange)}."

    def overruled(self) -> list[int]:
        failed = (row for row in self.sheet.rows if self._state(row) in exports.FAILED)
        return [
            row.number
            for row in failed
            if all(cells.is_numeric(row.cells[at]) for at in self._outputs.values())
        ]

    def mark(self, row: Row, name: str) -> str:
        cell = row.cells[self._marks[name]] if name in self._marks else None
        return "" if cell is None else str(cell)

    def _state(self, row: Row) -> str:
        return exports.state_in(self.mark(row, "state")) if "state" in self._marks else ""

    def _is_a_programs(self, row: Row) -> bool:
        is_ours = self.mark(row, "problem") or self.mark(row, "failed").lower() in ("true", "false")
        return bool(is_ours) or self._state(row) in exports.STATES

    def _has_failed(self, row: Row) -> bool:
        is_marked = self._state(row) in exports.FAILED or self.mark(row, "failed").lower() in ("true", "yes")
        return is_marked or any(cells.says_failed(row.cells[at]) for at in self._outputs.values())

    def reason_to_leave_out(self, row: Row) -> str:
        if row.number in self._summaries:
            return "as a summary"
        if (state := self._state(row)) in exports.UNFINISHED or cells.says_not_run(state):
            return f"as {state.replace('_', ' ')}"
        gaps = self.gaps(row)
        if not gaps and not self._has_failed(row):
            gaps = [name for name, at in self._outputs.items() if cells.is_no_result(row.cells[at])]
        return f"for a gap in '{gaps[0]}'" if gaps else ""

    def trial(self, row: Row) -> Trial:
        values = self.settings(row)
        if self._has_failed(row):
            made = Measurement(error=self.mark(row, "error") or "it failed in the earlier data")
        else:
            needed = {name: self.result(row, at, takes_sums=True) for name, at in self._outputs.items()}
            given = {name: at for name, at in self._others.items() if row.cells[at] is not None}
            others = {name: self.other_output(row, at) for name, at in given.items()}
            is_fit = any(isinstance(each, list) for each in needed.values())
            result = needed | others if self._named else needed[VALUE]
            made = understood(result, goal=self._goal if is_fit else None)
        return trial_at(row.number, values, made, self.space)


def new_trials(rows: Rows, history: History, besides: Container[int] = ()) -> tuple[list[Trial], list[str]]:
    """The rows that the history lacks, so that giving the same table again adds nothing, and remarks.

    `besides` has the ids of trials that the rows are known not to be.
    """
    if not rows.trials:
        return [], rows.remarks
    moved = _put_on_equalities(rows, history) if history.goal.on_variables else {}
    given = [moved.get(row.id, row) for row in rows.trials]
    distinct, twice = (given, []) if history.goal.noisy else duplicates.without_repeats(given)
    known = duplicates.already_in(history, distinct, besides)
    new = [row for row in distinct if row.id not in known]
    trials = [
        Trial(
            history.last_id + count,
            row.x,
            row.space,
            "data",
            None,
            "done",
            row.measurement,
            row.outside_values,
        )
        for count, row in enumerate(new, 1)
    ]
    remarks = [
        *rows.remarks,
        *rows.about([row.id for row in twice], "left out as given twice"),
        *rows.about(list(known) if new or history.goal.noisy else [], "already in the campaign"),
        *rows.about(
            [row.id for row in new if row.id in moved], "put on an equality, missed only by rounding"
        ),
        *_on_outside(rows, [row for row in distinct if row.outside_values is not None]),
        *([] if history.goal.noisy else _on_disagreeing(rows, new, trials, history)),
    ]
    return [*_completed(distinct, known, history), *trials], remarks


def _put_on_equalities(rows: Rows, history: History) -> dict[int, Trial]:
    return {
        row.id: trial_at(row.id, values, row.measurement, history.space)
        for row in rows.trials
        if row.measurement and (values := unrounded(row.values, history)) != row.values
    }


def _completed(rows: list[Trial], known: dict[int, Trial], history: History) -> Iterator[Trial]:
    """Rows that were taken in before the goal named one of their outputs."""
    for row in rows:
        old = known.get(row.id)
        if (
            old
            and old.measurement
            and row.measurement
            and history.fault_in(old.measurement)
            and not history.fault_in(row.measurement)
        ):
            made = Measurement(
                row.measurement.value,
                old.measurement.seconds,
                old.outputs | row.outputs,
                row.measurement.error,
                residuals=row.measurement.residuals,
            )
            yield Trial(old.id, old.x, old.space, old.origin, old.memo, "done", made, old.outside_values)


def _on_outside(rows: Rows, outside: list[Trial]) -> list[str]:
    def named(row: Trial) -> str:
        index = row.space.outside(row.x)[0]
        name, value = row.space.keys[index], row.values[index]
        return f"{row.id} with {point_text([value], [name], 10)}"

    shown = [named(row) if at < MAX_NAMES else "" for at, row in enumerate(outside)]
    return rows.about(shown, "outside the bounds, steps or choices, kept but never recommended")


def _on_disagreeing(rows: Rows, new: list[Trial], trials: list[Trial], history: History) -> list[str]:
    first = {repr(trial.values): trial.id for trial in reversed([*history.told, *trials])}
    again = [
        f"{row.id} at that of id {first[repr(row.values)]}"
        for row, trial in zip(new, trials, strict=True)
        if first[repr(row.values)] != trial.id
    ]
    remarks = rows.about(again, "with another result at a known point")
    return [
        f"{remark} Both are kept. If they differ by chance, set noisy; if one is mistyped, correct it."
        for remark in remarks
    ]


def warn_of(remarks: list[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)
