"""The numbers that one proposal leaves for the next, so that no fit has to start from nothing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lowbudget.core.history import History
from lowbudget.core.space import Array


def latest(history: History) -> dict[str, Any]:
    memos = (trial.memo for trial in reversed(list(history)) if isinstance(trial.memo, dict))
    return dict(next(memos, {}))


def noted(numbers: Array) -> list[float]:
    return numbers.round(4).ravel().tolist()


def recalled(memo: Mapping[str, Any], name: str, default: Array) -> Array:
    """What was noted, or `default` itself if the memo is one of other variables or of another optimizer."""
    found = memo.get(name)
    if not isinstance(found, list) or len(found) != default.size:
        return default
    if not all(isinstance(each, float) and abs(each) < 100 for each in found):
        return default
    return np.reshape(found, default.shape)
