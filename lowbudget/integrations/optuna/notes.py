"""What the sampler keeps in a study's trials, so that any process can go on with it.

Optuna gives samplers no public way to write to a trial, so this uses its storage as its own samplers do.
"""

import json
import sys
import traceback
from itertools import count, takewhile
from typing import Any, NamedTuple, Self

from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from lowbudget.core.trial import Origin

_NOTE_KEY = "lowbudget:note:{}"
_BLAMELESS_KEY = "lowbudget:blameless"
_MAX_LENGTH = 1000
"""Of one part of a note. A database holds 2,048 characters, and JSON may double their number."""


def trials_of(study: Study) -> list[FrozenTrial]:
    """All of them, as they are now. Under Hyperband, `get_trials` gives only those of one bracket."""
    return study._get_trials(deepcopy=False)


class Proposed(NamedTuple):
    """What a trial was proposed with. Optuna stores a parameter only once the function has asked for it."""

    values: dict[str, Any]
    origin: Origin
    memo: Any

    def write(self, study: Study, trial: FrozenTrial) -> None:
        text = json.dumps(self)
        for part, start in enumerate(range(0, len(text), _MAX_LENGTH)):
            key = _NOTE_KEY.format(part)
            study._storage.set_trial_system_attr(trial._trial_id, key, text[start : start + _MAX_LENGTH])

    @classmethod
    def read(cls, trial: FrozenTrial) -> Self:
        parts = takewhile(bool, (trial.system_attrs.get(_NOTE_KEY.format(part), "") for part in count()))
        try:
            return cls(*json.loads("".join(parts)))
        except json.JSONDecodeError:  # It has none, or another process is still writing it.
            return cls({}, "proposal" if trial.number else "loop", None)


def note_start(study: Study, trial: FrozenTrial) -> None:
    """If its process is killed, a heartbeat fails the trial without a word to the sampler."""
    study._storage.set_trial_system_attr(trial._trial_id, _BLAMELESS_KEY, True)


def note_failure(study: Study, trial: FrozenTrial) -> None:
    """Optuna stores Ctrl-C as any other failure. Only its loop, which is calling us, holds the cause."""
    causes = [sys.exception(), *(frame.f_locals.get("func_err") for frame, _ in traceback.walk_stack(None))]
    if not any(isinstance(cause, KeyboardInterrupt) for cause in causes):
        study._storage.set_trial_system_attr(trial._trial_id, _BLAMELESS_KEY, False)


def was_interrupted(trial: FrozenTrial) -> bool:
    return trial.state == TrialState.FAIL and trial.system_attrs.get(_BLAMELESS_KEY, False)
