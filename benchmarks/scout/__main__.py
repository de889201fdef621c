"""Scout against its rivals, on instances and seeds that played no part in its tuning.

python -m benchmarks.scout [PART ...] [--repeats N], and see --help
"""

import argparse
import sys
from collections import defaultdict
from itertools import product

import numpy as np
from scipy.stats import rankdata

from benchmarks.measuring import timed_run, verdict
from benchmarks.scout import functions, suites
from benchmarks.scout.ablation import ablation
from benchmarks.scout.shortened import shortened
from benchmarks.scout.suites import GENERAL, Estimate, average, lead, mean_of, shares
from lowbudget.components.spec import shipped_optimizer, shipped_problem

RIVALS = ("bobyqa", "newuoa", "cobyqa", "slsqp")
GYM_RIVALS = ("pso", "cauchy", "ngopt16rl", "diagonalcma", "oneplusone", "de", "hyperopt")
HYPEROPT_WORK = 5000
"""Hyperopt is slow on the large cases, so it plays only those with dim x budget up to this."""


def _leads(budget: str, instances: dict[int, int], rivals: tuple[str, ...]) -> list[list[Estimate]]:
    """Over the best rival in each dimension: on all functions, and on the general ones."""
    leads: list[list[Estimate]] = [[], []]
    for dim, count in instances.items():
        ours = shares("scout", dim, budget, count)
        theirs = {name: shares(name, dim, budget, count) for name in rivals}
        for found, label, rows in zip(leads, ("all", "general"), (slice(None), GENERAL), strict=True):
            best = max(rivals, key=lambda name: theirs[name][rows].mean())
            found.append(lead(ours[rows], theirs[best][rows]))
            scores = f"scout {ours[rows].mean():.3f}, {best} {theirs[best][rows].mean():.3f}"
            print(f"{budget}, D={dim}, {count} instances, {label}: {scores}, lead {found[-1]}")
        gaps = {name: (ours - other).mean(axis=1) for name, other in theirs.items()}
        lost = [
            f"f{i + 1} {name} {gap[i]:.2f}" for name, gap in gaps.items() for i in np.flatnonzero(gap < -0.05)
        ]
        print("  behind by over 0.05:", ", ".join(lost) or "nowhere", flush=True)
    return leads


def _at_least(subject: str, estimate: Estimate, target: float) -> bool:
    return verdict(subject, str(estimate), f"at least {target}", estimate.value >= target)


def short(repeats: int) -> bool:
    instances = {dim: count * repeats for dim, count in {2: 20, 3: 15, 5: 10, 10: 5, 20: 3}.items()}
    every, general = _leads("10d", instances, RIVALS)
    return (
        _at_least("Mean lead at 10·D", average(every), 0.055)
        & _at_least("Least lead at 10·D", min(every), 0.02)
        & _at_least("Mean lead at 10·D on f6 to f24 without f20", average(general), 0.025)
    )


def long(repeats: int) -> bool:
    every, _ = _leads("100d", {2: 4 * repeats, 5: 2 * repeats, 10: 2 * repeats}, ("lqcma", "slsqp"))
    return _at_least("Mean lead at 100·D", average(every), 0.03)


def fewer(repeats: int) -> bool:
    met = True
    for dim, count in {5: 10 * repeats, 10: 5 * repeats, 20: 2 * repeats}.items():
        theirs = max((shares(name, dim, "10d", count) for name in RIVALS), key=np.mean)
        subject = f"Lead at 5·D over the best rival's {theirs.mean():.3f} at 10·D, D={dim}"
        met &= _at_least(subject, lead(shares("scout", dim, "5d", count), theirs), 0)
    return met


def cliffs(repeats: int) -> bool:
    def mean_lead(change: suites.Change) -> Estimate:
        found = []
        for dim, count in {5: 2 * repeats, 10: 2 * repeats}.items():
            names = ("scout", "cobyqa", "slsqp")
            ours, *theirs = (suites.shown_shares(name, dim, count, change) for name in names)
            found.append(lead(ours, max(theirs, key=np.mean)))
        return average(found)

    exact, met = mean_lead(lambda value, _: value), True
    changes: dict[str, suites.Change] = {
        "a coupling of 1e-6": lambda value, x: value + 1e-6 * x.sum() ** 2,
        "6 digits": lambda value, _: float(f"{value:.6g}"),
    }
    for words, change in changes.items():
        left = mean_lead(change)
        met &= verdict(
            f"Lead at 10·D with {words}", f"{left} of {exact}", "half", left.value >= exact.value / 2
        )
    return met


