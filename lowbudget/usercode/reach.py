"""What a Python function refers to as it is now: values, and the user's other functions."""

import argparse
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from types import CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from lowbudget.usercode.digests import GENERATORS, text_digest, value_digest
from lowbudget.usercode.imports import is_library
from lowbudget.usercode.statements import definition_of, statement_digests

_ROOT = "the function"
_MAX_KEYS = 200
"""Up to here, each entry of a dict has its own hash, so that a counter hides nothing."""
_MAX_VALUES = 5000
_WRAPPERS = (partial, MethodType, staticmethod, classmethod, property, cached_property)
_WRAPPED = ("func", "args", "keywords", "__self__", "__func__", "fget")


class Reach:
    """Of an object, a class or a module, the members count whose names the code uses."""

    def __init__(self, function: object) -> None:
        self.state: dict[str, str] = {}
        """A hash of each value, by the name that the code has for it."""
        self.generators: list[Any] = []
        self._definitions: list[Any] = []
        self._words = {"__init__", "__post_init__", "__call__"}
        self._owners: list[tuple[str, Any, set[str]]] = []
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
                self._owners.append((getattr(value, "__name__", name), value, set()))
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
            words = dict.fromkeys(word for each in _with_inner(code) for word in each.co_names)
            self._words.update(words)
            outer = function.__globals__
            found |= {word: outer[word] for word in words if word in outer and not word.startswith("__")}
            defaults = {"defaults": function.__defaults__, "keyword defaults": function.__kwdefaults__}
            found |= {
                f"{code.co_name}'s {key}": each for key, each in (defaults | vars(function)).items() if each
            }
        return found

    def _new_members(self) -> Iterator[tuple[str, object]]:
        for name, owner, taken in self._owners:
            for word in sorted(self._words - taken):
                taken.add(word)
                with suppress(AttributeError):
                    member = inspect.getattr_static(owner, word)
                    is_slot = isinstance(member, MemberDescriptorType) and not isinstance(owner, type)
                    if not word.startswith("__") or isinstance(member, FunctionType):
                        yield f"{name}.{word}", getattr(owner, word) if is_slot else member

    def _identity(self, value: Any) -> str:
        """A function without source goes by its bytecode."""
        if isinstance(value, FunctionType) and _is_own(value):
            code = value.__code__
            if (definition := definition_of(code)) is None:
                return text_digest(repr([_bytecode(each) for each in _with_inner(code)]))
            self._definitions.append((code.co_filename, definition))
        return str((value if isinstance(value, FunctionType | type) else type(value)).__name__)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _bytecode(code: CodeType) -> object:
    constants = [value_digest(each, []) for each in code.co_consts if not isinstance(each, CodeType)]
    return code.co_code, code.co_names, constants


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
