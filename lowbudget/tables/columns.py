"""Which column of a sheet holds each variable and each output, and what a row says in them."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import msgspec

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import SECONDS, Goal
from lowbudget.core.space import Space
from lowbudget.core.variables import Choice, Value
from lowbudget.core.wording import listed
from lowbudget.tables import cells, residuals
from lowbudget.tables.sheets import Row, Sheet, bare_name, plain_name

VALUE = "value"
"""The column of a result that has no name."""
OF_VARIABLES = ("x.", "params_", "config.", "")
OF_OUTPUTS = ("y.", "value_", "values_", "summary.", "user_attrs_", "")
"""What may stand before a name: in our tables, Optuna's, W&B's and the user's. The first found counts."""


def output_names(space: Space, goal: Goal) -> list[str]:
    """The outputs that an evaluation must give, the objective first. None, if that is one plain number."""
    names = goal.needed_outputs(space.keys)
    return [VALUE, SECONDS] if names == [SECONDS] and not goal.objective else names


def expected_names(space: Space, goal: Goal) -> list[str]:
    """What a header may hold."""
    return [
        *(start + name for name in space.keys for start in OF_VARIABLES),
        *(start + name for name in output_names(space, goal) for start in OF_OUTPUTS),
        VALUE,
        *([residuals.COLUMN, "residual_1"] if goal.residuals else []),
        "config",
    ]


