"""What a sweep tells whoever is watching it."""

from collections.abc import Sequence
from typing import Protocol

from lowbudget.core.record import Record
from lowbudget.execution.sweep.supervisor import Flight
from lowbudget.store.runs import Place


class Listener(Protocol):
    def finished(self, record: Record, place: Place) -> None:
        """A run has ended, well or badly, and is stored."""

    def progressed(self, flights: Sequence[Flight]) -> None:
        """Called several times a second, with the runs in flight on this machine."""

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...
