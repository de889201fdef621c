"""The config files that ship with the package."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from lowbudget.core.errors import unknown

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
"""A wheel carries `conf/` inside the package; a checkout has it at the top."""


def groups() -> list[str]:
    return sorted(path.name for path in CONF.iterdir() if path.is_dir())


def names(group: str, folder: Path = CONF) -> list[str]:
    """The options of a config group, nested ones included, with numbers in their natural order."""
    root, found = os.fspath(folder / group), []
    for inner, _, files in os.walk(root):  # ten times as quick as paths, and every start lists them
        found += [
            f"{inner}/{file}"[len(root) + 1 : -len(".yaml")] for file in files if file.endswith(".yaml")
        ]
    return sorted(found, key=_natural)


def _natural(name: str) -> tuple[str, int]:
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :] or 0)


def find(group: str, name: str, valid: Iterable[str]) -> str:
    """The valid name that `name` spells, in whatever case."""
    valid = list(valid)
    if name in valid:
        return name
    for option in valid:
        if option.lower() == name.lower():
            return option
    raise unknown(group, name, valid)


@cache
def read(group: str, name: str) -> dict[str, Any]:
    """A shipped file's keys. These files have no defaults list, so they need no Hydra to be read."""
    return msgspec.yaml.decode((CONF / group / f"{name}.yaml").read_bytes(), type=dict[str, Any])
