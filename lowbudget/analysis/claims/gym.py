"""Claims 7 to 11, on Gym. A figure is a winning rate, run against run, or a change in one."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np

from lowbudget.analysis.cases import wins
from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import PairedComparison, Part
from lowbudget.analysis.claims.paper import GYM_BUDGETS, LOW_DIMS, ON_GYM, TASKS

LEADERS = ("bo", "ax", "hyperopt", "pso", "ngopt16rl")
SCALED = ("cma", "de", "oneplusone", "pso")
"""The paper's optimizers in the experiment gym_scale."""
SCALES = (0.1, 1, 10, 100)

_PROTOCOLS = ("paired", "noisy")
_SETTINGS = list(product(_PROTOCOLS, TASKS))
_CHASERS = ("cma", "de", "ngopt16rl", "specialrl")


def five_lead_at_low_budgets(evidence: Evidence) -> Iterator[Part]:
    for protocol in _PROTOCOLS:
        yield Part(
            7,
            "",
            "Up to budget 100, BO, Ax, HyperOpt, PSO and NGOpt16RL are the leading group.",
            _setting(protocol, 1),
            "At each of the budgets 25, 50 and 100, each of the five wins over half of its duels with the "
            "paper's other 16 optimizers.",
            [
                _rate(evidence, (protocol, 1, budget), name, "the rest", _others(LEADERS))
                for name in LEADERS
                for budget in GYM_BUDGETS[:3]
            ],
            bound=0.5,
        )


def the_others_catch_up(evidence: Evidence) -> Iterator[Part]:
    """Of the Bayesian optimizers in the leading group, only hyperopt is cheap enough for these budgets."""
    for protocol, factor in _SETTINGS:
        first, last = (evidence.gym(protocol, factor, budget) for budget in (25, 400))
        gains = [last.duels(name, ["hyperopt"]) - first.duels(name, ["hyperopt"]) for name in _CHASERS]
        label = "cma, de and the RL wizards against hyperopt", "from budget 25 to 400"
        yield Part(
            8,
            "a",
            "CMA, DE and the RL wizards gain on Bayesian optimization as the budget grows.",
            _setting(protocol, factor),
            "Together, cma, de, ngopt16rl and specialrl win more of their duels with hyperopt at budget 400 "
            "than at 25.",
            [PairedComparison(*label, "change in winning rate", evidence.seeds, np.mean(gains, axis=0))],
        )
    for protocol, factor in _SETTINGS:
        yield Part(
            8,
            "b",
            "At the largest budget, they leave PSO and HyperOpt behind.",
            _setting(protocol, factor),
            "At budget 3,200, each of cma, de, ngopt16rl and specialrl wins over half of its duels with "
            "pso, and of those with hyperopt.",
            [
                _rate(evidence, (protocol, factor, 3200), name, rival, [rival])
                for name, rival in product(_CHASERS, ("pso", "hyperopt"))
            ],
            bound=0.5,
        )


def lamcts_does_poorly(evidence: Evidence) -> Iterator[Part]:
    rest = _others(["lamcts_turbo"])
    for protocol, factor in _SETTINGS:
        yield Part(
            9,
            "",
            "LA-MCTS with TuRBO does poorly on Gym, at every budget.",
            _setting(protocol, factor),
            "At each budget from 25 to 400, lamcts_turbo wins under half of its duels with the paper's "
            "other 20 optimizers.",
            [_rate(evidence, (protocol, factor, n), "lamcts_turbo", "the rest", rest) for n in GYM_BUDGETS],
            bound=0.5,
            below=True,
            differs="Our LA-MCTS can reach any weight, where nevergrad's of 2020 kept them small.",
        )


def cobyla_does_worse(evidence: Evidence) -> Iterator[Part]:
    """Against the two leaders on Gym that are cheap enough to run everywhere on both benchmarks."""
    for protocol, factor in _SETTINGS:
        yield Part(
            10,
            "",
            "Cobyla does not do as well on Gym as on BBOB.",
            _setting(protocol, factor),
            "At each budget from 25 to 400, cobyla wins fewer of its duels with hyperopt, and of those with "
            "pso, than it does on BBOB at 10·D, over 2 to 10 dimensions.",
            [
                PairedComparison(
                    f"cobyla against {rival}, from BBOB to Gym",
                    f"at budget {budget}",
                    "change in winning rate",
                    evidence.seeds,
                    evidence.gym(protocol, factor, budget).duels("cobyla", [rival]),
                    baseline=np.vstack([evidence.bbob(10, dim).duels("cobyla", [rival]) for dim in LOW_DIMS]),
                )
                for rival, budget in product(("hyperopt", "pso"), GYM_BUDGETS)
            ],
            below=True,
        )


def the_scale_decides(evidence: Evidence) -> Iterator[Part]:
    """Tasks prefer opposite scales, so each gets its own two. Choosing and judging share no seed."""
    for protocol in _PROTOCOLS:
        losses = [[evidence.gym(protocol, 1, 100, scale).of(name) for name in SCALED] for scale in SCALES]
        rates = np.array([wins(*np.array(pair)).mean(axis=0) for pair in permutations(losses, 2)])
        best = np.nansum(rates[:, :, ::2] - 0.5, axis=2).argmax(axis=0)
        values = rates[best, np.arange(len(best))]
        values[:, ::2] = np.nan
        label = "a task's better scale against its worse", "at budget 100"
        yield Part(
            11,
            "",
            "Results on Gym are very sensitive to the scale of the weights.",
            _setting(protocol, 1),
            "At budget 100, cma, de, oneplusone and pso duel with themselves at the scales 0.1, 1, 10 and "
            "100. Every second seed picks the two scales that differ most on each task. On the other seeds, "
            "the better scale wins over 60% of the duels.",
            [PairedComparison(*label, "winning rate", evidence.seeds, values)],
            bound=0.6,
            can_be_level=False,
        )


CLAIMS = (
    five_lead_at_low_budgets,
    the_others_catch_up,
    lamcts_does_poorly,
    cobyla_does_worse,
    the_scale_decides,
)


def _rate(
    evidence: Evidence, where: tuple[str, int, int], name: str, label: str, rivals: Sequence[str]
) -> PairedComparison:
    """`where` is a protocol, a neural factor and a budget."""
    cell, words = evidence.gym(*where), (f"{name} against {label}", f"at budget {where[2]}")
    values = cell.duels(name, rivals)
    return PairedComparison(*words, "winning rate", evidence.seeds, values, absent=cell.absent(rivals))


def _setting(protocol: str, factor: int) -> str:
    return f"Gym ({protocol}, neural factor {factor})"


def _others(names: Sequence[str]) -> list[str]:
    return [name for name in ON_GYM if name not in names]
