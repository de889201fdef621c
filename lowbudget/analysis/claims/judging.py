"""From the comparisons that a claim needs to its answer: one rule for all claims."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lowbudget.analysis.claims.evidence import MIN_RUNS, Sample
from lowbudget.analysis.uncertainty import LEVEL, Means
from lowbudget.core.wording import counted, listed

Answer = Literal["held", "not held", "undecided"]
Measure = Literal["lead in targets", "winning rate", "change in winning rate", "time ratio"]


@dataclass(frozen=True, eq=False)
class Comparison:
    label: str
    sample: Sample

    @cached_property
    def means(self) -> Means:
        return self.sample.means()

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        value, half = self.means.value[0], self.means.half_width(level)[0]
        return value - half, value + half


@dataclass(frozen=True, eq=False)
class Part:
    """A statement that holds if every comparison's figure is between `above` and `below`.

    With `escapes`, it holds if at least one is outside them. A time ratio's bounds are powers of ten.
    """

    claim: int
    part: str
    statement: str
    setting: str
    criterion: str
    measure: Measure
    comparisons: Sequence[Comparison]
    above: float = -math.inf
    below: float = math.inf
    escapes: bool = False

    @property
    def has_runs(self) -> bool:
        return any(len(each.sample.values) for each in self.comparisons)


class Finding(NamedTuple):
    """A row of `check_claims`. docs/claims.md describes the columns."""

    claim: int
    part: str
    statement: str
    setting: str
    answer: Answer
    measure: Measure
    figure: float
    low: float
    high: float
    comparison: str
    comparisons: int
    covered: int
    reason: str
    evidence: str
    criterion: str


def judge(part: Part) -> Finding:
    """The answer, with the figure of the comparison that is furthest from lying between the bounds."""
    made = [each for each in part.comparisons if len(each.sample.values)]
    covered = [each for each in made if each.sample.covered]
    outside = [each for each in covered if _is_outside(part, each, len(part.comparisons))]
    decisive = min(outside or covered or made, key=lambda each: _room(part, each), default=None)
    answer, reason = _answer(part, covered, outside)
    figures = [decisive.means.value[0], *decisive.interval()] if decisive else [math.nan] * 3
    figure, low, high = _in_units(part.measure, figures)
    label = decisive.label + " (incomplete)" * (not decisive.sample.covered) if decisive else ""
    return Finding(
        claim=part.claim,
        part=part.part,
        statement=part.statement,
        setting=part.setting,
        answer=answer,
        measure=part.measure,
        figure=figure,
        low=low,
        high=high,
        comparison=label,
        comparisons=len(part.comparisons),
        covered=len(covered),
        reason=reason,
        evidence=_evidence(part),
        criterion=part.criterion,
    )


def _answer(part: Part, covered: list[Comparison], outside: list[Comparison]) -> tuple[Answer, str]:
    """One comparison can refute a claim about all of them, but only all of them can uphold a claim."""
    total = len(part.comparisons)
    among = f"of {counted(total, 'comparison')}"
    if outside and not part.escapes:
        return "not held", f"Contradicted by {len(outside)} {among}."
    if not part.has_runs:
        return "undecided", "No runs bear on this part."
    if len(covered) < total:
        needed = f"Each needs {MIN_RUNS} shared runs on every problem."
        return "undecided", f"Too few runs for {total - len(covered)} {among}. {needed}"
    if outside:
        return "held", f"Shown by {len(outside)} {among}."
    inside = sum(part.above < low and high < part.below for low, high in map(Comparison.interval, covered))
    if inside == total:
        if part.escapes:
            return "not held", f"Ruled out by {total} {among}."
        return "held", f"Shown by {total} {among}."
    if any(_is_outside(part, each, 1) for each in covered):
        return "undecided", f"As the most extreme {among}, this could be chance."
    return "undecided", f"Too close to call in {total - inside} {among}."


def _is_outside(part: Part, comparison: Comparison, among: int) -> bool:
    """Beyond a bound after Bonferroni's correction, or on it in every case, as two copies of a method are."""
    low, high = comparison.interval(1 - (1 - LEVEL) / among)
    on_a_bound = any((comparison.sample.values == bound).all() for bound in (part.above, part.below))
    return high < part.above or low > part.below or on_a_bound


def _room(part: Part, comparison: Comparison) -> float:
    """How far the figure is inside the bounds, in widths of its interval. One without any comes last."""
    low, high = comparison.interval()
    value = (low + high) / 2
    return math.inf if math.isnan(value) else min(value - part.above, part.below - value) / (high - low)


def _in_units(measure: Measure, figures: list[float]) -> list[float]:
    if measure == "time ratio":
        return np.power(10, figures).tolist()
    return np.clip(figures, 0 if measure == "winning rate" else -1, 1).tolist()


def _evidence(part: Part) -> str:
    """What the table has of the runs that the part speaks of, and what it lacks altogether."""
    asked = dict.fromkeys(source for each in part.comparisons for source in each.sample.sources)
    found = {(cell, name): cell.runs_on_each_problem(name) for cell, name in asked if name in cell.measures}
    names, labels = _distinct([name for _, name in found]), _distinct([cell.label for cell, _ in found])
    if not found:
        return f"It needs runs of {listed(_distinct([name for _, name in asked]))} in this setting."
    counts = np.concatenate(list(found.values()))
    problems = {name for (cell, _), runs in found.items() for name in np.array(cell.problems)[runs > 0]}
    wanted = {name for cell, _ in asked for name in cell.problems}
    each = " to ".join(map(str, sorted({counts[counts > 0].min(), counts.max()})))
    sentences = [
        f"There are {counted(int(counts.sum()), 'run')} of {listed(names)}, at {listed(labels)}, "
        f"on {len(problems)} of {len(wanted)} problems, {each} on each."
    ]
    if absent := _distinct([name for _, name in asked if name not in names]):
        sentences.append(f"No runs of {listed(absent)}.")
    if absent := _distinct([cell.label for cell, _ in asked if cell.label not in labels]):
        sentences.append(f"No runs at {listed(absent)}.")
    gaps = [(cell, name) for cell, name in asked if name in names and cell.label in labels]
    if absent := [f"{name} at {cell.label}" for cell, name in gaps if (cell, name) not in found]:
        sentences.append(f"Also missing: {listed(absent)}.")
    return " ".join(sentences)


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))
