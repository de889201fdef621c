"""The page's sentences: how near each constraint and bound is, and whether the search still gains."""

import math
import statistics
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from lowbudget.core.constraints import Constraint, Equality, Match, Rule
from lowbudget.core.recommendation import SURE, Recommendation
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Float, Int, Variable
from lowbudget.core.wording import (
    ALL_DIGITS,
    at_their_limits,
    chance_text,
    counted,
    design_text,
    estimate_text,
    number_text,
)
from lowbudget.report.campaign.effects import Effects
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.region import mixtures
from lowbudget.report.campaign.subject import Subject

_NEAR = 0.01
"""So near a limit or a bound, as a share of the spread of the values or of the range, a design is on it."""
_NEGLIGIBLE = 0.01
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


def text_of(value: Any, digits: int = 6) -> str:
    return number_text(value + 0.0 if isinstance(value, float) else value, digits).removesuffix(
        ".0" * isinstance(value, float)
    )


def digits_of(subject: Subject, design: Recommendation, usual: Mapping[str, int]) -> dict[str, int]:
    """For each name. A design keeps its constraints as printed, and an output at its limit is not cut."""
    params, goal = design.trial.params, subject.goal
    known = design.outputs | params
    digits = {name: usual.get(name, 6) for name in known}
    printed = {
        name: float(text_of(each, digits[name])) if isinstance(each, float) else each
        for name, each in params.items()
    }
    changed = [
        each for each in goal.on_variables if bool(each.violation(printed)) != bool(each.violation(params))
    ]
    in_full = at_their_limits(known, goal.on_outputs) - params.keys()
    in_full |= {name for each in goal.on_variables if changed for name in each.names}
    return digits | dict.fromkeys(in_full, ALL_DIGITS)


def digits_for(numbers: Iterable[float]) -> int:
    """Six, and more for numbers that share their first ones."""
    known = [each for each in numbers if math.isfinite(each)]
    spread = max(known) / 2 - min(known) / 2 if known else 0
    return min(17, 6 + max(0, int(math.log10(max(map(abs, known)) / spread / 2)))) if spread else 6


def value_text(value: Any, error: float | None, digits: int) -> str:
    return estimate_text(value, error).replace(" ", "\N{NO-BREAK SPACE}") if error else text_of(value, digits)


def range_text(variable: Variable) -> str:
    if isinstance(variable, Choice):
        more = len(variable.values) - 8
        return ", ".join(map(text_of, variable.values[:8])) + (f" and {more:,} more" if more > 0 else "")
    if variable.count == 1:
        return "fixed"
    low, high = (
        text_of(variable.value(end), 12).replace("inf", "∞") for end in (variable.low, variable.high)
    )
    has_steps = variable.step and not (isinstance(variable, Int) and variable.step == 1)
    steps = f", in steps of {text_of(variable.step)}" if has_steps else ""
    return f"{low} to {high}{steps}{', logarithmic' * variable.log}"


def tried_text(along: Range) -> str:
    if isinstance(along.variable, Choice):
        return "its choices"
    digits = next(
        digits for digits in range(3, 19) if text_of(along.low, digits - 1) != text_of(along.high, digits - 1)
    )
    return " to ".join(
        text_of(float(text_of(end, digits)), max(digits, 6)) for end in (along.low, along.high)
    )


class Margin(NamedTuple):
    text: str
    here: str
    """Its two sides at the design."""
    standing: str
    room: str


def margins(subject: Subject, design: Recommendation) -> list[Margin]:
    """Under noise, a constraint on outputs has its chance in place of a margin."""
    goal, known = subject.goal, design.outputs | design.trial.params
    chances, found = dict(zip(goal.on_outputs, design.chances, strict=False)), []
    for constraint in goal.constraints:
        margin = margin_of(constraint, known, design.output_errors)
        if goal.noisy and constraint in goal.on_outputs and design.error is None and margin.room:
            margin = margin._replace(standing="too close to tell", room="since the noise is unknown")
        elif constraint in chances and design.output_errors.keys() & constraint.names:
            chance = chances[constraint]
            standing = "holds" if chance >= SURE else "broken" if chance <= 1 - SURE else "too close to tell"
            margin = margin._replace(
                standing=standing, room=f"the chance that it holds is {chance_text(chance)}"
            )
        elif (
            margin.standing == "holds"
            and margin.room
            and _room(constraint, known) <= _NEAR * _spread(subject, constraint)
        ):
            margin = margin._replace(standing="at its limit")
        found.append(margin)
    return found


