"""From the comparisons that a claim needs to its answer: one rule for all claims."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from lowbudget.analysis.uncertainty import LEVEL, TARGET_SHARE, WINNING_RATE, Means, Unit, mean_of
from lowbudget.core.space import Array
from lowbudget.core.wording import counted

Answer = Literal["not held", "undecided", "held"]
"""From the worst to the best."""
Quantity = Literal["lead in targets", "winning rate", "change in winning rate", "time ratio"]
Showing = Literal["Contradicted", "Too close to call", "Runs are missing", "Shown"]

KEY: dict[Answer, str] = {
    "held": "the runs show every comparison that the claim needs",
    "not held": "the runs contradict at least one",
    "undecided": "they contradict none, but at least one is too close to call or lacks runs",
}
_ANSWERS: dict[Showing, Answer] = {
    "Contradicted": "not held",
    "Too close to call": "undecided",
    "Runs are missing": "undecided",
    "Shown": "held",
}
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
    values: Array
    baseline: Array | None = None
    """Values from other problems, whose mean is subtracted."""
    absent: float = 0
    """The share of a winning rate's rivals that did not run."""
    is_impossible: bool = False
    """Whether it asks one algorithm to beat itself under another name."""

    @property
    def samples(self) -> list[Array]:
        return [self.values] if self.baseline is None else [self.values, self.baseline]

    @property
    def has_runs(self) -> bool:
        return not any(np.isnan(each).all() for each in self.samples)

    @property
    def covered(self) -> bool:
        """Whether it has every problem."""
        return not any(np.isnan(each).all(axis=1).any() for each in self.samples)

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
    """A clause that can follow "the runs show that"."""
    setting: str
    criterion: str
    comparisons: Sequence[PairedComparison]
    bound: float = 0
    """For a time ratio, in powers of ten."""
    below: bool = False
    is_extra: bool = False
    """Whether the paper does not describe this setting, so that it counts only if it was run."""

    @property
    def has_runs(self) -> bool:
        return any(each.has_runs for each in self.comparisons)

    @cached_property
    def strict_level(self) -> float:
        """With Bonferroni's correction for the comparisons that can be made."""
        return 1 - (1 - LEVEL) / sum(each.covered for each in self.comparisons)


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
    support: float
    comparisons: int
    covered: int
    shown: int
    contradicted: int
    reason: str
    evidence: str
    criterion: str


def worst(answers: Iterable[Answer]) -> Answer:
    """Nothing hides behind what held: this gives a part's answer, and a claim's."""
    return min(answers, key=get_args(Answer).index)


def judge(part: Part, seeds: str) -> Judgement:
    """The answer, with the figure of the comparison that has that answer and the least support."""
    showings = {each: _showing(part, each) for each in part.comparisons}
    counts = list(showings.values())
    answer = worst(_ANSWERS[showing] for showing in counts)
    deciding = min(
        part.comparisons,
        key=lambda each: (_ANSWERS[showings[each]] != answer, not each.covered, _support(part, each)),
    )
    figures = [deciding.means.value[0], *deciding.interval()] if deciding.has_runs else [np.nan] * 3
    figure, low, high = _in_units(deciding.quantity, figures)
    words = f"{deciding.subject} {deciding.place}" + " (incomplete)" * (not deciding.covered)
    return Judgement(
        claim=part.claim,
        part=part.part,
        statement=part.statement,
        setting=part.setting,
        answer=answer,
        seeds=seeds,
        measure=deciding.quantity,
        figure=figure,
        low=low,
        high=high,
        comparison=words + " (one algorithm under two names)" * deciding.is_impossible,
        support=_support(part, deciding) if deciding.covered else np.nan,
        comparisons=len(counts),
        covered=len(counts) - counts.count("Runs are missing"),
        shown=counts.count("Shown"),
        contradicted=counts.count("Contradicted"),
        reason=_where(showings),
        evidence=_evidence(part),
        criterion=part.criterion,
    )


def _showing(part: Part, comparison: PairedComparison) -> Showing:
    """All must be shown, but one contradiction is enough. So only that needs the strict level."""
    if not comparison.covered:
        return "Runs are missing"
    if comparison.is_impossible or _support(part, comparison, part.strict_level) < -1:
        return "Contradicted"
    return "Shown" if _support(part, comparison) > 1 else "Too close to call"


def _support(part: Part, comparison: PairedComparison, level: float = LEVEL) -> float:
    """By how many of its half widths the middle of the interval lies on the statement's side."""
    if not comparison.has_runs:
        return np.inf
    low, high = comparison.interval(level)
    return (low + high - 2 * part.bound) / (high - low) * (-1 if part.below else 1)


def _means(values: Array, unit: Unit) -> Means:
    """With one run on each problem, the spread between the problems counts as chance, which is cautious."""
    problem, draw = np.nonzero(~np.isnan(values))
    return replace(mean_of(values[problem, draw], problem, draw, unit), repeated=np.array([True]))


def _in_units(quantity: Quantity, figures: list[float]) -> list[float]:
    if quantity == "time ratio":
        return np.power(10, figures).tolist()
    return np.clip(figures, 0 if quantity == "winning rate" else -1, 1).tolist()


def _where(showings: dict[PairedComparison, Showing]) -> str:
    """It names each comparison that is not shown."""
    places: dict[Showing, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each, showing in showings.items():
        places[showing][each.subject].append(each.place)
    shown = list(showings.values()).count("Shown")
    sentences = [f"Shown in {shown} of {counted(len(showings), 'comparison')}."]
    for showing in sorted(places.keys() - {"Shown"}, key=get_args(Showing).index):
        named = (f"{subject} {', '.join(where)}" for subject, where in places[showing].items())
        sentences.append(f"{showing}: {'; '.join(named)}.")
    return " ".join(sentences)


def _evidence(part: Part) -> str:
    used = [each for each in part.comparisons if each.has_runs] or part.comparisons
    counts = np.concatenate([(~np.isnan(each.values)).sum(axis=1) for each in used])
    return f"Runs on each problem: {' to '.join(map(str, sorted({counts.min(), counts.max()})))}."
