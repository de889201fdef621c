"""Building an optimizer or a problem from a config's keys, with errors that name the key."""

import dataclasses
import pkgutil
import re
import typing
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, SupportsIndex, TypeVar

import msgspec

from lowbudget.components.environment import filled, references, with_numbers
from lowbudget.core import limits
from lowbudget.core.errors import UsageError, describe, unknown

T = TypeVar("T")

RESERVED = ("_target_", "about", "name")
"""Keys of a config that are not options."""
REQUIRED = "???"
"""OmegaConf's mark for a value that the user must give."""
CATCH_ALL = "options"
"""A field of this name takes all the keys that are no field."""
Seconds = Annotated[float | None, "seconds"]
"""The type of a time limit, which may be given with a unit."""

_IN_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "object": "keys and values",
}


class UnknownOptionError(UsageError):
    """A config has a key that its optimizer or problem does not take."""


class _About(msgspec.Struct):
    """The keys of `about` that the program uses. The others are for the docs."""

    summary: str = ""
    seconds: float | None = None


def accepts(base: type, group: str, config: Mapping[str, Any], key: str) -> bool:
    """Whether a config has such an option."""
    types = _field_types(_target(base, group, config.get("_target_")))
    return key in RESERVED or key in types or CATCH_ALL in types


def options_of(config: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in RESERVED}


def build(base: type[T], group: str, config: Mapping[str, Any]) -> T:
    """An instance of the config's `_target_`, which is a dataclass derived from `base`."""
    return _built(_target(base, group, config.get("_target_")), group, config)


class Configurable(type):
    """Lets `hydra.utils.instantiate` build an optimizer or a problem as `build` does.

    Hydra calls the class with every key of the file, also those that are no field, as `about` is not.
    """

    config_group: str

    def __call__(cls, *values: Any, **keys: Any) -> Any:
        if "about" not in keys:
            return super().__call__(*values, **keys)
        from omegaconf import OmegaConf

        for key, value in keys.items():
            keys[key] = OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
        return _built(cls, cls.config_group, keys)


def _built(cls: Any, group: str, config: Mapping[str, Any]) -> Any:
    types = _field_types(cls)
    typed = with_open_values(cls, config)
    options = {
        key: value if key in cls.keeps_references else filled(value)
        for key, value in options_of(typed).items()
    }
    convert(f"{group}.about", config.get("about", {}), _About)
    for key, value in options.items():
        if isinstance(value, str) and value == REQUIRED:
            raise UsageError(f"{group}.{key} is missing. Add {group}.{key}=... to the call.")
    if CATCH_ALL in types:
        rest = {key: options.pop(key) for key in list(options) if key not in types or key == CATCH_ALL}
        options[CATCH_ALL] = rest
    if strange := [key for key in options if key not in types]:
        raise UnknownOptionError(*unknown("option", strange[0], (*types, "name"), prefix=f"{group}.").args)
    made = cls(**{key: convert(f"{group}.{key}", value, types[key]) for key, value in options.items()})
    if references(options_of(typed)):
        object.__setattr__(made, "typed", typed)
    return made


def with_open_values(cls: Any, config: Mapping[str, Any]) -> dict[str, Any]:
    """A config with all filled in from the environment that is no secret: what is no free text."""
    types = _field_types(cls)

    def opened(key: str, value: Any) -> Any:
        if not references(value):
            return value
        try:
            convert(key, value, types.get(key, Any))
        except UsageError:
            return filled(value)
        if key in cls.reads_as_typed:
            return filled(value)
        return with_numbers(key, value, codes_too=key in cls.keeps_references)

    return {key: opened(key, value) for key, value in config.items()}


class Component(metaclass=Configurable):
    """What optimizers and problems share: options that may be texts from the environment."""

    reads_as_typed: ClassVar[tuple[str, ...]] = ()
    """The options that results are described with, so that their values are shown, wherever they are from."""
    keeps_references: ClassVar[tuple[str, ...]] = ()
    """The options whose references it fills in itself, when it uses them."""
    typed: ClassVar[Mapping[str, Any]] = {}
    """The config that it was built from, if an option of that refers to the environment."""

    def shown(self, option: str) -> Any:
        """An option as it may be stored and shown."""
        return self.typed[option] if references(self.typed.get(option)) else getattr(self, option)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A pickle may become a job's file, so it holds the references, and the job fills them in."""
        cls = type(self)
        return (
            (_built, (cls, cls.config_group, self.typed)) if self.typed else super().__reduce_ex__(protocol)
        )


def convert(key: str, value: Any, kind: Any) -> Any:
    """`value` as the type `kind`, which may carry `msgspec.Meta` limits."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if kind == Seconds:
        return None if value is None else limits.seconds(key, value)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"{key}={value!r:.80} is not valid: {_expectation(error, kind)}.") from None


def _expectation(error: msgspec.ValidationError, kind: Any) -> str:
    if typing.get_origin(kind) is typing.Literal:
        return "expected one of " + ", ".join(map(str, typing.get_args(kind)))

    def in_words(types: re.Match[str]) -> str:
        return " or ".join(_IN_WORDS.get(name, name) for name in types[1].split(" | "))

    text = re.sub(r"`([^`]*)`", in_words, str(error).partition(", got ")[0])
    return text[0].lower() + text[1:]


def _target(base: type[T], group: str, target: object) -> Any:
    if target is None:
        example = "custom" if group == "optimizer" else "function"
        raise UsageError(f"The {group}'s file must say what it builds on, as in: defaults: [{example}]")
    try:
        cls = pkgutil.resolve_name(str(target))
    except Exception as error:  # importing a user's module can raise anything
        raise UsageError(f"Cannot import {group}._target_={target}: {describe(error)}") from error
    if not (isinstance(cls, type) and issubclass(cls, base)):
        raise UsageError(f"{group}._target_={target} is not a subclass of {base.__name__}.")
    return cls


@cache
def _field_types(cls: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(cls)}
