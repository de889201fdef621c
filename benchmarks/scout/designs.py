"""Constrained problems: the g series of CEC 2006, and classic engineering designs.

Each function gives the cost, and then outputs that must be at most zero.
"""

from collections.abc import Callable
from math import cos, exp, pi, prod, sin, sqrt
from typing import Any

from lowbudget import Float, Int

Outputs = tuple[float, ...]


def _g01(*x: float) -> Outputs:
    a, b, c, d, e, f, g, h, i, j, k, m, _ = x
    return (
        5 * sum(each - each**2 for each in x[:4]) - sum(x[4:]),
        *(2 * (p + q) + r - 10 for p, q, r in ((a, b, j + k), (a, c, j + m), (b, c, k + m))),
        *(q - 8 * p for p, q in ((a, j), (b, k), (c, m))),
        *(r - 2 * p - q for p, q, r in ((d, e, j), (f, g, k), (h, i, m))),
    )


def _g04(a: float, b: float, c: float, d: float, e: float) -> Outputs:
    u = 85.334407 + 0.0056858 * b * e + 0.0006262 * a * d - 0.0022053 * c * e
    v = 80.51249 + 0.0071317 * b * e + 0.0029955 * a * b + 0.0021813 * c**2
    w = 9.300961 + 0.0047026 * c * e + 0.0012547 * a * c + 0.0019085 * c * d
    cost = 5.3578547 * c**2 + 0.8356891 * a * e + 37.293239 * a - 40792.141
    return cost, u - 92, -u, v - 110, 90 - v, w - 25, 20 - w


def _g06(a: float, b: float) -> Outputs:
    return (
        (a - 10) ** 3 + (b - 20) ** 3,
        100 - (a - 5) ** 2 - (b - 5) ** 2,
        (a - 6) ** 2 + (b - 5) ** 2 - 82.81,
    )


def _g07(*x: float) -> Outputs:
    a, b, c, d, e, f, g, h, i, j = x
    cost = a**2 + b**2 + a * b - 14 * a - 16 * b + (c - 10) ** 2 + 4 * (d - 5) ** 2 + (e - 3) ** 2
    cost += 2 * (f - 1) ** 2 + 5 * g**2 + 7 * (h - 11) ** 2 + 2 * (i - 10) ** 2 + (j - 7) ** 2 + 45
    return (
        cost,
        4 * a + 5 * b - 3 * g + 9 * h - 105,
        10 * a - 8 * b - 17 * g + 2 * h,
        -8 * a + 2 * b + 5 * i - 2 * j - 12,
        3 * (a - 2) ** 2 + 4 * (b - 3) ** 2 + 2 * c**2 - 7 * d - 120,
        5 * a**2 + 8 * b + (c - 6) ** 2 - 2 * d - 40,
        a**2 + 2 * (b - 2) ** 2 - 2 * a * b + 14 * e - 6 * f,
        (a - 8) ** 2 / 2 + 2 * (b - 4) ** 2 + 3 * e**2 - f - 30,
        -3 * a + 6 * b + 12 * (i - 8) ** 2 - 7 * j,
    )


def _g08(a: float, b: float) -> Outputs:
    return -(sin(2 * pi * a) ** 3) * sin(2 * pi * b) / (a**3 * (a + b)), a**2 - b + 1, 1 - a + (b - 4) ** 2


def _g09(*x: float) -> Outputs:
    a, b, c, d, e, f, g = x
    cost = (a - 10) ** 2 + 5 * (b - 12) ** 2 + c**4 + 3 * (d - 11) ** 2 + 10 * e**6 + 7 * f**2 + g**4
    return (
        cost - 4 * f * g - 10 * f - 8 * g,
        2 * a**2 + 3 * b**4 + c + 4 * d**2 + 5 * e - 127,
        7 * a + 3 * b + 10 * c**2 + d - e - 282,
        23 * a + b**2 + 6 * f**2 - 8 * g - 196,
        4 * a**2 + b**2 - 3 * a * b + 2 * c**2 + 5 * f - 11 * g,
    )


