"""Texts from the environment. A config keeps the reference, `${oc.env:TOKEN}`, in place of the value.

While a command runs, it carries a copy of each such variable under a name of ours. So its workers and jobs
get the value that the runs were planned with, through no file, and know what to conceal.
"""

import hashlib
import json
import os
import re
import traceback
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus

from lowbudget.core.errors import LowBudgetError, UsageError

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
_KEY = re.compile(r"(?=[\w+-]*\d)(?=[\w+-]*[a-z])[\w+-]+", re.I)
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


def _secrets() -> dict[str, str]:
    """By value, the reference to each carried variable that is long enough to be looked for."""
    return {
        os.environ[name].strip(): f"${{oc.env:{name.removeprefix(CARRIED)}}}"
        for name in os.environ
        if name.startswith(CARRIED) and len(os.environ[name].strip()) >= MIN_ECHO
    }


def concealed(value: Any) -> Any:
    """A value with a reference wherever one of its texts echoes a carried variable."""
    secrets = _secrets()
    return in_texts(lambda text: _concealed(text, secrets), value) if secrets else value


def _concealed(text: str, secrets: Mapping[str, str]) -> str:
    spans = [
        (found.start(), found.start() + len(piece), reference)
        for secret, reference in secrets.items()
        for piece in _echoes(secret)
        if piece in text
        for found in re.finditer(f"(?={re.escape(piece)})", text)
    ]
    parts, position, last = [], 0, ""
    for start, end, reference in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > position:
            parts += [text[position:start], reference] if start >= position or reference != last else []
            position, last = end, reference
    return "".join(parts) + text[position:]


@cache
def _echoes(secret: str) -> set[str]:
    """As it is, as code and addresses quote it, and any part of a key in it, since errors are cut short."""
    quoted = (repr(secret)[1:-1], json.dumps(secret)[1:-1], quote(os.fsencode(secret), ""))
    lines = [line.strip() for line in secret.splitlines()]
    parts = [key[at : at + MIN_ECHO] for key in _KEY.findall(secret) for at in range(len(key))]
    forms = (secret, *quoted, quote_plus(os.fsencode(secret)), *lines, *parts)
    return {form for form in forms if len(form) >= MIN_ECHO}


@contextmanager
def concealing_errors() -> Iterator[None]:
    """An error that echoes a carried variable gives way to one of the same name that does not."""
    try:
        yield
    except (Exception, SystemExit) as error:
        whole = "".join(traceback.format_exception(error))
        if concealed(whole) == whole:
            raise
        kind = (
            type(error) if isinstance(error, LowBudgetError) else type(type(error).__name__, (Exception,), {})
        )
        inner = traceback.format_tb(error.__traceback__)[-1]
        stand_in = kind(concealed(str(error)))
        stand_in.add_note(concealed(inner).rstrip())
        raise stand_in from None


def concealing(evaluate: Callable[..., object], needed: Container[str]) -> Callable[..., object]:
    """An evaluation whose outputs and errors echo no carried variable. `needed` has the goal's outputs."""
    if not (secrets := _secrets()):
        return evaluate
    codes = {float(secret): reference for secret, reference in secrets.items() if secret.isdecimal()}

    def public(output: Any, is_result: bool = False) -> Any:
        if isinstance(output, int | float):
            return output if is_result else codes.get(output, output)
        if isinstance(output, Mapping):
            return {concealed(name): public(each) for name, each in output.items()}
        if isinstance(output, list | tuple):
            return [public(each, is_result) for each in output]
        text = output if isinstance(output, str) else repr(output)
        return output if (shown := concealed(text)) == text else shown

    def evaluated(*arguments: Any) -> object:
        with concealing_errors():
            returned = evaluate(*arguments)
        if not isinstance(returned, Mapping):
            return public(returned, is_result=True)
        is_alone = sum(isinstance(each, int | float) for each in returned.values()) == 1
        return {
            name if str(name) in needed else concealed(name): public(each, is_alone or str(name) in needed)
            for name, each in returned.items()
        }

    return evaluated
