"""Claims 1 to 6, on BBOB. A figure is a lead in the share of COCO's targets, or a ratio of times."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import PairedComparison, Part
from lowbudget.analysis.claims.paper import DIMS, LOW_DIMS, ON_BBOB

_CMA = ("cmafmin2", "defaultcma")
_SMAC = ("smac", "smac2")
_LEADERS = {10: ("cobyla", "ngopt16"), 100: (*_CMA, "ngopt16")}


def cobyla_leads(evidence: Evidence) -> Iterator[Part]:
    slowest = ("ax", "bo", *_SMAC)
    for part, words, rivals in (
        ("a", "CMA, PSO, HyperOpt, Optuna, TuRBO and LA-MCTS", [n for n in _rivals(10) if n not in slowest]),
        ("b", "Ax, BO and SMAC", slowest),
    ):
        yield Part(
            1,
            part,
            f"both beat {words}",
            _setting(10),
            "In each dimension, cobyla and ngopt16 each reach more targets than each other optimizer that "
            "the paper ran there.",
            _against(evidence, 10, _LEADERS[10], rivals),
        )


def smac_beats_cma(evidence: Evidence) -> Iterator[Part]:
    for part, name, model in (("a", "smac", "a Gaussian process"), ("b", "smac2", "a random forest")):
        yield Part(
            2,
            part,
            f"SMAC with {model} ({name}) beats CMA",
            _setting(10),
            "Over 2 to 10 dimensions together, smac and smac2 each reach more targets than cmafmin2 and than "
            "defaultcma.",
            [_lead(evidence, 10, LOW_DIMS, name, rival) for rival in _CMA],
        )
    yield Part(
        2,
        "c",
        "SMAC's lead shrinks as the dimension grows",
        _setting(10),
        "Each of those four leads is smaller in 10-D than in 2-D.",
        [
            replace(
                _lead(evidence, 10, [10], name, rival),
                place="from 2-D to 10-D",
                baseline=evidence.bbob(10, 2).lead(name, rival),
            )
            for name, rival in product(_SMAC, _CMA)
        ],
        below=True,
    )


def cma_and_the_wizard_lead(evidence: Evidence) -> Iterator[Part]:
    for part, statement, leaders, rivals in (
        ("a", "both CMAs beat PSO and HyperOpt", _CMA, ("pso", "hyperopt")),
        ("b", "both CMAs beat Cobyla, TuRBO and SMAC", _CMA, ("cobyla", "turbo", "turbo20", *_SMAC)),
        ("c", "NGOpt16 beats the rest", ("ngopt16",), _rivals(100)),
        ("d", "today's wizard NGOpt beats the rest", ("ngopt",), _rivals(100)),
    ):
        yield Part(
            3,
            part,
            statement,
            _setting(100),
            "In each dimension from 2 to 10, cmafmin2, defaultcma, ngopt16 and ngopt each reach more targets "
            "than each of cobyla, hyperopt, pso, smac, smac2, turbo and turbo20.",
            _against(evidence, 100, leaders, rivals),
        )


def the_tuned_start_gains_little(evidence: Evidence) -> Iterator[Part]:
    for part, (per_dim, dims) in zip("ab", DIMS.items(), strict=True):
        yield Part(
            4,
            part,
            f"the tuned start gains less than 1 point at {per_dim}·D",
            _setting(per_dim),
            "In each dimension, cmafmin2 is less than 1 point ahead of defaultcma.",
            [_lead(evidence, per_dim, [dim], *_CMA) for dim in dims],
            bound=0.01,
            below=True,
        )


def the_scoring_does_not_matter(evidence: Evidence) -> Iterator[Part]:
    def kept(per_dim: int, leader: str, rival: str, scoring: str) -> PairedComparison:
        dims = ON_BBOB[per_dim][rival]
        is_behind = np.nansum(_lead(evidence, per_dim, dims, leader, rival).values) < 0
        first, second = (rival, leader) if is_behind else (leader, rival)
        return _lead(evidence, per_dim, dims, first, second, scoring)

    for part, change, scorings in (
        ("a", "without the linear slope", ["without f5"]),
        ("b", "with other targets", ["targets 1e2 to 1e-2", "targets 1e0 to 1e-8"]),
    ):
        for per_dim, leaders in _LEADERS.items():
            names = [*_rivals(per_dim), *leaders]
            distinct = {name for dim in DIMS[per_dim] for name in evidence.bbob(per_dim, dim).distinct(names)}
            pairs = [pair for pair in product(leaders, _rivals(per_dim)) if distinct.issuperset(pair)]
            yield Part(
                5,
                part,
                f"each leader keeps its place against each rival {change}",
                _setting(per_dim),
                "Take each of the paper's leaders at 10·D and at 100·D, and each other optimizer that it ran "
                "there. The one that is ahead over all their dimensions stays ahead when scored anew: "
                "without f5, with the targets 1e2 to 1e-2, and with 1e0 to 1e-8.",
                [kept(per_dim, *pair, scoring) for pair in pairs for scoring in scorings],
            )


def bayesian_optimizers_are_slow(evidence: Evidence) -> Iterator[Part]:
    """In 10-D, the last column of the paper's Table I that has them all."""
    cell, costly = evidence.bbob(10, 10), ("ax", "bo", "lamcts", *_SMAC)
    classical, cheap = cell.distinct([*_CMA, "cobyla", "ngopt16", "pso"]), ("turbo", "turbo20", "hyperopt")
    others = (*costly, "hyperopt", "optuna")
    for part, statement, slow, fast in (
        ("a", "all but TuRBO take longer than the classical optimizers", others, classical),
        ("b", "TuRBO takes longer than the classical optimizers", cheap[:2], classical),
        ("c", "TuRBO and HyperOpt are quicker than Ax, BO, LA-MCTS and SMAC", costly, cheap),
        ("d", "TuRBO and HyperOpt are quicker than Optuna", ("optuna",), cheap),
    ):
        yield Part(
            6,
            part,
            statement,
            _setting(10),
            "In 10-D, in the geometric mean, each of ax, bo, hyperopt, lamcts, optuna, smac, smac2, turbo "
            "and turbo20 takes longer than each of cmafmin2, defaultcma, cobyla, ngopt16 and pso. Each of "
            "turbo, turbo20 and hyperopt takes less time than each of the other six.",
            [
                PairedComparison(f"the time of {a} over {b}", "in 10-D", "time ratio", cell.slowness(a, b))
                for a, b in product(slow, fast)
            ],
        )


