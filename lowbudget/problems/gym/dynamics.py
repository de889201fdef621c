"""Whole episodes for numba to compile, equal to gymnasium's in every bit.

Each takes the weights, the environment's chance as `compiled` draws it, and one uniform number for
each step that the limit allows. It returns the sum of the rewards. The order of operations and each
rounding to float32 follow gymnasium's, as the dynamics amplify the least difference.
"""

import math
from typing import Any

import numpy as np
from numpy import float32, float64

from lowbudget.core.space import Array
from lowbudget.problems.gym.jit import inlined
from lowbudget.problems.gym.network import accumulate_odds, clip, forward, pick, sample, squash, unpack

State = tuple[float, float, float, float]


@inlined
def _pow2(value: Any) -> Any:
    """`value ** 2` by C's `pow`, as NumPy has it. A constant exponent would be compiled to a product."""
    return value ** (float32(2) + float32(0) * value)


@inlined
def _tabulate(x: Array, states: int, outputs: int) -> Array:
    """The outputs for each value of a discrete observation."""
    units, table = unpack(x, states, outputs), np.empty((states, outputs))
    one_hot = np.zeros(states)
    for state in range(states):
        one_hot[state] = 1.0
        forward(units, one_hot, table[state])
        one_hot[state] = 0.0
    return table


def cart_pole(x: Array, start: Array, uniforms: Array) -> float:
    units, z = unpack(x, 4, 2), np.empty(2)
    position, speed, angle, spin = start[0], start[1], start[2], start[3]
    for step in range(len(uniforms)):
        seen = (float32(position), float32(speed), float32(angle), float32(spin))
        force = 10.0 if sample(units, seen, z, uniforms[step]) else -10.0
        cos, sin = math.cos(angle), math.sin(angle)
        push = (force + 0.05 * (spin * spin) * sin) / 1.1
        angular = (9.8 * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * (cos * cos) / 1.1))
        linear = push - 0.05 * angular * cos / 1.1
        position, speed = position + 0.02 * speed, speed + 0.02 * linear
        angle, spin = angle + 0.02 * spin, spin + 0.02 * angular
        if abs(position) > 2.4 or abs(angle) > 24 * math.pi / 360:
            return step + 1.0
    return float(len(uniforms))


def pendulum(x: Array, start: Array, uniforms: Array) -> float:
    units, z = unpack(x, 3, 1), np.empty(1)
    angle, spin, total = start[0], start[1], 0.0
    for _ in range(len(uniforms)):
        sin = math.sin(angle)
        forward(units, (float32(math.cos(angle)), float32(sin), float32(spin)), z)
        torque = float32(squash(z[0], -2.0, 2.0))
        tilt = (angle + math.pi) % (2 * math.pi) - math.pi
        total -= _pow2(tilt) + 0.1 * _pow2(spin) + float32(0.001) * _pow2(torque)
        spin += (15.0 * sin + float32(3) * torque) * 0.05
        angle += spin * 0.05
        spin = clip(spin, 8.0)
    return total


def mountain_car(x: Array, start: Array, uniforms: Array) -> float:
    units, z = unpack(x, 2, 3), np.empty(3)
    position, speed = start[0], 0.0
    for step in range(len(uniforms)):
        action = sample(units, (float32(position), float32(speed)), z, uniforms[step])
        speed = clip(speed + ((action - 1) * 0.001 - 0.0025 * math.cos(3 * position)), 0.07)
        position = max(position + speed, -1.2)
        if position == -1.2 and speed < 0:
            speed = 0.0
        if position >= 0.5 and speed >= 0:
            return -(step + 1.0)
    return -float(len(uniforms))


def mountain_car_continuous(x: Array, start: Array, uniforms: Array) -> float:
    units, z = unpack(x, 2, 1), np.empty(1)
    position, speed, total = float32(start[0]), float32(0), 0.0
    for step in range(len(uniforms)):
        forward(units, (position, speed), z)
        force = float32(squash(z[0], -1.0, 1.0))
        # The state is float64 until the first step is over, and float32 from then on.
        slope = math.cos(float64(float32(3) * position) if step else 3 * start[0])
        speed += force * float32(0.0015) - float32(0.0025 * slope)
        speed = min(max(speed, float32(-0.07)), float32(0.07))
        position = max(position + speed, float32(-1.2)) if step else float32(start[0] + speed)
        if position == float32(-1.2) and speed < 0:
            speed = float32(0)
        cost = float(float64(force) * float64(force) * 0.1)
        if position >= float32(0.45) and speed >= 0:
            return total + (100.0 - cost)
        total -= cost
    return total


@inlined
def _acrobot_rates(state: State, torque: float) -> State:
    """The equations of motion in Sutton and Barto's book, for links of unit mass, length and inertia."""
    upper, lower, upper_spin, lower_spin = state
    cos, sin = math.cos(lower), math.sin(lower)
    d1 = 0.25 + (1.25 + cos) + 1.0 + 1.0
    d2 = 0.25 + 0.5 * cos + 1.0
    phi2 = 0.5 * 9.8 * math.cos(upper + lower - math.pi / 2)
    coriolis = -0.5 * _pow2(lower_spin) * sin - lower_spin * upper_spin * sin
    phi1 = coriolis + 1.5 * 9.8 * math.cos(upper - math.pi / 2) + phi2
    lower_rate = (torque + d2 / d1 * phi1 - 0.5 * _pow2(upper_spin) * sin - phi2) / (1.25 - _pow2(d2) / d1)
    return upper_spin, lower_spin, -(d2 * lower_rate + phi1) / d1, lower_rate


