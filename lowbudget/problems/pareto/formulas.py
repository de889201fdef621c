"""The formulas of the designs. Each gives its objectives, and then constraints that must not exceed zero."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lowbudget.core.variables import Float, Int

_ROOT = math.sqrt(2)


class Formula(NamedTuple):
    outputs: Callable[..., list[float]]
    variables: tuple[Float | Int, ...]
    objectives: tuple[str, ...]
    constraints: int = 0


def _four_bar_truss(a: float, b: float, c: float, d: float) -> list[float]:
    """The bars' cross sections (Stadler and Dauer, 1992)."""
    return [200 * (2 * a + _ROOT * (b + c) + d), 0.02 * (1 / a + _ROOT / b - _ROOT / c + 1 / d)]


def _two_bar_truss(long_area: float, short_area: float, height: float) -> list[float]:
    """Two bars carry 100 kN (Deb, 2001)."""
    long, short = math.hypot(4, height), math.hypot(1, height)
    stress = max(20 * long / long_area, 80 * short / short_area) / height
    return [long_area * long + short_area * short, stress, stress / 1e5 - 1]


def _welded_beam(weld: float, length: float, height: float, width: float) -> list[float]:
    """A beam of 14 inches carries 6,000 pounds (Deb, 2001)."""
    load, middle = 6000, (weld + height) / 2
    radius, inertia = math.hypot(length / 2, middle), _ROOT * weld * length * (length**2 / 12 + middle**2)
    direct, twisting = load / (_ROOT * weld * length), load * (14 + length / 2) * radius / inertia
    shear = math.sqrt(direct**2 + direct * twisting * length / radius + twisting**2)
    bending = 6 * load * 14 / (width * height**2)
    buckling = 64746.022 * (1 - 0.0282346 * height) * height * width**3
    cost = 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length)
    limits = [shear / 13600 - 1, bending / 30000 - 1, (weld - width) / 4.875, 1 - buckling / load]
    return [cost, 2.1952 / (width * height**3), *limits]


def _disc_brake(inner: float, outer: float, force: float, surfaces: float) -> list[float]:
    """Ray and Liew (2002). Its limit on the torque always holds within these bounds, and is left out."""
    area = outer**2 - inner**2
    arm = (outer**2 + outer * inner + inner**2) / (outer + inner)
    pressure, heat = force / (3.14 * area), 2.22e-3 * force * arm / area
    mass, time = 4.9e-5 * area * (surfaces - 1), 9.82e6 / (force * surfaces * arm)
    return [mass, time, 20 - (outer - inner), pressure - 0.4, heat - 1]


def _vehicle_safety(a: float, b: float, c: float, d: float, e: float) -> list[float]:
    """The thicknesses of five parts, in surfaces fitted to simulated crashes (Liao et al., 2008)."""
    mass = 1640.2823 + 2.3573285 * a + 2.3220035 * b + 4.5688768 * c + 7.7213633 * d + 4.4559504 * e
    acceleration = 6.5856 + a * (1.15 - 0.1106 * a - 0.3695 * d + 0.0861 * e) + b * (0.3628 * d - 1.0427)
    acceleration += c * (0.9738 - 0.3437 * c) + d * (0.8364 + 0.1764 * d)
    intrusion = -0.0551 + 0.0181 * a + b * (0.1024 - 0.0073 * a - 0.0241 * b + 0.024 * c - 0.0118 * d)
    intrusion += c * (0.0421 - 0.0204 * d - 0.008 * e) + 0.0109 * d**2
    return [mass, acceleration, intrusion]


def _car_side(a: float, b: float, c: float, d: float, e: float, f: float, g: float) -> list[float]:
    """Seven thicknesses against a side impact (Jain and Deb, 2014). The worst of its ten limits is one."""
    weight = 1.98 + 4.9 * a + 6.67 * b + 6.98 * c + 4.01 * d + 1.78 * e + 1e-5 * f + 2.73 * g
    force = 4.72 - 0.5 * d - 0.19 * b * c
    pillar, door = 10.58 - b * (0.674 * a + 0.67275), 16.45 - 0.489 * c * g - 0.843 * e * f
    abdomen = 1.16 - 0.3717 * b * d - 0.0092928 * c
    chest = max(
        0.261 - a * (0.0159 * b + 0.06486) - 0.019 * b * g + 0.0144 * c * e + 0.0154464 * f,
        0.214
        - 0.0587118 * a
        + b * (0.03099 * f - 0.018 * (g + b))
        + 0.030408 * c
        + e * (0.00817 - 0.00364 * f),
        0.74 + b * (0.227 * b - 0.61) - 0.031296 * c - 0.031872 * g,
    )
    ribs = max(
        28.98 + 3.818 * c - 4.2 * a * b + 1.27296 * f - 2.68065 * g,
        35.31728 + 2.95 * c - b * (5.057 * a + 3.795) - 3.4431 * g,
        46.36 - 9.9 * b - 4.4505 * a,
    )
    worst = max(abdomen, chest / 0.32, ribs / 32, force / 4, pillar / 9.9, door / 15.7)
    return [weight, force, (pillar + door) / 2, worst - 1]


