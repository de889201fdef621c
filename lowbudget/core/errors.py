"""Our errors, and the wording that they share."""

import difflib
import textwrap
from collections.abc import Iterable


class LowBudgetError(Exception):
    """An error whose message is meant for the user, with no traceback.

    Example:
        >>> try:
        ...     lowbudget.Int(1, 2.5)
        ... except lowbudget.LowBudgetError as error:
        ...     print(error)
        Int takes whole numbers, not 2.5. For others, use Float.
    """


class UsageError(LowBudgetError, ValueError):
    """A wrong call, refused before anything runs.

    Example:
        >>> try:
        ...     lowbudget.minimize(sum, [(0, 1)], optimizer="bobyka")
        ... except lowbudget.UsageError as error:
        ...     print(error)
        Unknown optimizer 'bobyka'. Did you mean 'bobyqa'?
    """


class StoreError(LowBudgetError):
    """Results could not be written.

    Example:
        >>> try:
        ...     result = lowbudget.minimize(sum, [(0, 1)], journal="search.jsonl")
        ... except lowbudget.StoreError as error:
        ...     print("Free some space on the disk, and call it again:", error)
    """


class EvaluationError(LowBudgetError):
    """A failed evaluation, in our own words."""


class OptimizerError(LowBudgetError):
    """The optimizer cannot give a point."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


def unknown(kind: str, name: str, valid: Iterable[str], prefix: str = "") -> UsageError:
    """The error for a name that is not among the valid ones, with the nearest of them.

    A `prefix` that all the names share is shown, but does not make them look alike.
    """
    by_lower_case = {option.lower(): prefix + option for option in sorted(valid)}
    endings = [option for option in by_lower_case if option.endswith((f"/{name.lower()}", f".{name}"))]
    nearest = endings or difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        hint = f"Did you mean '{by_lower_case[nearest[0]]}'?"
    elif kind in ("optimizer", "problem"):
        hint = "`lowbudget list` shows the names."
    else:
        listed = textwrap.shorten(", ".join(by_lower_case.values()), 300, placeholder=" and more")
        hint = f"Valid: {listed or 'none'}."
    return UsageError(f"Unknown {kind} '{prefix}{name}'. {hint}")


def describe(error: BaseException) -> str:
    """An exception as a message: its type and its text."""
    text = str(error).strip()
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