@inlined
def _moved(a: State, time: float, b: State) -> State:
    return a[0] + time * b[0], a[1] + time * b[1], a[2] + time * b[2], a[3] + time * b[3]


@inlined
def _wrapped(angle: float) -> float:
    while abs(angle) > math.pi:
        angle -= math.copysign(2 * math.pi, angle)
    return angle


def acrobot(x: Array, start: Array, uniforms: Array) -> float:
    """`start` holds the state, and then the cosine and sine of each angle."""
    units, z = unpack(x, 6, 3), np.empty(3)
    state = (start[0], start[1], start[2], start[3])
    cos1, sin1, cos2, sin2 = start[4], start[5], start[6], start[7]
    for step in range(len(uniforms)):
        angles = (float32(cos1), float32(sin1), float32(cos2), float32(sin2))
        torque = sample(units, (*angles, float32(state[2]), float32(state[3])), z, uniforms[step]) - 1.0
        # One Runge-Kutta step of 0.2 seconds.
        k1 = _acrobot_rates(state, torque)
        k2 = _acrobot_rates(_moved(state, 0.1, k1), torque)
        k3 = _acrobot_rates(_moved(state, 0.1, k2), torque)
        k4 = _acrobot_rates(_moved(state, 0.2, k3), torque)
        state = _moved(state, 0.2 / 6, _moved(_moved(_moved(k1, 2.0, k2), 2.0, k3), 1.0, k4))
        upper, lower = _wrapped(state[0]), _wrapped(state[1])
        state = (upper, lower, clip(state[2], 4 * math.pi), clip(state[3], 9 * math.pi))
        cos1, sin1, cos2, sin2 = math.cos(upper), math.sin(upper), math.cos(lower), math.sin(lower)
        if -cos1 - math.cos(lower + upper) > 1.0:
            return -float(step)
    return -float(len(uniforms))


def n_chain(x: Array, slips: Array, uniforms: Array) -> float:
    odds = _tabulate(x, 5, 2)
    for state in range(5):
        accumulate_odds(odds[state])
    state, total = 0, 0.0
    for step in range(len(uniforms)):
        back = pick(odds[state], uniforms[step]) != (slips[step] < 0.2)
        total += 2.0 if back else 10.0 if state == 4 else 0.0
        state = 0 if back else min(state + 1, 4)
    return total


@inlined
def _hint(guess: float, target: float) -> int:
    return 1 if guess < target else 2 if guess == target else 3


@inlined
def _guesses(x: Array, limit: float) -> Array:
    """The guess that follows each hint."""
    table = _tabulate(x, 4, 1)
    for hint in range(4):
        table[hint, 0] = float32(squash(table[hint, 0], -limit, limit))
    return table


def guessing_game(x: Array, target: Array, uniforms: Array) -> float:
    guesses, hint = _guesses(x, 10_000.0), 0
    for _ in range(len(uniforms)):
        if abs(guesses[hint, 0] - target[0]) < 10:
            return 1.0
        hint = _hint(guesses[hint, 0], target[0])
    return 0.0


def hotter_colder(x: Array, target: Array, uniforms: Array) -> float:
    guesses, hint, total = _guesses(x, 2000.0), 0, 0.0
    for _ in range(len(uniforms)):
        guess = guesses[hint, 0]
        ratio = (min(guess, target[0]) + 2000) / (max(guess, target[0]) + 2000)
        total += ratio * ratio
        hint = _hint(guess, target[0])
    return total


@inlined
def _hand(points: float, lowest: float) -> float:
    """What a hand is worth, with an ace as 11 where that does no harm. `lowest` is its lowest card."""
    return points + 10 if lowest == 1 and points <= 11 else points


def blackjack(x: Array, cards: Array, uniforms: Array) -> float:
    """`cards` are in the order of dealing: two for the dealer, two for the player, and then the rest."""
    units, z = unpack(x, 3, 2), np.empty(2)
    points, lowest, dealt = cards[2] + cards[3], min(cards[2], cards[3]), 4
    player = _hand(points, lowest)
    while sample(units, (player, cards[0], float64(player > points)), z, uniforms[dealt - 4]):
        points, lowest, dealt = points + cards[dealt], min(lowest, cards[dealt]), dealt + 1
        player = _hand(points, lowest)
        if player > 21:
            return -1.0
    points, lowest = cards[0] + cards[1], min(cards[0], cards[1])
    while _hand(points, lowest) < 17:
        points, lowest, dealt = points + cards[dealt], min(lowest, cards[dealt]), dealt + 1
    return 1.0 if points > 21 else np.sign(player - _hand(points, lowest))
