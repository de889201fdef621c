"""How a run is carried out, and who is told of it."""

import warnings
from pathlib import Path
from typing import NamedTuple

from lowbudget.benchmark.cluster.launcher import Launcher
from lowbudget.campaign.campaign import Campaign
from lowbudget.core.history import Trial
from lowbudget.core.limits import MAX_ERRORS
from lowbudget.core.measurement import Measure
from lowbudget.store.runs import Store


class RunSettings(NamedTuple):
    """How runs are carried out. Nothing here changes the result of a run that succeeds."""

    timeout: float | None = None
    max_errors: int | None = MAX_ERRORS
    store: Store | None = None
    force: bool = False
    reuse: bool = False
    apart: bool = False
    """Whether several runs may be made at the same time."""
    no_inputs: tuple[Path, ...] = ()
    """Files and folders that a program does not read, such as our own configs."""
    launcher: Launcher | None = None


class Observer:
    """Is told how a run is going. This one only passes warnings on."""

    def started(self, campaign: Campaign, optimum: float | None) -> None:
        """Imports are over, and the run's clock is going."""

    def around(self, evaluate: Measure) -> Measure:
        """For a user's function that runs in this very process."""
        return evaluate

    def told(self, trial: Trial) -> None: ...

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=1)
