"""Whether a filled sheet is this campaign's. Another's can have the same ids, and even the same points."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from secrets import token_hex
from typing import Any

from lowbudget.core.errors import UsageError
from lowbudget.core.history import History
from lowbudget.core.variables import Choice, Value, Variable
from lowbudget.store.files import write_whole
from lowbudget.store.runs import Store
from lowbudget.tables.sheets import Row, Sheet, contents

COLUMN = "lowbudget_campaign"
_CODE = re.compile(r"#([0-9a-f]{8})$", re.IGNORECASE)
_FAR = 0.05
"""Of a variable's range."""
_TYPED_DIGITS = 7


def code_of(store: Store, journal: Path) -> str:
    """What the campaign's sheets are marked with. It is empty before the first."""
    path = _file(store, journal)
    return contents(path).decode(errors="replace").strip() if path.exists() else ""


def mark_for(store: Store, journal: Path, name: str) -> str:
    """The code is drawn by chance, since two stores can hold campaigns that are alike in all else."""
    if not (code := code_of(store, journal)):
        _file(store, journal).parent.mkdir(exist_ok=True)
        write_whole(_file(store, journal), (code := token_hex(4)).encode())
    return f"{name} #{code}"


def _file(store: Store, journal: Path) -> Path:
    return store.root / "sheets" / f"{journal.stem}.txt"


def is_mark(cell: object) -> bool:
    return bool(_CODE.search(str(cell)))


def require_mark(sheet: Sheet, row: Row, mark: object, code: str) -> None:
    if _CODE.findall(str(mark))[-1].lower() != code:
        raise UsageError(
            f"{sheet.place(row)} was handed out by another campaign, '{mark}'. Choose that one with "
            f"problem.name=, optimizer=, seed= or store=. To learn from it here, use ask problem.data=FILE."
        )


def require_own_points(sheet: Sheet, settings: Mapping[int, Sequence[Value]], history: History) -> None:
    """For a sheet without marks. An edit moves a few rows or a little, and is typed with few digits."""
    variables = history.space.variables
    is_alike = [
        len(settings) > 2 and len(set(map(repr, each))) == 1 for each in zip(*settings.values(), strict=True)
    ]
    elsewhere, untyped = 0, 0
    for number, values in settings.items():
        moves = zip(variables, history[number].values, values, is_alike, strict=True)
        far = [run for variable, asked, run, alike in moves if not alike and _is_far(variable, asked, run)]
        elsewhere += 2 * len(far) >= len(variables)
        untyped += any(isinstance(run, float) and float(f"{run:.{_TYPED_DIGITS}g}") != run for run in far)
    if (elsewhere > 2 and 2 * elsewhere > len(settings)) or (untyped and 2 * untyped >= len(settings)):
        raise UsageError(
            f"{sheet.name} has other points than this campaign handed out under those ids. Is it another "
            "campaign's? If each row is as it was run for this one, add correct=true."
        )


def _is_far(variable: Variable, asked: Any, run: Any) -> bool:
    if isinstance(variable, Choice) or None in (asked, run):
        return repr(asked) != repr(run)
    return bool(abs(run - asked) > _FAR * (variable.high - variable.low))
