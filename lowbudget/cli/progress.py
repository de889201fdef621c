"""A sweep as it goes: a bar on a terminal, plain lines in a log file, and failures as they happen."""

import time
from contextlib import suppress

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.cli import terminal
from lowbudget.components.spec import describe_record
from lowbudget.core.record import Record
from lowbudget.core.wording import duration
from lowbudget.store.runs import Contents, Place

_LINE_SECONDS = 15.0
_SHOWN_FAILURES = 20


class Display(Listener):
    """Listens to a sweep, and keeps the runs that have `ended`. A campaign says each evaluation itself."""

    def __init__(self, total: int, is_campaign: bool) -> None:
        self.ended = Contents()
        self._total, self._is_campaign, self._failed = total, is_campaign, 0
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
            disable=is_campaign or not console.is_terminal,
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
        self.ended.note(record, place)
        if record.status != "done" and not self._is_campaign:
            self._failed += 1
            if self._failed <= _SHOWN_FAILURES:
                cause = str(record.error).splitlines()[0]
                terminal.say(f"{record.status}: {describe_record(record)}: {cause}", "red")

    def progressed(self) -> None:
        ended, failures = len(self.ended.records), f", {self._failed:,} failed" if self._failed else ""
        if not self._bar.disable:
            self._bar.update(self._task, completed=ended, description=f"runs{failures}", refresh=True)
        elif not self._is_campaign and time.monotonic() - self._last_line > _LINE_SECONDS:
            self._last_line = time.monotonic()
            terminal.say(
                f"{ended:,} of {self._total:,} runs after {duration(self._last_line - self._began)}{failures}"
            )

    def say(self, text: str) -> None:
        terminal.say(text)
