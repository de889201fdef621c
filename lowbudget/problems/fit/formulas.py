"""Models in closed form. Each takes its parameters and the places of the data, which some do not have.

`mw_` are from Moré and Wild, "Benchmarking Derivative-Free Optimization Algorithms", 2009, who took most from
Moré, Garbow and Hillstrom, 1981. `nist_` are from NIST's Statistical Reference Datasets.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.polynomial.polynomial import polyder, polyval

from lowbudget.core.space import Array

Model = Callable[[Array, Array], Array]


def _helical_valley(b: Array, _: Array) -> Array:
    turns = (math.atan2(b[1], b[0]) / math.tau + 0.25) % 1 - 0.25
    return np.array([10 * (b[2] - 10 * turns), 10 * (math.hypot(b[0], b[1]) - 1), b[2]])


def _powell_singular(b: Array, _: Array) -> Array:
    terms = b[0] + 10 * b[1], b[2] - b[3], (b[1] - 2 * b[2]) ** 2, (b[0] - b[3]) ** 2
    return np.sqrt([1, 5, 1, 10]) * terms


def _watson(b: Array, t: Array) -> Array:
    """A polynomial p that nearly solves p' = p² + 1 with p(0) = 0."""
    return np.append(polyval(t, polyder(b)) - polyval(t, b) ** 2 - 1, [b[0], b[1] - b[0] ** 2 - 1])


def _brown_dennis(b: Array, t: Array) -> Array:
    return (b[0] + t * b[1] - np.exp(t)) ** 2 + (b[2] + b[3] * np.sin(t) - np.cos(t)) ** 2


def _chebyquad(b: Array, _: Array) -> Array:
    """The errors of a quadrature with these nodes and equal weights, on Chebyshev's polynomials."""
    integrals = [0 if degree % 2 else 1 / (1 - degree**2) for degree in range(1, len(b) + 1)]
    return chebvander(2 * b - 1, len(b))[:, 1:].mean(axis=0) - integrals


def _osborne2(b: Array, t: Array) -> Array:
    return b[0] * np.exp(-b[4] * t) + np.exp(-b[5:8] * (t[:, None] - b[8:]) ** 2) @ b[1:4]


def _bdqrtic(b: Array, _: Array) -> Array:
    return np.append(3 - 4 * b[:-4], np.correlate(b[:-1] ** 2, [1, 2, 3, 4]) + 5 * b[-1] ** 2)


def _heart(b: Array, _: Array) -> Array:
    """The first four moments of two dipoles in the complex plane."""
    strengths, places = b[0:2] + 1j * b[2:4], b[4:6] + 1j * b[6:8]
    return (strengths @ np.vander(places, 4, increasing=True)).view(float)


def _rational(b: Array, x: Array) -> Array:
    above = (len(b) + 1) // 2
    return polyval(x, b[:above]) / polyval(x, [1, *b[above:]])


def _two_peaks(b: Array, x: Array) -> Array:
    return b[0] * np.exp(-b[1] * x) + np.exp(-(((x[:, None] - b[3::3]) / b[4::3]) ** 2)) @ b[2::3]


def _three_cycles(b: Array, months: Array) -> Array:
    angles = math.tau * months[:, None] / [12, b[3], b[6]]
    return b[0] + np.cos(angles) @ b[1::3] + np.sin(angles) @ b[2::3]


FORMULAS: dict[str, Model] = {
    "mw_bard": lambda b, u: b[0] + u / (b[1] * (16 - u) + b[2] * np.minimum(u, 16 - u)),
    "mw_bdqrtic": _bdqrtic,
    "mw_brown_dennis": _brown_dennis,
    "mw_chebyquad": _chebyquad,
    "mw_heart": _heart,
    "mw_helical_valley": _helical_valley,
    "mw_kowalik_osborne": lambda b, u: b[0] * u * (u + b[1]) / (u * (u + b[2]) + b[3]),
    "mw_meyer": lambda b, t: b[0] * np.exp(b[1] / (t + b[2])),
    "mw_osborne2": _osborne2,
    "mw_powell_singular": _powell_singular,
    "mw_rosenbrock": lambda b, _: np.array([10 * (b[1] - b[0] ** 2), 1 - b[0]]),
    "mw_watson": _watson,
    "nist_bennett5": lambda b, x: b[0] * (b[1] + x) ** (-1 / b[2]),
    "nist_chwirut2": lambda b, x: np.exp(-b[0] * x) / (b[1] + b[2] * x),
    "nist_eckerle4": lambda b, x: b[0] / b[1] * np.exp(-(((x - b[2]) / b[1]) ** 2) / 2),
    "nist_enso": _three_cycles,
    "nist_gauss3": _two_peaks,
    "nist_kirby2": _rational,
    "nist_lanczos3": lambda b, x: np.exp(-x[:, None] * b[1::2]) @ b[::2],
    "nist_misra1a": lambda b, x: -b[0] * np.expm1(-b[1] * x),
    "nist_rat42": lambda b, x: b[0] / (1 + np.exp(b[1] - b[2] * x)),
    "nist_rat43": lambda b, x: b[0] / (1 + np.exp(b[1] - b[2] * x)) ** (1 / b[3]),
    "nist_roszman1": lambda b, x: b[0] - b[1] * x - np.arctan(b[2] / (x - b[3])) / np.pi,
    "nist_thurber": _rational,
}
