"""The random numbers from which COCO makes its instances, for the parts of them that no library shows."""

import numpy as np

from lowbudget.core.space import Array

_MODULUS = 2**31 - 1
_SLOTS = 32


def seed_of(function: int, instance: int) -> int:
    return function + 10_000 * instance


def shift(seed: int, dim: int) -> Array:
    """The best point of most functions: in [-4, 4], on a grid, and never 0."""
    point = 8 * np.floor(1e4 * _uniform(seed, dim)) / 1e4 - 4
    return np.where(point == 0, -1e-5, point)


def rotation(seed: int, dim: int) -> Array:
    """Gaussian columns, made orthonormal in their order."""
    radii, angles = _uniform(seed, 2 * dim * dim).reshape(2, -1)
    gaussian = np.sqrt(-2 * np.log(radii)) * np.cos(2 * np.pi * angles)
    q, r = np.linalg.qr(gaussian.reshape(dim, dim).T)
    return q * np.sign(r.diagonal())


def _uniform(seed: int, count: int) -> Array:
    """Park and Miller's generator, with Bays and Durham's shuffle."""
    states = [seed]
    for _ in range(8 + _SLOTS + count):
        states.append(16807 * states[-1] % _MODULUS)
    slots, drawn = states[8 + _SLOTS : 8 : -1], [states[8 + _SLOTS]]
    for state in states[9 + _SLOTS :]:
        slot = drawn[-1] // (2**31 // _SLOTS + 1)
        drawn.append(slots[slot])
        slots[slot] = state
    return np.array(drawn[1:]) / _MODULUS
