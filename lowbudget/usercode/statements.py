"""The user's statements that a function reaches, found in their source without running any."""

import ast
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType

from lowbudget.usercode.digests import syntax_digest, text_digest
from lowbudget.usercode.imports import imported_files

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_Bindings = dict[str, list[ast.stmt]]


def definition_of(code: CodeType) -> ast.AST | None:
    """`None` if its source is not at hand or was edited since it was loaded, or lambdas share its line."""
    file = Path(code.co_filename)
    if file.is_file() and bytecode(code) not in _compiled(file.read_bytes()):
        return None
    nodes = [node for node in ast.walk(_tree(code.co_filename)) if _label(node) == code.co_name]
    distances = [abs(getattr(node, "lineno", 0) - code.co_firstlineno) for node in nodes]
    nearest = [node for node, far in zip(nodes, distances, strict=True) if far == min(distances)]
    return nearest[0] if len(nearest) == 1 else None


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


def bytecode(code: CodeType) -> str:
    """What it does, wherever it stands."""

    def shown(constant: object) -> object:
        if isinstance(constant, frozenset):
            return sorted(map(repr, constant))
        return bytecode(constant) if isinstance(constant, CodeType) else repr(constant)

    return repr((code.co_code, code.co_names, list(map(shown, code.co_consts))))


@lru_cache(maxsize=256)
def _compiled(source: bytes) -> set[str]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return set(map(bytecode, with_inner(compile(source, "", "exec", dont_inherit=True))))
    return set()


def statement_digests(definitions: Iterable[tuple[str, ast.AST]]) -> dict[str, str]:
    """Of these definitions in their files, and of all that defines a name which they use, by that name."""
    reached = _Reached()
    for file, node in definitions:
        reached.visit(file, _label(node), node)
    while reached.visit_members():
        pass
    return {name: text_digest(repr(sorted(digests))) for name, digests in reached.digests.items()}


class _Reached:
    """Of a module or a class, the members count whose names the code uses after any dot."""

    def __init__(self) -> None:
        self.digests: defaultdict[str, set[str]] = defaultdict(set)
        self._attributes = {"__init__", "__post_init__", "__call__"}
        self._owners: list[tuple[str, _Bindings]] = []
        self._visited: set[object] = set()
        self._module = cache(lambda file: _bindings(_tree(file)))

    def visit(self, file: str, name: str, node: ast.AST) -> None:
        if (file, name, node) in self._visited:
            return
        self._visited.add((file, name, node))
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._follow(file, name, node)
            return
        if isinstance(node, ast.ClassDef):
            self._owners.append((file, _bindings(node)))
            node = ast.Tuple([*node.bases, *node.decorator_list], ast.Load())
        else:
            place = f" in {Path(file).name}" if Path(file).is_file() else ""
            self.digests[name + place].add(syntax_digest(node))
        parts = list(ast.walk(node))
        self._attributes.update(part.attr for part in parts if isinstance(part, ast.Attribute))
        for part in parts:
            if isinstance(part, ast.Import | ast.ImportFrom):
                for alias in part.names:
                    self.visit(file, _bound(alias), part)
        # Which statements share a notebook's cell is chance, so there the values must do.
        for outer in _outer_names(parts) if Path(file).is_file() else ():
            self._visit_name(file, outer)

    def visit_members(self) -> bool:
        """Whether there were any more."""
        count = len(self._visited)
        for file, members in list(self._owners):
            for name in members.keys() & self._attributes:
                for statement in members[name]:
                    self.visit(file, name, statement)
        return len(self._visited) > count

    def _visit_name(self, file: str, name: str) -> None:
        bindings = self._module(file)
        for statement in bindings.get(name) or bindings.get("*", []):
            self.visit(file, name, statement)

    def _follow(self, file: str, name: str, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if _bound(alias) in (name, "*"):
                for module in map(str, imported_files(node, alias, Path(file))):
                    self._owners.append((module, self._module(module)))
                    if isinstance(node, ast.ImportFrom):
                        self._visit_name(module, name if alias.name == "*" else alias.name)


def _tree(file: str) -> ast.Module:
    """A notebook keeps the source of its cells in `linecache`."""
    return _parsed(Path(file).read_bytes() if Path(file).is_file() else "".join(linecache.getlines(file)))


@lru_cache(maxsize=256)
def _parsed(source: str | bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


@lru_cache(maxsize=1024)
def _bindings(scope: ast.Module | ast.ClassDef) -> _Bindings:
    found: _Bindings = {}
    for statement in _statements(scope):
        match statement:
            case ast.Import() | ast.ImportFrom():
                names = list(map(_bound, statement.names))
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
                names = list(_names(ast.walk(statement), ast.Store))
            case _:
                names = [_label(statement)]
        for name in filter(None, names):
            found.setdefault(name, []).append(statement)
    return found


def _statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """Those inside `if`, `with` and the like too, but none of an inner scope."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.expr)):
            yield from _statements(node)


def _outer_names(parts: list[ast.AST]) -> set[str]:
    local = _names(parts, ast.Store) | {part.arg for part in parts if isinstance(part, ast.arg)}
    declared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
    return _names(parts, ast.Load) - local | declared


def _names(parts: Iterable[ast.AST], context: type) -> set[str]:
    return {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, context)}


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _label(node: ast.AST) -> str:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return node.name
    return "<lambda>" if isinstance(node, ast.Lambda) else ""
