"""The controller's arithmetic: z = tanh(o W + b) V, then a softmax or a squash.

Compiled episodes and gymnasium's both use these functions. With huge weights the last bit of a sum
decides an action, so a matrix product, whose rounding varies with the BLAS, would not repeat.
"""

import math
from typing import Any

import numpy as np

from lowbudget.core.space import Array
from lowbudget.problems.gym.jit import inlined

# Weights are held below this, so that no sum overflows.
_LARGEST = 1e150


@inlined
def unpack(x: Array, inputs: int, outputs: int) -> Array:
    """One row for each hidden unit: its input weights, its bias and its output weights, all scaled.

    `x` holds b, then W (inputs by hidden) and V (hidden by outputs), row by row.
    """
    hidden = len(x) // (1 + inputs + outputs)
    units = np.empty((hidden, inputs + 1 + outputs))
    for j in range(hidden):
        for i in range(inputs):
            units[j, i] = clip(x[hidden * (1 + i) + j], _LARGEST) / math.sqrt(inputs)
        units[j, inputs] = clip(x[j], _LARGEST) / math.sqrt(inputs)
        for k in range(outputs):
            weight = x[hidden * (1 + inputs) + j * outputs + k]
            units[j, inputs + 1 + k] = clip(weight, _LARGEST) / math.sqrt(hidden)
    return units


@inlined
def clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@inlined
def _tanh(value: float) -> float:
    """Most of an episode's time goes here, and `exp` is quicker than `tanh`. Near 0 it would lose digits."""
    if 0.0625 < abs(value) < 20:
        return math.copysign(1 - 2 / (math.exp(2 * abs(value)) + 1), value)
    return math.tanh(value)


@inlined
def forward(units: Array, observation: Any, z: Array) -> None:
    """Fill `z` with the outputs. The observation is an array or a tuple."""
    inputs = len(observation)
    for k in range(len(z)):
        z[k] = 0.0
    for j in range(len(units)):
        total = 0.0
        for i in range(inputs):
            total += observation[i] * units[j, i]
        activation = _tanh(total + units[j, inputs])
        for k in range(len(z)):
            z[k] += activation * units[j, inputs + 1 + k]


@inlined
def squash(z: float, low: float, high: float) -> float:
    return min(low + (high - low) * (1 + _tanh(z)) / 2, high)


@inlined
def accumulate_odds(z: Array) -> None:
    """Turn outputs into the running sums of their softmax, short of its division."""
    largest = z[0]
    for k in range(1, len(z)):
        largest = max(largest, z[k])
    total = 0.0
    for k in range(len(z)):
        total += 1.0 if z[k] == largest else math.exp(z[k] - largest)
        z[k] = total


@inlined
def pick(odds: Array, uniform: float) -> int:
    """The action that a uniform number in [0, 1) selects."""
    threshold = uniform * odds[len(odds) - 1]
    action = 0
    for k in range(len(odds) - 1):
        action += odds[k] <= threshold
    return action


@inlined
def sample(units: Array, observation: Any, z: Array, uniform: float) -> int:
    """A discrete action. `z` is working space."""
    forward(units, observation, z)
    accumulate_odds(z)
    return pick(z, uniform)


def make_units(x: Array, inputs: int, outputs: int) -> Array:
    """`unpack`, for callers in Python."""
    return unpack(x, inputs, outputs)


def discrete_action(units: Array, observation: Array, z: Array, uniform: float) -> int:
    """`sample`, for callers in Python."""
    return sample(units, observation, z, uniform)


def box_action(units: Array, observation: Array, low: Array, high: Array, action: Array) -> None:
    """Fill `action` with values between `low` and `high`."""
    forward(units, observation, action)
    for k in range(len(action)):
        action[k] = squash(action[k], low[k], high[k])
