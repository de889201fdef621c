"""The rows of a table that are no evaluations, although they fill its columns: units, totals and means."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal

from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Choice
from lowbudget.tables import cells
from lowbudget.tables.columns import Columns
from lowbudget.tables.sheets import Row, bare_name

_STATISTIC = (
    r"(sub_?)?totals?|sum|summary|mean|average|avg|median|count|variance|sd|sem|rsd|cv|std|\d\d%"
    r"|(st|std|standard)_?(dev|deviation|err|error)(_[sp])?|\u03c3|summe|gesamt|mittelwert|standardabweichung"
    r"|somme|moyenne|[ée]cart_type|suma|promedio"
)
_AROUND = r"((grand|overall|column|sample|(batch|group|day|round)_\w+?)_)?({})(_((of_)?all|values?|n=)\S*)?"
_IS_STATISTIC = re.compile(_AROUND.format(f"{_STATISTIC}|overall"))
_IS_EXTREME = re.compile(_AROUND.format("(min|max)(imum)?|best|worst|lowest|highest"))
_LAST_ROWS, _TYPED_ROWS = 10, 1000
"""A summary without a known label is looked for in so many last rows, of a table up to so long."""


def units_row(table: Columns, results: Collection[int]) -> set[int]:
    """The number of the first row, if it has no number, no choice and no word for a result."""
    for row in table.sheet.rows[:1]:
        has_number = any(re.match(r"[-+.,]*\d(?!/)", str(cell)) for cell in row.cells)
        has_choice = any(_is_declared(table, row, at) for at in _choices(table))
        has_result = any(
            cells.says_failed(row.cells[at]) or cells.says_not_run(row.cells[at]) for at in results
        )
        if not (has_number or has_choice or has_result):
            return {row.number}
    return set()


def summary_rows(table: Columns, results: Collection[int], doubtful: list[Row]) -> set[int]:
    """The numbers of those `doubtful` rows that sum others up. Raises if a row may be either."""
    rows, suspects = table.sheet.rows, {row.number for row in doubtful}
    always = [at for name, at in table.variables.items() if not table.declared[name].when]
    numeric = [*(at for at in always if at not in _choices(table)), *results]
    labels = {row.number: label for row, label in _labelled(table, results) if row.number in suspects}

    if not labels and len(rows) > _TYPED_ROWS:
        return set()
    numbers = {row.number: [_number(table, row, at) for at in numeric] for row in rows}
    complete = [row for row in rows if not any(map(math.isnan, numbers[row.number]))]
    runs = [row for row in complete if row.number not in labels]
    for row in complete if runs else ():
        if row.number in labels and row.number < runs[-1].number:
            raise UsageError(
                f"{table.sheet.place(row)} is labelled '{labels[row.number]}', so it may be a summary and no "
                "evaluation. Delete the row, or else that word."
            )
    grid = list(zip(*(numbers[row.number] for row in runs if len(rows) <= _TYPED_ROWS), strict=True))
    for count in range(max(3, len(runs) - _LAST_ROWS), len(runs)) if grid else ():
        if runs[count].number in suspects and (name := _statistic(grid, numeric, runs[:count], runs[count])):
            raise UsageError(
                f"{table.sheet.place(runs[count])} holds the {name} of the rows above it. Delete it or, "
                "if it is an evaluation, move it to the top."
            )
    return set(labels)


def _choices(table: Columns) -> dict[int, Choice]:
    return {
        at: each for name, at in table.variables.items() if isinstance(each := table.declared[name], Choice)
    }


def _is_declared(table: Columns, row: Row, at: int) -> bool:
    return not cells.is_gap(row.cells[at]) and bool(cells.chosen(row.cells[at], _choices(table)[at]))


def _number(table: Columns, row: Row, at: int) -> float:
    try:
        return table.numbers.at(row, at)
    except UsageError:
        return math.nan


def _word(cell: object) -> str:
    return bare_name(re.sub(r"[.:*]+", " ", cell)) if isinstance(cell, str) else ""


def _labelled(table: Columns, results: Collection[int]) -> Iterator[tuple[Row, str]]:
    """A note such as `best` may be on a real run, so it counts only beside another row's result."""
    rows, choices = table.sheet.rows, _choices(table)
    found: list[tuple[Row, str]] = []
    for at in set(range(len(table.sheet.header))).difference(results):
        texts = {row.cells[at] for row in rows if isinstance(row.cells[at], str)}
        declared = {each for each in choices[at].values if isinstance(each, str)} if at in choices else set()
        words = {text for text in texts | declared if _is_label(text)}
        own = [(row, cell) for row in rows if isinstance(cell := row.cells[at], str) and cell in words]
        if len(own) < len(rows) and words.isdisjoint(declared):  # or else they are a setting's values
            found += own
    labelled = {row.number for row, _ in found}
    others = [row for row in rows if found and row.number not in labelled]
    values = {
        at: [each for row in others if not math.isnan(each := _number(table, row, at))] for at in results
    }
    ends = {at: (min(each), max(each)) for at, each in values.items() if each}
    for row, label in found:
        if _IS_STATISTIC.fullmatch(_word(label)) or any(_number(table, row, at) in ends[at] for at in ends):
            yield row, label


def _is_label(cell: object) -> bool:
    if not isinstance(cell, str) or re.search(
        r"\d{3}", cell.partition("=")[0]
    ):  # quick, for a column of numbers
        return False
    return bool(_IS_STATISTIC.fullmatch(word := _word(cell)) or _IS_EXTREME.fullmatch(word))


def _statistic(grid: list[tuple[float, ...]], numeric: list[int], above: list[Row], row: Row) -> str:
    """The centre of a design can be a mean by chance, so that counts only in a row that looks different."""
    rest = set(range(len(row.cells))).difference(numeric)
    stands_out = any(all(_kind(each.cells[at]) != _kind(row.cells[at]) for each in above) for at in rest)
    kinds: dict[str, Callable[[Sequence[float]], float]] = {"standard deviation": _deviation} | (
        {"sum": sum, "mean": _mean} if stands_out else {}
    )
    count = len(above)
    for name, of in kinds.items():
        if all(_is_rounded(of(each[:count]), each[count]) for each in grid) and len({*grid[-1][:count]}) > 1:
            return name
    return ""


def _mean(numbers: Sequence[float]) -> float:
    return sum(numbers) / len(numbers)


def _deviation(numbers: Sequence[float]) -> float:
    """That of `statistics` works in fractions, which is slow."""
    return math.dist(numbers, [_mean(numbers)] * len(numbers)) / math.sqrt(len(numbers) - 1)


def _kind(cell: object) -> tuple[bool, bool]:
    return cell is None, cells.is_numeric(cell)


def _is_rounded(exact: float, shown: float) -> bool:
    if not (math.isclose(exact, shown, rel_tol=0.02) and math.isfinite(shown)):
        return False
    return abs(exact - shown) <= 0.51 * 10.0 ** int(Decimal(f"{shown:.12g}").as_tuple().exponent)
