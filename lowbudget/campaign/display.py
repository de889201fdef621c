"""What `minimize` shows while it runs, and the user's callback."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lowbudget.campaign.engine import Engine
from lowbudget.campaign.running import Audience
from lowbudget.core.errors import UsageError
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted, evaluation_line
from lowbudget.usercode import loading

_QUIET_SECONDS = 2.0


class Caller(Audience):
    """`verbose=None` shows a bar on a terminal or in a notebook, once the run has lasted a moment."""

    def __init__(self, verbose: bool | None, callback: Callable[..., object] | None) -> None:
        if verbose not in (None, True, False):
            raise UsageError(f"verbose must be True, False or None, not {verbose!r:.80}.")
        self._verbose, self._callback = verbose, callback
        self._takes_trial = callback is not None and _takes_trial(callback)
        self._bar: Any = None

    def say(self, text: str) -> None:
        if self._verbose:
            print(text, flush=True)
        else:
            super().say(text)

    def started(self, engine: Engine) -> None:
        self._engine, self._began = engine, time.monotonic()
        is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        is_seen = is_notebook or bool(sys.stderr and sys.stderr.isatty())
        self._wants_bar = self._verbose is None and is_seen
        if self._verbose and (paid := len(engine.history.told)):
            self.say(f"Going on from {counted(paid, 'evaluation')}, which are not paid for again.")

    def told(self, trial: Trial) -> None:
        spec = self._engine.spec
        if self._verbose:
            used = self._engine.history.used if spec.goal.steps else None
            self.say(evaluation_line(trial, spec.budget.evaluations, spec.goal.constraints, used))
        elif self._wants_bar and time.monotonic() - self._began > _QUIET_SECONDS:
            self._show_bar()
        if self._callback and self._takes_trial:
            self._callback(trial.copy())
        elif self._callback:
            value = math.nan if trial.state == "stopped" else trial.value
            self._callback(trial.params if spec.space.by_name else trial.x.copy(), value)

    def ended(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _show_bar(self) -> None:
        from tqdm import tqdm

        history = self._engine.history
        done = max(0, history.spent - len(history.pending))
        if self._bar is None:
            self._bar = tqdm(total=self._engine.spec.budget.evaluations, initial=done, unit="evaluation")
        if history.best:
            self._bar.set_postfix_str(f"best {history.best.value:.7g}", refresh=False)
        elif history.goal.further_targets and not history.goal.noisy:
            self._bar.set_postfix_str(f"{len(history.front)} on the front", refresh=False)
        self._bar.update(done - self._bar.n)


def _takes_trial(callback: Callable[..., object]) -> bool:
    """One that can take two arguments gets the point and its value."""
    if callable(callback):
        for arguments in ((None, None), (None,)):
            with suppress(TypeError):
                loading.signature(callback).bind(*arguments)
                return len(arguments) == 1
    raise UsageError(
        f"callback must be a function of a trial, or of a point and its value, not {callback!r:.80}."
    )
