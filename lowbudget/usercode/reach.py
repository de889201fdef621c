"""What a Python function refers to as it is now: values, and the user's other functions."""

import argparse
import dis
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from lowbudget.usercode.digests import GENERATORS, text_digest, value_digest
from lowbudget.usercode.imports import is_library
from lowbudget.usercode.statements import bytecode, definition_of, statement_digests, with_inner

_ROOT = "the function"
_MAX_KEYS = 200
"""Up to here, each entry of a dict has its own hash, so that a counter hides nothing."""
_MAX_VALUES = 5000
_REFLECTION = {"__dict__", "asdict", "astuple", "getattr", "vars"}
"""Code with one of these words may use any member of an object."""
_WRAPPERS = (partial, MethodType, staticmethod, classmethod, property, cached_property)
_WRAPPED = ("func", "args", "keywords", "__self__", "__func__", "fget")


class Reach:
    """Of an object, a class or a module, the members count whose names the code uses, or else all."""

    def __init__(self, function: object) -> None:
        self.state: dict[str, str] = {}
        """A hash of each value, by the name that the code has for it."""
        self.generators: list[Any] = []
        self.modules: set[str] = set()
        """The names of the user's modules that it reaches."""
        self._definitions: list[Any] = []
        self._words: set[str] = set()
        self._owners: list[tuple[str, Any, set[int]]] = []
        self._seen: dict[int, object] = {}
        self._due: list[tuple[str, object]] = [(_ROOT, function)]
        while self._due and len(self.state) < _MAX_VALUES:
            self._note(*self._due.pop(0))
            if not self._due:
                self._due = list(self._new_members())

    @property
    def identity(self) -> str:
        """Tells it from the other functions of its file."""
        return self.state[_ROOT]

    @property
    def code(self) -> dict[str, str]:
        """A hash of each of the user's statements that it reaches."""
        return statement_digests(self._definitions)

    def _note(self, name: str, value: Any) -> None:
        while name in self.state:  # One name may stand for something else in another function.
            name += "'"
        members = self._members(name, value)
        if members is None:
            found: list[object] = []
            self.state[name] = value_digest(value, found)
            self._due += [(f"{name}[{index}]", each) for index, each in enumerate(found)]
        else:
            self.state[name] = self._identity(value)
            prefix = "" if callable(value) else f"{name}."
            self._due += [(prefix + key, member) for key, member in members.items()]

    def _members(self, name: str, value: Any) -> dict[str, Any] | None:
        """`None` for a value that is hashed whole."""
        if id(value) in self._seen:
            return {}
        if isinstance(value, GENERATORS):
            self.generators.append(value)
            members = {}
        elif isinstance(value, FunctionType):
            members = self._referred_to(value)
        elif isinstance(value, _WRAPPERS):
            members = {key: getattr(value, key) for key in _WRAPPED if hasattr(value, key)}
        elif isinstance(value, ModuleType | type) or _is_plain_object(value):
            members = {}
            if not isinstance(value, ModuleType | type) or _is_own(value):
                self._owners.append(
                    (value.__name__ if isinstance(value, ModuleType | type) else name, value, set())
                )
                self.modules.update([value.__name__] if isinstance(value, ModuleType) else [])
            if isinstance(value, type) and _is_own(value) and not _has_only_own_bases(value):
                self._words.update(vars(value))  # A library may call any of its methods.
        elif "__wrapped__" in getattr(value, "__dict__", ()):
            members = {name: value.__wrapped__}
        elif type(value) is dict and len(value) <= _MAX_KEYS and all(type(key) is str for key in value):
            members = value
        else:
            return None
        self._seen[id(value)] = value
        return members

    def _referred_to(self, function: FunctionType) -> dict[str, Any]:
        code, found = function.__code__, dict[str, Any]()
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                found[name] = cell.cell_contents
        if _is_own(function):
            self._words.update(word for each in with_inner(code) for word in each.co_names)
            steps = (step for each in with_inner(code) for step in dis.get_instructions(each))
            words = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
            outer = function.__globals__
            found |= {word: outer[word] for word in words if word in outer and not word.startswith("__")}
            self.modules.add(function.__module__)
            defaults = {"defaults": function.__defaults__, "keyword defaults": function.__kwdefaults__}
            found |= {
                f"{code.co_name}'s {key}": each for key, each in (defaults | vars(function)).items() if each
            }
        return found

    def _new_members(self) -> Iterator[tuple[str, object]]:
        is_reflective = not self._words.isdisjoint(_REFLECTION)
        for name, owner, taken in self._owners:
            own = _own_members(owner)
            named = {word for word, _ in own} & self._words
            is_whole = not isinstance(owner, ModuleType) and (is_reflective or not named)
            for place, (word, member) in enumerate(own):
                is_special = word.startswith("__")
                is_used = (
                    isinstance(member, FunctionType)
                    if is_special
                    else word in named or (is_whole and (is_reflective or not _is_method(member)))
                )
                if is_used and place not in taken:
                    taken.add(place)
                    yield f"{name}.{word}", member

    def _identity(self, value: Any) -> str:
        """A function without source goes by its bytecode."""
        if isinstance(value, FunctionType) and _is_own(value):
            code = value.__code__
            if (definition := definition_of(code)) is None:
                return text_digest(bytecode(code))
            self._definitions.append((code.co_filename, definition))
        return str((value if isinstance(value, FunctionType | type) else type(value)).__name__)


def _own_members(owner: Any) -> list[tuple[str, Any]]:
    """Its attributes, and those of each of the user's classes that it derives from."""
    if isinstance(owner, ModuleType):
        return list(vars(owner).items())
    classes = filter(_is_own, (owner if isinstance(owner, type) else type(owner)).__mro__)
    found = [] if isinstance(owner, type) else list(getattr(owner, "__dict__", {}).items())
    for word, member in (item for each in classes for item in vars(each).items()):
        is_slot = isinstance(member, MemberDescriptorType) and not isinstance(owner, type)
        found.append((word, getattr(owner, word, None) if is_slot else member))
    return [(word, member) for word, member in found if word != "_abc_impl"]


def _is_method(member: object) -> bool:
    return isinstance(member, (FunctionType, *_WRAPPERS))


def _is_plain_object(value: Any) -> bool:
    """Whether all that it holds is in its attributes, which only the user's code reads."""
    return isinstance(value, SimpleNamespace | argparse.Namespace) or _has_only_own_bases(type(value))


def _has_only_own_bases(cls: type) -> bool:
    bases = [base for base in cls.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
    return bool(bases) and all(map(_is_own, bases))


def _is_own(defined: Any) -> bool:
    """Whether a function, a class or a module is the user's."""
    if isinstance(defined, FunctionType):
        return not is_library(defined.__code__.co_filename)
    module = defined if isinstance(defined, ModuleType) else sys.modules.get(defined.__module__)
    if module is None or module.__name__ == "__main__":
        return True
    return not is_library(
        vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), "<frozen >")
    )
