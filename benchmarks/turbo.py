"""Our TuRBO against a plain GPyTorch one for speed, and against the authors' results for quality.

python -m benchmarks.turbo [speed] [quality] [growth] [regions] [published] [--full]
"""

import argparse
import os
import sys
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import gpytorch_turbo
from benchmarks.measuring import SHARED_DATA, timed_run, verdict
from lowbudget.benchmark.run import run
from lowbudget.components.contracts import Optimizer, Problem
from lowbudget.components.spec import Configured, RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.space import Array
from lowbudget.core.targets import share_reached
from lowbudget.optimizers.turbo.trust import Trust

TURBO = shipped_optimizer("turbo")
PUBLISHED = shipped_optimizer("turbo", fit_steps=50, warm_start=False, sampler="exact", candidates="sobol")
BASELINE = shipped_optimizer("custom", target="benchmarks.gpytorch_turbo:search")
FUNCTIONS = (15, 1, 8, 21)
AUTHORS = SHARED_DATA / "turbo_reference.csv"
SAMPLED_STEPS = 5


def bbob(function: int, dim: int, instance: int = 1) -> Configured[Problem]:
    return shipped_problem(f"bbob/f{function}", dim=dim, instance=instance)


def baseline_seconds(problem: Configured[Problem], budget: int) -> float:
    """Without the system's time: page faults, which are slow on a virtual machine, would flatter us."""
    system = os.times().system
    return timed_run(BASELINE, problem, budget, 0)[1] - (os.times().system - system)


def speed(full: bool) -> bool:
    """Whole runs. Ours come before and after each of the baseline's, to meet the same load."""
    met = True
    for dim, runs in ((5, 4), (10, 2), (20, 1)):
        ours, theirs = [], []
        for function in FUNCTIONS if full else FUNCTIONS[:runs]:
            problem = bbob(function, dim)
            ours += [timed_run(TURBO, problem, 10 * dim, seed)[1] for seed in range(3)]
            theirs.append(baseline_seconds(problem, 10 * dim))
            ours += [timed_run(TURBO, problem, 10 * dim, seed)[1] for seed in range(3, 6)]
        ratio = np.mean(theirs) / np.mean(ours)
        figure = f"{np.mean(ours):.3f} s against {np.mean(theirs):.1f} s a run, {ratio:.0f} times less"
        met &= verdict(f"CPU at D={dim}, budget 10·D", figure, "75 times", ratio >= 75)
    return met


def steps(points: Array, values: Array) -> Iterator[tuple[Array, Array, float]]:
    """The data and the side of the trust region at each step of a finished run."""
    first, trust = 0, Trust(max(4, points.shape[1]))
    for index in range(len(values)):
        if index >= first + gpytorch_turbo.N_INIT:
            yield points[first:index], values[first:index], trust.side
            trust.judge(values[index], values[first:index].min())
        if trust.collapsed:
            first, trust = index + 1, Trust(trust.patience)


def estimated_baseline_seconds(points: Array, values: Array) -> float:
    """From a few of its steps, on the data that our run had, evenly spread over the sizes of that data."""
    every = sorted(steps(points, values), key=lambda step: len(step[1]))
    rng, began = np.random.default_rng(0), os.times().user
    for part in range(SAMPLED_STEPS):
        gpytorch_turbo.propose(*every[int((part + 0.5) / SAMPLED_STEPS * len(every))], rng)
    return (os.times().user - began) / SAMPLED_STEPS * len(every)


def growth(full: bool) -> bool:
    """One run on f15 for each size. The baseline would take hours, so it is estimated unless `full`."""
    for dim, factor in ((40, 10), (5, 100), (10, 100), (20, 100), (40, 100)):
        problem, budget = bbob(15, dim), factor * dim
        began = time.process_time()
        result = run(RunSpec(TURBO, problem, budget, 0))
        ours = time.process_time() - began
        if full:
            theirs = baseline_seconds(problem, budget)
        else:
            theirs = estimated_baseline_seconds((result.points + 5) / 10, result.values)
        how = "measured" if full else f"estimated from {SAMPLED_STEPS} steps"
        figure = f"{ours:.2f} s against {theirs:.0f} s ({how}), {theirs / ours:.0f} times less"
        print(f"CPU at D={dim}, budget {factor}·D: {figure}", flush=True)
    return True


def regions(full: bool) -> bool:
    many = shipped_optimizer("turbo20")
    problems = [bbob(function, 40) for function in (range(1, 25) if full else FUNCTIONS)]
    one, twenty = np.mean([[timed_run(each, p, 400, 0)[1] for each in (TURBO, many)] for p in problems], 0)
    figure = f"{twenty:.2f} s against {one:.2f} s a run, {twenty / one:.1f} times"
    return verdict("TuRBO-20 against TuRBO at D=40, budget 10·D", figure, "under 5 times", twenty < 5 * one)


def _gap(optimizer: Configured[Optimizer], cases: pd.DataFrame, repeats: int) -> float:
    """Our share of targets less the authors', on their cases of one dimension."""
    dim, regrets, began = int(cases.dimension.iloc[0]), [], time.process_time()
    for seed, (case, _) in enumerate(product(cases.itertuples(), range(repeats))):
        spec = RunSpec(optimizer, bbob(case.function, dim, case.instance), case.budget, seed)
        regrets.append(run(spec).record.regret)
    seconds = (time.process_time() - began) / len(regrets)
    ours, theirs = share_reached(regrets), share_reached(cases.precision)
    print(
        f"{optimizer.name} at D={dim}, {len(regrets)} runs of {seconds:.3f} s: share {ours:.4f}, median "
        f"regret {np.median(regrets):.1f}; the authors' {theirs:.4f} and {cases.precision.median():.1f}",
        flush=True,
    )
    return ours - theirs


def _level(optimizer: Configured[Optimizer], repeats: dict[int, int]) -> bool:
    if not AUTHORS.exists():
        print(f"Quality is not measured: the authors' results are not at {AUTHORS}.")
        return True
    cases = pd.read_csv(AUTHORS)
    gaps = [_gap(optimizer, cases[cases.dimension == dim], count) for dim, count in repeats.items()]
    each = verdict("Worst gap in share", f"{min(gaps):+.4f}", "-0.01 or better", min(gaps) >= -0.01)
    return (
        verdict("Mean gap in share", f"{np.mean(gaps):+.4f}", "-0.005 or better", np.mean(gaps) >= -0.005)
        and each
    )


def quality(full: bool) -> bool:
    return _level(TURBO, {5: 50, 10: 50} if full else {5: 10, 10: 10})


def published(full: bool) -> bool:
    """What the default's short cuts cost: the same code with the published schedule."""
    return _level(PUBLISHED, {5: 10, 10: 10} if full else {5: 2, 10: 1})


def main() -> int:
    parts = {part.__name__: part for part in (speed, quality, growth, regions, published)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--full", action="store_true", help="more runs and no estimates: this takes hours")
    arguments = parser.parse_args()
    if strange := set(arguments.parts) - set(parts):
        parser.error(f"unknown part: {strange.pop()}")
    with threadpool_limits(1):
        for optimizer in (TURBO, BASELINE):  # the first step of each pays for imports
            timed_run(optimizer, bbob(1, 2), 22, 0)
        met = [parts[name](arguments.full) for name in arguments.parts or parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
