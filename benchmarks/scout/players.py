"""One run on a task, by scout or by Optuna. Each gives the true loss of the point that it recommends."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.scout.tasks import Task
from lowbudget import Campaign, Choice, Int
from lowbudget.core.space import Array
from lowbudget.core.variables import Variable


def _observed(task: Task, values: Sequence[Any], rng: np.random.Generator) -> Array:
    outputs = task.outputs(values)
    outputs[0] += task.noise * rng.standard_normal()
    return outputs


def scout(task: Task, seed: int, budget: int, earlier: int = 0) -> float:
    """`earlier` random points are given to it for nothing."""
    rng, variables = np.random.default_rng(seed), {f"x{i}": each for i, each in enumerate(task.variables)}
    names = [f"y{i}" for i in range(len(task.outputs([each.value(each.low) for each in task.variables])))]
    keys: dict[str, Any] = {"variables": variables, "seed": seed, "objective": "y0", "noisy": task.noise > 0}
    campaign = Campaign(budget=budget, constraints=[f"{name} <= 0" for name in names[1:]], **keys)

    def outputs(values: Sequence[Any]) -> dict[str, float]:
        return dict(zip(names, _observed(task, values, rng).tolist(), strict=True))

    if earlier:
        drawn = Campaign(budget=earlier, optimizer="random", **keys).ask(earlier)
        campaign.add(pd.DataFrame([trial.params | outputs(trial.values) for trial in drawn]))
    while trials := campaign.ask(task.batch):
        for trial in trials:
            campaign.tell(trial.id, outputs(trial.values))
    if crashes := [note for note in campaign.restarts if note.details]:
        raise RuntimeError(f"scout crashed on {task.name}: {crashes[0].details}")
    params = campaign.result().params
    return math.inf if params is None else float(task.outputs(list(params.values()))[0])


def optuna(task: Task, seed: int, budget: int, sampler: str) -> float:
    """With its own types, constraints and batches. It recommends its best reading."""
    import optuna as library

    library.logging.set_verbosity(library.logging.ERROR)
    rng, space = (
        np.random.default_rng(seed),
        {f"x{i}": _distribution(v) for i, v in enumerate(task.variables)},
    )
    least, loss = math.inf, math.inf
    with warnings.catch_warnings(action="ignore"):
        if sampler == "tpe":
            study = library.create_study(sampler=library.samplers.TPESampler(seed=seed))
        else:
            chosen = library.samplers.GPSampler(seed=seed, deterministic_objective=not task.noise)
            study = library.create_study(sampler=chosen)
        for done in range(0, budget, task.batch):
            for trial in [study.ask(space) for _ in range(min(task.batch, budget - done))]:
                values = [trial.params[name] for name in space]
                value, *excesses = _observed(task, values, rng).tolist()
                for number, excess in enumerate(excesses):
                    trial.set_constraint(f"g{number}", excess)
                study.tell(trial, value)
                if value < least and max(excesses, default=0) <= 0:
                    least, loss = value, float(task.outputs(values)[0])
    return loss


def _distribution(variable: Variable) -> Any:
    from optuna import distributions

    if isinstance(variable, Choice):
        return distributions.CategoricalDistribution(variable.values)
    if isinstance(variable, Int):
        return distributions.IntDistribution(int(variable.low), int(variable.high), log=variable.log)
    return distributions.FloatDistribution(variable.low, variable.high, log=variable.log, step=variable.step)
