"""What a campaign may spend."""

from dataclasses import dataclass

from lowbudget.core.history import History
from lowbudget.core.limits import MAX_BUDGET


@dataclass(frozen=True)
class Budget:
    """Totals so far, of which `None` sets no end. A trial that is stopped early pays for its steps alone."""

    evaluations: int | None
    seconds: float | None = None
    """On the clock, without the pauses between calls."""

    def left(self, history: History) -> int:
        """The whole evaluations that have not been handed out."""
        return max(0, (self.evaluations or MAX_BUDGET) - history.spent)

    def is_over(self, clock: float) -> bool:
        return self.seconds is not None and clock >= self.seconds
