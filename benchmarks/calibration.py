"""Coverage, width, false alarms and power: `python -m benchmarks.calibration [FOLDER]`.

Real optimizers are run with 200 seeds on BBOB and on Gym, which takes about 5 minutes. FOLDER keeps those
pools for the next time. A simulated study draws a few seeds from a pool, each with all of its problems,
so the true means and standard errors are known. Two copies of an optimizer are two such draws.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks.measuring import verdict
from lowbudget.analysis.cases import losses_of, wins
from lowbudget.analysis.rankings import Contest
from lowbudget.analysis.uncertainty import Means, Unit, mean_of
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.space import Array
from lowbudget.core.suite import BBOB, GYM, OWN, Suite
from lowbudget.store.tables import runs_table

SEEDS, STUDIES, SUBSETS = range(1000, 1200), 1000, 8
COVERAGE, WIDTH, FALSE_ALARMS = 0.93, 1.2, 0.06
DESIGNS = {24: (1, 2, 3, 5, 15), 11: (1, 2, 3, 5, 15), 10: (3, 5), 3: (3, 10), 1: (3, 7, 15)}
"""For each number of problems, the numbers of seeds. Fewer problems than a suite has are drawn at random."""


class Figures(NamedTuple):
    """Of many studies of one mean."""

    coverage: float
    width: float
    """Over that of the ideal interval, 3.92 true standard errors."""
    power: float
    ideal_power: float
    """That of a test that knows the true standard error."""


def pools() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs on BBOB and on Gym."""
    return (
        _pool(BBOB, ("random", "bobyqa", "cmafmin2", "turbo"), 50, dim=5),
        _pool(GYM, ("cauchy", "oneplusone", "pso"), 25, neural_factor=3),
    )


def _pool(suite: Suite, optimizers: tuple[str, ...], budget: int, **options: int) -> pd.DataFrame:
    file = Path(sys.argv[1], f"{suite.name}.parquet") if sys.argv[1:] else None
    if file and file.exists():
        return pd.read_parquet(file)
    problems = [shipped_problem(name, **options) for name in suite.members]
    runs = runs_table(
        run(RunSpec(optimizer, problem, budget, seed)).record
        for optimizer in map(shipped_optimizer, optimizers)
        for problem in problems
        for seed in SEEDS
    )
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        runs.to_parquet(file)
    return runs


def studies(values: Array, unit: Unit) -> Means:
    """`values` has an axis for problems, one for seeds and one for studies."""
    problem, seed = np.divmod(np.arange(values[..., 0].size), values.shape[1])
    return mean_of(values.reshape(len(seed), -1), problem, seed, unit)


def figures(pool: Array, unit: Unit, draw: Callable[[Array], Array]) -> Figures:
    """`pool` has a row for each problem and a column for each seed."""
    drawn = draw(pool)
    means, truth = studies(drawn, unit), pool.mean()
    error = pool.mean(axis=0).std() / np.sqrt(drawn.shape[1]) or np.nan  # the seeds may all agree
    half = means.half_width()
    found = (means.p_value() < 0.05) & (means.value * truth > 0)
    covered = np.mean(np.abs(means.value - truth) <= half) if means.repeated.all() else np.nan
    return Figures(covered, half.mean() / (1.96 * error), found.mean(), norm.cdf(abs(truth) / error - 1.96))


def measure(contest: Contest, problems: int, seeds: int) -> tuple[pd.Series, pd.Series, float]:
    """The mean figures of the scores and of the pairs' leads, and how often copies are called different."""
    rng = np.random.default_rng(0)

    def draw(pool: Array) -> Array:
        return pool[:, rng.integers(len(SEEDS), size=(seeds, STUDIES))]

    def pools_of(columns: Array) -> Iterator[Array]:
        for pool in columns.T.reshape(columns.shape[1], -1, len(SEEDS)):
            for _ in range(SUBSETS):
                yield pool[rng.choice(len(pool), problems, replace=False)]

    scores = [figures(pool, contest.score_unit, draw) for pool in pools_of(contest.case_scores)]
    leads = [figures(pool, contest.unit, draw) for pool in pools_of(contest.case_leads)]
    if contest.by_targets:
        copies = (draw(pool) - draw(pool) for pool in pools_of(contest.case_scores))
    else:
        losses = contest.cases.spread(losses_of(contest.runs))
        copies = (wins(draw(pool), draw(pool)) - 0.5 for pool in pools_of(losses))
    alarms = np.mean([studies(values, contest.unit).p_value() < 0.05 for values in copies])
    return pd.DataFrame(scores).mean(), pd.DataFrame(leads).mean(), float(alarms)


def judge(subject: str, contest: Contest, problems: int, seeds: int) -> Iterator[bool]:
    scores, leads, alarms = measure(contest, problems, seeds)
    subject = f"{subject}, {problems} problems, {seeds} seeds"
    if seeds > 1:
        both = f"{scores.coverage:.1%} of scores, {leads.coverage:.1%} of leads"
        met = min(scores.coverage, leads.coverage) >= COVERAGE
        yield verdict(f"{subject}, covered", both, f"at least {COVERAGE:.0%}", met)
    if seeds >= 3 and problems >= 10:
        both = f"{scores.width:.2f} and {leads.width:.2f} times the ideal"
        yield verdict(f"{subject}, width", both, f"at most {WIDTH}", max(scores.width, leads.width) <= WIDTH)
    yield verdict(
        f"{subject}, copies", f"{alarms:.1%} differ", f"at most {FALSE_ALARMS:.0%}", alarms <= FALSE_ALARMS
    )
    print(f"{subject}, power: {leads.power:.0%}, of an ideal {leads.ideal_power:.0%}")


def main() -> bool:
    bbob, gym = pools()
    contests = {
        "BBOB by targets": (Contest(bbob), (24, 10, 3, 1)),
        "BBOB by wins": (Contest(bbob.assign(suite=OWN.name, regret=np.nan)), (24, 10, 1)),
        "Gym": (Contest(gym), (11, 3, 1)),
    }
    met = [
        each
        for subject, (contest, sizes) in contests.items()
        for problems in sizes
        for seeds in DESIGNS[problems]
        for each in judge(subject, contest, problems, seeds)
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
