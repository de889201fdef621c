"""Public test problems as a user would declare them: with types, with constraints, or with noise.

Scout was tuned on `TUNING`. No function of `FINAL` is among those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmarks.scout import designs, models
from benchmarks.scout.formulas import FORMULAS
from lowbudget import Choice, Float, Int
from lowbudget.core.space import Array
from lowbudget.core.variables import Variable

_NOISE = 0.1
"""Its standard deviation, as a share of the gap between the median and the least of 1,000 random values."""


@dataclass(frozen=True)
class Task:
    name: str
    variables: Sequence[Variable]
    function: Callable[..., Any]
    """Gives the loss, or a tuple of the loss and each output that must be at most zero."""
    budget: int
    noise: float = 0.0
    batch: int = 1
    scatter: float = 0.0
    """The standard deviation of noise on the logarithm of the loss."""

    def outputs(self, values: Sequence[Any]) -> Array:
        return np.atleast_1d(np.array(self.function(*values), float))

    @property
    def is_noisy(self) -> bool:
        return bool(self.noise or self.scatter)

    def observed(self, values: Sequence[Any], rng: np.random.Generator) -> Array:
        outputs = self.outputs(values)
        outputs[0] = outputs[0] * np.exp(rng.normal(0, self.scatter)) + rng.normal(0, self.noise)
        return outputs


def _typed(name: str, kinds: str, budget: int) -> Task:
    """A letter for each variable: f is a float, i one of 12 steps, and c one of 5 values in no order."""
    function, low, high = FORMULAS[name]
    rng = np.random.default_rng(len(kinds))
    levels = [rng.permutation(np.linspace(low, high, 11)[1::2]) for _ in kinds]
    declared = {"f": Float(low, high), "i": Int(0, 11), "c": Choice(*"abcde")}

    def number(kind: str, value: Any, own: Array) -> Any:
        if kind == "c":
            return own["abcde".index(value)]
        return low + (high - low) * value / 11 if kind == "i" else value

    def loss(*values: Any) -> Any:
        return function(np.array(list(map(number, kinds, values, levels))))

    return Task(f"{name} {kinds}", [declared[kind] for kind in kinds], loss, budget)


def _plain(name: str, dim: int, budget: int, batch: int = 1) -> Task:
    return replace(_typed(name, "f" * dim, budget), name=f"{name} {dim}", batch=batch)


def _noisy(name: str, dim: int, budget: int) -> Task:
    function, low, high = FORMULAS[name]
    values = [function(x) for x in np.random.default_rng(0).uniform(low, high, (1000, dim))]
    return replace(_plain(name, dim, budget), noise=_NOISE * float(np.median(values) - min(values)))


def _log(low: float, high: float) -> Float:
    return Float(low, high, log=True)


def _constrained(*names: str) -> list[Task]:
    return [Task(name, *designs.DESIGNS[name]) for name in names]


def _stepped(name: str, dim: int, budget: int) -> Task:
    """Each variable acts in 16 steps, which the optimizer is not told."""
    function, low, high = FORMULAS[name]
    step = (high - low) / 16

    def loss(*values: float) -> Any:
        return function(low + step * (np.floor((np.array(values) - low) / step) + 0.5))

    return Task(f"{name} {dim} in steps", [Float(low, high)] * dim, loss, budget)


def _continuous(*sizes: tuple[str, int, int]) -> dict[str, list[Task]]:
    return {
        "plain": [_plain(*size) for size in sizes],
        "noisy": [_noisy(*size) for size in sizes],
        "rounds": [_plain(name, dim, 16 * -(-budget // 16), batch=8) for name, dim, budget in sizes],
    }


_RIDGE = [_log(1e-4, 1e3), _log(1e-4, 10), Choice("gaussian", "laplace", "polynomial"), Int(1, 4), Int(1, 10)]
_NETWORK = [_log(1e-3, 10), Float(0, 0.99), _log(1e-6, 1), _log(0.01, 10), Int(2, 64, log=True)]
_VOTE = [Int(1, 30, log=True), Int(2, 24), Float(0, 1.5), Float(0, 6)]
_FEATURES = [_log(1e-4, 1e3), _log(1e-3, 10), Int(5, 80, log=True), Int(2, 24)]
TUNING = {
    "mixed": [
        _typed("ackley", "ccfff", 60),
        _typed("hartmann6", "fcifcf", 60),
        _typed("levy", "cciiffff", 80),
        _typed("rosenbrock", "ifif", 50),
        _typed("styblinski", "ciciif", 60),
        _typed("hills", "cciif", 40),
        _typed("hills", "cccciiii", 60),
        _typed("hillside", "fifcif", 40),
        _typed("ramp", "iiiffc", 40),
        _typed("peaks", "cff", 50),
        _typed("decay fit", "iicff", 50),
        _typed("zakharov", "iiiif", 50),
        Task("kernel ridge", _RIDGE, models.kernel_ridge, 40),
        Task("network", [*_NETWORK, Choice("relu", "tanh", "logistic")], models.network, 50),
        Task("neighbours", [*_VOTE, Choice("euclidean", "cityblock", "cosine")], models.neighbours, 40),
        Task(
            "random features",
            [*_FEATURES, Choice("cos", "tanh", "abs", "sign"), Choice("normal", "cauchy")],
            models.random_features,
            50,
        ),
    ],
    "constrained": _constrained(
        *("g01", "g04", "g06", "g09", "g18", "gramacy", "gardner", "keane", "ackley in a ball"),
        *("spring", "pressure vessel", "bulkhead"),
    ),
    "many minima": [
        _plain("ackley", 5, 80),
        _plain("eggholder", 2, 50),
        _plain("levy", 6, 80),
        _plain("peaks", 2, 40),
        _plain("peaks", 4, 80),
        _plain("rastrigin", 3, 60),
        _plain("schwefel", 3, 60),
        _plain("shekel", 4, 80),
        _plain("styblinski", 4, 60),
        _stepped("rosenbrock", 4, 60),
        _stepped("hartmann6", 6, 60),
        _stepped("hills", 3, 40),
        _stepped("zakharov", 5, 60),
        _stepped("well", 8, 80),
    ],
    "growing noise": [
        replace(_plain("branin", 2, 40), scatter=0.3),
        replace(_plain("decay fit", 4, 50), scatter=0.7),
        replace(_plain("goldstein-price", 2, 40), scatter=0.1),
        replace(_plain("levy", 5, 60), scatter=0.7),
        replace(_plain("rosenbrock", 4, 60), scatter=0.3),
        replace(_plain("zakharov", 4, 60), scatter=0.5),
    ],
    **_continuous(
        ("ackley", 4, 60),
        ("branin", 2, 40),
        ("decay fit", 4, 50),
        ("goldstein-price", 2, 40),
        ("hartmann6", 6, 80),
        ("hills", 3, 40),
        ("hills", 8, 80),
        ("hillside", 4, 40),
        ("hillside", 8, 60),
        ("levy", 5, 60),
        ("ramp", 5, 40),
        ("rosenbrock", 4, 60),
        ("styblinski", 3, 50),
        ("well", 6, 60),
        ("zakharov", 4, 60),
    ),
}
FINAL = {
    "mixed": [
        _typed("alpine", "cifcf", 60),
        _typed("dixon-price", "ffcii", 60),
        _typed("griewank", "ccciiiffff", 80),
        _typed("hartmann3", "cif", 40),
        _typed("michalewicz", "fcif", 50),
        _typed("trid", "iifcff", 60),
        Task(
            "svr",
            [_log(0.01, 30), _log(1e-4, 0.3), _log(0.01, 1), Choice("rbf", "poly", "sigmoid"), Int(1, 4)],
            models.svr,
            40,
        ),
        Task(
            "tree",
            [Int(1, 10), Int(1, 40, log=True), Float(0.1, 1), _log(1e-4, 0.3), Choice("best", "random")],
            models.tree,
            40,
        ),
    ],
    "constrained": _constrained(
        "g07", "g08", "g10", "g24", "cantilever", "speed reducer", "truss", "welded beam"
    ),
    "many minima": [
        _plain("alpine", 4, 60),
        _plain("drop wave", 2, 40),
        _plain("griewank", 6, 80),
        _plain("holder table", 2, 40),
        _plain("michalewicz", 5, 80),
        _plain("salomon", 4, 60),
        _plain("shubert", 2, 50),
        _stepped("dixon-price", 5, 60),
        _stepped("hartmann3", 3, 40),
        _stepped("trid", 6, 60),
    ],
    **_continuous(
        ("alpine", 4, 60),
        ("camel", 2, 40),
        ("dixon-price", 5, 60),
        ("griewank", 6, 60),
        ("hartmann3", 3, 40),
        ("michalewicz", 4, 60),
        ("powell", 8, 80),
        ("trid", 6, 60),
    ),
}
