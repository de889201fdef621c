"""A function to maximize: how far a ball flies against air drag.

lowbudget problem=function problem.target=examples/model.py:distance \
    'problem.bounds={angle:[5,85],height:[0,2]}' problem.maximize=true budget=30
"""

import numpy as np

SPEED, DRAG, GRAVITY, STEP = 30.0, 0.02, 9.81, 0.002


def distance(x: np.ndarray) -> float:
    """Metres flown after a throw at `x[0]` degrees from `x[1]` metres up."""
    position, velocity = 1j * x[1], SPEED * np.exp(1j * np.radians(x[0]))
    while (following := position + STEP * velocity).imag > 0:
        position, velocity = following, velocity - STEP * (DRAG * abs(velocity) * velocity + 1j * GRAVITY)
    return position.real - position.imag * velocity.real / velocity.imag
