"""The blends. Each function draws an instance, and returns the loss of rows of shares and process variables.

Four are published. The others have the usual equations of their fields, with made-up materials.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lowbudget.components.library import Library
from lowbudget.core.space import Array

Loss = Callable[[Array], Array]


class Recipe(NamedTuple):
    make: Callable[[Generator], Loss]
    parts: Sequence[tuple[float, float]]
    """The bounds of each share."""
    process: Mapping[str, tuple[float, float]] = {}
    starts: int = 2
    """How many descents find the best value. More are for a loss with several minima."""
    libraries: tuple[Library, ...] = ()


def _pairs(x: Array, effects: Array) -> Array:
    """Scheffé's terms of second order: each pair's product of shares, times its effect."""
    return (x @ np.triu(effects, 1) * x).sum(axis=1)


def _excess(amounts: Array) -> Array:
    """The part above zero, with a rounded corner."""
    return np.logaddexp(0, amounts)


def _yarn(rng: Generator) -> Loss:
    """Cornell's model of how far a yarn of three polymers stretches, from "Experiments with Mixtures"."""
    order, effects = rng.permutation(3), np.array([[0, 19, 11.4], [0, 0, -9.6], [0, 0, 0]])
    return lambda x: -x[:, order] @ [11.7, 9.4, 16.4] - _pairs(x[:, order], effects)


def _hs62(rng: Generator) -> Loss:
    """Problem 62 of Hock and Schittkowski, 1981."""
    order = rng.permutation(3)
    whole = np.tri(3)[order]
    less = (np.tri(3, k=-1) + np.diag([0.09, 0.07, 0.13]))[order]
    return lambda x: np.log((x @ less + 0.03) / (x @ whole + 0.03)) @ [8204.37, 9008.72, 9330.46]


def _solar(column: int, rng: Generator) -> Loss:
    """How much a film for solar cells fades in light: a mean of the nearest of 1,040 measured films."""
    films = np.loadtxt(Path(__file__).with_name("solar.csv"), delimiter=",")
    blends, fading = films[:, rng.permutation(4)], films[:, column]

    def loss(x: Array) -> Array:
        weights = np.exp(-((x**2).sum(axis=1)[:, None] - 2 * x @ blends.T + (blends**2).sum(axis=1)) / 0.01)
        return weights @ fading / weights.sum(axis=1)

    return loss


def _eutectic(rng: Generator) -> Loss:
    """Where a melt of salts begins to freeze: the highest of Schröder's temperatures, rounded by 2 K."""
    melting, entropy = rng.uniform(550, 1000, 5), rng.uniform(1.5, 4, 5)
    return lambda x: 2 * np.logaddexp.reduce(melting / (1 - np.log(x + 1e-9) / entropy) / 2, axis=1)


def _paint(rng: Generator) -> Loss:
    """How far the spectrum of six pigments, by Kubelka and Munk, is from that of a sample."""
    waves, peaks, widths = np.linspace(0, 1, 16), rng.random((6, 1)), rng.uniform(0.1, 0.3, (6, 1))
    absorbing = 0.02 + rng.lognormal(1, 0.7, (6, 1)) * np.exp(-(((waves - peaks) / widths) ** 2))
    scattering = rng.lognormal(0, 0.7, (6, 1))

    def reflected(x: Array) -> Array:
        ratio = x @ absorbing / (x @ scattering)
        return 1 + ratio - np.sqrt(ratio**2 + 2 * ratio)

    sample = reflected(rng.dirichlet([0.7] * 6)) + rng.normal(0, 0.01, 16)
    return lambda x: np.sqrt(((reflected(x) - sample) ** 2).mean(axis=1))


def _corpus(rng: Generator) -> Loss:
    """A language model's loss on 12 tasks, each a power of how much of its eight sources helps there."""
    helps, powers = rng.dirichlet([0.3] * 8, 12).T, rng.uniform(0.1, 0.5, 12)
    return lambda x: ((0.01 + x @ helps) ** -powers).mean(axis=1)


