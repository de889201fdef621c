"""A hash of any Python value that is the same in every process."""

import hashlib
import io
import logging
import os
import pickle
import random
import re
import socket
import tempfile
import threading
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from lowbudget.usercode.fingerprint import APART, file_digest, short_hash

_RANDOM_NAME = r"[^/\0]*[a-z0-9_]{8}(?:\.\w+)?"
_MAX_TEMPORARY = 200
"""The files of a temporary folder that are compared. With more, another name is another folder."""
_ATOMS = {str, bytes, int, float, bool, complex, type(None), tuple}
_OPAQUE = (
    np.random.Generator,
    np.random.RandomState,
    random.Random,
    io.IOBase,
    logging.Logger,
    socket.socket,
    threading.Thread,
    type(os.environ),
)
"""Their state differs from one process to the next, and is no part of a function."""


def value_digest(value: object, code: list[object]) -> str:
    """The functions, classes and modules in the value are added to `code`, for the caller to hash."""
    if _is_start_time(value):
        return "a time"
    if isinstance(value, str | PurePath) and (temporary := _temporary_digest(str(value))):
        return temporary
    hashed = hashlib.sha256()
    pickler = _Pickler(SimpleNamespace(write=hashed.update), protocol=4)
    pickler.code, pickler.seen, pickler.fast = code, {}, True
    try:
        pickler.dump(value)
    except Exception:  # a user's object can raise anything as it is pickled
        return type(value).__qualname__
    return hashed.hexdigest()[:16]


def _temporary_digest(path: str) -> str | None:
    """Of a path in a folder, or to a file, that `tempfile` has made, and whose name is new at each start."""
    found = re.fullmatch(rf"({re.escape(tempfile.gettempdir())}/{_RANDOM_NAME})(/[^\0]*)?", path)
    with suppress(OSError):
        if found and not (top := Path(found[1])).stat().st_mode & 0o077:  # it makes them private
            parts = sorted([top, *islice(top.rglob("*"), _MAX_TEMPORARY + 1)])
            contents = [(each.relative_to(top), file_digest(each, most_bytes=2**26)) for each in parts]
            summary = repr(top if len(parts) > _MAX_TEMPORARY else contents)
            return APART.join([found[1], found[2] or "", short_hash(summary.encode())])
    return None


def _is_start_time(value: object) -> bool:
    """Whether it is a moment in the life of this process, as a script keeps to say how long it has run."""
    moment = value.timestamp() if isinstance(value, datetime) and value.year > 2000 else value
    if not (isinstance(moment, float) and 1e9 < moment <= time.time()):
        return False
    import psutil

    return moment > psutil.Process().create_time() - 2  # which is known only to the second


class _Pickler(pickle.Pickler):
    code: list[object]
    seen: dict[int, tuple[int, object]]

    def persistent_id(self, value: Any) -> str | None:
        """A text that stands for the value, or `None` to look inside it."""
        if type(value) in _ATOMS:
            return None
        if id(value) in self.seen:
            return str(self.seen[id(value)][0])
        self.seen[id(value)] = (len(self.seen), value)
        if isinstance(value, FunctionType | type | ModuleType | partial):
            self.code.append(value)
            return "code"
        if isinstance(value, set | frozenset):
            return repr(sorted(value_digest(each, []) for each in value))
        if hasattr(type(value), "detach") and hasattr(type(value), "numpy"):  # a tensor pickles its address
            return value_digest(value.detach().cpu().numpy(), self.code)
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return _array_digest(value)
        return type(value).__qualname__ if isinstance(value, _OPAQUE) else None

    def reducer_override(self, value: Any) -> Any:
        """What cannot be pickled, such as a lock, goes by its type, and does not hide its neighbours."""
        try:
            return NotImplemented if isinstance(reduced := value.__reduce_ex__(4), str) else reduced
        except Exception:
            return str, (type(value).__qualname__,)


def _array_digest(array: np.ndarray) -> str:
    if array.dtype.names:  # the gaps between its fields hold whatever was in memory
        return repr([_array_digest(array[name]) for name in array.dtype.names])
    return f"{array.dtype.str} {array.shape} {short_hash(array.tobytes())}"
