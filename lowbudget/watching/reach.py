"""The values and the code that a Python function can reach, as hashes."""

import dis
import gc
import inspect
import sys
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from lowbudget.usercode.fingerprint import Fingerprint, file_digest, short_hash
from lowbudget.usercode.imports import is_library, module_files, with_imports
from lowbudget.watching.hashing import value_digest

_MAX_KEYS, _MAX_ENTRIES, _MAX_DEPTH = 200, 64, 6
"""Up to here, each entry of a dict, list or object has its own hash, so that a counter hides nothing."""
_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
_ROOT = "the function"


def fingerprint_of(function: object) -> Fingerprint:
    """Of a function in the caller's process.

    The module that is calling us has the budget in it too, so there only what the function reaches counts.
    """
    reach = _Reach(with_code=True)
    reach.note(_ROOT, function)
    code = {name: file_digest(path) for name, path in with_imports(reach.modules).items()}
    return Fingerprint(code, reach.parts)


def code_digest(function: object) -> list[str]:
    """Of its own code and its modules, without the values that it may change as it runs."""
    fingerprint = fingerprint_of(function)
    return [fingerprint.values[_ROOT], *fingerprint.code.values()]


def values_of(function: object) -> dict[str, str]:
    """Of a function that was just loaded from files, whose code is hashed apart."""
    reach = _Reach(with_code=False)
    reach.note(_ROOT, function)
    return reach.parts


class _Reach:
    def __init__(self, with_code: bool) -> None:
        self.parts: dict[str, str] = {}
        self.modules: list[Path] = []
        self._with_code, self._visited = with_code, dict[int, object]()
        frames = list(_callers()) if with_code else []
        self._running = {frame.f_code for frame in frames}
        self._calling = {id(frame.f_globals) for frame in frames} | {id(vars(sys.modules["__main__"]))}

    def note(self, name: str, value: Any, depth: int = 0) -> None:
        if _is_short_vector(value):  # A function may write its variables into a few entries of one.
            self.parts[name] = f"{type(value).__name__} of {len(value)}"
            if id(value) not in self._visited:
                self._visited[id(value)] = value
                for index, each in enumerate(value):
                    self.note(f"{name}[{index}]", each, depth + 1)
            return
        if (members := self._members(value)) is None or (depth > _MAX_DEPTH and not callable(value)):
            found: list[object] = []
            self.parts[name] = value_digest(value, found)
            for index, each in enumerate(found):
                self.note(f"{name}[{index}]", each)
            return
        self.parts[name] = self._identity(value)
        if id(value) not in self._visited:
            self._visited[id(value)] = value
            prefix = "" if name == _ROOT else f"{name}."
            for key, member in members.items():
                self.note(prefix + key, member, 0 if callable(value) else depth + 1)
            if isinstance(value, FunctionType):
                self._note_names(prefix, value)

    def _members(self, value: Any) -> dict[str, Any] | None:
        """The parts of what is taken apart, or `None` for what is hashed whole."""
        if isinstance(value, FunctionType):
            defaults = zip(
                value.__code__.co_varnames[: value.__code__.co_argcount][::-1],
                (value.__defaults__ or ())[::-1],
                strict=False,
            )
            return {**dict(defaults), **(value.__kwdefaults__ or {})} if _is_own(value) else {}
        if isinstance(value, MethodType):
            return {value.__name__: value.__func__, "self": value.__self__}
        if isinstance(value, partial):
            return {
                "func": value.func,
                **{f"args[{at}]": each for at, each in enumerate(value.args)},
                **value.keywords,
            }
        if isinstance(value, staticmethod | classmethod | property | cached_property):
            return {key: getattr(value, key) for key in ("__func__", "fget", "func") if hasattr(value, key)}
        if isinstance(value, ModuleType):
            self._note_module(vars(value))
            return {}
        if isinstance(value, type):
            return self._class_members(value)
        attributes = getattr(value, "__dict__", None)
        if isinstance(attributes, dict) and "__wrapped__" in attributes and not _is_own(type(value)):
            return {"wrapped": attributes["__wrapped__"], "cache": _cached_in(value)}
        if type(value) is dict and len(value) <= _MAX_KEYS and all(type(key) is str for key in value):
            return value
        is_plain = not hasattr(value, "__slots__") and not any(
            _is_compiled(base) for base in type(value).__mro__[:-1]
        )
        is_bag = isinstance(value, SimpleNamespace) or (_is_own(type(value)) and is_plain)
        if is_bag and attributes is not None:
            kept = {key: each for key, each in attributes.items() if not self._is_for_the_run(value, key)}
            return {**kept, "class": type(value)}
        return None

    def _is_for_the_run(self, owner: Any, key: str) -> bool:
        """Whether it is the budget or the result of the method that calls us, which no other method uses."""
        held = vars(owner)[key]
        if not (held is None or "budget" in key or type(held).__module__.startswith("lowbudget.")):
            return False
        methods = (each for cls in type(owner).__mro__ for each in vars(cls).values())
        users = {
            each.__code__
            for each in methods
            if isinstance(each, FunctionType) and each.__name__ != "__init__"
            if any(step.argval == key for step in _instructions(each.__code__))
        }
        return bool(users) and users <= self._running

    def _class_members(self, cls: type) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for base in filter(_is_own, reversed(cls.__mro__)):
            self._note_module(vars(sys.modules.get(base.__module__, sys)))
            for key, member in vars(base).items():
                is_special = key.startswith(("__", "_abc_")) and not isinstance(member, FunctionType)
                if not is_special and getattr(member, "__code__", None) not in self._running:
                    members[f"{base.__name__}.{key}"] = member
        return members

    def _identity(self, value: Any) -> str:
        if isinstance(value, FunctionType) and self._with_code and _is_own(value):
            return short_hash(repr(_meaning(value.__code__)).encode())
        named = value if isinstance(value, FunctionType | type | ModuleType) else type(value)
        return str(getattr(named, "__qualname__", named.__name__))

    def _note_module(self, namespace: dict[str, Any]) -> None:
        file = namespace.get("__file__")
        if file and id(namespace) not in self._calling and not is_library(str(file)):
            self.modules.append(Path(file).resolve())

    def _note_names(self, prefix: str, function: FunctionType) -> None:
        code, is_own = function.__code__, _is_own(function)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for name, keys in dict.fromkeys(_uses(code)):
            if name in cells:
                try:
                    self._note_use(prefix + name, cells[name].cell_contents, keys)
                except ValueError:  # it has no value yet
                    continue
            elif is_own and name in function.__globals__ and name not in ("__name__", "__file__", "__doc__"):
                self._note_use(self._global(function, name), function.__globals__[name], keys)
        if is_own:
            self._note_module(function.__globals__)
            imports = (each.argval for each in _instructions(code) if each.opname == "IMPORT_NAME")
            self.modules += [file for name in imports if name for file in module_files(name, [])]

    def _global(self, function: FunctionType, name: str) -> str:
        """One name may stand for something else in another module."""
        owner = self._visited.setdefault(hash(name), function.__globals__)
        return name if owner is function.__globals__ else f"{function.__module__}.{name}"

    def _note_use(self, name: str, value: Any, keys: tuple[str, ...]) -> None:
        """Of `args.load` or `config["load"]`, only that entry counts, and not the budget beside it."""
        if isinstance(value, ModuleType):
            self._note_module(vars(value))
            if not hasattr(value, "__path__") and not vars(value).get("__file__"):
                return
            if is_library(vars(value).get("__file__") or next(iter(value.__path__), "")):
                return
        entries = value if type(value) is dict else getattr(value, "__dict__", {})
        if keys and keys[0] in entries and not isinstance(value, type):
            self._note_use(f"{name}.{keys[0]}", entries[keys[0]], keys[1:])
        else:
            self.note(name, value)


