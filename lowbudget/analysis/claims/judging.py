"""From the comparisons that a claim needs to its answer: one rule for all claims."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lowbudget.analysis.claims.evidence import Seeds
from lowbudget.analysis.uncertainty import LEVEL, TARGET_SHARE, WINNING_RATE, Means, Unit, mean_of
from lowbudget.core.space import Array
from lowbudget.core.wording import counted

Answer = Literal["held", "held in part", "level", "not held", "does not carry over", "undecided"]
Quantity = Literal["lead in targets", "winning rate", "change in winning rate", "time ratio"]
Showing = Literal["Shown", "Contradicted", "Level", "Too close to call", "Runs are missing"]

_UNITS: dict[Quantity, Unit] = {
    "lead in targets": TARGET_SHARE,
    "winning rate": WINNING_RATE,
    "change in winning rate": WINNING_RATE,
    "time ratio": Unit(small_study_step=0.3, step=0.03, margin=0),  # in powers of ten
}


@dataclass(frozen=True, eq=False)
class PairedComparison:
    """One figure, such as the lead of cobyla over pso in 2-D. It is the mean of `values`."""

    subject: str
    place: str
    quantity: Quantity
    seeds: Seeds
    values: Array
    baseline: Array | None = None
    """Values from other problems, whose mean is subtracted."""
    absent: float = 0
    """The share of a winning rate's rivals that did not run."""

    @property
    def samples(self) -> list[Array]:
        return [self.values] if self.baseline is None else [self.values, self.baseline]

    @property
    def has_runs(self) -> bool:
        return not any(np.isnan(each).all() for each in self.samples)

    @property
    def covered(self) -> bool:
        """Whether it has every problem, and most of the rivals."""
        return self.absent < 0.5 and not any(np.isnan(each).all(axis=1).any() for each in self.samples)

    @cached_property
    def means(self) -> Means:
        first, *rest = (_means(each, _UNITS[self.quantity]) for each in self.samples)
        return first - rest[0] if rest else first

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """It holds whether the absent rivals would have won every duel or lost every one."""
        low, high = (float(end[0]) * (1 - self.absent) for end in self.means.interval(level))
        return low, high + self.absent


@dataclass(frozen=True, eq=False)
class Part:
    """A statement that every comparison's figure is above `bound`, or below it."""

    claim: int
    part: str
    statement: str
    setting: str
    criterion: str
    comparisons: Sequence[PairedComparison]
    bound: float = 0
    """For a time ratio, in powers of ten."""
    below: bool = False
    can_be_level: bool = True
    """False if the bound is not the point at which two optimizers are equal."""
    differs: str = ""
    """How the optimizer that it speaks of is known to differ from the paper's."""

    @property
    def has_runs(self) -> bool:
        return any(each.has_runs for each in self.comparisons)


class Judgement(NamedTuple):
    """A row of `check_claims`. Its docstring describes the columns."""

    claim: int
    part: str
    statement: str
    setting: str
    answer: Answer
    seeds: str
    measure: Quantity
    figure: float
    low: float
    high: float
    comparison: str
    comparisons: int
    covered: int
    shown: int
    reason: str
    evidence: str
    criterion: str


def judge(part: Part) -> Judgement:
    """The answer, with the figure of the comparison that is least favourable to the statement."""
    showings = [_showing(part, each, LEVEL) for each in part.comparisons]
    if len(set(showings)) > 1:  # Picking some out of many needs Bonferroni's correction.
        showings = [_showing(part, each, 1 - (1 - LEVEL) / len(showings)) for each in part.comparisons]
    covered = [each for each in part.comparisons if each.covered]
    used = covered or [each for each in part.comparisons if each.has_runs]
    worst = (max if part.below else min)(used, key=lambda each: each.means.value[0])
    answer, reason = _answer(part, Counter(showings)), _where(part, showings)
    if _showing(part, worst, LEVEL) != showings[part.comparisons.index(worst)]:
        reason += " The figure's own interval is not corrected for the number of comparisons."
    figure, low, high = _in_units(worst.quantity, [worst.means.value[0], *worst.interval()])
    kinds = {each.seeds for each in used}
    return Judgement(
        claim=part.claim,
        part=part.part,
        statement=part.statement,
        setting=part.setting,
        answer=answer,
        seeds=kinds.pop() if len(kinds) == 1 else "partly fresh",
        measure=worst.quantity,
        figure=figure,
        low=low,
        high=high,
        comparison=f"{worst.subject} {worst.place}" + " (incomplete)" * (not worst.covered),
        comparisons=len(showings),
        covered=len(covered),
        shown=showings.count("Shown"),
        reason=reason + f" {part.differs}" * (answer == "does not carry over"),
        evidence=_evidence(used),
        criterion=part.criterion,
    )


def _showing(part: Part, comparison: PairedComparison, level: float) -> Showing:
    if not comparison.covered:
        return "Runs are missing"
    low, high = (end - part.bound for end in comparison.interval(level))
    if low > 0 or high < 0:
        return "Shown" if (high < 0) == part.below else "Contradicted"
    close = part.can_be_level and max(-low, high) < _UNITS[comparison.quantity].margin
    return "Level" if close else "Too close to call"


def _answer(part: Part, counts: Counter[Showing]) -> Answer:
    shown, against, level = counts["Shown"], counts["Contradicted"], counts["Level"]
    if shown == counts.total():
        return "held"
    if part.differs and (against or level):
        return "does not carry over"
    if against:
        return "held in part" if shown >= against else "not held"
    if 2 * (shown + level) < counts.total():
        return "undecided"
    return "held in part" if shown else "level"


def _means(values: Array, unit: Unit) -> Means:
    """With one run on each problem, the spread between the problems counts as chance, which is cautious."""
    problem, draw = np.nonzero(~np.isnan(values))
    return replace(mean_of(values[problem, draw], problem, draw, unit), repeated=np.array([True]))


def _in_units(quantity: Quantity, figures: list[float]) -> list[float]:
    if quantity == "time ratio":
        return np.power(10, figures).tolist()
    return np.clip(figures, 0 if quantity == "winning rate" else -1, 1).tolist()


def _where(part: Part, showings: list[Showing]) -> str:
    """It names each comparison that is not shown."""
    places: dict[Showing, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each, showing in zip(part.comparisons, showings, strict=True):
        places[showing][each.subject].append(each.place)
    sentences = [f"Shown in {showings.count('Shown')} of {counted(len(showings), 'comparison')}."]
    for showing in sorted(places.keys() - {"Shown"}):
        named = (f"{subject} {', '.join(where)}" for subject, where in places[showing].items())
        sentences.append(f"{showing}: {'; '.join(named)}.")
    return " ".join(sentences)


def _evidence(used: list[PairedComparison]) -> str:
    counts = np.concatenate([(~np.isnan(each.values)).sum(axis=1) for each in used])
    span = " to ".join(map(str, sorted({counts.min(), counts.max()})))
    fresh = sum(each.seeds == "fresh" for each in used)
    on_fresh = f" On fresh seeds: {fresh} of {counted(len(used), 'comparison')}." * bool(fresh)
    return f"Runs on each problem: {span}.{on_fresh}"
