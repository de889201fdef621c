"""Claims 7 to 11, on Gym. A figure is a winning rate, run against run, at one budget and network size."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from lowbudget.analysis.claims.evidence import Evidence, at_scale, joined
from lowbudget.analysis.claims.judging import Comparison, Part
from lowbudget.analysis.claims.paper import GYM_BUDGETS, LOW_DIMS, ON_GYM, TASKS

LEADERS = ("bo", "ax", "hyperopt", "pso", "ngopt16rl")
SCALED = ("cma", "de", "oneplusone", "pso")
"""The paper's optimizers in the experiment gym_scale."""
SCALES = (0.1, 1, 10, 100)
_LOW_BUDGETS = GYM_BUDGETS[:3]


def five_lead_at_low_budgets(evidence: Evidence, protocol: str) -> Iterator[Part]:
    rest = _others(LEADERS)
    sides: dict[str, tuple[Sequence[str], Sequence[str]]]
    sides = {f"{name} against the rest": ([name], rest) for name in LEADERS}
    sides |= {f"the leaders against {name}": (LEADERS, [name]) for name in rest}
    yield Part(
        7,
        "",
        "On Gym up to budget 100, BO, Ax, HyperOpt, PSO and NGOpt16RL lead.",
        _setting(protocol, 1),
        "At each of the budgets 25, 50 and 100, each of the five wins over half of its duels with the "
        "paper's other 16 optimizers, and together they win over half against each of the 16.",
        "winning rate",
        [
            Comparison(f"{label} at budget {budget}", evidence.gym(protocol, 1, budget).duels(*teams))
            for budget in _LOW_BUDGETS
            for label, teams in sides.items()
        ],
        above=0.5,
    )


def the_others_catch_up(evidence: Evidence, protocol: str) -> Iterator[Part]:
    """Against the two leaders of claim 7 that are neither a wizard nor too costly for the long budgets."""
    chasers, rivals = ("cma", "de", "ngopt16rl", "specialrl"), ("pso", "hyperopt")
    for factor in TASKS:
        first, last = (evidence.gym(protocol, factor, budget) for budget in (25, 400))
        gains = [last.duels([name], rivals) - first.duels([name], rivals) for name in chasers]
        yield Part(
            8,
            "a",
            "CMA, DE and the RL wizards gain as the budget grows.",
            _setting(protocol, factor),
            "Each of cma, de, ngopt16rl and specialrl wins more of its duels with pso and hyperopt at "
            "budget 400 than at 25.",
            "change in winning rate",
            [Comparison(f"{name}, 25 to 400", gain) for name, gain in zip(chasers, gains, strict=True)],
            above=0,
        )
    for factor in TASKS:
        cell = evidence.gym(protocol, factor, 3200)
        yield Part(
            8,
            "b",
            "At the largest budget, they leave PSO and HyperOpt behind.",
            _setting(protocol, factor),
            "At budget 3,200, each of cma, de, ngopt16rl and specialrl wins over half of its duels with "
            "pso and hyperopt.",
            "winning rate",
            [Comparison(f"{name} against pso and hyperopt", cell.duels([name], rivals)) for name in chasers],
            above=0.5,
        )


def lamcts_does_poorly(evidence: Evidence, protocol: str) -> Iterator[Part]:
    teams = ["lamcts_turbo"], _others(["lamcts_turbo"])
    for factor in TASKS:
        yield Part(
            9,
            "",
            "LA-MCTS with TuRBO does poorly on Gym.",
            _setting(protocol, factor),
            "At each budget from 25 to 400, lamcts_turbo wins under half of its duels with the paper's "
            "other 20 optimizers.",
            "winning rate",
            [
                Comparison(f"lamcts_turbo at budget {n}", evidence.gym(protocol, factor, n).duels(*teams))
                for n in GYM_BUDGETS
            ],
            below=0.5,
        )


def cobyla_does_worse(evidence: Evidence, protocol: str) -> Iterator[Part]:
    """Against the optimizers that are the same on both benchmarks."""
    teams = ["cobyla"], ("ax", "bo", "hyperopt", "pso")
    on_bbob = joined(evidence.bbob(10, dim).duels(*teams) for dim in LOW_DIMS)
    for factor in TASKS:
        on_gym = {budget: evidence.gym(protocol, factor, budget).duels(*teams) for budget in GYM_BUDGETS}
        yield Part(
            10,
            "",
            "Cobyla does worse on Gym than on BBOB.",
            _setting(protocol, factor),
            "At each budget from 25 to 400, cobyla wins fewer of its duels with ax, bo, hyperopt and pso "
            "than it does on BBOB at 10·D, over 2 to 10 dimensions.",
            "change in winning rate",
            [Comparison(f"cobyla, from BBOB to budget {n}", rate - on_bbob) for n, rate in on_gym.items()],
            below=0,
        )


def the_scale_decides(evidence: Evidence, protocol: str) -> Iterator[Part]:
    cell = evidence.gym(protocol, 1, 100)
    pairs = {
        f"scale {large:g} against {small:g}": [(at_scale(n, large), at_scale(n, small)) for n in SCALED]
        for small, large in combinations(SCALES, 2)
    }
    yield Part(
        11,
        "a",
        "Gym results depend strongly on the initial scale.",
        _setting(protocol, 1),
        "At budget 100, cma, de, oneplusone and pso each duel with themselves at the scales 0.1, 1, 10 and "
        "100. For some two scales, one wins over 60% of these duels on all tasks together. "
        "Tasks that prefer opposite scales cancel.",
        "winning rate",
        [Comparison(label, cell.paired_duels(each)) for label, each in pairs.items()],
        above=0.4,
        below=0.6,
        escapes=True,
    )
    rates = {budget: evidence.gym(protocol, 1, budget).duels(["cauchy"], LEADERS) for budget in _LOW_BUDGETS}
    yield Part(
        11,
        "b",
        "Cauchy random search alone matches the leaders of claim 7.",
        _setting(protocol, 1),
        "At each of the budgets 25, 50 and 100, cauchy wins over 45% of its duels with the five.",
        "winning rate",
        [Comparison(f"cauchy at budget {budget}", rate) for budget, rate in rates.items()],
        above=0.45,
    )


CLAIMS = (
    five_lead_at_low_budgets,
    the_others_catch_up,
    lamcts_does_poorly,
    cobyla_does_worse,
    the_scale_decides,
)


def _setting(protocol: str, factor: int) -> str:
    return f"Gym ({protocol}, neural factor {factor})"


def _others(names: Sequence[str]) -> list[str]:
    return [name for name in ON_GYM if name not in names]