def _g10(*x: float) -> Outputs:
    a, b, c, d, e, f, g, h = x
    return (
        a + b + c,
        0.0025 * (d + f) - 1,
        0.0025 * (e + g - d) - 1,
        0.01 * (h - e) - 1,
        -a * f + 833.33252 * d + 100 * a - 83333.333,
        -b * g + 1250 * e + b * d - 1250 * d,
        -c * h + 1250000 + c * e - 2500 * e,
    )


def _g18(*x: float) -> Outputs:
    a, b, c, d, e, f, g, h, i = x
    sides = [(c, d), (e, f), (a, b - i), (a - e, b - f), (a - g, b - h), (c - e, d - f), (c - g, d - h)]
    areas = (a * d - b * c, c * i, -e * i, e * h - f * g)
    lengths = (p**2 + q**2 - 1 for p, q in (*sides, (g, h - i), (i, 0)))
    return -sum(areas) / 2, *lengths, *(-area for area in areas)


def _gardner(a: float, b: float) -> Outputs:
    return sin(a) + b, sin(a) * sin(b) + 0.95


def _keane(*x: float) -> Outputs:
    bump = sum(cos(each) ** 4 for each in x) - 2 * prod(cos(each) ** 2 for each in x)
    size = sqrt(sum(rank * each**2 for rank, each in enumerate(x, 1)))
    return -abs(bump) / size, 0.75 - prod(x), sum(x) - 7.5 * len(x)


def _ackley_in_a_ball(*x: float) -> Outputs:
    size, waves = sqrt(sum(each**2 for each in x)), sum(cos(2 * pi * each) for each in x)
    return -20 * exp(-0.2 * size / sqrt(len(x))) - exp(waves / len(x)), sum(x), size - 5


def _bulkhead(width: float, depth: float, length: float, plate: float) -> Outputs:
    span = width + sqrt(abs(length**2 - depth**2))
    return (
        5.885 * plate * (width + length) / (span or 1e-9),
        8.94 * span - plate * depth * (0.4 * width + length / 6),
        2.2 * (8.94 * span) ** (4 / 3) - plate * depth**2 * (0.2 * width + length / 12),
        0.0156 * width + 0.15 - plate,
        0.0156 * length + 0.15 - plate,
        1.05 - plate,
        depth - length,
    )


def _g24(a: float, b: float) -> Outputs:
    return (
        -a - b,
        -2 * a**4 + 8 * a**3 - 8 * a**2 + b - 2,
        -4 * a**4 + 32 * a**3 - 88 * a**2 + 96 * a + b - 36,
    )


def _gramacy(a: float, b: float) -> Outputs:
    return a + b, 1.5 - a - 2 * b - sin(2 * pi * (a**2 - 2 * b)) / 2, a**2 + b**2 - 1.5


def _spring(wire: float, coil: float, turns: float) -> Outputs:
    stress = (4 * coil**2 - wire * coil) / (12566 * wire**3 * (coil - wire) or 1e-9) + 1 / (5108 * wire**2)
    return (
        (turns + 2) * coil * wire**2,
        1 - coil**3 * turns / (71785 * wire**4),
        stress - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    )


def _pressure_vessel(shell: float, head: float, radius: float, length: float) -> Outputs:
    cost = (
        0.6224 * shell * radius * length
        + 1.7781 * head * radius**2
        + shell**2 * (3.1661 * length + 19.84 * radius)
    )
    volume = pi * radius**2 * (length + 4 * radius / 3)
    return cost, 0.0193 * radius - shell, 0.00954 * radius - head, 1296000 - volume


def _cantilever(*widths: float) -> Outputs:
    return 0.0624 * sum(widths), sum(k / w**3 for k, w in zip((61, 37, 19, 7, 1), widths, strict=True)) - 1


