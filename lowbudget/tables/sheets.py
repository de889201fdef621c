"""Tables as people save them: CSV in any common encoding and dialect, xlsx, Parquet, or a DataFrame."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lowbudget.core.errors import UsageError, describe
from lowbudget.core.limits import MAX_ROWS
from lowbudget.core.variables import Value
from lowbudget.core.wording import FORMULA_STARTS, listed
from lowbudget.store import files

# Left to choose among all encodings, the library takes a short Western table for Chinese or Baltic.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_BETWEEN_ALIGNED = (r"\s{2,}", r"\s+(?![\s(\[])")
_UNIT = re.compile(r"(?<=\S)\s*(\(.*\)|\[.*\]|\s/\s.*)\s*$", re.DOTALL)
_MAX_TITLE_ROWS = 100
_CONVERTED = re.compile(r"\s*[\d.(][\d\s.,:/%e+)-]*|true|false", re.IGNORECASE)
"""Text that a spreadsheet would turn into a number, a date or a boolean."""


class Percentage(float):
    """A number that a workbook shows as a hundred times as much."""


class Row(NamedTuple):
    number: int
    """As the user sees it: a file's rows count from 1, and a DataFrame's from 0."""
    cells: list[Any]


@dataclass(frozen=True)
class Sheet:
    """The rows under a header that are not empty, each as long as the header. An empty cell is `None`."""

    name: str
    header: list[str]
    rows: list[Row]
    separator: str = ""
    has_more: bool = False
    """Whether the file holds anything else, such as a title or another worksheet."""

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}" if row.number >= 0 else self.name


def plain_name(text: object) -> str:
    """A column's name without what people vary: letter case, spaces, and the guard against formulas."""
    return _plain(str(text))


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    words = unicodedata.normalize("NFKC", text).strip().strip("'\"\ufeff#").casefold()
    return re.sub(r"[\s_-]+", "_", words.strip())


def bare_name(text: object) -> str:
    """Also without its unit, as in `Temperature (°C)`, `yield [%]` or `time / s`."""
    return plain_name(_UNIT.sub("", unicodedata.normalize("NFKC", str(text)[:200])))


def contents(path: Path) -> bytes:
    return files.contents(path.expanduser())


def from_bytes(name: str, data: bytes, expected: Collection[str]) -> Sheet:
    """The header is the row that has the most of the `expected` names."""
    names = set(map(plain_name, expected))
    if data.startswith(b"PAR1"):
        return _from_parquet(name, data)
    if data.startswith(b"PK\x03\x04"):
        return _from_workbook(name, data, names)
    return _from_text(name, data, names)


def from_frame(table: Any, name: str = "The table") -> Sheet:
    """From a DataFrame, or from what makes one, such as a list of dicts."""
    import pandas as pd

    try:
        frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, dtype=object)
    except (TypeError, ValueError):
        raise UsageError(
            f"data must be a file's name, a DataFrame or a list of dicts, not {table!r:.80}."
        ) from None
    if levels := [level for level in frame.index.names if level and level not in frame]:
        frame = frame.reset_index(levels)
    if frame.index.dtype.kind == "O" and frame.index.nlevels == 1:  # it may have a label such as Total
        frame = frame.reset_index(names="", allow_duplicates=True)
    header = [
        "_".join(filter(None, map(str, each))) if isinstance(each, tuple) else str(each) for each in frame
    ]
    cells = frame.to_numpy(object, copy=True)
    cells[pd.isna(cells)] = None
    return Sheet(name, header, _filled(name, map(Row, range(len(cells)), cells.tolist()), len(header)))


def _from_parquet(name: str, data: bytes) -> Sheet:
    import pandas as pd

    try:
        table = pd.read_parquet(io.BytesIO(data))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {name} as Parquet: {describe(error)}") from error
    return from_frame(table, name)


def _from_workbook(name: str, data: bytes, names: set[str]) -> Sheet:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which hold no values
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # a damaged archive can raise anything
        raise UsageError(f"Cannot read {name} ({describe(error)}). Save it as xlsx or CSV.") from error
    pages = {
        page.title: [Row(number, list(map(_value_of, cells))) for number, cells in enumerate(page.rows, 1)]
        for page in book.worksheets
    }
    scores = {title: _header_in(rows, names)[0] for title, rows in pages.items()}
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        raise UsageError(
            f"{name} has such a table on several worksheets: {listed(best)}. Save the one you mean by itself."
        )
    return _under_header(name, pages.pop(best[0]), names, "", has_more=any(pages.values()))


def _value_of(cell: Any) -> Any:
    is_percentage = type(cell.value) in (int, float) and re.search(r"[0#] ?%", cell.number_format)
    return Percentage(cell.value) if is_percentage else cell.value


def _from_text(name: str, data: bytes, names: set[str]) -> Sheet:
    import charset_normalizer

    # Numbers look like noise to it, so no reading is ruled out for that, and valid UTF-8 goes first.
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=100)
    decoded = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise UsageError(
            f"{name} is not a table that lowbudget can read. Save it as xlsx, or as CSV in UTF-8."
        )
    scores = {each: _header_in(_split(name, text, each, False), names)[0] for each in _SEPARATORS}
    separator = max(scores, key=scores.__getitem__)
    if not scores[separator] and (aligned := _from_aligned(name, text, names)):
        return aligned
    return _under_header(name, list(_split(name, text, separator, True)), names, separator)


