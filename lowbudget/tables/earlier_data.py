"""Evaluations that were made elsewhere, as trials of a history. docs/earlier-data.md has the rules."""

import os
import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.region import Region
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial, told_at, with_result
from lowbudget.core.variables import Value
from lowbudget.core.wording import MAX_NAMES, counted, listed, point_text
from lowbudget.store import journal_text, snapshots
from lowbudget.store.journal_lines import TrialLine
from lowbudget.store.residuals import restore
from lowbudget.tables import columns, duplicates, exports, sheets
from lowbudget.tables.earlier_table import EarlierTable
from lowbudget.tables.sheets import Sheet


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
    table = EarlierTable(exports.spread(sheet, space), space, goal)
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


def new_trials(rows: Rows, history: History, besides: Container[int] = ()) -> tuple[list[Trial], list[str]]:
    """The rows that the history lacks, so that giving the same table again adds nothing, and remarks.

    `besides` has the ids of trials that the rows are known not to be.
    """
    if not rows.trials:
        return [], rows.remarks
    moved = _put_on_equalities(rows, history) if history.goal.on_variables else {}
    given = [moved.get(row.id, row) for row in rows.trials]
    noisy = history.goal.noisy or any(
        history.shows_noise(row.measurement) for row in given if row.measurement
    )
    distinct, twice = (given, []) if noisy else duplicates.without_repeats(given)
    known = duplicates.already_in(history, distinct, besides)
    new = [row for row in distinct if row.id not in known]
    trials = [
        Trial(number, row.x, row.space, "data", None, "done", row.measurement, row.outside_values)
        for number, row in enumerate(new, history.last_id + 1)
    ]
    remarks = [
        *rows.remarks,
        *rows.about([row.id for row in twice], "left out as given twice"),
        *rows.about(list(known) if new or noisy else [], "already in the campaign"),
        *rows.about(
            [row.id for row in new if row.id in moved], "put on an equality, missed only by rounding"
        ),
        *_on_outside(rows, [row for row in distinct if row.outside_values is not None]),
        *([] if noisy else _on_disagreeing(rows, new, trials, history)),
    ]
    return [*_completed(distinct, known, history), *trials], remarks


def _put_on_equalities(rows: Rows, history: History) -> dict[int, Trial]:
    return {
        row.id: told_at(row.id, values, row.measurement, history.space)
        for row in rows.trials
        if row.measurement and (values := unrounded(row.values, history)) != row.values
    }


def _completed(rows: list[Trial], known: dict[int, Trial], history: History) -> Iterator[Trial]:
    """Rows that were taken in before the goal named one of their outputs."""
    for row in rows:
        if (old := known.get(row.id)) is None or old.measurement is None or row.measurement is None:
            continue
        if history.fault_in(old.measurement) and not history.fault_in(row.measurement):
            made = replace(row.measurement, seconds=old.seconds, steps=old.measurement.steps)
            yield with_result(old, replace(made, outputs=old.outputs | row.outputs))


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
