"""The user's own modules that a file imports, found without running any of them."""

import ast
import importlib.util
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from pathlib import Path


@cache
def is_library(file: str) -> bool:
    """Whether a file is a part of Python, of an installed package, or of lowbudget."""
    path = Path(file).resolve()
    homes = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return file.startswith("<frozen ") or is_installed or any(map(path.is_relative_to, homes))


def with_imports(files: Iterable[Path]) -> dict[str, Path]:
    """These files, and all that they import but libraries. Their names do not depend on where they lie."""
    found = list(dict.fromkeys(files))
    folders = list(dict.fromkeys(map(_top_folder, found)))
    for file in found:
        if file.suffix == ".py" and not is_library(str(file)):
            found += [each for each in dict.fromkeys(_imported(file, folders)) if each not in found]
    named: dict[str, Path] = {}
    for file in found:
        name = file.relative_to(_top_folder(file)).as_posix()
        named[name if name not in named else f"{name} ({len(named)})"] = file
    return named


def module_files(name: str, folders: list[Path], anywhere: bool = True) -> list[Path]:
    """The user's files that importing a dotted name would run. `folders` come before Python's own path."""
    top, *rest = name.split(".")
    spec = PathFinder.find_spec(top, list(map(str, folders))) or (_installed(top) if anywhere else None)
    origins = []
    while spec:
        if spec.has_location and spec.origin:
            if is_library(spec.origin):
                return []
            origins.append(Path(spec.origin).resolve())
        places = list(spec.submodule_search_locations or ())
        spec = PathFinder.find_spec(rest.pop(0), places) if rest and places else None
    return origins


def _installed(name: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError):  # a module that was made by hand has no spec
        return None


def _top_folder(file: Path) -> Path:
    """The folder from which a module is imported, which for a package is the one above it."""
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), file.parents))
    return packages[-1].parent if packages and file.suffix == ".py" else file.parent


def _imported(file: Path, folders: list[Path]) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # running it will say what is wrong
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield from imported_files(node, alias, file, folders)


def imported_files(
    node: ast.Import | ast.ImportFrom, alias: ast.alias, file: Path, folders: Iterable[Path] = ()
) -> list[Path]:
    """The user's files that one name of an import in `file` runs."""
    nearby = [*(folders or [_top_folder(file)]), file.parent]
    if isinstance(node, ast.Import):
        return module_files(alias.name, nearby)
    places = list(file.parents[node.level - 1 : node.level]) if node.level else nearby
    packages = [place / "__init__.py" for place in places if node.level and not node.module]
    name = ".".join(filter(None, (node.module, alias.name)))
    return [*filter(Path.is_file, packages), *module_files(name, places, anywhere=not node.level)]
