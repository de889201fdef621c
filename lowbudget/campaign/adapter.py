"""The adapter that turns an optimizer with a loop of its own into one that hands out a point at a time."""

import threading
import traceback
from collections.abc import Callable
from typing import cast

import numpy as np
from greenlet import getcurrent, greenlet

from lowbudget.components.contracts import Optimizer
from lowbudget.core.errors import OptimizerError, describe
from lowbudget.core.objective import Objective, Stop, View
from lowbudget.core.seeds import Stream, generator
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial

STOPPED_EARLY = "the optimizer stopped early"
"""The cause of a restart that no exception led to."""
MAX_IDLE_ATTEMPTS = 3


class LoopAdapter:
    """Runs `optimizer.minimize` in a greenlet, which pauses in each call of the objective.

    With a `start`, it begins from that trial, on what is left of the budget.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        view: View,
        seed: int,
        start: Trial | None,
        on_restart: Callable[[str, str], None],
    ) -> None:
        self.objective = Objective(view, self._pause, start)
        self.awaited = 0
        """The id of the trial that answers its latest point."""
        self._optimizer, self._seed, self._on_restart = optimizer, seed, on_restart
        self._stream = (view.history.spent,) if view.history.spent or start else ()
        self._greenlet, self._thread = greenlet(self._run), threading.get_ident()

    @property
    def can_go_on(self) -> bool:
        """A greenlet cannot be resumed from another thread."""
        return not self._greenlet.dead and self._thread == threading.get_ident()

    def next_point(self) -> Array:
        self._greenlet.parent = getcurrent()
        if self._greenlet:
            return self._greenlet.switch(self.objective.history[self.awaited])
        return self._greenlet.switch()

    def close(self) -> None:
        """Give the optimizer its last value, if there is one, and let it end."""
        if self._greenlet:
            history = self.objective.history
            self.objective.close()
            self._greenlet.parent = getcurrent()
            if self.awaited in history and self.awaited not in history.pending:
                self._greenlet.switch(history[self.awaited])
            else:
                self._greenlet.throw(Stop)

    def _pause(self, x: Array) -> Trial:
        if getcurrent() is not self._greenlet:
            raise RuntimeError("the objective must be called in the thread that the optimizer was started in")
        self.awaited = 0
        return cast(greenlet, self._greenlet.parent).switch(x)

    def _run(self) -> None:
        """Restart the optimizer until the budget is gone."""
        np.seterr(all="ignore")  # This holds for our greenlet alone.
        objective, idle = self.objective, 0
        while True:
            before, cause, details = objective.calls, STOPPED_EARLY, ""
            rng = generator(self._seed, Stream.OPTIMIZER, objective.restarts, *self._stream)
            try:
                self._optimizer.minimize(objective, rng)
            except Stop:
                pass
            except (Exception, SystemExit) as error:
                cause, details = describe(error), traceback.format_exc()
            if not objective.remaining:
                return
            idle = idle + 1 if objective.calls == before else 0
            if idle == MAX_IDLE_ATTEMPTS:
                raise OptimizerError(
                    f"The optimizer evaluated nothing in {idle} attempts in a row: {cause}", details
                )
            objective.restarts += 1
            self._on_restart(cause, details)
