"""Where an output or an error echoes a text from the environment, its reference takes its place."""

import json
import os
import re
import traceback
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus

from lowbudget.components.environment import CARRIED, MIN_ECHO, in_texts
from lowbudget.core.errors import LowBudgetError

_KEY = re.compile(r"(?=[\w+-]*\d)(?=[\w+-]*[a-z])[\w+-]+", re.I)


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
