"""Finding the function that a user names as `file.py:name` or `package.module:name`."""

import importlib.util
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from lowbudget.core.errors import UsageError, describe, unknown

_files: dict[Path, ModuleType] = {}


def forget() -> None:
    """Have the user's files imported afresh, so that no run sees the state that another left."""
    while _files:
        sys.modules.pop(_files.popitem()[1].__name__, None)


def load(key: str, target: str) -> Callable[..., Any]:
    """The callable that `target` names. `key` is the setting to blame if there is none."""
    module, name = _module(key, target)
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            candidates = [other for other, value in vars(found).items() if callable(value)]
            raise UsageError(f"{key}={target}: {unknown('function', part, candidates)}")
        found = getattr(found, part)
    if not callable(found):
        raise UsageError(f"{key}={target} is a {type(found).__name__}, not a function.")
    return found


def sources(key: str, target: str) -> tuple[Path, ...]:
    """The file that `target` names, and the one that defines the function if that is another."""
    named = getattr(_module(key, target)[0], "__file__", None)
    files = [Path(named) if named else None, defining_file(load(key, target))]
    return tuple(dict.fromkeys(file for file in files if file))


def require_signature(function: Callable[..., Any], subject: str, /, *args: object, **kwargs: object) -> None:
    """Refuse a function that cannot take these arguments. Compiled functions may not tell."""
    try:
        with suppress(ValueError):
            inspect.signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise UsageError(f"Cannot call {subject}: {error}.") from None


def defining_file(function: Any) -> Path | None:
    """The source file of a function, a method, a `partial` or a callable object, if it has one."""
    function = inspect.unwrap(getattr(function, "func", function))
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return Path(code.co_filename) if code and Path(code.co_filename).is_file() else None


def _module(key: str, target: str) -> tuple[ModuleType, str]:
    where, _, name = target.strip().rpartition(":")
    if not where or not name:
        raise UsageError(f"{key} must look like file.py:name or package.module:name, not '{target}'.")
    path = Path(where).expanduser().resolve()
    if where.endswith(".py") and not path.is_file():
        raise UsageError(f"{key}={target}: there is no file {path}.")
    try:
        return (_run_file(path) if where.endswith(".py") else importlib.import_module(where)), name
    except (Exception, SystemExit) as error:
        raise UsageError(f"{key}={target} cannot be imported: {describe(error)}") from error


def _run_file(path: Path) -> ModuleType:
    """Import a file as Python would a script: with its neighbours in reach, and from its source.

    Cached bytecode misses an edit within the same second, and would then run under the new hash.
    """
    if path not in _files:
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        name = path.stem if path.stem not in sys.modules and _imports_as(path) else f"_user_{len(_files)}"
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        _files[path] = module
    return _files[path]


def _imports_as(path: Path) -> bool:
    """Whether the file's own name is free for it, and hides no installed module."""
    spec = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    return bool(spec and spec.origin and Path(spec.origin).resolve() == path)
