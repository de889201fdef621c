"""What a sweep tells whoever is watching it."""

import sys

from lowbudget.components.spec import RunSpec
from lowbudget.core.record import Record
from lowbudget.store.runs import Place


class Listener:
    """This one only prints what it is asked to."""

    def started(self, spec: RunSpec) -> None:
        """A run is about to be handed to a worker."""

    def finished(self, record: Record, place: Place) -> None:
        """A run has ended, well or badly, and is stored."""

    def progressed(self) -> None:
        """Called several times a second."""

    def say(self, text: str) -> None:
        print(text, flush=True)

    def warn(self, text: str) -> None:
        print(f"Warning: {text}", file=sys.stderr, flush=True)
