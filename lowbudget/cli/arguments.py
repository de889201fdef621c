"""A sweep's command line: Hydra's flags in any position, and its grammar of values."""

import argparse
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NoReturn

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString, RangeSweep
from hydra.errors import HydraException

from lowbudget.cli.flags import FLAGS, INFO, REFUSED, unknown_flag
from lowbudget.cli.keys import pairs, with_environment
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_RUNS

TEXT_KEYS = (
    "store",
    "problem.command",
    "problem.name",
    "optimizer.name",
    "problem.variables",
    "problem.constraints",
)
"""Their values are the user's own text, in which only `${oc.env:...}` has a meaning."""


@dataclass(frozen=True)
class Call:
    overrides: dict[str, str]
    """The text of each key's value."""
    added: set[str]
    """The keys that had a `+`. Only those that nothing knows yet need one."""
    deleted: list[str]
    """Hydra's own keys that had a `~`, as they were typed."""
    config_dirs: list[str]
    mode: str | None
    """`RUN` or `MULTIRUN`, if a flag says so."""
    show: str | None
    """The part of the config to print, in place of running."""
    package: str | None
    resolve: bool
    info: str | None
    values: dict[str, list[Any]] = field(default_factory=dict)
    """The keys that come from Python, each with the values that it sweeps, or its one value."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}.")


def parse_call(arguments: Sequence[str]) -> Call:
    parser = _Parser(add_help=False, allow_abbrev=False)
    for names, options in FLAGS.items():
        parser.add_argument(*names, **options)
    flags, rest = parser.parse_known_args(list(_spelled_out(arguments)))
    if strange := [word for word in rest if word.startswith("-")]:
        raise unknown_flag(strange[0])
    if (flags.package or flags.resolve) and not flags.cfg:
        raise UsageError("--package and --resolve say how to show the config. Add --cfg job.")
    if (flags.run and flags.multirun) or (flags.cfg and flags.info):
        raise UsageError(f"Give only one of {'--cfg and --info' if flags.info else '--run and --multirun'}.")
    deleted = [word for word in rest if word.startswith(("~hydra.", "~hydra/"))]
    return Call(
        pairs([word for word in rest if word not in deleted]),
        {word.lstrip("+").partition("=")[0] for word in rest if word.startswith("+")},
        deleted,
        flags.config_dir,
        "MULTIRUN" if flags.multirun else "RUN" if flags.run else None,
        flags.cfg,
        flags.package,
        flags.resolve,
        flags.info,
    )


def _spelled_out(arguments: Sequence[str]) -> Iterator[str]:
    """argparse would read `-cn` as `-c n`, and take a key after a bare `--info` for its topic."""
    for word, following in zip(arguments, [*arguments[1:], "-"], strict=False):
        for names, advice in REFUSED.items():
            if word.partition("=")[0] in names:
                raise UsageError(f"{names[-1]} is not supported. {advice}")
        yield word
        if word in INFO and ("=" in following or following.startswith(("-", "~"))):
            yield "all"


def values_of(key: str, text: str, names: Callable[[], list[str]] = list) -> list[Any]:
    """The values that `key=text` sweeps, or its one value. `names` gives what a glob chooses from."""
    if key in TEXT_KEYS:
        in_quotes = key != "problem.command" and len(text) > 1 and text[0] == text[-1] in "'\""
        typed = text[1:-1] if in_quotes else text
        return [with_environment(key, typed) if key == "store" else typed]
    try:
        override = _parser().parse_override(f"key={to_ascii(text)}")
    except HydraException as error:
        raise UsageError(f"Cannot read {key}={text}: {grammar_fault(text, error)}.") from None
    value = override.value()
    if isinstance(value, Glob):
        values: list[Any] = value.filter(names())
    elif override.is_interval_sweep():
        raise UsageError(f"{key}={text} is not a list of values. Write a,b,c or range(...).")
    elif override.is_sweep_override():
        if isinstance(value, RangeSweep):
            _check_range(key, text, value)
        values = list(override.sweep_iterator())
    else:
        values = [value]
    if not values:
        raise UsageError(f"{key}={text} matches nothing, so the sweep has no runs.")
    return as_typed(values)


def grammar_fault(text: str, error: HydraException) -> str:
    """Why Hydra cannot read a value. Its parser's own words are those of a compiler."""
    cause = as_typed(str(error).splitlines()[0])
    if found := re.search("while evaluating '.*?': (.*)", cause):
        return found[1].rstrip(".")
    for opening, closing in ("()", "[]", "{}"):
        if text.count(opening) != text.count(closing):
            return f"it has {text.count(opening)} of {opening} and {text.count(closing)} of {closing}"
    if re.search(r"(^|[\[{,:]\s*)\(", text):
        return "a list goes in square brackets, as in [[0,1],[2,5]]"
    if re.search(r"[{,]\s*\w+\s*=", text) and text.startswith("{"):
        return "in braces, a colon follows each name, as in {width:[1,2]}"
    return "a sign is out of place. If it is text, quote it for both the shell and Hydra: \"key='a<b'\""


def quoted(text: str) -> str:
    """Text as one value in Hydra's grammar, whatever commas and quotes it has."""
    return QuotedString(text, Quote.single).with_quotes()


def as_text(value: Any) -> str:
    """One value in Hydra's grammar, for Hydra itself, which takes overrides only as text."""
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{as_text(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{','.join(map(as_text, value))}]"
    return quoted(value) if isinstance(value, str) else "null" if value is None else str(value).lower()


def _check_range(key: str, text: str, sweep: Any) -> None:
    length = (sweep.stop - sweep.start) / sweep.step if sweep.step else math.nan
    if not math.isfinite(length):
        raise UsageError(f"{key}={text} never ends.")
    if length > MAX_RUNS:
        raise UsageError(f"{key}={text} is past the limit of {MAX_RUNS:,} runs in a sweep.")


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def to_ascii(text: str) -> str:
    """Hydra's grammar knows only ASCII letters, but a file or a variable may be named in any."""
    return re.sub(r"[^\x00-\x7f]", lambda letter: f"_U{ord(letter[0]):06x}_", text)


def as_typed(value: Any) -> Any:
    """A parsed value without its quotes, and in the user's own letters."""
    if isinstance(value, QuotedString):
        value = value.text
    if isinstance(value, str):
        return re.sub(r"_U([0-9a-f]{6})_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, dict):
        return {as_typed(key): as_typed(item) for key, item in value.items()}
    return list(map(as_typed, value)) if isinstance(value, list) else value
