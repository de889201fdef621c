"""What a journal holds at one moment. Reading it locks nothing, and writes nothing."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec

from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History, steps_paid
from lowbudget.core.space import Space
from lowbudget.core.steps import note_report
from lowbudget.core.trial import Trial
from lowbudget.store import residuals
from lowbudget.store.files import contents
from lowbudget.store.journal_lines import (
    Complete,
    HintsLine,
    Line,
    Pause,
    Refund,
    ReportLine,
    SettingsLine,
    TrialLine,
)
from lowbudget.store.journal_text import parse
from lowbudget.usercode.hints import Hints


@dataclass(eq=False)
class Snapshot:
    """What a journal's lines add up to."""

    path: Path
    settings: SettingsLine | None = None
    hints: Hints | None = None
    """`None` if they are not known."""
    trials: dict[int, TrialLine] = field(default_factory=dict)
    reports: dict[int, list[ReportLine]] = field(default_factory=dict)
    made_under: dict[int, str] = field(default_factory=dict)
    """By id, the run whose settings were in force when a trial got its value."""
    campaign_runs: set[str] = field(default_factory=set)
    """The ids of the runs that have gone on with it as a campaign."""
    order: list[str] = field(default_factory=list)
    """The names of the variables when the first trial was asked for."""
    last_id: int = 0
    clock: float = 0.0
    complete: bool = False
    is_damaged: bool = False

    def note(self, line: Line) -> None:
        match line:
            case TrialLine():
                self.trials[line.id], self.complete = line, False
                self.last_id, self.clock = max(self.last_id, line.id), max(self.clock, line.clock)
                if line.is_told:
                    self.made_under.setdefault(
                        line.id, self.settings.own_id if self.settings else self.path.stem
                    )
                elif line.state == "pending":  # It begins at its first step.
                    self.reports.pop(line.id, None)
            case ReportLine():
                self.reports.setdefault(line.id, []).append(line)
            case SettingsLine():
                self.order = self.order if self.trials else line.space["names"]
                self.settings, self.complete = line, False
                self.campaign_runs.update([line.run_id] * line.is_campaign)
            case HintsLine():
                self.hints = (self.hints or Hints()).updated(line.hints)
            case Refund():
                self.trials = {key: each for key, each in self.trials.items() if key not in line.ids}
                self.last_id = max([self.last_id, *line.ids])
            case Pause():
                for each in self.pending:
                    self.trials[each.id] = msgspec.structs.replace(each, attempts=max(0, each.attempts - 1))
            case Complete():
                self.complete = True

    @property
    def time(self) -> float:
        """When it last went on under new settings."""
        return self.settings.time if self.settings else 0.0

    @property
    def told(self) -> list[TrialLine]:
        return [trial for trial in self.trials.values() if trial.is_told]

    @property
    def pending(self) -> list[TrialLine]:
        return [trial for trial in self.trials.values() if trial.state == "pending" or trial.apart]

    @property
    def paid(self) -> int:
        """The evaluations that count against the budget."""
        return sum(trial.origin != "data" for trial in self.told)

    @property
    def spent(self) -> int:
        """What those have cost, in whole evaluations and rounded up."""
        whole = (self.settings and self.settings.goal.get("steps")) or 1
        steps = sum(steps_paid(whole, each.steps, each.error) for each in self.told if each.origin != "data")
        return -(-steps // whole)

    def is_reordered(self, now: SettingsLine) -> bool:
        """Whether a function that takes its variables in order would now get them in another."""
        names = now.space["names"]
        return now.by_position and self.order != names and set(self.order) == set(names)

    def inherited(self, own_id: str) -> list[TrialLine]:
        """The evaluations that the run with this id did not make itself."""
        return [trial for trial in self.told if trial.origin == "data" or self.made_under[trial.id] != own_id]

    def trial(self, trial_id: int, space: Space) -> Trial:
        trial = self.trials[trial_id].trial(space)
        for line in self.reports.get(trial_id, ()):
            note_report(trial, line.step, line.numbers)
        return trial

    def history(self, space: Space, goal: Goal) -> History:
        history = History(space, goal)
        history.last_id = self.last_id
        for trial_id, line in sorted(self.trials.items()):
            if line.fits(space):
                history.put(self.trial(trial_id, space))
        if goal.residuals:
            residuals.restore(self.path, history)
        return history


def read(path: Path) -> Snapshot:
    parsed = parse(path, contents(path))
    snapshot = Snapshot(path, is_damaged=bool(parsed.damaged))
    for line in parsed.lines:
        snapshot.note(line)
    return snapshot


def read_all(paths: Iterable[Path]) -> list[Snapshot]:
    """If one cannot be read, its own run will say why."""
    found = []
    for path in paths:
        with suppress(UsageError):
            found.append(read(path))
    return found


def in_folder(folder: Path, prefix: str = "") -> list[Snapshot]:
    return read_all(sorted(folder.glob(f"{prefix}[!.]*.jsonl")))


def old_names(path: Path) -> Iterator[Path]:
    """Those under which the campaigns are kept that have made way for another in a journal."""
    return (path.with_name(f"{path.name}.{number}.old") for number in count(1))


def set_aside(path: Path) -> list[Path]:
    """The latest first."""
    found = path.parent.glob(f"{glob.escape(path.name)}.*.old")
    numbered = (each for each in found if each.name[len(path.name) + 1 : -len(".old")].isdecimal())
    return sorted(numbered, key=lambda each: -each.stat().st_mtime_ns)
