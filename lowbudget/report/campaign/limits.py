"""How near a design is to each of its constraints and bounds."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lowbudget.core.constraints import Constraint, Equality, Match, Rule
from lowbudget.core.recommendation import SURE, Recommendation
from lowbudget.core.variables import Float
from lowbudget.core.wording import (
    ALL_DIGITS,
    at_their_limits,
    chance_text,
    design_text,
)
from lowbudget.report.campaign.digits import text_of, value_text
from lowbudget.report.campaign.effects import Effects
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.region import mixtures
from lowbudget.report.campaign.subject import Subject

_NEAR = 0.01
"""So near a limit or a bound, as a share of the spread of the values or of the range, a design is on it."""
_NEGLIGIBLE = 0.01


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
