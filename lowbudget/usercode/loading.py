"""Finding the function that a user names as `file.py:name` or `package.module:name`."""

import contextlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from lowbudget.core.errors import UsageError, describe, unknown


@dataclass
class _Scope:
    """The user's modules that are loaded now, by file, and the folders that they import from."""

    home: Path | None = None
    modules: dict[Path, ModuleType] = field(default_factory=dict)
    folders: dict[Path, set[str]] = field(default_factory=dict)
    """With each, the modules that were there before it. Those are our caller's, and are left alone."""


_scopes = [_Scope()]


@contextlib.contextmanager
def scope() -> Iterator[None]:
    """Load the user's files afresh, so that no run sees the state that another left.

    Relative paths keep their meaning if that code changes the working folder, which is restored.
    """
    _unload(_scopes[-1].folders)
    _scopes[-1].modules.clear()
    _scopes.append(_Scope(Path.cwd()))
    path = list(sys.path)
    try:
        with contextlib.chdir("."):
            yield
    finally:
        sys.path[:] = path
        ended = _scopes.pop()
        for module in ended.modules.values():
            sys.modules.pop(module.__name__, None)
        # Unloading waits for the next scope, since a class from these folders may yet be pickled.
        _scopes[-1].folders = ended.folders


def resolve(path: str) -> Path:
    """A path that the user typed, as it was meant."""
    return ((_scopes[-1].home or Path.cwd()) / Path(path).expanduser()).resolve()


def load(key: str, target: str) -> Callable[..., Any]:
    """The callable that `target` names. `key` is the setting to blame if there is none."""
    module, name = _module(key, target)
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            candidates = [
                other for other in dir(found) if other[0] != "_" and callable(getattr(found, other))
            ]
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


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """A compiled function may not tell its signature, and is then taken to accept anything."""
    try:
        return inspect.signature(function)
    except ValueError:
        return inspect.signature(lambda *args, **kwargs: None)


def require_signature(function: Callable[..., Any], subject: str, /, *args: object, **kwargs: object) -> None:
    """Refuse a function that cannot take these arguments."""
    try:
        signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise UsageError(f"Cannot call {subject}: {error}.") from None


def code_of(function: Any) -> Any:
    """The code object behind a function, a method, a `partial` or a callable object, if there is one."""
    function = inspect.unwrap(getattr(function, "func", function))
    return getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)


def defining_file(function: Any) -> Path | None:
    code = code_of(function)
    return Path(code.co_filename) if code and Path(code.co_filename).is_file() else None


def _module(key: str, target: str) -> tuple[ModuleType, str]:
    where, _, name = target.strip().rpartition(":")
    if not where or not name:
        raise UsageError(f"{key} must look like file.py:name or package.module:name, not '{target}'.")
    if where.endswith(".py") and not resolve(where).is_file():
        raise UsageError(f"{key}={target}: there is no file {resolve(where)}.")
    try:
        return (_from_file(resolve(where)) if where.endswith(".py") else _by_name(where)), name
    except (Exception, SystemExit) as error:
        raise UsageError(f"{key}={target} cannot be imported: {describe(error)}") from error


def _from_file(path: Path) -> ModuleType:
    """Import a file as Python would a script, with its own neighbours before any others."""
    current = _scopes[-1]
    if path not in current.modules:
        _unload({folder: kept for folder, kept in current.folders.items() if folder != path.parent})
        current.folders.setdefault(path.parent, set(sys.modules))
        is_free = path.stem.isidentifier() and path.stem not in sys.modules
        sys.path.insert(0, str(path.parent))
        _execute(ModuleSpec(path.stem if is_free else f"_user_{len(current.modules)}", None), path)
    return current.modules[path]


def _by_name(name: str) -> ModuleType:
    """A module in the working folder is the user's own. An installed one is imported once, as usual."""
    current, home = _scopes[-1], resolve(".")
    before = current.folders.get(home) or set(sys.modules)
    spec = None if name in before else importlib.util.find_spec(name)
    path = Path(spec.origin or "") if spec else Path()
    if spec is None or not _lies_in(home, name, str(path)):
        return importlib.import_module(name)
    if path not in current.modules:
        current.folders[home] = before
        _execute(spec, path)
    return current.modules[path]


def _execute(spec: ModuleSpec, path: Path) -> None:
    """Cached bytecode misses an edit within the same second, and would then run under the new hash."""
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    _scopes[-1].modules[path] = module


def _unload(folders: dict[Path, set[str]]) -> None:
    for folder, kept in folders.items():
        neighbours = {path.stem for path in folder.glob("*")}
        for name in [name for name in sys.modules.keys() - kept if name.partition(".")[0] in neighbours]:
            if _lies_in(folder, name, getattr(sys.modules[name], "__file__", None) or ""):
                del sys.modules[name]


def _lies_in(folder: Path, name: str, file: str) -> bool:
    """Whether a module is Python source that is imported from `folder`, and is not ours."""
    top = name.partition(".")[0]
    return top != "lowbudget" and file.endswith(".py") and file.startswith(str(folder / top))
