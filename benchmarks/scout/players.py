"""One run of an optimizer on a task, as a user would make it. Each gives the true loss of its result."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.scout.tasks import Task
from lowbudget import Campaign


def play(task: Task, seed: int, optimizer: str, budgets: Sequence[int], earlier: int = 0) -> float:
    """The budget is raised to each of `budgets` in turn. `earlier` random points are given for nothing."""
    rng, variables = np.random.default_rng(seed), {f"x{i}": each for i, each in enumerate(task.variables)}
    names = [f"y{i}" for i in range(len(task.outputs([each.value(each.low) for each in task.variables])))]
    keys: dict[str, Any] = {"variables": variables, "seed": seed, "objective": "y0", "noisy": task.is_noisy}
    keys["constraints"] = [f"{name} <= 0" for name in names[1:]]

    def outputs(values: Sequence[Any]) -> dict[str, float]:
        return dict(zip(names, task.observed(values, rng).tolist(), strict=True))

    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "journal.jsonl") if len(budgets) > 1 else None
        for budget in budgets:
            campaign = Campaign(budget=budget, optimizer=optimizer, journal=journal, **keys)
            if earlier:
                drawn = Campaign(budget=earlier, optimizer="random", **keys).ask(earlier)
                campaign.add(pd.DataFrame([trial.params | outputs(trial.values) for trial in drawn]))
            while trials := campaign.ask(task.batch):
                for trial in trials:
                    campaign.tell(trial.id, outputs(trial.values))
        params = campaign.result().params
    if optimizer == "scout" and (crashes := [note for note in campaign._engine.restarts if note.traceback]):
        raise RuntimeError(f"scout crashed on {task.name}: {crashes[0].traceback}")
    return math.inf if params is None else float(task.outputs(list(params.values()))[0])
