"""What a cell of a sheet means: a number, however it is written, or one of several choices."""

import ast
import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Choice, Value, is_number
from lowbudget.tables.sheets import Percentage, Row, Sheet, plain_name

_GAPS = {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "none", "null"}
_NOT_RUN = re.compile(
    r"pending|to_?do|tb[acdm]|planned|queued|scheduled|waiting|running|in_progress|skipped|missing"
    r"|not_(yet_)?(run|done|measured|tested|started|available)(_yet)?|not_yet|n\.?d\.?|[?.]+"
)
_WORDS: dict[str, Value] = {
    "true": True,
    "yes": True,
    "false": False,
    "no": False,
    "none": None,
    "null": None,
}
_THOUSANDS = {".": "[, '\u2019]", ",": "[. '\u2019]"}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(((\d+|[1-9]\d?\d?({between}\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf|infinity)"
    )
    for mark, between in _THOUSANDS.items()
}
"""For each decimal mark, the numbers that are written with it."""


def is_gap(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and cell.casefold() in _GAPS)


def says_not_run(cell: Any) -> bool:
    return isinstance(cell, str) and not cell[-1:].isdigit() and bool(_NOT_RUN.fullmatch(plain_name(cell)))


def is_no_result(cell: Any) -> bool:
    return is_gap(cell) or says_not_run(cell)


def says_failed(cell: Any) -> bool:
    return isinstance(cell, str) and cell.casefold() in ("failed", "fail")


def is_numeric(cell: Any) -> bool:
    return is_number(cell) or (isinstance(cell, str) and bool(_readings(cell)))


class Numbers:
    """Reads a sheet's numbers. Its other cells decide what 1,234 means, or else that is refused."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    def at(self, row: Row, column: int) -> float:
        if type(cell := row.cells[column]) is float:
            return cell
        if isinstance(cell, Percentage) and "%" in self.sheet.header[column]:
            raise UsageError(
                f"{self.sheet.place(row)}: the percentage for {self.sheet.header[column]} may mean "
                f"{cell:g} or {100 * cell:g}. Format the column as plain numbers."
            )
        if isinstance(cell, int | float) or is_number(cell):
            return float(cell)
        readings = _readings(cell) if isinstance(cell, str) else {}
        if len(numbers := set(readings.values())) == 1:
            return numbers.pop()
        subject = f"{self.sheet.place(row)}: '{cell}' for {self.sheet.header[column]}"
        if not readings:
            raise UsageError(
                f"{subject} is not a number. Write one without a unit. Leave a result empty if the row has "
                "not been run, and write failed only if it was run and gave none."
            )
        if mark := self._decimal_mark("," if "," in cell else ".", column):
            return readings[mark]
        small, large = sorted(numbers, key=abs)
        raise UsageError(
            f"{subject} may mean {small:g} or {large:.0f}. Write {cell}0 for the first, or {large:.0f}."
        )

    def _decimal_mark(self, own: str, column: int) -> str | None:
        """Thousands are the bolder reading, so they need a cell in the same column that surely has them."""
        marks, with_thousands = self._evidence[column]
        if len(marks) == 1 and marks == with_thousands:
            return next(iter(marks))
        usual = {"."} if self.sheet.separator != ";" else set()
        return (
            own if (marks or set().union(*(each for each, _ in self._evidence)) or usual) == {own} else None
        )

    @cached_property
    def _evidence(self) -> list[tuple[set[str], set[str]]]:
        return [_marks_in(column) for column in zip(*(row.cells for row in self.sheet.rows), strict=True)]


def _marks_in(cells: Iterable[Any]) -> tuple[set[str], set[str]]:
    """The decimal marks of the numbers that can be read in only one way, and of those with thousands."""
    marks, with_thousands = set(), set()
    for cell in cells:
        if isinstance(cell, str) and len(readings := _readings(cell)) == 1:
            (mark,) = readings
            marks.add(mark)
            if ("," if mark == "." else ".") in cell:
                with_thousands.add(mark)
    return marks, with_thousands


@lru_cache(maxsize=1024)
def _readings(cell: str) -> dict[str, float]:
    """The number under each decimal mark that fits it."""
    text = re.sub(r"\s", " ", re.sub("[\u2212\u2013]", "-", cell)).removeprefix("'").lower()
    return {
        mark: float(re.sub(_THOUSANDS[mark], "", text).replace(",", "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(text)
    }


def chosen(cell: Any, choice: Choice) -> list[Value]:
    """The choices that a cell may stand for, by the strictest reading that finds any."""
    if not isinstance(cell, str):
        exact = [] if math.isnan(at := choice.number(cell)) else [choice.value(at)]
        exact += [""] * (cell is None and "" in choice.values)
        return exact or chosen("" if cell is None else str(cell), choice)
    texts = [each for each in choice.values if isinstance(each, str)]
    bare = cell.removeprefix("'")
    if bare != cell and bare in texts and cell not in texts:
        return [bare]
    if spelled := [each for each in choice.values if str(each).strip() == cell]:
        return spelled
    if bare.startswith(("[", "(")) and (listed := _lists_in(bare, choice)):
        return listed
    if cell.startswith('"'):  # `lowbudget export` writes a column of mixed types as JSON
        return [each for each in texts if msgspec.json.encode(each).decode() == cell]
    if alike := [each for each in texts if _folded(each) == _folded(bare)]:
        return list(alike)
    numbers = set(_readings(bare).values())
    meant = [*numbers, *([_WORDS[bare.lower()]] if bare.lower() in _WORDS else [None] * is_gap(bare))]
    typed = [choice.value(at) for each in meant if not math.isnan(at := choice.number(each))]
    return typed or [each for each in choice.values if _is_converted(each, numbers)]


def _lists_in(text: str, choice: Choice) -> list[Value]:
    """As JSON has a list, or as Python prints a list or a tuple."""
    for read in (msgspec.json.decode, ast.literal_eval):
        with suppress(msgspec.DecodeError, SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            if not math.isnan(at := choice.number(read(text))):
                return [choice.value(at)]
    return []


def _is_converted(value: Value, numbers: set[float]) -> bool:
    """A spreadsheet makes 7 of the text 007, and people write 1 for true."""
    if isinstance(value, str):
        return not numbers.isdisjoint(_readings(value).values())
    return isinstance(value, bool) and value in numbers


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
