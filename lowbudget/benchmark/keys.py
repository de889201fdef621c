"""The keys of a sweep that decide how it runs. Each is declared here, and nowhere else.

The command line, experiments, `lowbudget.sweep`, `--cfg job` and the manual's table all follow from a field.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from lowbudget.components.options import convert
from lowbudget.core import limits
from lowbudget.core.errors import UsageError

Reader = Callable[[str, Any], Any]
"""Takes a key and what was given for it. Returns the value, or raises a `UsageError` that names the key."""


def _key(default: Any, read: Reader, meaning: str) -> Any:
    return field(default=default, metadata={"read": read, "meaning": meaning})


def _or_null(read: Reader) -> Reader:
    return lambda key, value: None if value is None else read(key, value)


def _count(most: int) -> Reader:
    return partial(limits.whole_number, least=1, most=most)


_duration = _or_null(limits.seconds)
_switch: Reader = partial(convert, kind=bool)


@dataclass(frozen=True)
class SweepKeys:
    """`conf/config.yaml` has the keys that say which runs there are, and where they are stored."""

    workers: int | None = _key(
        None,
        _or_null(_count(4096)),
        "The processes on this machine; by default one for each core, or one on your own problem",
    )
    parallel: int = _key(
        1,
        _count(limits.MAX_PARALLEL),
        "The evaluations that one run makes at a time; on a benchmark, rounds of that size",
    )
    timeout: float | None = _key(
        None, _duration, "The time after which a run is ended, as 90, 10m or 2h; it keeps its evaluations"
    )
    time_limit: float | None = _key(
        None,
        _duration,
        "The time after which a campaign starts nothing more; alone, it lifts the default budget",
    )
    max_errors: int | None = _key(
        limits.MAX_ERRORS,
        _or_null(_count(limits.MAX_BUDGET)),
        "After so many failures in a row, find out whether the function works at all; `null` turns that off",
    )
    force: bool = _key(False, _switch, "Run again what the store already has")
    reuse: bool = _key(
        False,
        _switch,
        "Keep paid evaluations without a check, even if the code has changed",
    )
    dry_run: bool = _key(False, _switch, "Say what would be run, and stop")

    def __post_init__(self) -> None:
        if self.force and self.reuse:
            raise UsageError("force=true starts anew, and reuse=true goes on. Give one of them.")


DEFAULTS = {key.name: key.default for key in fields(SweepKeys)}


def checked(config: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each key, from a resolved config."""
    return {key.name: key.metadata["read"](key.name, config[key.name]) for key in fields(SweepKeys)}
