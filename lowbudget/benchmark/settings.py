"""How a run is carried out, and who is told of it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lowbudget.benchmark.cluster.launcher import Launcher
from lowbudget.benchmark.keys import SweepKeys
from lowbudget.campaign.engine import Engine
from lowbudget.components.spec import RunSpec
from lowbudget.core.measurement import Measure
from lowbudget.core.trial import Trial
from lowbudget.store.runs import Store
from lowbudget.system.processes import usable_cores


@dataclass(frozen=True)
class RunSettings(SweepKeys):
    """How runs are carried out: a sweep's keys, and what follows from its config and its runs."""

    store: Store | None = None
    apart: bool = False
    """Whether several runs may be made at the same time."""
    no_inputs: tuple[Path, ...] = ()
    """Files and folders that a program does not read, such as our own configs."""
    launcher: Launcher | None = None

    def workers_for(self, specs: Sequence[RunSpec]) -> int:
        """Runs on a user's problem share the working folder, so they take turns unless the user says so."""
        takes_turns = not self.launcher and any(spec.problem.component.expensive for spec in specs)
        return self.workers or (1 if takes_turns else usable_cores())


class Observer:
    """Is told how a run is going. This one only passes warnings on."""

    def started(self, engine: Engine, optimum: float | None) -> None:
        """Imports are over, and the run's clock is going."""

    def around(self, evaluate: Measure) -> Measure:
        """For a user's function that runs in this very process."""
        return evaluate

    def told(self, trial: Trial) -> None: ...

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=1)
