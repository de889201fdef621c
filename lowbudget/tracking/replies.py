"""What W&B's process sends back to a command, besides results."""

from typing import NamedTuple

from lowbudget.core.errors import LowBudgetError


class Remark(NamedTuple):
    """A line for the terminal."""

    text: str
    style: str = ""


class TrackingError(LowBudgetError):
    """W&B failed, or took too long. The message is a clause, without a full stop."""
