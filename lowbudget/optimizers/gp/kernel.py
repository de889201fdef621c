"""The Matérn 5/2 kernel, in the precision of its arguments."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

ROOT_5 = 5**0.5
"""Points are scaled by this over the length scales, so that the kernel is (1 + r + r²/3) exp(-r)."""

# Beyond it the kernel is below 1e-14, and would go on to subnormal numbers, which are very slow.
_FAR = 40.0
_NUMBERS_PER_BLOCK = 2**16
_MIN_BLOCK = 128


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of a tall matrix's rows, small enough for a few such blocks to stay in the CPU's cache."""
    # glibc gives freed memory back to the system, and faults it in again for the next block, until it has
    # seen a larger piece freed. This one is never touched, so it costs next to nothing.
    np.empty(_NUMBERS_PER_BLOCK * 32)
    size = max(_MIN_BLOCK, _NUMBERS_PER_BLOCK // columns)
    return (slice(first, first + size) for first in range(0, rows, size))


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Between each row of `a` and each of `b`. Rounding grows with their norms, so centre them first."""
    squares = a @ (-2 * b.T)
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return squares.clip(0, _FAR**2, out=squares)


def matern(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The correlations of scaled points (4.17), and their slopes with respect to -r²/6."""
    correlation = squared_distances(a, b)
    slope = np.sqrt(correlation)
    decay = np.negative(slope)
    np.exp(decay, out=decay)
    slope += 1
    slope *= decay
    correlation *= decay
    correlation *= 1 / 3
    correlation += slope
    return correlation, slope


def frequencies(count: int, dim: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """Columns drawn from the kernel's spectral density (4.15), a Student t with 5 degrees of freedom."""
    radii = np.sqrt(rng.chisquare(5, count)).astype(np.float32)
    return rng.standard_normal((dim, count), dtype=np.float32) / radii