def _penicillin(
    volume: float, cells: float, kelvin: float, sugar: float, feed: float, feed_sugar: float, ph: float
) -> list[float]:
    """A fermenter is fed, hour by hour, until it is full or makes no more (Liang and Lai, 2021)."""
    evaporation, acid, energy = 2.5e-4 * math.expm1((373 - kelvin) / 20), 10**-ph, 1.9872 * kelvin
    warmth = 7e3 * math.exp(-5100 / energy) - 1e33 * math.exp(-50000 / energy)
    fastest = 0.092 * warmth / (1 + 1e-10 / acid + acid / 7e-5)
    product, gas, hours = 0.0, 0.0, 0
    while hours < 2500:
        swelling = feed / volume - evaporation
        grown = fastest * cells * sugar / (0.15 * cells + sugar)
        made = 0.005 * cells * sugar / (2e-4 + sugar + 10 * sugar**2)
        more_cells, more_product = grown - cells * swelling, made - product * (0.04 + swelling)
        sugar += feed * feed_sugar / volume - sugar * swelling - grown / 0.45 - made / 0.9 - 0.014 * cells
        gas += 0.143 * more_cells + 4e-7 * cells + 1e-4
        volume, cells, product = volume * (1 + swelling), cells + more_cells, product + more_product
        hours += 1
        if volume > 180 or sugar < 0 or more_product < 1e-11:
            break
    return [-product, gas, hours]


def _branin_currin(first: float, second: float) -> list[float]:
    a, b = 15 * first - 5, 15 * second
    valley = b - 5.1 * (a / (2 * math.pi)) ** 2 + 5 * a / math.pi - 6
    ratio = (((2300 * first + 1900) * first + 2092) * first + 60) / (
        ((100 * first + 500) * first + 4) * first + 20
    )
    damping = 1 - math.exp(-0.5 / second) if second > 0 else 1
    return [valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(a) + 10, damping * ratio]


def _dtlz2(up: float, around: float, *rest: float) -> list[float]:
    """The front is an eighth of the unit sphere (Deb et al., 2005). Its designs are moved off the centre."""
    radius = 1 + math.dist(rest, (0.15, 0.25, 0.7, 0.8)) ** 2
    up, around = up * math.pi / 2, around * math.pi / 2
    flat = radius * math.cos(up)
    return [flat * math.cos(around), flat * math.sin(around), radius * math.sin(up)]


def _box(*ranges: tuple[float, float]) -> tuple[Float, ...]:
    return tuple(Float(low, high) for low, high in ranges)


FORMULAS = {
    "four_bar_truss": Formula(
        _four_bar_truss, _box((1, 3), (_ROOT, 3), (_ROOT, 3), (1, 3)), ("volume", "displacement")
    ),
    # The source lets an area be zero, where the stress has no value. No feasible design is this thin.
    "two_bar_truss": Formula(
        _two_bar_truss, _box((1e-4, 0.01), (1e-4, 0.01), (1, 3)), ("volume", "stress"), 1
    ),
    "welded_beam": Formula(
        _welded_beam, _box((0.125, 5), (0.1, 10), (0.1, 10), (0.125, 5)), ("cost", "deflection"), 4
    ),
    # The source lets the outer radius start at 75, where it can equal the inner one and leave no disc.
    "disc_brake": Formula(
        _disc_brake, (*_box((55, 80), (81, 110), (1000, 3000)), Int(11, 20)), ("mass", "stopping_time"), 3
    ),
    "vehicle_safety": Formula(_vehicle_safety, _box((1, 3)) * 5, ("mass", "acceleration", "intrusion")),
    "car_side": Formula(
        _car_side,
        _box((0.5, 1.5), (0.45, 1.35), (0.5, 1.5), (0.5, 1.5), (0.875, 2.625), (0.4, 1.2), (0.4, 1.2)),
        ("weight", "force", "velocity"),
        1,
    ),
    "penicillin": Formula(
        _penicillin,
        _box((60, 120), (0.05, 18), (293, 303), (0.05, 18), (0.01, 0.5), (500, 700), (5, 6.5)),
        ("minus_yield", "co2", "hours"),
    ),
    "branin_currin": Formula(_branin_currin, _box((0, 1)) * 2, ("branin", "currin")),
    "dtlz2": Formula(_dtlz2, _box((0, 1)) * 6, ("f1", "f2", "f3")),
}
