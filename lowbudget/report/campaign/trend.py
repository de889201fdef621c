"""Whether the search still gains."""

import math
import statistics
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from lowbudget.core.space import Array
from lowbudget.core.wording import (
    counted,
)
from lowbudget.report.campaign.digits import text_of
from lowbudget.report.campaign.subject import Subject

_LEAST_SEARCHED = 10
_LEAST_FAILED = 5
_RECENT = "the last {:,} evaluations of the search"
_GAIN = 0.02
"""Of all that was gained since the first quarter of the search."""
_RELATIVE_GAIN = 0.1
"""Of the value itself, for one that nears zero."""
_ROUNDING = 1e-4
"""A gain below this share of both the value and the spread of all values is only polish."""
_NOTHING = 1e-9
"""A gain below this share of how far the first values lie from the best is rounding, also next to zero."""


class Trend(NamedTuple):
    verdict: str
    evidence: str


def _searched(subject: Subject) -> tuple[list[int], int]:
    """The places of the search's evaluations, and how many of them are recent: the last quarter."""
    told, others = subject.evaluations.told, ("data", "check", "confirmation")
    places = [at for at, each in enumerate(told, 1) if each.origin not in others]
    return places, max(len(places) // 4, _LEAST_SEARCHED // 2)


def _whatever_the_values(subject: Subject) -> Trend | None:
    told, (places, count) = subject.evaluations.told, _searched(subject)
    if not (first := next((at for at, each in enumerate(told, 1) if each.feasible), 0)):
        return Trend("Nothing feasible yet" if subject.nearest_miss else "No result yet", "")
    if (failed := len(list(takewhile(lambda each: each.state == "failed", reversed(told))))) >= _LEAST_FAILED:
        advice = "Mend the cause, which is named below, or narrow the ranges, before you raise the budget."
        return Trend("Held up by failures", f"The last {failed:,} evaluations have failed. {advice}")
    if len(places) < _LEAST_SEARCHED:
        return Trend("Too early to tell", f"The search has made {counted(len(places), 'evaluation')}.")
    if first >= places[-count]:
        return Trend("Still improving", f"The first feasible design came within {_RECENT.format(count)}.")
    return None


def front_trend(subject: Subject, shares: Array) -> Trend:
    """`shares` has the part of the present hypervolume that was reached by each evaluation."""
    if plain := _whatever_the_values(subject):
        return plain
    places, count = _searched(subject)
    if not shares[-1]:
        return Trend("Nothing to measure yet", "No design is better than the limits in every objective.")
    gain = shares[places[-1] - 1] - shares[places[-count] - 2]
    part = f"About {gain:.1%}" if gain > 0.001 else "Under 0.1%"
    words = f"{part} of the hypervolume came from {_RECENT.format(count)}."
    if gain > _GAIN and subject.goal.noisy:
        return Trend("Perhaps still improving", f"{words} That may be luck, since the values are noisy.")
    return Trend("Still improving" if gain > _GAIN else "Levelled off", words)


def trend_of(subject: Subject, noise: float) -> Trend:
    """What the last quarter of the search has gained. Earlier data and repeats are no part of the search."""
    if plain := _whatever_the_values(subject):
        return plain
    made, sign = subject.evaluations, subject.sign
    places, count = _searched(subject)
    recent = _RECENT.format(count)

    def best_at(place: int) -> float:
        return float(
            made.values[max([at for at in made.improved_at if at <= place] or made.improved_at[:1]) - 1]
        )

    early, before, now = (
        best_at(at) for at in (places[len(places) // 4 - 1], places[-count] - 1, places[-1])
    )
    gain, best = sign * (before - now), "the best single value" if subject.goal.noisy else "the best value"
    stalled = "No gain that stands out from the noise" if subject.goal.noisy else "Levelled off"
    if subject.goal.noisy and math.isnan(noise):
        first, last = text_of(best_at(0), 4), text_of(now, 4)
        course = f"went from {first} to {last}" if first != last else f"is still the first, {first}"
        return Trend(
            "The noise is unknown",
            f"The best single value {course}. More evaluations would tell how much of that is luck.",
        )
    if not gain:
        return Trend(stalled, f"In {recent}, {best} did not improve.")
    digits = next(digits for digits in range(4, 18) if text_of(before, digits) != text_of(now, digits))
    moved = f"In {recent}, {best} went from {text_of(before, digits)} to {text_of(now, digits)}."
    if gain < 1e-10 * abs(now):
        moved = f"In {recent}, {best} changed only after its tenth digit."
    if subject.goal.noisy and not gain > 2 * noise:
        return Trend(stalled, moved)
    values = made.results[np.isfinite(made.results)].tolist()
    if gain < _NOTHING * statistics.median_low(abs(each - now) for each in values[:5]):
        return Trend(stalled, f"{moved} Beside the first values, that is nothing.")
    is_large = gain > min(_GAIN * sign * (early - now), _RELATIVE_GAIN * abs(before))
    spread = statistics.pstdev(values)
    is_large &= gain > _ROUNDING * min(abs(before), spread)
    return Trend("Still improving" if is_large else stalled, moved)
