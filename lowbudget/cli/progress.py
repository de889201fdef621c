"""A sweep as it goes: a bar on a terminal, plain lines in a log file, and failures as they happen."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from lowbudget.cli import terminal
from lowbudget.core.record import Record
from lowbudget.core.space import Array
from lowbudget.core.spec import RunSpec, describe_record
from lowbudget.core.trace import Note
from lowbudget.core.wording import counted, duration, evaluation_line
from lowbudget.execution.sweep.supervisor import Flight
from lowbudget.store.runs import Contents, Place

_LINE_SECONDS = 15.0
_SHOWN_FAILURES = 20


class Display:
    """Listens to a sweep, and adds its runs to `contents`. Of a `single` run it shows each evaluation."""

    def __init__(self, total: int, contents: Contents, single: RunSpec | None) -> None:
        self.ended: set[str] = set()
        self._total, self._contents, self._single = total, contents, single
        self._failed = self._shown_evaluations = 0
        self._told_of_replay = False
        self._began = self._last_line = time.monotonic()
        columns = (
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
        )
        console = terminal.console()
        self._bar = Progress(
            *columns,
            console=console,
            auto_refresh=False,
            transient=True,
            disable=bool(single) or not console.is_terminal,
        )
        self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> "Display":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            with suppress(OSError):  # the terminal has closed
                self._bar.stop()

    def finished(self, record: Record, place: Place) -> None:
        self._contents.note(record, place, supersede=True)
        self.ended.add(record.run_id)
        if self._single:
            result = self._contents.result(record.run_id)
            self._show_evaluations(
                self._single, result.values, result.points, result.details.notes, ended=True
            )
        elif record.status != "done":
            self._failed += 1
            if self._failed <= _SHOWN_FAILURES:
                cause = str(record.error).splitlines()[0]
                terminal.say(f"{record.status}: {describe_record(record)}: {cause}", "red")

    def progressed(self, flights: Sequence[Flight]) -> None:
        failures = f", {self._failed:,} failed" if self._failed else ""
        if self._single:
            for flight in flights:
                trace = flight.trace
                if flight.started and flight.started.replayed and not self._told_of_replay:
                    self._told_of_replay = True
                    terminal.say(
                        f"Replaying {counted(flight.started.replayed, 'evaluation')} from the journal."
                    )
                self._show_evaluations(self._single, trace.values, trace.points, trace.notes, ended=False)
        elif not self._bar.disable:
            self._bar.update(
                self._task, completed=len(self.ended), description=f"runs{failures}", refresh=True
            )
        elif time.monotonic() - self._last_line > _LINE_SECONDS:
            self._last_line = time.monotonic()
            elapsed = duration(self._last_line - self._began)
            terminal.say(f"{len(self.ended):,} of {self._total:,} runs after {elapsed}{failures}")

    def _show_evaluations(
        self, spec: RunSpec, values: Array, points: Array | None, notes: list[Note], ended: bool
    ) -> None:
        errors = {note.evaluation: note.text.splitlines()[0] for note in notes if note.kind == "failure"}
        names = spec.problem.component.space.names
        for index in range(self._shown_evaluations, len(values)):
            failed = not math.isfinite(values[index])
            if failed and index + 1 not in errors and index + 1 == len(values) and not ended:
                return  # its cause is on its way
            error = errors.get(index + 1, "no valid value") if failed else ""
            point = [] if points is None else points[index]
            terminal.say(evaluation_line(index + 1, spec.budget, point, names, values[index], error))
            self._shown_evaluations = index + 1

    def say(self, text: str) -> None:
        terminal.say(text)

    def warn(self, text: str) -> None:
        terminal.warn(text)