def _speed_reducer(*x: float) -> Outputs:
    b, m, z, k, n, d, e = x
    weight = 0.7854 * b * m**2 * (3.3333 * z**2 + 14.9334 * z - 43.0934) - 1.508 * b * (d**2 + e**2)
    ratios = (
        27 / (b * m**2 * z),
        397.5 / (b * m**2 * z**2),
        1.93 * k**3 / (m * z * d**4),
        1.93 * n**3 / (m * z * e**4),
        sqrt((745 * k / (m * z)) ** 2 + 16.9e6) / (110 * d**3),
        sqrt((745 * n / (m * z)) ** 2 + 157.5e6) / (85 * e**3),
        m * z / 40,
        5 * m / b,
        b / (12 * m),
        (1.5 * d + 1.9) / k,
        (1.1 * e + 1.9) / n,
    )
    return weight + 7.4777 * (d**3 + e**3) + 0.7854 * (k * d**2 + n * e**2), *(ratio - 1 for ratio in ratios)


def _truss(a: float, b: float) -> Outputs:
    area = sqrt(2) * a**2 + 2 * a * b
    stresses = ((sqrt(2) * a + b) / area, b / area, 1 / (sqrt(2) * b + a))
    return 100 * (2 * sqrt(2) * a + b), *(2 * stress - 2 for stress in stresses)


def _welded_beam(weld: float, length: float, height: float, width: float) -> Outputs:
    square = length**2 / 4 + (weld + height) ** 2 / 4
    direct = 6000 / (sqrt(2) * weld * length)
    inertia = 2 * sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    twist = 6000 * (14 + length / 2) * sqrt(square) / inertia
    buckling = 4.013 * 30e6 * height * width**3 / (6 * 196) * (1 - height / 28 * sqrt(30 / 48))
    return (
        1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length),
        sqrt(direct**2 + direct * twist * length / sqrt(square) + twist**2) - 13600,
        504000 / (width * height**2) - 30000,
        weld - width,
        2.1952 / (height**3 * width) - 0.25,
        6000 - buckling,
    )


def _box(*pairs: tuple[float, float]) -> list[Float]:
    return [Float(*pair) for pair in pairs]


_PLATE = Float(0.0625, 6.1875, step=0.0625)
_SHAFTS = _box((7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5))
DESIGNS: dict[str, tuple[list[Float], Callable[..., Any], int]] = {
    "g01": (_box(*[(0, 1)] * 9, *[(0, 100)] * 3, (0, 1)), _g01, 50),
    "g18": (_box(*[(-10, 10)] * 8, (0, 20)), _g18, 60),
    "gardner": (_box((0, 6), (0, 6)), _gardner, 40),
    "keane": (_box(*[(0.01, 10)] * 4), _keane, 60),
    "ackley in a ball": (_box(*[(-5, 10)] * 5), _ackley_in_a_ball, 60),
    "bulkhead": (_box(*[(0, 100)] * 3, (0, 5)), _bulkhead, 50),
    "g04": (_box((78, 102), (33, 45), *[(27, 45)] * 3), _g04, 40),
    "g06": (_box((13, 100), (0, 100)), _g06, 40),
    "g07": (_box(*[(-10, 10)] * 10), _g07, 80),
    "g08": (_box(*[(0.001, 10)] * 2), _g08, 40),
    "g09": (_box(*[(-10, 10)] * 7), _g09, 70),
    "g10": (_box((100, 1e4), *[(1e3, 1e4)] * 2, *[(10, 1e3)] * 5), _g10, 80),
    "g24": (_box((0, 3), (0, 4)), _g24, 40),
    "gramacy": (_box((0, 1), (0, 1)), _gramacy, 40),
    "spring": (_box((0.05, 2), (0.25, 1.3), (2, 15)), _spring, 50),
    "pressure vessel": ([_PLATE, _PLATE, *_box((10, 200), (10, 200))], _pressure_vessel, 50),
    "cantilever": (_box(*[(1, 20)] * 5), _cantilever, 50),
    "speed reducer": ([*_box((2.6, 3.6), (0.7, 0.8)), Int(17, 28), *_SHAFTS], _speed_reducer, 40),
    "truss": (_box(*[(0.001, 1)] * 2), _truss, 40),
    "welded beam": (_box((0.1, 2), (0.1, 10), (0.1, 10), (0.1, 2)), _welded_beam, 50),
}
"""The variables, the function and the budget."""
