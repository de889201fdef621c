"""Claims 1 to 6, on BBOB. A figure is a lead in the share of COCO's targets, or a ratio of times."""

from collections.abc import Iterator, Sequence

import numpy as np

from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import PairedComparison, Part
from lowbudget.analysis.claims.paper import COSTLY, DIMS, ON_BBOB

_CMA = ("cmafmin2", "defaultcma")
_LEADERS = {10: ("cobyla", "ngopt16"), 100: (*_CMA, "ngopt16")}


def cobyla_leads(evidence: Evidence) -> Iterator[Part]:
    yield Part(
        1,
        "",
        "Cobyla and NGOpt16 perform best at 10·D, in every dimension.",
        _setting(10),
        "In each dimension from 2 to 40, cobyla and ngopt16 each reach more targets than each other "
        "optimizer that the paper ran there.",
        _against_the_rest(evidence, 10, _LEADERS[10]),
    )


def smac_beats_cma(evidence: Evidence) -> Iterator[Part]:
    yield Part(
        2,
        "a",
        "SMAC outperforms CMA at 10·D.",
        _setting(10),
        "smac2 reaches more targets than cmafmin2 over 2, 3 and 5 dimensions together, and in 10.",
        [_lead(evidence, 10, dims, "smac2", "cmafmin2") for dims in ((2, 3, 5), (10,))],
    )
    leads = {dim: evidence.bbob(10, dim).lead("smac2", "cmafmin2") for dim in (2, 5, 10)}
    subject = "smac2's lead in 2-D over that"
    yield Part(
        2,
        "b",
        "SMAC weakens as the dimension grows.",
        _setting(10),
        "The lead of smac2 over cmafmin2 is larger in 2-D than in 5-D, and than in 10-D.",
        [
            PairedComparison(subject, f"in {dim}-D", "lead in targets", evidence.seeds, leads[2] - leads[dim])
            for dim in (5, 10)
        ],
    )


def cma_and_the_wizard_lead(evidence: Evidence) -> Iterator[Part]:
    is_cobyla = "At this budget, today's NGOpt16 chooses Cobyla, where the paper's wizard chose CMA."
    for part, statement, subject, leaders, differs in (
        ("a", "Both CMAs perform", "cmafmin2 and defaultcma each reach", _CMA, ""),
        ("b", "The wizard NGOpt16 performs", "ngopt16 reaches", ("ngopt16",), is_cobyla),
        ("c", "The wizard NGOpt performs", "ngopt reaches", ("ngopt",), ""),
    ):
        yield Part(
            3,
            part,
            f"{statement} best at 100·D.",
            _setting(100),
            f"In each dimension from 2 to 10, {subject} more targets than each of cobyla, hyperopt, pso, "
            "smac, smac2, turbo and turbo20.",
            _against_the_rest(evidence, 100, leaders),
            differs=differs,
        )


def the_tuned_start_gains_little(evidence: Evidence) -> Iterator[Part]:
    for per_dim, dims in DIMS.items():
        yield Part(
            4,
            "",
            "A start that is tuned for BBOB does not improve CMA much.",
            _setting(per_dim),
            "In each dimension, cmafmin2 is less than 1 point ahead of defaultcma.",
            [_lead(evidence, per_dim, [dim], *_CMA) for dim in dims],
            bound=0.01,
            below=True,
            can_be_level=False,
        )


def the_scoring_does_not_matter(evidence: Evidence) -> Iterator[Part]:
    for part, change, scorings in (
        ("a", "Leaving out the linear slope", ["without f5"]),
        ("b", "Changing the precision", ["targets 1e2 to 1e-2", "targets 1e0 to 1e-8"]),
    ):
        for per_dim, leaders in ((10, ["cobyla"]), (100, _CMA)):
            yield Part(
                5,
                part,
                f"{change} does not change the overall picture.",
                _setting(per_dim),
                "Over all dimensions together, cobyla at 10·D and both CMAs at 100·D stay ahead of each of "
                f"their rivals that the paper ran up to 40-D, when scored anew: {', and '.join(scorings)}.",
                [
                    _lead(evidence, per_dim, DIMS[per_dim], leader, rival, scoring)
                    for leader in leaders
                    for rival in _rivals(per_dim)
                    if rival not in COSTLY
                    for scoring in scorings
                ],
            )


def bayesian_optimizers_are_slow(evidence: Evidence) -> Iterator[Part]:
    """In 10-D, the last column of the paper's Table I that has them all."""
    costly, cheap = ("ax", "bo", "lamcts", "smac"), ("turbo", "hyperopt")

    def slowness(name: str, label: str, rivals: Sequence[str]) -> PairedComparison:
        values = evidence.bbob(10, 10).slowness(name, rivals)
        return PairedComparison(
            f"the time of {name} over {label}", "in 10-D", "time ratio", evidence.seeds, values
        )

    classical = "the classical three", ("cmafmin2", "cobyla", "pso")
    yield Part(
        6,
        "a",
        "Bayesian optimizers cost more time than classical ones.",
        _setting(10),
        "In 10-D, each of ax, bo, hyperopt, lamcts, optuna, smac and turbo takes longer than cmafmin2, "
        "cobyla and pso do in the geometric mean.",
        [slowness(name, *classical) for name in (*costly, *cheap, "optuna")],
    )
    yield Part(
        6,
        "b",
        "TuRBO and HyperOpt cost less than the other Bayesian optimizers.",
        _setting(10),
        "In 10-D, each of ax, bo, lamcts and smac takes longer than turbo and than hyperopt, in the "
        "geometric mean.",
        [slowness(slow, fast, [fast]) for slow in costly for fast in cheap],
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


def _rivals(per_dim: int) -> dict[str, tuple[int, ...]]:
    return {name: dims for name, dims in ON_BBOB[per_dim].items() if name not in _LEADERS[per_dim]}


def _against_the_rest(evidence: Evidence, per_dim: int, leaders: Sequence[str]) -> list[PairedComparison]:
    return [
        _lead(evidence, per_dim, [dim], leader, rival)
        for leader in leaders
        for rival, dims in _rivals(per_dim).items()
        for dim in dims
    ]


def _lead(
    evidence: Evidence, per_dim: int, dims: Sequence[int], first: str, second: str, scoring: str = "standard"
) -> PairedComparison:
    """Over these dimensions together."""
    values = np.vstack([evidence.bbob(per_dim, dim).lead(first, second, scoring) for dim in dims])
    place = f"in {dims[0]}-D" if len(dims) == 1 else f"in {dims[0]}-D to {dims[-1]}-D"
    place += f" ({scoring})" * (scoring != "standard")
    return PairedComparison(f"{first} over {second}", place, "lead in targets", evidence.seeds, values)
