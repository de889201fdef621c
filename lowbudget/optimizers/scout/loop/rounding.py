"""How coarsely values were rounded, as by a simulator that prints six digits or computes in float32."""

import math
import sys
from decimal import Decimal

import numpy as np

from lowbudget.core.space import Array

_SAMPLE = 12
_UNUSED_BY_FLOAT32 = 2**29
"""A number of single precision leaves the last 29 bits of a float empty."""


def resolution(values: Array, near: float) -> float:
    """The gap between two numbers `near` one, if they are written as these values are. Zero if exact."""
    values = values[np.isfinite(values)][-_SAMPLE:]
    written = [Decimal(repr(value)).normalize().as_tuple() for value in values.tolist()]
    digits, last = max(len(each.digits) for each in written), min(int(each.exponent) for each in written)
    decimal = 10.0 ** max(Decimal(near).adjusted() + 1 - digits if near else last, last)
    is_single = not (values.view(np.uint64) % _UNUSED_BY_FLOAT32).any()
    return max(decimal * (digits < sys.float_info.dig - 1), math.ulp(near) * _UNUSED_BY_FLOAT32 * is_single)