def gym(repeats: int) -> bool:
    wins = defaultdict(list)
    for problem, budget in product(suites.gym_problems(), (25, 50, 100, 200, 400)):
        runs = repeats * (4 if problem.component.compiled else 1)
        ours = suites.losses("scout", problem, budget, runs)
        for rival in GYM_RIVALS:
            if rival != "hyperopt" or problem.component.space.dim * budget <= HYPEROPT_WORK:
                count = 2 * repeats if rival == "hyperopt" else runs
                wins[rival].append(suites.win(ours, suites.losses(rival, problem, budget, count)))
    rates = {rival: mean_of(wins[rival]) for rival in GYM_RIVALS}
    met = [_at_least(f"Winning rate against {r}, {len(wins[r])} cases", rates[r], 0.6) for r in GYM_RIVALS]
    # The rivals meet the same runs of scout, so their errors do not average out.
    return all([*met, _at_least("Mean winning rate", Estimate(*np.mean(list(rates.values()), axis=0)), 0.7)])


def cost(repeats: int) -> bool:
    from benchmarks.turbo import baseline_seconds  # imports PyTorch

    scout, seed = shipped_optimizer("scout"), suites.FIRST_SEED
    problems = [shipped_problem(f"bbob/f{function}", dim=10) for function in (15, 8)] * repeats
    pairs = [
        (timed_run(scout, problem, 100, seed)[1], baseline_seconds(problem, 100)) for problem in problems
    ]
    ours, theirs = np.mean(pairs, axis=0)
    figure = f"{ours:.3f} s against {theirs:.1f} s a run, {theirs / ours:.0f} times less"
    met = verdict("CPU at D=10 against TuRBO on GPyTorch", figure, "30 times", theirs >= 30 * ours)
    for name, options, budget in (
        ("bbob/f8", {"dim": 264}, 2640),
        ("gym/acrobot-v1", {"neural_factor": 3}, 400),
    ):
        problem = shipped_problem(name, **options)
        timed_run(scout, problem, 1, seed)  # compiles the episode
        each = 1000 * timed_run(scout, problem, budget, seed)[1] / budget
        subject = f"CPU for an evaluation of {name} at D={problem.component.space.dim}"
        met &= verdict(subject, f"{each:.2f} ms", "under 20 ms", each < 20)
    return met


def _place(hazard: functions.Hazard, rivals: tuple[str, ...], repeats: int) -> int:
    """Scout's place by mean rank on our own functions."""
    errors = [
        [functions.Case(name, dim, seed, hazard).solve(each, budget) for each in ("scout", *rivals)]
        for name in functions.FUNCTIONS
        for dim, budget in ((2, "30d"), (4, "20d"), (9, "10d"))
        for seed in suites.seeds(2 * repeats)
    ]
    ranks = [mean_of(column) for column in rankdata(errors, axis=1).T]
    cells = [f"{n} {r.value:.2f} ± {r.error:.2f}" for n, r in zip(("scout", *rivals), ranks, strict=True)]
    print(f"Mean ranks over {len(errors)} cases, hazard {hazard}: {', '.join(cells)}")
    return len([rank for rank in ranks if rank.value <= ranks[0].value])


def hazards(repeats: int) -> bool:
    kinds: tuple[functions.Hazard, ...] = ("noise", "steps", "failures")
    places = [_place(kind, ("turbo", "cobyla", "cma", "random"), repeats) for kind in kinds]
    return verdict("Places with noise, steps and failures", str(places), "first or second", max(places) <= 2)


def own(repeats: int) -> bool:
    kinds: tuple[functions.Hazard, ...] = ("none", "unbounded")
    places = [_place(kind, ("bobyqa", "cobyla", "slsqp", "lqcma", "turbo"), repeats) for kind in kinds]
    return verdict(
        "Places on our own functions, in a box and unbounded", str(places), "first", max(places) == 1
    )


def main() -> int:
    parts = {
        part.__name__: part
        for part in (short, long, fewer, shortened, cliffs, gym, cost, hazards, own, ablation)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--repeats", type=int, default=1, help="multiplies the instances and seeds")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    met = [parts[name](arguments.repeats) for name in arguments.parts or parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
