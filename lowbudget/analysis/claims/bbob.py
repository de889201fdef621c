"""Claims 1 to 6, on BBOB. A figure is a lead in the share of COCO's targets, or a ratio of times."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from lowbudget.analysis.claims.evidence import Evidence, Sample, joined
from lowbudget.analysis.claims.judging import Comparison, Part
from lowbudget.analysis.claims.paper import DIMS, LOW_DIMS, ON_BBOB
from lowbudget.core.wording import listed

_SLIGHT = 0.01  # of the targets: one more in every second run
_CMA = ("cmafmin2", "defaultcma")


def cobyla_leads(evidence: Evidence) -> Iterator[Part]:
    leaders = ("cobyla", "ngopt16")
    yield Part(
        1,
        "",
        "Cobyla and NGOpt16 lead the paper's optimizers at 10·D, in every dimension.",
        _setting(10),
        "In each dimension from 2 to 40, cobyla and ngopt16 each reach more targets than each other "
        "optimizer that the paper ran there.",
        "lead in targets",
        _against_the_rest(evidence, 10, leaders, leaders),
        above=0,
    )


def smac_beats_cma(evidence: Evidence) -> Iterator[Part]:
    leads = {dim: evidence.bbob(10, dim).lead("smac2", "cmafmin2") for dim in LOW_DIMS}
    yield Part(
        2,
        "a",
        "SMAC beats CMA at 10·D.",
        _setting(10),
        "Over 2, 3, 5 and 10 dimensions together, smac2 reaches more targets than cmafmin2.",
        "lead in targets",
        [Comparison("smac2 over cmafmin2", joined(leads.values()))],
        above=0,
    )
    yield Part(
        2,
        "b",
        "SMAC's lead over CMA fades with dimension.",
        _setting(10),
        "The lead of smac2 over cmafmin2 is larger in 2-D than in 10-D.",
        "lead in targets",
        [Comparison("the lead in 2-D less that in 10-D", leads[2] - leads[10])],
        above=0,
    )


def cma_and_the_wizard_lead(evidence: Evidence) -> Iterator[Part]:
    for part, statement, subject, leaders in (
        ("a", "CMA leads", "cmafmin2 and defaultcma each reach", _CMA),
        ("b", "The wizard ngopt16 leads", "ngopt16 reaches", ("ngopt16",)),
        ("c", "The wizard ngopt leads", "ngopt reaches", ("ngopt",)),
    ):
        yield Part(
            3,
            part,
            f"{statement} at 100·D.",
            _setting(100),
            f"In each dimension from 2 to 10, {subject} more targets than each of cobyla, hyperopt, pso, "
            "smac, smac2, turbo and turbo20.",
            "lead in targets",
            _against_the_rest(evidence, 100, leaders, (*_CMA, "ngopt16")),
            above=0,
        )


def the_cmas_are_level(evidence: Evidence) -> Iterator[Part]:
    for per_dim, dims in DIMS.items():
        yield Part(
            4,
            "",
            "DefaultCMA and CmaFmin2 are level.",
            _setting(per_dim),
            "Over the paper's dimensions together, the shares of targets of cmafmin2 and defaultcma "
            "differ by less than 1 point.",
            "lead in targets",
            [Comparison("cmafmin2 over defaultcma", _lead(evidence, per_dim, dims, _CMA))],
            above=-_SLIGHT,
            below=_SLIGHT,
        )


def the_scoring_does_not_matter(evidence: Evidence) -> Iterator[Part]:
    pairs = {per_dim: list(_pairs_in_order(evidence, per_dim)) for per_dim in DIMS}
    for part, change, scorings in (
        ("a", "Leaving out f5", ["without f5"]),
        ("b", "Changing the targets", ["targets 1e2 to 1e-2", "targets 1e0 to 1e-8"]),
    ):
        for per_dim in DIMS:
            yield Part(
                5,
                part,
                f"{change} does not change the picture.",
                _setting(per_dim),
                "Of any two of the paper's optimizers, over the dimensions in which it ran both, the one "
                f"that is ahead does not fall 1 point behind when scored anew: {listed(scorings)}.",
                "lead in targets",
                [
                    Comparison(f"{' over '.join(pair)}, {each}", _lead(evidence, per_dim, dims, pair, each))
                    for each in scorings
                    for pair, dims in pairs[per_dim]
                ],
                above=-_SLIGHT,
            )


def bayesian_optimizers_are_slow(evidence: Evidence) -> Iterator[Part]:
    """In 10-D, the last column of the paper's Table I that has them all. Its figures meet both criteria."""
    cell, costly, cheap = evidence.bbob(10, 10), ("ax", "bo", "lamcts", "smac"), ("turbo", "hyperopt")
    slowness = cell.slowness((*costly, *cheap, "optuna"), ("cmafmin2", "cobyla", "pso"))
    yield Part(
        6,
        "a",
        "Bayesian optimizers cost orders of magnitude more time.",
        _setting(10),
        "In 10-D, a run of ax, bo, hyperopt, lamcts, optuna, smac or turbo takes over 100 times as long as "
        "one of cmafmin2, cobyla or pso, in the geometric mean.",
        "time ratio",
        [Comparison("Bayesian over classical", slowness)],
        above=2,
    )
    yield Part(
        6,
        "b",
        "TuRBO and HyperOpt cost the least of them.",
        _setting(10),
        "In 10-D, each of ax, bo, lamcts and smac takes longer than turbo and than hyperopt, in the "
        "geometric mean.",
        "time ratio",
        [
            Comparison(f"{slow} over {fast}", cell.slowness([slow], [fast]))
            for slow in costly
            for fast in cheap
        ],
        above=0,
    )


CLAIMS = (
    cobyla_leads,
    smac_beats_cma,
    cma_and_the_wizard_lead,
    the_cmas_are_level,
    the_scoring_does_not_matter,
    bayesian_optimizers_are_slow,
)


def _setting(per_dim: int) -> str:
    return f"BBOB, {per_dim}·D"


def _against_the_rest(
    evidence: Evidence, per_dim: int, leaders: Sequence[str], exempt: Sequence[str]
) -> list[Comparison]:
    return [
        Comparison(f"{leader} over {other} in {dim}-D", evidence.bbob(per_dim, dim).lead(leader, other))
        for leader in leaders
        for other, dims in ON_BBOB[per_dim].items()
        if other not in exempt
        for dim in dims
    ]


def _lead(
    evidence: Evidence, per_dim: int, dims: Iterable[int], pair: tuple[str, str], scoring: str = "standard"
) -> Sample:
    return joined(evidence.bbob(per_dim, dim).lead(*pair, scoring) for dim in dims)


def _pairs_in_order(evidence: Evidence, per_dim: int) -> Iterator[tuple[tuple[str, str], Sequence[int]]]:
    """Each pair, with the one that the standard scoring puts ahead first, and their dimensions."""
    ran = ON_BBOB[per_dim]
    for first, second in combinations(ran, 2):
        dims = [dim for dim in ran[first] if dim in ran[second]]
        lead = _lead(evidence, per_dim, dims, (first, second))
        behind = len(lead.values) and lead.means().value[0] < 0
        yield ((second, first) if behind else (first, second)), dims
