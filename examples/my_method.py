"""An optimizer as a plain function: a (1+1) evolution strategy.

lowbudget optimizer=custom optimizer.target=examples/my_method.py:search
"""

import numpy as np

from lowbudget import Objective


def search(objective: Objective, rng: np.random.Generator, step: float = 2.0) -> None:
    x, value = objective.x0, objective(objective.x0)
    while objective.remaining:
        trial = np.clip(x + step * rng.standard_normal(objective.dim), objective.lower, objective.upper)
        result = objective(trial)
        x, value, step = (trial, result, step * 1.5) if result < value else (x, value, step * 0.9)