def _from_aligned(name: str, text: str, names: set[str]) -> Sheet | None:
    """Spaces do not show where a cell is empty, so each row must be full."""
    lines = [line.strip().lstrip("# ") for line in text.splitlines()]
    readings = [
        [
            Row(number, re.split(between, line))
            for number, line in enumerate(lines, 1)
            if re.search(r"\w", line)
        ]
        for between in _BETWEEN_ALIGNED
    ]
    best = max(_header_in(rows, names)[0] for rows in readings)
    fault = ""
    for rows in readings:
        score, at = _header_in(rows, names)
        if score == best > 0 and not any(re.search(r"\w[,;]\w", cell) for cell in rows[at].cells):
            width = len(rows[at].cells)
            if not (odd := next((row for row in rows[at:] if len(row.cells) != width), None)):
                return _under_header(name, rows, names, " ")
            fault = f"row {odd.number} has {len(odd.cells)} cells, but the header has {width}"
    if fault:
        raise UsageError(f"{name} has its columns aligned with spaces, and {fault}. Save it as CSV.")
    return None


def _split(name: str, text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text.rstrip("\x1a"), newline=None)
    number = 0
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
            yield Row(number := number + 1, cells)
    except csv.Error as error:
        if strict:
            raise UsageError(
                f"{name}, row {number + 1} is not valid CSV: {error}. Look for a stray quotation mark."
            ) from None


def _header_in(rows: Iterable[Row], names: set[str]) -> tuple[int, int]:
    """How many of the names the likeliest header has, and its position."""
    first = islice(rows, _MAX_TITLE_ROWS + 1)
    found = (
        (row, {as_name(cell) for cell in row.cells for as_name in (plain_name, bare_name)}) for row in first
    )
    scores = [(len(names & own), any(row.cells)) for row, own in found] or [(0, False)]
    return max(scores)[0], scores.index(max(scores))


def _with_one_header(rows: list[Row]) -> list[Row]:
    """Optuna's table with `multi_index` has `params` in one row, and the names in the next."""
    if len(rows) < 2 or not {"number", "params"} <= set(rows[0].cells):
        return rows
    names, group = [], ""
    for upper, lower in zip(rows[0].cells, rows[1].cells, strict=False):
        group = upper or group  # a workbook merges equal cells
        names.append("_".join(str(each) for each in (group, lower) if each not in (None, "")))
    return [Row(rows[1].number, names), *rows[2:]]


def _under_header(
    name: str, rows: list[Row], names: set[str], separator: str, has_more: bool = False
) -> Sheet:
    if not any(any(row.cells) for row in rows):
        raise UsageError(f"{name} is empty.")
    rows = _with_one_header(rows)
    at = _header_in(rows, names)[1]
    header, body = rows[at].cells, [row for row in rows[at + 1 :] if row.cells != rows[at].cells]
    is_even = all(len(row.cells) != len(header) for row in body)
    for row in body:
        surplus = row.cells[len(header) :]
        if any(map(str.strip, surplus)) or (separator == "," and surplus and any(row.cells) and not is_even):
            raise UsageError(
                f"{name}, row {row.number} has {len(row.cells)} cells, but the header has {len(header)}. "
                "Give each column a name. If a number has a decimal comma, write it with a point."
            )
    return Sheet(
        name,
        [str(_cell(each) or "") for each in header],
        _filled(name, body, len(header)),
        separator,
        has_more or any(any(row.cells) for row in rows[:at]),
    )


def _filled(name: str, rows: Iterable[Row], width: int) -> list[Row]:
    padded = (Row(row.number, [*map(_cell, row.cells), *[None] * width][:width]) for row in rows)
    filled = (row for row in padded if any(cell is not None for cell in row.cells))
    if len(kept := list(islice(filled, MAX_ROWS + 1))) > MAX_ROWS:
        raise UsageError(
            f"{name} is past the limit of {MAX_ROWS:,} rows. Give the best or the latest of them."
        )
    return kept


def _cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip() or None
    return cell.tolist() if hasattr(cell, "tolist") else cell


def as_file(rows: Sequence[Sequence[Value]], suffix: str) -> bytes:
    """A sheet to fill in, as xlsx or else as CSV. Text stays text in a spreadsheet."""
    if suffix.lower() == ".xlsx":
        return _as_workbook(rows)
    text = io.StringIO()
    separator = "\t" if suffix.lower() == ".tsv" else ","
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    # Without a byte order mark, Excel misreads all but ASCII.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _guarded(cell: Value) -> Value:
    is_at_risk = isinstance(cell, str) and (cell.startswith(FORMULA_STARTS) or _CONVERTED.fullmatch(cell))
    return f"'{cell}" if is_at_risk else cell


def _as_workbook(rows: Sequence[Sequence[Value]]) -> bytes:
    import openpyxl

    book, file = openpyxl.Workbook(), io.BytesIO()
    page = book.active
    for row in rows:
        page.append(row)
    for cell in (cell for row in page for cell in row if isinstance(cell.value, str)):
        cell.data_type, cell.quotePrefix = "s", True
    book.save(file)
    return file.getvalue()