CLAIMS = (
    cobyla_leads,
    smac_beats_cma,
    cma_and_the_wizard_lead,
    the_tuned_start_gains_little,
    the_scoring_does_not_matter,
    bayesian_optimizers_are_slow,
)


def _setting(per_dim: int) -> str:
    return f"BBOB, {per_dim}·D"


def _rivals(per_dim: int) -> list[str]:
    return [name for name in ON_BBOB[per_dim] if name not in _LEADERS[per_dim]]


def _against(
    evidence: Evidence, per_dim: int, leaders: Sequence[str], rivals: Sequence[str]
) -> list[PairedComparison]:
    """In each dimension in which the paper ran the rival."""
    return [
        replace(_lead(evidence, per_dim, [dim], leader, rival), is_impossible=cell.are_one(leader, rival))
        for rival in rivals
        for dim in ON_BBOB[per_dim][rival]
        for cell in [evidence.bbob(per_dim, dim)]
        for leader in cell.distinct(leaders)
    ]


def _lead(
    evidence: Evidence, per_dim: int, dims: Sequence[int], first: str, second: str, scoring: str = "standard"
) -> PairedComparison:
    """Over these dimensions together."""
    values = np.vstack([evidence.bbob(per_dim, dim).lead(first, second, scoring) for dim in dims])
    place = f"in {dims[0]}-D" if len(dims) == 1 else f"in {dims[0]}-D to {dims[-1]}-D"
    place += f" ({scoring})" * (scoring != "standard")
    return PairedComparison(f"{first} over {second}", place, "lead in targets", values)
