"""Models that learn by stochastic gradients. Each yields its validation loss after every epoch, for ever."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowbudget.core.space import Array
from lowbudget.problems.hpo.data import Split, Targets, as_columns

_Update = Callable[[list[Array]], None]
"""Moves the weights, given the gradient of each."""

_ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "relu": (lambda sums: np.maximum(sums, 0), np.sign),
    "tanh": (np.tanh, lambda hidden: 1 - hidden**2),
}
"""Each function, and its slope as a function of its value."""


def with_momentum(rows: Split, rate: float, momentum: float, **others: Any) -> Iterator[float]:
    return _network(rows, partial(_momentum, rate=rate, momentum=momentum), **others)


def with_adam(rows: Split, rate: float, beta1: float, **others: Any) -> Iterator[float]:
    return _network(rows, partial(_adam, rate=rate, beta1=beta1), **others)


def _network(
    rows: Split,
    optimizer: Callable[[list[Array]], _Update],
    width: int,
    batch: int,
    decay: float,
    scale: float = 1.0,
    dropout: float = 0.0,
    activation: str = "tanh",
) -> Iterator[float]:
    """One hidden layer. `scale` is that of the first weights."""
    rng, (activated, slope) = np.random.default_rng(0), _ACTIVATIONS[activation]
    inputs, held, wanted = _with_ones(rows.inputs), _with_ones(rows.held_inputs), as_columns(rows.targets)
    first = scale * rng.standard_normal((width, inputs.shape[1])) / math.sqrt(inputs.shape[1])
    second = np.zeros((width, wanted.shape[1]))
    update = optimizer([first, second])
    while True:
        for some in _batches(rng, len(inputs), batch):
            hidden = activated((given := inputs[some]) @ first.T)
            kept = (rng.random(hidden.shape) >= dropout) / (1 - dropout) if dropout else 1.0
            errors = (_predicted(hidden * kept @ second) - wanted[some]) / len(some)
            back = errors @ second.T * kept * slope(hidden)
            update([back.T @ given + decay * first, (hidden * kept).T @ errors + decay * second])
        yield _loss(activated(held @ first.T) @ second, rows.held_targets)


def linear(
    rows: Split, rate: float, power: float, momentum: float, decay: float, gamma: float, batch: int
) -> Iterator[float]:
    """On random Fourier features. The rate falls with a `power` of the epoch."""
    rng, wanted = np.random.default_rng(0), as_columns(rows.targets)
    waves = math.sqrt(2 * gamma) * rng.standard_normal((rows.inputs.shape[1], 100))
    phases = rng.uniform(0, 2 * math.pi, 100)
    inputs, held = (_with_ones(np.cos(each @ waves + phases) / 3) for each in (rows.inputs, rows.held_inputs))
    weights = np.zeros((inputs.shape[1], wanted.shape[1]))
    update = _momentum([weights], rate, momentum)
    for epoch in count(1):
        for some in _batches(rng, len(inputs), batch):
            errors = (_predicted(inputs[some] @ weights) - wanted[some]) / len(some)
            update([(inputs[some].T @ errors + decay * weights) / epoch**power])
        yield _loss(held @ weights, rows.held_targets)


def factors(
    rows: Split, rate: float, momentum: float, decay: float, scale: float, rank: int
) -> Iterator[float]:
    """A product of two thin matrices fills in the half of the inputs that is hidden. An epoch is one step."""
    rng, table = np.random.default_rng(0), rows.inputs.clip(-3, 3)
    is_shown = rng.random(table.shape) < 0.5
    left, right = (scale * rng.standard_normal((rank, size)) for size in table.shape)
    update, errors = _momentum([left, right], rate, momentum), left.T @ right - table
    while True:
        shown = errors * is_shown
        update([right @ shown.T + decay * left, left @ shown + decay * right])
        errors = left.T @ right - table
        yield float(np.mean(errors**2, where=~is_shown))


def _momentum(weights: list[Array], rate: float, momentum: float) -> _Update:
    speeds = [np.zeros_like(each) for each in weights]

    def update(gradients: list[Array]) -> None:
        for weight, speed, gradient in zip(weights, speeds, gradients, strict=True):
            speed *= momentum
            speed += gradient
            weight -= rate * speed

    return update


def _adam(weights: list[Array], rate: float, beta1: float) -> _Update:
    """Algorithm 1 of Kingma and Ba (2015)."""
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    steps = count(1)

    def update(gradients: list[Array]) -> None:
        step = next(steps)
        size = rate * math.sqrt(1 - 0.999**step) / (1 - beta1**step)
        for weight, mean, square, gradient in zip(weights, means, squares, gradients, strict=True):
            mean += (1 - beta1) * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weight -= size * mean / (np.sqrt(square) + 1e-8)

    return update


def _batches(rng: np.random.Generator, rows: int, size: int) -> Iterator[NDArray[np.intp]]:
    """The rows that fill no batch wait for another epoch."""
    return iter(rng.permutation(rows)[: rows - rows % size].reshape(-1, size))


def _with_ones(inputs: Array) -> Array:
    return np.column_stack([inputs, np.ones(len(inputs))])


def _predicted(scores: Array) -> Array:
    if scores.shape[1] == 1:
        return scores
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _loss(scores: Array, targets: Targets) -> float:
    """The mean squared error, or the cross-entropy."""
    if targets.dtype == float:
        return float(np.mean((scores[:, 0] - targets) ** 2))
    return -float(np.log(np.maximum(_predicted(scores)[np.arange(len(targets)), targets], 1e-15)).mean())
