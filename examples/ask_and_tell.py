"""An optimizer that is a class with ask and tell, and the loop that makes a function of it.

lowbudget optimizer=custom optimizer.target=examples/ask_and_tell.py:search
"""

import numpy as np

from lowbudget import Objective


class CrossEntropy:
    """Samples around the mean of the best points so far."""

    def __init__(self, start: np.ndarray, rng: np.random.Generator, elite: int = 4) -> None:
        self.start, self.rng, self.elite = start, rng, elite
        self.best: list[tuple[float, np.ndarray]] = []

    def ask(self) -> np.ndarray:
        if len(self.best) < self.elite:
            return self.rng.normal(self.start, 2.0)
        points = np.array([point for _, point in self.best])
        return self.rng.normal(points.mean(axis=0), points.std(axis=0) + 0.2)

    def tell(self, x: np.ndarray, value: float) -> None:
        self.best = sorted([*self.best, (value, x)], key=lambda pair: pair[0])[: self.elite]


def search(objective: Objective, rng: np.random.Generator, elite: int = 4) -> None:
    method = CrossEntropy(objective.x0, rng, elite)
    while objective.remaining:
        method.tell(x := method.ask().clip(objective.lower, objective.upper), objective(x))