def margin_of(constraint: Constraint, known: dict[str, Any], errors: Mapping[str, float]) -> Margin:
    if not constraint.applies(known):
        return Margin(constraint.text, "does not apply", "holds", "")
    if isinstance(constraint, Equality | Match | Rule):
        here = design_text({name: known[name] for name in constraint.names if name in known})
        return Margin(constraint.text, here, "broken" if constraint.violation(known) else "holds", "")
    lesser, greater = constraint.sides(known)
    if math.isnan(room := greater - lesser):
        return Margin(constraint.text, "no value", "broken", "")
    is_floor = isinstance(constraint.lesser, float)
    limit = abs(lesser if is_floor else greater)
    digits = ALL_DIGITS if at_their_limits(known, [constraint]) else 6
    texts = [
        value_text(number, errors.get(term) if isinstance(term, str) else None, digits)
        for term, number in ((constraint.lesser, lesser), (constraint.greater, greater))
    ]
    own, other = texts[::-1] if is_floor else texts
    here = f"{own}, against {'at least' if is_floor else 'at most'} {other}"
    share = (
        f" ({float(text_of(100 * abs(room) / limit, 2)):g}%)" if limit and abs(room) > limit * 1e-4 else ""
    )
    amount = f"{text_of(float(text_of(abs(room), 3)))}{share}"
    if constraint.violation(known):
        return Margin(constraint.text, here, "broken", f"by {amount}")
    return Margin(constraint.text, here, "holds", f"{amount} to spare")


def _room(constraint: Constraint, known: dict[str, Any]) -> float:
    lesser, greater = constraint.sides(known)
    return greater - lesser


def _spread(subject: Subject, constraint: Constraint) -> float:
    """How far the room varies among the evaluations. A few that break the limit by far do not count."""
    done = (trial for trial in subject.evaluations.told if trial.state == "done")
    rooms = np.array([_room(constraint, trial.outputs | trial.params) for trial in done])
    rooms = rooms[np.isfinite(rooms)]
    return float(rooms.max() - np.quantile(rooms, 0.1, method="lower")) if len(rooms) else 0.0


def on_bounds(subject: Subject, effects: Effects) -> list[str]:
    """A warning for each variable of the recommended design that a bound may be holding back."""
    if subject.recommended is None:
        return []
    warnings, space = [], subject.space
    on = subject.recommended.trial.params
    shares = {name for each in mixtures(space, subject.goal) for name, _ in each.weights}
    slight = {each.variable for each in effects.importances if each.high < _NEGLIGIBLE}
    for name, variable, number in zip(space.keys, space.variables, subject.recommended.trial.x, strict=True):
        if name not in on or (name in shares and not number):  # No share can be less than nothing.
            continue
        if isinstance(variable, Float) and variable.count > 2 and (side := _side(variable, float(number))):
            end = variable.low if side == "lower" else variable.high
            where = f"{'on' if number == end else 'next to'} its {side} bound, {text_of(variable.value(end))}"
            advice = "A better design may lie beyond it: widen the range if you can."
            warnings.append(
                f"{name} is {where}. {'It seems to matter little.' if name in slight else advice}"
            )
    return warnings


def _side(variable: Float, number: float) -> str:
    if variable.is_open or variable.count < 1 / _NEAR:
        return {variable.low: "lower", variable.high: "upper"}.get(number, "")
    share = Range(0, "", variable, variable.low, variable.high).share(np.array(number))
    return "lower" if share <= _NEAR else "upper" if share >= 1 - _NEAR else ""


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


def trend(subject: Subject, noise: float) -> Trend:
    """What the last quarter of the search has gained. Earlier data and repeats are no part of the search."""
    if plain := _whatever_the_values(subject):
        return plain
    made, sign = subject.evaluations, -1 if subject.goal.maximize else 1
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