class Columns:
    """Each column is taken for one thing at most, and the variables choose first."""

    def __init__(self, sheet: Sheet, space: Space, reserved: Sequence[str] = ()) -> None:
        """A variable with one of the `reserved` names needs its `x.`."""
        self.sheet, self.space, self.numbers = sheet, space, cells.Numbers(sheet)
        self.free = dict(enumerate(sheet.header))
        """The columns that nothing has taken."""
        self._fitted: int | None = None
        self._others: dict[str, int] = {}
        self._by_name: dict[str, list[int]] = {}
        for at, name in self.free.items():
            for key in {plain_name(name), bare_name(name)}:
                self._by_name.setdefault(key, []).append(at)
        names, barred = space.keys, set(map(plain_name, reserved))
        found = self.take_all(names, OF_VARIABLES[:-1])
        found |= self.take_all(
            [name for name in names if name not in found and plain_name(name) not in barred]
        )
        self.variables = {name: found[name] for name in names if name in found}
        self.declared = dict(zip(space.keys, space.variables, strict=True))

    def take_all(self, names: Sequence[str], starts: Iterable[str] = ("",)) -> dict[str, int]:
        """The columns of those names that have one. An exact spelling goes first, so T is not taken for t."""
        found: dict[str, int] = {}
        for start in starts:
            for spelling in (str, plain_name, None):
                for name in names:
                    if name not in found and (at := self._take(start + name, spelling)) is not None:
                        found[name] = at
        return {name: found[name] for name in names if name in found}

    def _take(self, name: str, spelling: Callable[[str], str] | None) -> int | None:
        """Without a `spelling`, the column's name may be followed by a unit."""
        alike = [at for at in self._by_name.get(plain_name(name), ()) if at in self.free]
        found = [at for at in alike if not spelling or spelling(self.free[at]) == spelling(name)]
        if len(found) > 1:
            raise self._several(name, found)
        if found:
            del self.free[found[0]]
        return next(iter(found), None)

    def _several(self, name: str, found: Sequence[int]) -> UsageError:
        headers = listed([f"'{self.sheet.header[at]}'" for at in found])
        return UsageError(f"{self.sheet.name} has {len(found)} columns '{name}': {headers}. Keep only one.")

    def take_outputs(self, goal: Goal) -> dict[str, int]:
        """`value` stands in for the objective, unless the table names its outputs as ours do."""
        names = output_names(self.space, goal)
        has_named = any(name.startswith("y.") for name in self.free.values())
        found = self.take_all(names, OF_OUTPUTS)
        for name, at in found.items():
            for twin in self.take_all([name], OF_OUTPUTS[1:-1]).values():
                if any(row.cells[twin] not in (None, row.cells[at]) for row in self.sheet.rows):
                    raise self._several(name, [at, twin])
        first = names[0] if names else VALUE
        if first not in found and not (names and has_named):
            plain = self.take_all([VALUE], ("", "y.", "summary."))
            found = {first: plain[VALUE], **found} if plain else found
        if goal.residuals:
            listing = self.take_all([residuals.COLUMN], ("", "y.")).get(residuals.COLUMN)
            self._fitted = residuals.gathered(
                self.numbers, self.free, goal.objective, listing, found.get(first)
            )
            found |= {} if self._fitted is None else {first: self._fitted}
        if goal.objective:
            self._others = {name[2:]: at for at, name in self.free.items() if name.startswith("y.")}
            self.free = {at: name for at, name in self.free.items() if at not in self._others.values()}
        return found

    def result(self, row: Row, at: int, takes_sums: bool = False) -> float | list[float]:
        return (
            residuals.read(self.numbers, row, at, takes_sums)
            if at == self._fitted
            else self.numbers.at(row, at)
        )

    def require(self, names: Iterable[str], found: Iterable[str], advice: str = "") -> None:
        have = set(found)
        if missing := [f"'{name}'" for name in names if name not in have]:
            header = ", ".join(filter(None, self.sheet.header))
            raise UsageError(
                f"{self.sheet.name} has no column {listed(missing)}. Its header is: {header:.300}.{advice}"
            )

    def _on(self, row: Row) -> Collection[str]:
        """The variables that are on in a row. The cells of the others are not read."""
        space = self.space
        values: list[Value] = [math.nan] * space.dim
        for index in space.outer_first:
            if index not in space.off(values) and self.has_setting(row, space.keys[index]):
                values[index] = self.setting(row, space.keys[index])
        return space.named(values) if space.needs else space.keys

    def gaps(self, row: Row) -> list[str]:
        return [name for name in self._on(row) if not self.has_setting(row, name)]

    def settings(self, row: Row) -> list[Value]:
        """Of a row without gaps."""
        on = set(self._on(row))
        return [self.setting(row, name) if name in on else None for name in self.space.keys]

    def has_setting(self, row: Row, name: str) -> bool:
        """An empty cell is a gap, unless `None` is a choice."""
        if name not in self.variables:
            return False
        cell, variable = row.cells[self.variables[name]], self.declared[name]
        return not cells.is_gap(cell) or (isinstance(variable, Choice) and bool(cells.chosen(cell, variable)))

    def setting(self, row: Row, name: str, likely: Sequence[Value] = ()) -> Value:
        """It may lie outside the bounds. `likely` decides between choices that look alike."""
        at, variable = self.variables[name], self.declared[name]
        cell = row.cells[at]
        if not isinstance(variable, Choice):
            number = self.numbers.at(row, at)
            if abs(number) == float("inf"):
                raise UsageError(f"{self.sheet.place(row)}: {name} must be a finite number, not {cell}.")
            return variable.value(variable.number(number))
        found = cells.chosen(cell, variable)
        found = [each for each in found if repr(each) in map(repr, likely)] or found
        if len(found) > 1:
            raise UsageError(
                f"{self.sheet.place(row)}: '{cell}' for {name} may be the choice "
                f"{' or '.join(map(repr, found))}. Spell it exactly, with an apostrophe before text."
            )
        if found:
            return found[0]
        is_of_numbers = cells.is_numeric(cell) and not any(isinstance(each, str) for each in variable.values)
        return self.numbers.at(row, at) if is_of_numbers else str(cell)

    def other_outputs(self, row: Row) -> dict[str, Any]:
        """Those that nothing depends on, which may be text, or JSON from `lowbudget export`."""
        return {name: self._other(row, at) for name, at in self._others.items() if row.cells[at] is not None}

    def _other(self, row: Row, at: int) -> Any:
        if not isinstance(cell := row.cells[at], str):
            return cell
        if cells.is_numeric(cell):
            return self.numbers.at(row, at)
        try:
            return msgspec.json.decode(cell)
        except msgspec.DecodeError:
            return cell.removeprefix("'")
