"""Compiling with numba, and a disk cache that any number of machines can share."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding

F = TypeVar("F", bound=Callable[..., Any])

VECTOR = numba.types.Array(numba.float64, 1, "C", readonly=True)
"""The type of an array that is only read."""

_COMPILED_FILES = ("jit.py", "network.py", "dynamics.py")


def inlined(function: F) -> F:
    """Mark a function that compiled code calls."""
    return cast(F, numba.njit(error_model="numpy", forceinline=True)(function))


@cache
def compiled(function: Callable[..., Any], *argument_types: Any) -> Callable[..., Any]:
    """`function` as machine code, from the disk if it is there."""
    # numba names cache files after the function. It misses edits to a callee in another file, and
    # workers with different CPUs can overwrite each other's code. Distinct names prevent both.
    function.__qualname__ = f"{function.__name__}_{_fingerprint()}"
    try:
        return numba.njit(argument_types, error_model="numpy", cache=True)(function)
    except Exception:  # no folder is writable, the disk is full, or a cached file is damaged
        return numba.njit(argument_types, error_model="numpy")(function)


@cache
def _fingerprint() -> str:
    sources = [Path(__file__).with_name(name).read_bytes() for name in _COMPILED_FILES]
    target = (numba.__version__, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten())
    return hashlib.sha256(repr((sources, target)).encode()).hexdigest()[:12]
