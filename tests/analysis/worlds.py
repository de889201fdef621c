"""Made-up tables of the paper's whole design, in which its claims are true, false or lost in noise."""

import itertools

import numpy as np
import pandas as pd

from lowbudget.analysis.claims import gym, paper
from tests.analysis.made_up import record, table

# The 10-D column of the paper's Table I, but for Optuna, which is slow enough here for claim 6.
SECONDS = {"cmafmin2": 38, "ax": 291_845, "turbo": 11_535, "cobyla": 51, "bo": 23_274, "optuna": 17_330}
SECONDS |= {"lamcts": 47_218, "smac": 66_733, "hyperopt": 1_969, "pso": 70}
SECONDS |= {"smac2": 66_733, "turbo20": 11_535}
SEEDS = range(3)


def design(protocol="paired"):
    """A row for each run, with no result yet."""
    bbob = [
        (name, problem, dim, per_dim * dim, seed, seed + 1, None, None, None)
        for per_dim, ran in paper.ON_BBOB.items()
        for name, dims in (ran | {"ngopt": paper.LOW_DIMS}).items()
        for problem, dim, seed in itertools.product(paper.FUNCTIONS, dims, SEEDS)
    ]
    cells = [(name, 1, n) for name in paper.ON_GYM for n in (*paper.GYM_BUDGETS, 3200)]
    cells += [(name, scale, 100) for name in gym.SCALED for scale in gym.SCALES if scale != 1]
    tasks = [
        (name, problem, 8 * factor, budget, seed, None, protocol, factor, scale)
        for factor, problems in paper.TASKS.items()
        for (name, scale, budget), problem in itertools.product(cells, problems)
        for seed in (range(8) if name in gym.SCALED and budget == 100 else SEEDS)
    ]
    columns = ["optimizer", "problem", "dim", "budget", "seed", "instance"]
    runs = pd.DataFrame(bbob + tasks, columns=[*columns, "protocol", "neural_factor", "scale"])
    runs["suite"] = runs["problem"].str.partition("/")[0]
    usual = table(record("any", 1)).drop(columns=runs.columns)
    return runs.join(usual, how="cross").assign(run_id=protocol + runs.index.astype(str))


def with_results(runs, decades, seconds):
    loss, bbob = 10.0 ** np.asarray(decades, float), runs["protocol"].isna()
    return runs.assign(
        loss=loss,
        regret=np.where(bbob, loss, np.nan),
        improved_to=[[each] for each in loss],
        improved_at=[[1]] * len(runs),
        evaluations=runs["budget"],
        optimizer_seconds=seconds,
        objective_seconds=0.0,
    )


def merit(run):
    """As the paper has it, in powers of ten of the loss."""
    if isinstance(run.protocol, str):
        early = dict.fromkeys(gym.LEADERS, 1) | {"ngopt16rl": 0.9}
        late = dict.fromkeys((*gym.CHASERS, *gym.VERSIONS), 1)
        known = (early if run.budget <= 100 else late) | {"lamcts_turbo": -2, "cobyla": -1}
        return known.get(run.optimizer, 0)
    if run.budget == 100 * run.dim:
        return float(run.optimizer in ("cmafmin2", "defaultcma", "ngopt16", "ngopt"))
    return {"cobyla": 1, "ngopt16": 1, "smac": 0.35 + 0.9 / run.dim, "smac2": 0.35 + 0.9 / run.dim}.get(
        run.optimizer, 0
    )


def merits_of(runs):
    """A trifle tells the optimizers apart, since those with equal results are taken for one."""
    case = runs.groupby(["optimizer", "problem", "seed"]).ngroup()
    trifles = np.random.default_rng(0).uniform(0, 1e-3, len(runs))[case]
    return np.array([merit(run) for run in runs.itertuples()]) + trifles


def true_world(runs):
    merits = merits_of(runs) + np.log10(runs["scale"].fillna(1))
    return with_results(runs, 0.9 - merits, runs["optimizer"].map(SECONDS).fillna(100))


def false_world(runs):
    """The merits reversed, and the scale does nothing."""
    decades = 0.9 + merits_of(runs)
    decades[(runs["optimizer"] == "defaultcma").to_numpy()] += 0.2
    return with_results(runs, decades, 1 / runs["optimizer"].map(SECONDS).fillna(100))


def noisy_world(runs):
    """All are alike."""
    rng = np.random.default_rng(0)
    return with_results(runs, rng.uniform(-8, 2, len(runs)), rng.lognormal(size=len(runs)))
