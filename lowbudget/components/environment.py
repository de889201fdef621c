"""Texts from the environment. A config keeps the reference, `${oc.env:TOKEN}`, in place of the value.

While a command runs, it carries a copy of each such variable under a name of ours. So its workers and jobs
get the value that the runs were planned with, through no file, and know what to conceal.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from lowbudget.core.errors import UsageError

MIN_ECHO = 8
"""A shorter value is not looked for in outputs and errors, where it would turn up by chance."""
CARRIED = "LOWBUDGET_CARRIED_"
Salt = Callable[[], bytes]
"""Gives a store's salt. It is called only if there is something to hash."""

REFERENCE = re.compile(r"(?P<slashes>\\*)(?P<whole>\$\{oc\.env:(?P<name>[^,{}\s]+)(?:,[^{}]*)?\})")
"""As in OmegaConf, a backslash before it makes it plain text, and two are one backslash."""
SECRET_NAME = re.compile(
    r"credential|pass(phrase|wd|word)|secret|token(?![a-z])"
    r"|((?<![a-z])|(?-i:(?=[A-Z][a-z])))(api)?(auth|key|pass|pwd)(?![a-z])",  # in snake or camel case
    re.I,
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf|true|false|null", re.I)
_ROUNDS = 100_000  # the salt lies beside the hash, so guessing a password must be slow


def in_texts(change: Callable[[str], Any], value: Any) -> Any:
    """A copy of nested dicts and lists, with each text changed."""
    if isinstance(value, dict):
        return {key: in_texts(change, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(in_texts(change, item) for item in value)
    return change(value) if isinstance(value, str) else value


def references(value: Any) -> dict[str, str]:
    """The name of the variable of each reference in a value."""
    found: list[re.Match[str]] = []
    in_texts(lambda text: found.extend(REFERENCE.finditer(text)), value)
    return {each["whole"]: each["name"] for each in found if not len(each["slashes"]) % 2}


def value_of(name: str) -> str:
    if (value := os.environ.get(CARRIED + name, os.environ.get(name))) is None:
        raise UsageError(f"The settings refer to the environment variable {name}, which is not set.")
    return value


def filled(value: Any) -> Any:
    """A value with what its references stand for."""

    def text(found: re.Match[str]) -> str:
        slashes, is_escaped = divmod(len(found["slashes"]), 2)
        return "\\" * slashes + (found["whole"] if is_escaped else value_of(found["name"]))

    return in_texts(lambda each: REFERENCE.sub(text, each), value)


def is_number(text: str) -> bool:
    """Also true, false and null, which hide as little."""
    return bool(_NUMBER.fullmatch(text.strip()))


def with_numbers(key: str, value: Any, codes_too: bool = False) -> Any:
    """An option with the references filled in that stand for a number, which is no secret.

    A code is one: a number under a name such as `PASSWORD`, or one of eight digits or more.
    """
    if isinstance(value, dict):
        return {name: with_numbers(f"{key}.{name}", item, codes_too) for name, item in value.items()}

    def number(found: re.Match[str]) -> str:
        made = "" if len(found["slashes"]) % 2 else value_of(found["name"])
        is_named_so = SECRET_NAME.search(f"{key} {found['name']}") or found["name"].split("_")[-1] == "PIN"
        is_code = is_named_so or (made.isdecimal() and len(made) >= MIN_ECHO)
        return filled(found[0]) if is_number(made) and (codes_too or not is_code) else found[0]

    return in_texts(lambda text: REFERENCE.sub(number, text), value)


def with_choices_kept(text: str) -> str:
    """Variables as they are typed, with all filled in but a reference that is one choice, and no number."""

    def part(found: re.Match[str]) -> str:
        before, made = text[: found.start()], filled(found[0])
        is_choice = re.search(r"choice\([^()]*$", before) and "," not in made and not is_number(made)
        return found[0] if is_choice else made

    return REFERENCE.sub(part, text)


def hashes(value: Any, salt: Salt) -> dict[str, str]:
    """For each reference in a value, a hash of what it stands for."""
    return {whole: _hash(value_of(name), salt() + name.encode()) for whole, name in references(value).items()}


@cache
def _hash(text: str, salt: bytes) -> str:
    return hashlib.pbkdf2_hmac("sha256", os.fsencode(text), salt, _ROUNDS).hex()[:16]


def carried(names: Iterable[str]) -> dict[str, str]:
    """What to add to the environment of a command whose settings refer to these variables."""
    return {CARRIED + name: os.environ[name] for name in names if name in os.environ}
