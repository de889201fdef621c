"""Hashes of syntax, files and values that are the same in every process."""

import ast
import hashlib
import io
import logging
import os
import pickle
import random
import socket
import stat
import threading
import time
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import xxhash

from lowbudget.system import host

MISSING = "missing"
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)

_OPAQUE = (*GENERATORS, io.IOBase, logging.Logger, socket.socket, threading.Thread, type(os.environ))
"""Their state differs from one process to the next, and is no part of a function."""
_ATOMS = {str, bytes, int, float, bool, complex, type(None)}
_MAX_BYTES = 2**32
"""Of one file or array. A larger file goes by its size and time, and an array by its start."""
_MAX_OBJECTS = 200_000
"""In one value. The rest is not looked at."""
_CHUNK = 2**15
_SETTLED_SECONDS = 0.05
"""A file's times move in ticks, so a second write this soon after the first may not show in them."""


def text_digest(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode(errors="surrogatepass"))


def syntax_digest(node: ast.AST) -> str:
    """Comments, layout, docstrings and the version of Python do not count."""
    return text_digest(repr(_meaning(node)))


def _meaning(node: object) -> object:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Constant(value=""):
            return None
        case ast.Constant():
            return repr(node.value)
        case ast.AST():
            parts = {name: _meaning(part) for name, part in ast.iter_fields(node)}
            return type(node).__name__, {name: part for name, part in parts.items() if part}
        case list():
            return list(filter(None, map(_meaning, node)))
    return node


def file_digest(path: Path) -> str:
    """Of Python source, only the syntax counts."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            return MISSING
        if found.st_size > _MAX_BYTES:
            return f"{found.st_size} bytes at {found.st_mtime_ns}"
        times = found.st_ctime_ns, found.st_mtime_ns  # On Windows, the first is when the file was made.
        if time.time_ns() - max(times) < _SETTLED_SECONDS * 1e9:
            return _content_digest(path)
        return _remembered(path, (found.st_dev, found.st_ino, found.st_size, *times))
    except OSError:
        return MISSING


@lru_cache(maxsize=20_000)
def _remembered(path: Path, stamp: tuple[int, ...]) -> str:
    return _content_digest(path)


def _content_digest(path: Path) -> str:
    if path.suffix == ".py":
        with suppress(SyntaxError, ValueError, RecursionError):
            return syntax_digest(ast.parse(path.read_bytes()))
    with host.open_to_read(path) as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def value_digest(value: object, found: list[object]) -> str:
    """The functions, classes, modules and generators in the value are added to `found`, and not hashed."""
    size = len(value) if isinstance(value, list | tuple | dict) else None
    hashed = xxhash.xxh3_64(f"{type(value).__name__} {size}".encode())
    pickler = _Pickler(SimpleNamespace(write=hashed.update), protocol=5)
    pickler.found, pickler.seen, pickler.count, pickler.fast = found, {}, 0, True
    with suppress(Exception):  # a user's object can raise anything as it is pickled
        pickler.dump(value)
    return hashed.hexdigest()


class _Pickler(pickle.Pickler):
    found: list[object]
    seen: dict[int, tuple[int, object]]
    count: int

    def persistent_id(self, value: Any) -> str | None:
        """A text that stands for the value, or `None` to look inside it."""
        self.count += 1
        if self.count > _MAX_OBJECTS:
            raise OverflowError
        if type(value) in _ATOMS or type(value) is tuple:
            return None
        if id(value) in self.seen:
            return str(self.seen[id(value)][0])
        self.seen[id(value)] = (len(self.seen), value)
        if isinstance(value, (FunctionType, type, ModuleType, partial, *GENERATORS)):
            self.found.append(value)
            return "apart"
        if isinstance(value, set | frozenset):
            return repr(
                sorted(value_digest(each, []) for each in value) if len(value) < 10_000 else len(value)
            )
        if hasattr(type(value), "detach") and hasattr(type(value), "numpy"):  # a tensor pickles its address
            value = value.detach().cpu().numpy()
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return _array_digest(np.asarray(value))
        return type(value).__qualname__ if isinstance(value, _OPAQUE) else None

    def reducer_override(self, value: Any) -> Any:
        """What cannot be pickled, such as a lock, goes by its type, and does not hide its neighbours."""
        try:
            return NotImplemented if isinstance(reduced := value.__reduce_ex__(5), str) else reduced
        except Exception:
            return str, (type(value).__qualname__,)


def _array_digest(array: np.ndarray) -> str:
    """In pieces, so that it takes no second copy."""
    if array.dtype.names:  # the gaps between its fields hold whatever was in memory
        return repr([_array_digest(array[name]) for name in array.dtype.names])
    hashed = xxhash.xxh3_64(f"{array.dtype.str} {array.shape}".encode())
    pieces = np.nditer(array, ["external_loop", "buffered", "zerosize_ok"], buffersize=_CHUNK)
    for piece in islice(pieces, _MAX_BYTES // (_CHUNK * array.itemsize or 1) + 1):
        hashed.update(piece.tobytes())  # type: ignore[attr-defined]
    return hashed.hexdigest()
