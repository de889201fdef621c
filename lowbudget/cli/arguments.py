"""A sweep's command line: Hydra's flags in any position, and its grammar of values."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, RangeSweep
from hydra.errors import HydraException

from lowbudget.cli.flags import FLAGS
from lowbudget.cli.keys import pairs
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.limits import MAX_RUNS

TEXT_KEYS = (
    "store",
    "problem.command",
    "problem.name",
    "optimizer.name",
    "problem.variables",
    "problem.constraints",
)
"""Their values are the user's own text, which no grammar or interpolation touches."""


@dataclass(frozen=True)
class Call:
    overrides: dict[str, str]
    """The text of each key's value."""
    added: set[str]
    """The keys that had a `+`. Only those of Hydra itself need one."""
    config_dirs: list[str]
    show: str | None
    """The part of the config to print, in place of running."""
    package: str | None
    resolve: bool


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}.")


def parse_call(arguments: Sequence[str]) -> Call:
    parser = _Parser(add_help=False, allow_abbrev=False)
    for names, options in FLAGS.items():
        parser.add_argument(*names, **options)
    flags, rest = parser.parse_known_args(arguments)
    if strange := [word for word in rest if word.startswith("-")]:
        valid = [name for names in FLAGS for name in names if name.startswith("--")]
        raise unknown("flag", strange[0].partition("=")[0], [*valid, "--help", "--version"])
    added = {word.lstrip("+").partition("=")[0] for word in rest if word.startswith("+")}
    return Call(pairs(rest), added, flags.config_dir, flags.cfg, flags.package, flags.resolve)


def values_of(key: str, text: str, names: Callable[[], list[str]] = list) -> list[Any]:
    """The values that `key=text` sweeps, or its one value. `names` gives what a glob chooses from."""
    if key in TEXT_KEYS:
        quoted = key != "problem.command" and len(text) > 1 and text[0] == text[-1] in "'\""
        return [text[1:-1] if quoted else text]
    try:
        override = _parser().parse_override(f"key={_to_ascii(text)}")
    except HydraException as error:
        raise UsageError(f"Cannot read {key}={text}: {str(error).splitlines()[0]}.") from None
    value = override.value()
    if isinstance(value, Glob):
        values: list[Any] = value.filter(names())
    elif override.is_interval_sweep():
        raise UsageError(f"{key}={text} is not a list of values. Write a,b,c or range(...).")
    elif override.is_sweep_override():
        if isinstance(value, RangeSweep):
            _check_range(key, text, value)
        values = [override._convert_value(each) for each in override.sweep_iterator()]
    else:
        values = [value]
    if not values:
        raise UsageError(f"{key}={text} matches nothing, so the sweep has no runs.")
    return _from_ascii(values)


def _check_range(key: str, text: str, sweep: Any) -> None:
    length = (sweep.stop - sweep.start) / sweep.step if sweep.step else math.nan
    if not math.isfinite(length):
        raise UsageError(f"{key}={text} never ends.")
    if length > MAX_RUNS:
        raise UsageError(f"{key}={text} is past the limit of {MAX_RUNS:,} runs in a sweep.")


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _to_ascii(text: str) -> str:
    """Hydra's grammar knows only ASCII letters, but a file or a variable may be named in any."""
    return re.sub(r"[^\x00-\x7f]", lambda letter: f"_U{ord(letter[0]):06x}_", text)


def _from_ascii(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(r"_U([0-9a-f]{6})_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, dict):
        return {_from_ascii(key): _from_ascii(item) for key, item in value.items()}
    return list(map(_from_ascii, value)) if isinstance(value, list) else value
