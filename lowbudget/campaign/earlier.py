"""Evaluations that were made elsewhere, as trials of a history."""

import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History, Trial
from lowbudget.core.measurement import understood
from lowbudget.core.space import Space
from lowbudget.core.wording import counted
from lowbudget.store import journal
from lowbudget.store.journal_lines import TrialLine


@dataclass(frozen=True)
class Rows:
    """A table's evaluations, and what the user should know of its other rows."""

    lines: list[TrialLine] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def read(source: Any, space: Space, goal: Goal) -> Rows:
    """From a journal, a CSV file or a DataFrame."""
    if source is None:
        return Rows()
    if isinstance(source, str | Path) and ".jsonl" in Path(source).suffixes:
        lines = journal.read(Path(source).expanduser()).told
        if not all(line.fits(space) for line in lines):
            raise UsageError(f"The evaluations in {source} have other variables.")
        return Rows(lines)
    import pandas as pd

    table = (
        pd.read_csv(source, float_precision="round_trip")
        if isinstance(source, str | Path)
        else pd.DataFrame(source)
    )
    table = table.rename(columns=lambda name: str(name).removeprefix("x.").removeprefix("y."))
    names = list(space.named([None] * space.dim))
    outputs = [
        name
        for name in (goal.objective, *(n for each in goal.on_outputs for n in each.names))
        if name and name not in names
    ]
    if missing := [name for name in (*names, *(outputs or ["value"])) if name not in table]:
        raise UsageError(f"The table has no column '{missing[0]}'.")
    lines = []
    for row in table.to_dict("records"):
        made = understood({name: row[name] for name in outputs} if outputs else row["value"])
        values = [row[name] for name in names]
        lines.append(
            TrialLine.of(Trial(0, space.point(values), space, state="done", made=made, given=values))
        )
    return Rows(lines)


def new_trials(rows: Rows, history: History) -> tuple[list[Trial], list[str]]:
    """The rows that the history lacks, so that giving the same table again adds nothing."""
    if not rows.lines:
        return [], rows.remarks
    had = Counter(map(_content, history.told))
    trials: list[Trial] = []
    for trial in (line.trial(history.space) for line in rows.lines):
        had[_content(trial)] -= 1
        if had[_content(trial)] < 0:
            trial.id, trial.origin, trial.memo = history.last_id + len(trials) + 1, "data", None
            trials.append(trial)
    outside = sum(trial.given is not None for trial in trials)
    remark = f"{counted(outside, 'row')} of the data lie outside the bounds, and cannot be recommended."
    return trials, rows.remarks + [remark] * bool(outside)


def _content(trial: Trial) -> str:
    return repr((trial.values, trial.made and trial.made.value, trial.outputs))


def warn_of(remarks: list[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)
