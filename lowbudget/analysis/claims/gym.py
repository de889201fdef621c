"""Claims 7 to 11, on Gym. A figure is a winning rate, run against run, or a change in one."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import Any

import numpy as np

from lowbudget.analysis.cases import wins
from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import PairedComparison, Part
from lowbudget.analysis.claims.paper import GYM_BUDGETS, LOW_DIMS, ON_GYM, TASKS

LEADERS = {"bo": "BO", "ax": "Ax", "hyperopt": "HyperOpt", "pso": "PSO", "ngopt16rl": "NGOpt16RL"}
SCALED = ("cma", "de", "oneplusone", "pso")
"""The paper's optimizers in the experiment gym_scale."""
SCALES = (0.1, 1, 10, 100)
CHASERS = ("cma", "de", "ngopt16rl", "specialrl")
VERSIONS = ("diagonalcma", "multicma", "multiscalecma", "sdiagonalcma", "geneticde", "rotatedtwopointsde")
"""The paper's other versions of CMA and DE."""

_PROTOCOLS = ("paired", "noisy")
_SETTINGS = list(product(_PROTOCOLS, TASKS))
_ON_BOTH = {"hyperopt": "hyperopt", "pso": "pso", "cma": "defaultcma"}
"""The rivals that are cheap enough for every budget, by their names on Gym and on BBOB."""


def five_lead_at_low_budgets(evidence: Evidence) -> Iterator[Part]:
    def leads(protocol: str, name: str) -> Iterator[PairedComparison]:
        for budget in GYM_BUDGETS[:3]:
            cell = evidence.gym(protocol, 1, budget)
            field = cell.distinct(ON_GYM)
            for rival in cell.distinct([each for each in ON_GYM if each not in LEADERS]):
                values = cell.duels(name, field) - cell.duels(rival, field)
                words = f"at budget {budget}, the winning rate of {name} over", rival
                yield PairedComparison(*words, "change in winning rate", values)

    for (part, name), protocol in product(zip("abcde", LEADERS, strict=True), _PROTOCOLS):
        yield Part(
            7,
            part,
            f"{LEADERS[name]} leads",
            criterion="With tiny networks, at each of the budgets 25, 50 and 100, each of the five wins more "
            "of its duels with all the paper's optimizers than each of the other 16 does.",
            comparisons=list(leads(protocol, name)),
            **_setting(protocol, 1),
        )


def the_others_catch_up(evidence: Evidence) -> Iterator[Part]:
    """Of the Bayesian optimizers in the leading group, only hyperopt is cheap enough for these budgets."""
    for protocol, factor in _SETTINGS:
        first, last = (evidence.gym(protocol, factor, budget) for budget in (25, 400))
        gains = [last.duels(name, ["hyperopt"]) - first.duels(name, ["hyperopt"]) for name in CHASERS]
        label = "cma, de and the RL wizards against hyperopt", "from budget 25 to 400"
        yield Part(
            8,
            "a",
            "the group gains on HyperOpt as the budget grows",
            criterion="Together, cma, de, ngopt16rl and specialrl win more of their duels with hyperopt at "
            "budget 400 than at 25.",
            comparisons=[PairedComparison(*label, "change in winning rate", np.mean(gains, axis=0))],
            **_setting(protocol, factor),
        )
    for protocol, factor in _SETTINGS:
        yield Part(
            8,
            "b",
            "each passes PSO and HyperOpt",
            criterion="At budget 3,200, each of those four and of the paper's six other versions of CMA and "
            "DE wins over half of its duels with pso, and of those with hyperopt.",
            comparisons=[
                _rate(evidence, (protocol, factor, 3200), name, rival, [rival])
                for name, rival in product((*CHASERS, *VERSIONS), ("pso", "hyperopt"))
            ],
            bound=0.5,
            **_setting(protocol, factor),
        )


def lamcts_does_poorly(evidence: Evidence) -> Iterator[Part]:
    name = "lamcts_turbo"
    rest = [each for each in ON_GYM if each != name]
    for protocol, factor in _SETTINGS:
        yield Part(
            9,
            "",
            "LA-MCTS with TuRBO loses most of its duels",
            criterion="At each budget from 25 to 400, lamcts_turbo wins under half of its duels with the "
            "paper's other optimizers.",
            comparisons=[_rate(evidence, (protocol, factor, n), name, "the rest", rest) for n in GYM_BUDGETS],
            bound=0.5,
            below=True,
            **_setting(protocol, factor),
        )


def cobyla_does_worse(evidence: Evidence) -> Iterator[Part]:
    on_bbob = {
        rival: np.vstack([evidence.bbob(10, dim).duels("cobyla", [there]) for dim in LOW_DIMS])
        for rival, there in _ON_BOTH.items()
    }
    for protocol, factor in _SETTINGS:
        yield Part(
            10,
            "",
            "Cobyla wins less often on Gym against CMA, HyperOpt and PSO",
            criterion="At each budget from 25 to 400, cobyla wins fewer of its duels with each of cma, "
            "hyperopt and pso than it does on BBOB at 10·D, over 2 to 10 dimensions.",
            comparisons=[
                PairedComparison(
                    f"cobyla against {rival}, from BBOB to Gym",
                    f"at budget {budget}",
                    "change in winning rate",
                    evidence.gym(protocol, factor, budget).duels("cobyla", [rival]),
                    baseline=on_bbob[rival],
                )
                for rival, budget in product(_ON_BOTH, GYM_BUDGETS)
            ],
            below=True,
            **_setting(protocol, factor),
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
            "an optimizer with the better scale wins over 60% of its duels with itself",
            criterion="At budget 100, cma, de, oneplusone and pso duel with themselves at the scales 0.1, 1, "
            "10 and 100. Every second seed picks the two scales that differ most on each task. On the other "
            "seeds, the better scale wins over 60% of the duels.",
            comparisons=[PairedComparison(*label, "winning rate", values)],
            bound=0.6,
            **_setting(protocol, 1),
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
    rivals = cell.distinct(rivals)
    return PairedComparison(*words, "winning rate", cell.duels(name, rivals), absent=cell.absent(rivals))


def _setting(protocol: str, factor: int) -> dict[str, Any]:
    """The paper describes the paired protocol."""
    return {"setting": f"Gym ({protocol}, neural factor {factor})", "is_extra": protocol != "paired"}
