"""The residuals of a fit in a sheet: a list in one cell, or a column for each."""

import math
import re
from contextlib import suppress

from lowbudget.core.errors import EvaluationError, UsageError
from lowbudget.core.residuals import as_vector, list_in
from lowbudget.tables import cells
from lowbudget.tables.sheets import Row

COLUMN = "residuals"


def gathered(
    numbers: cells.Numbers, free: dict[int, str], name: str | None, at: int | None, sums: int | None
) -> int | None:
    """The column that has each row's residuals from now on, or else what it has in the column `sums`.

    They are a list in the column `at`, or stand in numbered columns, which are then no longer `free`.
    """
    numbered = re.compile(
        rf"(?:y\.)?(?:residuals?|{re.escape(name or COLUMN)})[ _\[]?(\d+)\]?", re.IGNORECASE
    )
    found = [(int(match[1]), each) for each, head in free.items() if (match := numbered.fullmatch(head))]
    if len(dict(found)) < len(found):
        raise UsageError(f"{numbers.sheet.name} has two columns for one residual. Keep only one.")
    own = [each for _, each in sorted(found)]
    for each in own:
        del free[each]
    if (target := next((each for each in (at, sums, *own) if each is not None), None)) is None:
        return None
    for row in numbers.sheet.rows:
        listed = None if at is None else row.cells[at]
        if cells.is_numeric(listed):
            raise _one_number(numbers, row, listed)
        given = [listed, _joined(numbers, row, own), None if sums is None else row.cells[sums]]
        row.cells[target] = next((each for each in given if not cells.is_no_result(each)), None)
    return target


def _joined(numbers: cells.Numbers, row: Row, own: list[int]) -> object:
    typed = [row.cells[at] for at in own]
    if any(map(cells.says_failed, typed)):
        return "failed"
    if not any(map(cells.is_numeric, typed)):
        return next(iter(typed), None)
    if gaps := [at for at in own if cells.is_no_result(row.cells[at])]:
        raise UsageError(
            f"{numbers.sheet.place(row)} has some residuals, but no {numbers.sheet.header[gaps[0]]}."
        )
    return [numbers.at(row, at) for at in own]


def read(numbers: cells.Numbers, row: Row, at: int, takes_sums: bool) -> list[float] | float:
    """With `takes_sums`, one number is the sum of squares."""
    cell = row.cells[at]
    if cells.is_numeric(cell):
        if not takes_sums or (number := numbers.at(row, at)) < 0:
            raise _one_number(numbers, row, cell)
        return number
    with suppress(EvaluationError):
        vector = as_vector(list_in(cell.removeprefix("'")) if isinstance(cell, str) else cell)
        if len(vector):
            return [float(each) if math.isfinite(each) else math.nan for each in vector]
    raise UsageError(
        f"{numbers.sheet.place(row)}: {cell!r:.80} is no list of residuals. Write them as [0.1, -0.3], with "
        "decimal points, or in the columns residual_1, residual_2 and so on."
    )


def _one_number(numbers: cells.Numbers, row: Row, cell: object) -> UsageError:
    return UsageError(
        f"{numbers.sheet.place(row)}: {cell} is one number, but a fit needs its residuals, as in [0.1, -0.3]."
    )
