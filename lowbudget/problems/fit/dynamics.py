"""Models that are differential equations. Their parameters are the logarithms of rates and amounts."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lowbudget.core.space import Array

Numbers = Sequence[float]

_TOLERANCE = 1e-11
"""The solver's errors must stay far below what a finite difference measures."""


class System(NamedTuple):
    slopes: Callable[[Numbers, float, Numbers], Numbers]
    """From the state, the time and the parameters."""
    initial: Callable[[Numbers], Numbers]
    """The state at time 0, from the parameters."""
    measured: Callable[[Array], Array] = np.asarray
    """From a row for each part of the state, to a row for each instrument."""

    def __call__(self, logarithms: Array, times: Array) -> Array:
        from scipy.integrate import odeint

        rates = np.exp(logarithms).tolist()
        path, account = odeint(
            lambda state, time: self.slopes(state.tolist(), time, rates),
            self.initial(rates),
            [0, *times],
            rtol=_TOLERANCE,
            atol=_TOLERANCE,
            mxstep=100_000,
            full_output=True,
        )
        is_solved = account["message"] == "Integration successful."
        return np.where(is_solved, self.measured(path[1:].T).ravel(), math.nan)


def _building(state: Numbers, hours: float, k: Numbers) -> Numbers:
    """The warmth of a room and its walls, with a heater and a daily cycle outside."""
    room, wall, outside = *state, 5 * math.sin(math.tau * hours / 24)
    heater = 1 + math.cos(math.tau * hours / 16)
    return (
        k[0] * (wall - room) + k[1] * (outside - room) + k[2] * heater,
        k[3] * (room - wall) + k[4] * (outside - wall),
    )


def _cascade(state: Numbers, time: float, k: Numbers) -> Numbers:
    """A fading signal switches on the first of four kinases, and each the next. The last damps the first."""
    drives = math.exp(-k[8] * time) / (1 + k[9] * state[3]), *state[:3]
    return [k[at] * drives[at] * (1 - on) - k[4 + at] * on for at, on in enumerate(state)]


def _drug(state: Numbers, _: float, k: Numbers) -> Numbers:
    """A dose passes from the gut to the blood and the tissue, and an enzyme that saturates clears it."""
    gut, blood, tissue = state
    exchange = k[1] * blood - k[2] * tissue
    return -k[0] * gut, k[0] * gut - exchange - k[3] * blood / (k[4] + blood), exchange


def _epidemic(state: Numbers, _: float, k: Numbers) -> Numbers:
    susceptible, exposed, ill, _recovered = state
    infections = k[0] * susceptible * ill
    return -infections, infections - k[1] * exposed, k[1] * exposed - k[2] * ill, k[2] * ill


def _fermentation(state: Numbers, _: float, k: Numbers) -> Numbers:
    """Monod's growth on sugar, which the product inhibits, with Luedeking and Piret's production."""
    cells, sugar, product = state
    growth = k[0] * cells * sugar / (k[1] + abs(sugar)) / (1 + k[2] * product)
    return growth - k[3] * cells, -k[4] * growth, k[5] * growth + k[6] * cells


def _gas_oil(state: Numbers, _: float, k: Numbers) -> Numbers:
    oil, gasoline = state
    return -(k[0] + k[2]) * oil**2, k[0] * oil**2 - k[1] * gasoline


def _glucose(state: Numbers, minutes: float, k: Numbers) -> Numbers:
    """Bergman's minimal model, after an injection of glucose. Its resting level is 1."""
    glucose, action = state
    return k[0] * (1 - glucose) - action * glucose, k[1] * (k[2] * math.exp(-minutes / 20) - action)


def _neuron(state: Numbers, _: float, k: Numbers) -> Numbers:
    """FitzHugh and Nagumo's."""
    voltage, recovery = state
    return k[2] * (voltage - voltage**3 / 3 + recovery), (k[0] - voltage - k[1] * recovery) / k[2]


def _pinene(state: Numbers, _: float, k: Numbers) -> Numbers:
    """Alpha-pinene turns into four products, by the scheme of Box, Hunter, MacGregor and Erjavec, 1973."""
    pinene, _dipentene, ocimene, _pyronene, dimer = state
    paired = k[3] * ocimene - k[4] * dimer
    return (
        -(k[0] + k[1]) * pinene,
        k[0] * pinene,
        k[1] * pinene - k[2] * ocimene - paired,
        k[2] * ocimene,
        paired,
    )


def _predators(state: Numbers, _: float, k: Numbers) -> Numbers:
    """Lotka and Volterra's, for the logarithms of the two populations."""
    return k[0] - k[1] * math.exp(state[1]), k[2] * math.exp(state[0]) - k[3]


def _spring(state: Numbers, _: float, k: Numbers) -> Numbers:
    """Duffing's, which stiffens as it stretches."""
    place, speed = state
    return speed, -k[0] * place - k[1] * place**3 - k[2] * speed


def _virus(state: Numbers, _: float, k: Numbers) -> Numbers:
    """An infection that ends for lack of cells. The state is the logarithms of the amounts."""
    healthy, infected, virus = state
    return (
        -k[0] * math.exp(virus),
        k[0] * math.exp(healthy + virus - infected) - k[1],
        k[2] * math.exp(infected - virus) - k[3],
    )


SYSTEMS = {
    "ode_building": System(_building, lambda k: k[5:7]),
    "ode_cascade": System(_cascade, lambda _: (0, 0, 0, 0)),
    "ode_drug": System(_drug, lambda k: (k[5], 0, 0), lambda path: path[1:]),
    "ode_epidemic": System(_epidemic, lambda k: (1, k[3], 0, 0), lambda path: path[2:]),
    "ode_fermentation": System(_fermentation, lambda k: (k[7], 10, 0)),
    "ode_gas_oil": System(_gas_oil, lambda _: (1, 0)),
    "ode_glucose": System(_glucose, lambda k: (1 + k[3], 0), lambda path: path[:1]),
    "ode_neuron": System(_neuron, lambda _: (-1, 1)),
    "ode_pinene": System(_pinene, lambda _: (100, 0, 0, 0, 0)),
    "ode_predators": System(_predators, lambda k: (math.log(k[4]), math.log(k[5]))),
    "ode_spring": System(_spring, lambda k: (k[3], 0), lambda path: path[:1]),
    "ode_virus": System(_virus, lambda k: (0, math.log(k[4]), math.log(k[4]))),
}
