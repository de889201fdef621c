"""What formats 1 and 2 stored, in the terms of today's. Their hints of a function are dropped."""

import ast
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lowbudget.core.space import Space
from lowbudget.core.variables import Float

_Json = dict[str, Any]
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def journal(objects: list[_Json], run_id: str) -> Iterator[_Json]:
    """The lines of a journal of any format. A store's journal of format 1 was named for its run."""
    names, seen = [], set()
    for found in objects:
        if "lowbudget_journal" in found:
            if run := found.get("run"):
                names = run["variables"]
                yield _settings(run, run_id)
        elif "evaluation" in found:
            if found["evaluation"] not in seen:
                seen.add(found["evaluation"])
                x = dict(zip(names, found["x"], strict=True)) if names else found["x"]
                state = "failed" if found.get("error") else "done"
                yield found | {"line": "trial", "id": found["evaluation"], "x": x, "state": state}
        elif found == {"complete": True}:
            yield {"line": "complete"}
        elif found.get("line") != "function":
            yield found


def _settings(run: _Json, run_id: str) -> _Json:
    """Format 1 did not keep the bounds, and had the optimizer's options only as a part of its name."""
    named = re.match(r"(function|command)\(.*\)", run["variant"])
    space = Space((Float(None, None),) * run["dim"], names=tuple(run["variables"]), scale=1.0)
    return {key: run[key] for key in ("budget", "seed", "problem", "variant")} | {
        "line": "settings",
        "space": space.described(),
        "goal": {"maximize": run["maximize"]},
        "optimizer": run["optimizer"].partition("(")[0],
        "run_id": run_id,
        "own_id": run_id,
        "function": named[0] if named else "",
        "version": run["problem_version"],
    }


def code_digest(path: Path) -> str:
    """The hash by which format 2 knew a file of a user's optimizer, whose stored runs keep their ids."""
    data = path.read_bytes()
    with suppress(SyntaxError, ValueError):
        tree = ast.parse(data)
        for node in ast.walk(tree):
            if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
                del node.body[0]
        data = ast.unparse(tree).encode()
    return hashlib.sha256(data).hexdigest()[:16]