def _trial(rng: Generator) -> Loss:
    """The shares of patients at nine doses that tell most of a sigmoid response: a D-optimal design."""
    doses = rng.permutation(np.linspace(-4, 4, 9)) * rng.uniform(0.6, 1.4) + rng.uniform(-1, 1)
    effect = 1 / (1 + np.exp(-doses))
    slopes = np.column_stack([np.ones(9), effect, effect * (1 - effect), doses * effect * (1 - effect)])
    return lambda x: -np.linalg.slogdet(slopes.T * x[:, None] @ slopes + 1e-4 * np.eye(4))[1]


def _ensemble(rng: Generator) -> Loss:
    """The log loss of a weighted vote of ten classifiers of digits, each trained on half of the pixels."""
    from sklearn.datasets import load_digits
    from sklearn.naive_bayes import GaussianNB, MultinomialNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.tree import DecisionTreeClassifier

    images, digits = load_digits(return_X_y=True)
    images = images + rng.random(images.shape)  # No ties are left for a library to break.
    trained, tested = np.split(rng.permutation(len(digits))[:700], [300])
    models = [
        *(GaussianNB(var_smoothing=each) for each in (1e-3, 0.1, 1)),
        *(KNeighborsClassifier(each) for each in (1, 3, 10, 30)),
        *(DecisionTreeClassifier(max_depth=each, random_state=0) for each in (4, 8)),
        MultinomialNB(),
    ]
    chances = []
    for at in rng.permutation(len(models)):
        pixels = images[:, rng.permutation(64)[:32]]
        votes = models[at].fit(pixels[trained], digits[trained]).predict_proba(pixels[tested])
        chances.append(votes[np.arange(len(tested)), digits[tested]])
    return lambda x: -np.log(1e-3 + x @ chances).mean(axis=1)


def _gasoline(rng: Generator) -> Loss:
    """The cost of seven streams, with fines for too little octane and too much vapour or sulphur."""
    octane, effects = rng.normal([93, 70, 85, 92, 98, 95, 108], 2), rng.normal(0, 6, (7, 7))
    vapour, sulphur, cost = rng.lognormal(0, 0.1, (3, 7)) * [
        [52, 11, 13, 7, 3, 5, 18],
        [5, 15, 1, 30, 1, 5, 1],
        [35, 55, 70, 72, 85, 88, 80],
    ]

    def loss(x: Array) -> Array:
        knock, pressure = 92 - x @ octane - _pairs(x, effects), (x @ vapour**1.25) ** 0.8
        return x @ cost + _excess(3 * np.array([knock, pressure - 10, (x @ sulphur - 10) / 2])).sum(axis=0)

    return loss


def _feed(rng: Generator) -> Loss:
    """The cost of an animal's growth, which each of five nutrients limits by Mitscherlich's law."""
    nutrients, harm = rng.lognormal(-0.7, 1.2, (9, 5)), rng.uniform(0, 1.5, 9)
    cost = np.sqrt(nutrients.mean(axis=1)) * rng.lognormal(0, 0.25, 9)
    return lambda x: x @ cost * np.exp(x**2 @ harm) / (1 - np.exp(-2 * x @ nutrients)).prod(axis=1)


def _portfolio(rng: Generator) -> Loss:
    """The entropic risk of 12 assets over 240 months, whose returns share three factors with heavy tails."""
    shocks = rng.standard_t(5, (240, 3)) @ rng.normal(0.007, 0.015, (3, 12))
    returns = rng.normal(0.005, 0.002, 12) + shocks + rng.normal(0, rng.uniform(0.02, 0.06, 12), (240, 12))
    return lambda x: 10 * np.log(np.exp(-10 * x @ returns.T).mean(axis=1))


