"""Our errors, and the wording that they share."""

import difflib
from collections.abc import Iterable


class LowBudgetError(Exception):
    """An error whose message is meant for the user, with no traceback."""


class UsageError(LowBudgetError, ValueError):
    """A wrong call, refused before anything runs."""


class StoreError(LowBudgetError):
    """Results could not be written."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> UsageError:
    """The error for a name that is not among the valid ones, with the nearest of them."""
    by_lower_case = {option.lower(): option for option in sorted(valid)}
    endings = [option for option in by_lower_case if option.endswith((f"/{name.lower()}", f".{name}"))]
    nearest = endings or difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        hint = f"Did you mean '{by_lower_case[nearest[0]]}'?"
    elif len(by_lower_case) > 12:
        hint = "`lowbudget list` shows the names."
    else:
        hint = f"Valid: {', '.join(by_lower_case.values()) or 'none'}."
    return UsageError(f"Unknown {kind} '{name}'. {hint}")


def describe(error: BaseException) -> str:
    """An exception as a message: its type and its text."""
    text = str(error).strip()
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
