"""Scout on each kind of user's problem, against the rivals that suit that kind.

python -m benchmarks.scout.kinds [PART ...] [--seeds N], and see --help
"""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.measuring import verdict
from benchmarks.scout.players import play
from benchmarks.scout.suites import Estimate, mean_of, seeds
from benchmarks.scout.tasks import FINAL, TUNING, Task
from lowbudget import Campaign, Choice, Float, Int
from lowbudget.core.space import Array
from lowbudget.optimizers.scout import Scout

RIVALS = {
    "mixed": ("optuna", "optuna_gp", "smac2", "catcma"),
    "constrained": ("optuna", "optuna_gp", "nlopt_cobyla", "cobyqa", "nomad"),
    "noisy": ("optuna", "optuna_gp", "bads", "turbo"),
    "many minima": ("optuna", "optuna_gp", "bads", "turbo"),
    "rounds": ("optuna", "optuna_gp", "turbo"),
}
_TARGETS = {"mixed": 0.65, "constrained": 0.65, "noisy": 0.65, "many minima": 0.7, "rounds": 0.8}
_SLOW = ("optuna_gp", "smac2")
_THIRTY = 30


class Runs:
    """The loss and the CPU seconds of each run. The rivals' runs are kept in a file, if one is given."""

    def __init__(self, tasks: dict[str, list[Task]], seeds: int, slow_seeds: int, cache: Path | None) -> None:
        self.tasks, self._seeds, self._slow_seeds, self._cache = tasks, seeds, slow_seeds, cache
        self._known = json.loads(cache.read_text()) if cache and cache.exists() else {}

    def of(
        self, kind: str, optimizer: str = "scout", *budgets: int, share: float = 1, earlier: int = 0
    ) -> Array:
        """An array of tasks by seeds by those two numbers. Without `budgets`, a `share` of the task's."""

        def one(task: Task, seed: int) -> list[float]:
            if (key := f"{optimizer}, {kind}, {task.name}, {seed}") in self._known:
                return self._known[key]
            began = time.process_time()
            loss = play(task, seed, optimizer, budgets or [int(share * task.budget)], earlier)
            run = [loss, time.process_time() - began]
            if self._cache and optimizer != "scout":
                self._known[key] = run
                self._cache.write_text(json.dumps(self._known))
            return run

        count = self._slow_seeds if optimizer in _SLOW else self._seeds
        return np.array([[one(task, seed) for seed in seeds(count)] for task in self.tasks[kind]])


def _duels(ours: Array, theirs: Array) -> Array:
    """On each task, every run meets every run of the rival, and a tie is half."""
    a, b = ours[:, :, None, 0], theirs[:, None, :, 0]
    return np.where(np.isclose(a, b, rtol=1e-9, atol=1e-9), 0.5, a < b)


def rates(ours: Array, theirs: Array) -> Array:
    return _duels(ours, theirs).mean(axis=(1, 2))


def _errors(ours: Array, theirs: Array) -> str:
    """The standard error for other such tasks, and that for these tasks with other seeds."""
    duels = _duels(ours, theirs).mean(axis=0)
    variance = sum(side.var(ddof=1) / len(side) for side in (duels.mean(axis=0), duels.mean(axis=1)))
    return f"± {mean_of(rates(ours, theirs)).error:.2f} by tasks, ± {variance**0.5:.3f} by seeds"


def _at_least(subject: str, rate: Estimate, target: float) -> bool:
    return verdict(
        subject, f"{rate.value:.2f} ± {rate.error:.2f}", f"at least {target}", rate.value >= target
    )


def against_rivals(runs: Runs, kind: str) -> bool:
    ours, half, met = runs.of(kind), runs.of(kind, share=0.5), True
    for rival in RIVALS[kind]:
        theirs = runs.of(kind, rival)
        won = rates(ours, theirs)
        met &= _at_least(f"{kind}, against {rival}", mean_of(won), _TARGETS[kind])
        halved = mean_of(rates(half, theirs))
        if kind == "rounds" or rival == "optuna":
            met &= _at_least("  with half the budget", halved, 0.7 if kind == "rounds" else 0.5)
        else:
            print(f"  with half the budget: {halved.value:.2f} ± {halved.error:.2f}")
        print(f"  errors: {_errors(ours, theirs)}; with half, {_errors(half, theirs)}")
        if rival == "optuna":
            third = runs.of(kind, share=1 / 3)
            print(f"  with a third of the budget: {rates(third, theirs).mean():.2f} {_errors(third, theirs)}")
        lost = [
            f"{task.name} {rate:.2f}" for task, rate in zip(runs.tasks[kind], won, strict=True) if rate < 0.5
        ]
        print("  lost:", ", ".join(lost) or "nowhere", flush=True)
        if rival == "optuna_gp":
            ratio = theirs[..., 1].mean() / ours[..., 1].mean()
            figure = f"{ours[..., 1].mean():.3f} s a run, {ratio:.0f} times less"
            met &= verdict("  CPU time", figure, "20 times", ratio >= 20)
    return met


def going_on(runs: Runs) -> bool:
    kinds = ("plain", "mixed", "constrained", "noisy")
    resumed, helped = [], []
    for kind in kinds:
        resumed += [*rates(runs.of(kind, "scout", _THIRTY, 2 * _THIRTY), runs.of(kind, "scout", 2 * _THIRTY))]
        own = rates(runs.of(kind, "scout", _THIRTY, earlier=_THIRTY), runs.of(kind, "scout", _THIRTY))
        print(
            f"{kind}: going on {np.mean(resumed[-len(own) :]):.2f}, earlier points {own.mean():.2f}",
            flush=True,
        )
        helped += [*own]
    met = _at_least("30 evaluations and 30 more, against 60 at once", mean_of(resumed), 0.45)
    return met & _at_least("30 evaluations after 30 random ones, against 30 alone", mean_of(helped), 0.6)


def step_costs() -> bool:
    """The slowest of some steps after many earlier rows. The first has no fit to start from."""
    met = True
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
        subject = f"A step with {count} mixed variables, {rows:,} rows and a constraint"
        met &= verdict(subject, f"at most {max(seconds):.2f} s", "under a second", max(seconds) < 1)
    return met


def main() -> int:
    parts = [*RIVALS, "going on", "steps"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--tuning", action="store_true", help="run the tasks that scout was tuned on")
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--slow-seeds", type=int, default=3, help=f"for {' and '.join(_SLOW)}")
    parser.add_argument("--cache", type=Path, help="a file that keeps the rivals' runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    runs = Runs(TUNING if arguments.tuning else FINAL, arguments.seeds, arguments.slow_seeds, arguments.cache)
    met = [
        step_costs()
        if part == "steps"
        else going_on(runs)
        if part == "going on"
        else against_rivals(runs, part)
        for part in arguments.parts or parts
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    Scout().prepare()  # The limit reaches only the libraries that are loaded, and SciPy has its own BLAS.
    with threadpool_limits(1):
        sys.exit(main())
