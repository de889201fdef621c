"""The `key=value` arguments of a command."""

import dataclasses
import re
import shlex
import typing
from collections.abc import Sequence
from typing import Any, TypeVar

from lowbudget.components.environment import in_texts
from lowbudget.components.options import convert
from lowbudget.core.errors import UsageError, unknown
from lowbudget.store.runs import Store

T = TypeVar("T")


FROM_ENVIRONMENT = re.compile(r"\\?\$\{oc\.env:(?:[^{}]|\$\{[^{}]*\})*\}")


def with_environment(key: str, given: Any) -> Any:
    """A value with each `${oc.env:NAME}` or `${oc.env:NAME,default}` filled in, and nothing else touched."""

    def value(found: re.Match[str]) -> str:
        from omegaconf import OmegaConf
        from omegaconf.errors import OmegaConfBaseException

        try:
            return str(OmegaConf.create({"text": found[0]}).text)
        except OmegaConfBaseException as error:
            cause = str(error).splitlines()[0].rpartition("interpolation: ")[2].strip('"')
            raise UsageError(f"Cannot fill in {found[0]} in {key}: {cause}.") from None

    return in_texts(lambda text: FROM_ENVIRONMENT.sub(value, text), given)


def pairs(arguments: Sequence[str]) -> dict[str, str]:
    """The text of each key's value. Hydra's `+` and `++` before a key are allowed, and not needed."""
    found: dict[str, str] = {}
    for argument in arguments:
        key, equals, value = argument.lstrip("+").partition("=")
        if key.startswith("'"):
            raise UsageError(f"{argument} has kept its single quote. In cmd.exe, write double quotes.")
        if key.startswith("~"):
            raise UsageError(f"{key} cannot delete a key here. Write {key[1:]}=null, or leave it out.")
        if not equals or not key:
            spaces = " If it is a part of the value before it, put that in quotes: 'key=two words'."
            raise UsageError(f"Expected key=value, not '{argument}'.{spaces if found else ''}")
        if key in found:
            raise UsageError(
                f"{key} is given twice ({found[key]} and {value}). Give it once. Several values go in one "
                "word, as in seed=0,1, and a shell would split seed={0,1} in two."
            )
        found[key] = value
    return found


def parse(keys: type[T], arguments: Sequence[str]) -> T:
    """The dataclass `keys`, filled from the arguments. A key with a dot is a field with `__` there."""
    fields = {field.name.replace("__", "."): field for field in dataclasses.fields(keys)}  # type: ignore[arg-type]
    types = typing.get_type_hints(keys, include_extras=True)
    values: dict[str, Any] = {}
    for key, text in pairs(arguments).items():
        if key not in fields:
            raise unknown("key", key, fields)
        values[fields[key].name] = convert(key, with_environment(key, text), types[fields[key].name])
    for key, field in fields.items():
        if field.default is dataclasses.MISSING and field.name not in values:
            raise UsageError(f"{key} is missing. Add {key}=... to the call. --help shows examples.")
    return keys(**values)


def command(words: str, store: Store) -> str:
    """A command as the user must type it to reach this store."""
    where = "" if str(store.root) == "outputs" else shlex.quote(f"store={store.root}")
    return f"lowbudget {words} {where}".strip()
