"""What each row of a table of earlier data says: an evaluation, or a reason to leave it out."""

import re
from collections.abc import Iterator

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import Measurement, understood
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial, told_at
from lowbudget.core.wording import listed
from lowbudget.tables import cells, columns, exports, residuals, sheets, summaries
from lowbudget.tables.columns import VALUE, Columns
from lowbudget.tables.sheets import Row, Sheet

_QUANTITY = re.compile(r"[-+<>~$€£]? ?\d[\d.,]* ?[^\d\s]{0,8}")


class EarlierTable(Columns):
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
        if self._named and not goal.objective and VALUE not in self._named:
            self._require_one_output()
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

    def _require_one_output(self) -> None:
        """Without an objective, a constraint's output is optimized, so it must be the only one."""
        marked = [name for name in self.free.values() if name.startswith("y.")]
        is_ours = any(name.startswith("y.") for name in self.sheet.header)
        others = marked if is_ours else [name for at, name in self.free.items() if self._may_hold_results(at)]
        if others:
            names = ", ".join(name.removeprefix("y.") for name in [*others, *self._named])
            raise UsageError(f"Set objective to the column of {self.sheet.name} to optimize: {names}.")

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
            is_fit = any(isinstance(each, list) for each in needed.values())
            result = needed | self.other_outputs(row) if self._named else needed[VALUE]
            made = understood(result, goal=self._goal if is_fit else None)
        return told_at(row.number, values, made, self.space)
