"""A small problem of each kind, as the keywords of `minimize`."""

import math

from lowbudget import Choice, Float, Int

MIXED = {
    "a": Float(-2, 3),
    "b": Int(2, 9),
    "c": Choice("u", None, "w"),
    "d": Float(1e-4, 1, log=True),
    "e": Int(1, 200, log=True),
    "f": Float(0, 1, step=0.25),
}
PLANE = {"a": (-5, 5), "b": (-5, 5)}


def mixed(a, b, c, d, e, f):
    return (a - 1) ** 2 + abs(b - 7) + (c is not None) + abs(math.log10(d) + 3) + abs(math.log(e / 9)) + f


def bowl(a, b):
    return (a - 3) ** 2 + 2 * (b - 2) ** 2


def bowl_in_a_disc(a, b):
    """With `g <= 0`, the least is near 4.34. The centre of the box is infeasible."""
    return {"y": bowl(a, b), "g": (a - 2) ** 2 + (b + 1) ** 2 - 2.5}


IN_A_DISC = {"variables": PLANE, "objective": "y", "constraints": ["g <= 0"]}
