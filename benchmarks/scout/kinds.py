"""Scout's proposals on each kind of user's problem, against Optuna and against scout's own loop.

python -m benchmarks.scout.kinds [KIND ...] [--seeds N], and see --help
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.scout import players
from benchmarks.scout.suites import mean_of, seeds
from benchmarks.scout.tasks import FINAL, TUNING, Task
from lowbudget import Campaign, Choice, Float, Int
from lowbudget.core.space import Array
from lowbudget.optimizers.scout import Scout

_EARLIER = 30


def _loop(task: Task, seed: int) -> float:
    """One point at a time, with rounding and a penalty."""
    with mock.patch.object(Scout, "runs_its_loop", lambda *_: True):
        return players.scout(task.one_at_a_time(), seed, task.budget)


PLAYERS: dict[str, Callable[[Task, int], float]] = {
    "scout": lambda task, seed: players.scout(task, seed, task.budget),
    "half": lambda task, seed: players.scout(task, seed, task.budget // 2),
    "loop": _loop,
    "tpe": lambda task, seed: players.optuna(task, seed, task.budget, "tpe"),
    "gp": lambda task, seed: players.optuna(task, seed, task.budget, "gp"),
    "with data": partial(players.scout, budget=_EARLIER, earlier=_EARLIER),
    "without data": partial(players.scout, budget=_EARLIER),
}


class Runs:
    """The loss and the CPU seconds of each run, kept in a file if one is given."""

    def __init__(self, cache: Path | None) -> None:
        self._cache = cache
        self._known = json.loads(cache.read_text()) if cache and cache.exists() else {}

    def of(self, player: str, kind: str, tasks: list[Task], count: int) -> Array:
        """An array of tasks by seeds by those two numbers."""
        return np.array([[self._one(player, kind, task, seed) for seed in seeds(count)] for task in tasks])

    def _one(self, player: str, kind: str, task: Task, seed: int) -> list[float]:
        if (key := f"{player}, {kind}, {task.name}, {seed}") not in self._known:
            began = time.process_time()
            self._known[key] = [PLAYERS[player](task, seed), time.process_time() - began]
            if self._cache:
                self._cache.write_text(json.dumps(self._known))
        return self._known[key]


def compare(subject: str, tasks: list[Task], ours: Array, theirs: Array) -> None:
    """Every run meets every run of the rival on its task, and a tie is half. The error is over tasks."""
    a, b = ours[:, :, None, 0], theirs[:, None, :, 0]
    rates = np.where(np.isclose(a, b, rtol=1e-9, atol=1e-9), 0.5, a < b).mean(axis=(1, 2))
    rate, costs = mean_of(rates), [np.median(runs[..., 1]) for runs in (ours, theirs)]
    lost = ", ".join(f"{task.name} {own:.2f}" for task, own in zip(tasks, rates, strict=True) if own < 0.5)
    print(
        f"{subject}: {rate.value:.2f} ± {rate.error:.2f}, at a median of {costs[0]:.2f} s against "
        f"{costs[1]:.2f} s a run. Lost: {lost or 'none'}",
        flush=True,
    )


def step_costs() -> None:
    """The slowest of some steps after many earlier rows. The first has no fit to start from."""
    for count, rows in ((10, 5000), (100, 300), (100, 5000)):
        kinds = [Float(0, 1), Int(0, 9), Float(0.01, 1, log=True), Choice(0, 1, 2, 3)]
        variables = {f"x{index}": kinds[index % 4] for index in range(count)}

        def outputs(values: list[float]) -> dict[str, float]:
            return {"f": float(np.sum(np.sin(values) * np.arange(len(values)))), "g": sum(values[::2])}

        drawn = Campaign(variables=variables, budget=rows, optimizer="random")
        trials = [drawn.ask() for _ in range(rows)]
        data = pd.DataFrame([trial.params | outputs(trial.values) for trial in trials])
        limit = [f"g <= {data.g.median()}"]
        campaign = Campaign(variables=variables, budget=6, objective="f", constraints=limit, data=data)
        seconds = []
        for _ in range(6):
            began = time.process_time()
            trial = campaign.ask()
            seconds.append(time.process_time() - began)
            campaign.tell(trial, outputs(trial.values))
        print(f"{count} mixed variables, {rows:,} rows, a constraint: at most {max(seconds):.2f} s a step")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"of {', '.join(FINAL)}, cost (default: all)")
    parser.add_argument("--tuning", action="store_true", help="run the tasks that scout was tuned on")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--gp-seeds", type=int, default=3, help="for Optuna's GP, which is slow")
    parser.add_argument("--gp-budget", type=int, default=40, help="it plays no task with a larger one")
    parser.add_argument("--cache", type=Path, help="a file that keeps every run: delete it after a change")
    arguments = parser.parse_args()
    runs, count = Runs(arguments.cache), arguments.seeds
    for kind in arguments.kinds or [*FINAL, "cost"]:
        if kind == "cost":
            step_costs()
            continue
        tasks = (TUNING if arguments.tuning else FINAL)[kind]
        pairs = [("scout", "tpe"), ("half", "tpe"), ("scout", "loop"), ("scout", "gp"), ("half", "gp")]
        for ours, rival in [("with data", "without data")] if kind == "earlier data" else pairs:
            shared = [task for task in tasks if rival != "gp" or task.budget <= arguments.gp_budget]
            if shared and (rivals := arguments.gp_seeds if rival == "gp" else count):
                both = runs.of(ours, kind, shared, count), runs.of(rival, kind, shared, rivals)
                compare(f"{kind}, {ours} against {rival} on {len(shared)} tasks", shared, *both)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