def _chromatography(rng: Generator) -> Loss:
    """How much the peaks of five acids overlap, and how long the last takes, in three solvents."""
    held, heat, acidity = rng.normal(1, 0.5, (3, 5)), rng.normal(0.02, 0.008, 5), rng.uniform(3, 7, 5)
    first, second = np.triu_indices(5, 1)

    def loss(x: Array) -> Array:
        neutral = 1 / (1 + 10 ** (x[:, 4:] - acidity))
        times = np.log1p(np.exp(x[:, :3] @ held - heat * (x[:, 3:4] - 40)) * (0.4 + 0.6 * neutral))
        overlaps = np.exp(-(((times[:, first] - times[:, second]) / 0.15) ** 2))
        return overlaps.sum(axis=1) + 0.05 * np.exp(times).sum(axis=1)

    return loss


def _electrolyte(rng: Generator) -> Loss:
    """A battery's resistance, in which salt frees ions and thickens four solvents, and its ageing in heat."""
    polarity, effects = rng.permutation([90, 65, 7, 3]) * rng.lognormal(0, 0.2, 4), rng.normal(0, 0.7, (4, 4))
    viscosity, ageing = 0.5 * np.log(polarity) + rng.normal(0, 0.2, 4), rng.lognormal(-1.5, 0.7, 4)

    def loss(x: Array) -> Array:
        shares, salt, warmth = x[:, :4], x[:, 4], (x[:, 5] - 25) / 20
        ions = 2 * salt / (1 + np.sqrt(1 + 4 * salt * np.exp(150 / (5 + shares @ polarity))))
        thickness = shares @ viscosity + _pairs(shares, effects) + 0.4 * salt**2 - 0.4 * warmth
        return np.exp(thickness) / ions * (1 + shares @ ageing * np.exp(warmth))

    return loss


def _catalyst(rng: Generator) -> Loss:
    """The yield of B in A → B → C. Each step is fastest where an alloy of six metals binds just so."""
    binding, effects = rng.normal(0, 1.5, (6, 2)), rng.normal(0, 3, (2, 6, 6))

    def loss(x: Array) -> Array:
        shares, warmth, time = x[:, :6], 1 - 500 / x[:, 6], x[:, 7]
        energies = shares @ binding + np.column_stack([_pairs(shares, each) for each in effects])
        made, lost = time * np.exp(np.outer([8, 14], warmth) - [[1], [0.5]]) / np.cosh(energies.T)
        return -made / (1 + made) / (1 + lost)  # in a stirred tank

    return loss


_ANY = [(0.0, 1.0)]
RECIPES = {
    "yarn": Recipe(_yarn, _ANY * 3),
    "hs62": Recipe(_hs62, _ANY * 3),
    "solar_pce10": Recipe(partial(_solar, 4), _ANY * 4, starts=6),
    "solar_wf3": Recipe(partial(_solar, 5), _ANY * 4, starts=6),
    "eutectic": Recipe(_eutectic, _ANY * 5),
    "paint": Recipe(_paint, _ANY * 6),
    "corpus": Recipe(_corpus, _ANY * 8),
    "trial": Recipe(_trial, _ANY * 9),
    "ensemble": Recipe(
        _ensemble,
        _ANY * 10,
        libraries=(Library("scikit-learn", ("sklearn.datasets", "sklearn.neighbors", "sklearn.tree")),),
    ),
    "gasoline": Recipe(
        _gasoline, [(0, 0.1), (0, 0.3), (0, 0.3), (0.1, 0.6), (0.05, 0.5), (0, 0.4), (0, 0.15)], starts=4
    ),
    "feed": Recipe(_feed, [(0.2, 0.7), (0.05, 0.5), *[(0, 0.3)] * 4, *[(0.01, 0.15)] * 3], starts=4),
    "portfolio": Recipe(_portfolio, [(0, 0.25)] * 12),
    "chromatography": Recipe(_chromatography, _ANY * 3, {"celsius": (20, 60), "ph": (2.5, 7.5)}, starts=30),
    "electrolyte": Recipe(_electrolyte, _ANY * 4, {"molarity": (0.3, 2.5), "celsius": (0, 70)}, starts=6),
    "catalyst": Recipe(_catalyst, _ANY * 6, {"kelvin": (400, 700), "seconds_in_tank": (0.5, 10)}, starts=20),
}