def _is_short_vector(value: Any) -> bool:
    is_vector = type(value) is list or (type(value) is np.ndarray and value.ndim == 1)
    return is_vector and len(value) <= _MAX_ENTRIES


def _cached_in(wrapper: Any) -> list[object]:
    """What `functools.cache` has kept, which may be a file that will not be opened again."""
    held = gc.get_referents(wrapper) if hasattr(wrapper, "cache_info") else []
    return [each for each in held if not callable(each) and each is not vars(wrapper)]


def _callers() -> Iterator[Any]:
    frame = inspect.currentframe()
    while frame:
        yield frame
        frame = frame.f_back


def _is_own(defined: Any) -> bool:
    """Whether a function or a class is the user's."""
    if isinstance(defined, FunctionType):
        return not is_library(defined.__code__.co_filename)
    module = sys.modules.get(defined.__module__)
    if module is None or defined.__module__ == "__main__":
        return True
    return not is_library(getattr(module, "__file__", None) or "<frozen >")


def _is_compiled(cls: type) -> bool:
    """Such a class, like `list` or an array's, keeps data that is not among an object's attributes."""
    return "__new__" in vars(cls) and not isinstance(vars(cls)["__new__"], staticmethod)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _uses(code: CodeType) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each outer name that is loaded, with the attributes and the keys that are taken of it at once."""
    steps = list(_instructions(code))
    for at, step in enumerate(steps):
        if step.opname in _LOADS:
            yield step.argval, tuple(_keys_from(steps, at + 1))


def _keys_from(steps: list[dis.Instruction], at: int) -> Iterator[str]:
    while at + 1 < len(steps) and isinstance(steps[at].argval, str):
        is_key = (steps[at].opname, steps[at + 1].opname) == ("LOAD_CONST", "BINARY_SUBSCR")
        if not (is_key or steps[at].opname in ("LOAD_ATTR", "LOAD_METHOD")):
            return
        yield steps[at].argval
        at += 1 + is_key


def _meaning(constant: object) -> object:
    """Code without its docstring, file name and line numbers, which differ each time a notebook is opened."""
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    if not isinstance(constant, CodeType):
        return constant
    steps = [each for each in dis.get_instructions(constant) if each.opname not in ("NOP", "EXTENDED_ARG")]

    def argument(step: dis.Instruction) -> object:
        if step.opcode in dis.hasjrel:
            return sum(other.offset < step.argval for other in steps)
        # Python 3.11 gives no `argval` for the names of a call's keywords.
        return _meaning(constant.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval)

    return [constant.co_varnames[: constant.co_argcount], *((step.opname, argument(step)) for step in steps)]
