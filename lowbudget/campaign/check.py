"""Whether a function still gives a history's values. The test is to evaluate some of its points again."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from lowbudget.campaign.recommending import noise_of
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement
from lowbudget.core.trial import Trial, with_result
from lowbudget.core.variables import Choice
from lowbudget.core.wording import counted, listed, point_text

POINTS_IN_DOUBT = 3
"""So many are checked if a hint differs, or is not known."""
_MAX_POINTS = 10
_ROUNDING = 1e-7
"""A solver's results may differ by this share, and still be the same."""
_SLIGHT = 1e-9
"""A difference of this share of the usual values may be rounding too, where the best value is near zero."""
_FAR = 8
"""In standard deviations. The best reading of a campaign is itself a few of them off."""
_FAR_OF_A_PAIR = 50
"""The same in distances between two repeats, which say much less of the noise."""
_Numbers = dict[str, float]


class CheckFailed(LowBudgetError):
    """The function has no value at a point where it had one."""


class Ruling(NamedTuple):
    verdict: Literal["same", "other", "unsure"]
    text: str = ""
    """Why it is not known to be the same."""
    spread: Mapping[str, float] = {}
    """As in `Hints`."""
    is_weak: bool = False
    """Whether the value differs, but is too near zero for that to tell anything."""


@dataclass
class Check:
    evaluate: Callable[[Trial], Measurement]
    say: Callable[[str], None]
    _repeats: dict[str, list[Measurement]] = field(default_factory=dict)

    def of(
        self,
        history: History,
        trials: list[Trial],
        spread: Mapping[str, float],
        doubts: list[str],
        count: int,
    ) -> Ruling:
        """`trials` can be repeated, the best first. `doubts` names the hints that differ.

        `count` points are checked, and more if there are doubts and they lack one of the choices.
        """
        first, *others = _far_apart(history, trials, count, cover_choices=bool(doubts))
        self.say("Checking the function at its best point, which costs no budget.")
        finding = self._compare(history, first, spread)
        if finding.verdict == "same" and finding.spread and doubts:
            return Ruling("unsure", "It is noisy, so a repeat cannot tell.")
        if finding.is_weak and not others:
            others = _far_apart(history, trials, 2, cover_choices=False)[1:]
        if finding.verdict != "same" or finding.spread or not (others or doubts):
            return finding
        if len(others) >= _MAX_POINTS:
            return Ruling("unsure", f"It would take over {_MAX_POINTS} checks to try every choice.")
        why = f"What differs: {listed(doubts)}." if doubts else "That does not settle it."
        self.say(f"{why} Checking {counted(len(others), 'more point')}." if others else why)
        findings = (self._compare(history, trial, spread) for trial in others)
        return next((each for each in findings if each.verdict != "same"), finding)

    def _compare(self, history: History, old: Trial, spread: Mapping[str, float]) -> Ruling:
        stored, is_noisy = _numbers(history, old), history.goal.noisy or bool(spread)
        first = self._repeat(history, old, 0)
        differing = _differing(history, stored, first)
        if not (differing or is_noisy) and _has_moved(history, old, self._made(old)[0]):
            return Ruling("other", f"A point that gave {_shown(stored)} now has other residuals.")
        if not differing or (is_noisy and not _is_far(history, stored, first, spread)):
            return Ruling("same", spread=spread)
        if all(abs(first[name] - stored[name]) <= _SLIGHT * _usual(history, name) for name in differing):
            return Ruling("same", spread=spread, is_weak=True)
        second = self._repeat(history, old, 1)
        text = f"A point that gave {_shown(stored)} now gives {_shown(first)}."
        if not is_noisy and not _differing(history, first, second):
            return Ruling("other", text)
        seen = {name: max(spread.get(name, 0.0), abs(first[name] - second[name])) for name in first}
        if all(_is_far(history, stored, each, seen) for each in (first, second)):
            return Ruling("unsure", f"{text} That is more than its noise explains.")
        if history.goal.noisy or all(seen[name] <= _ROUNDING * _range(history, name) for name in seen):
            return Ruling("same", spread=spread)
        if not spread:
            self.say(f"The function is noisy: one point gave {_shown(first)} and then {_shown(second)}.")
        return Ruling("same", spread=seen)

    def _made(self, old: Trial) -> list[Measurement]:
        """Several histories may have the same point."""
        return self._repeats.setdefault(repr((old.values, old.index)), [])

    def _repeat(self, history: History, old: Trial, number: int) -> _Numbers:
        made = self._made(old)
        if len(made) <= number:
            made.append(self.evaluate(Trial(0, old.x, old.space, "check", index=old.index)))
        History(history.space, history.goal).put(again := with_result(old, made[number]))
        if again.error:
            point = point_text(old.values, old.space.names, 6)
            raise CheckFailed(
                f"The check of the function failed at {point}, which worked before: {again.error}"
            )
        if old.fit and again.fit and not _has_moved(history, old, made[number]):
            again.value = old.value  # That of a close fit is nothing but rounding.
        return _numbers(history, again)


def _has_moved(history: History, old: Trial, new: Measurement) -> bool:
    """Whether the residuals differ by more than a rounding of themselves, or of the point, would explain."""
    if not (old.fit and new.residuals):
        return False
    sizes = np.where(old.x == 0, 1, old.x)
    others = [
        (way, old.fit.distance(each.fit))
        for each in history
        if each.state == "done" and each.fit and (way := math.hypot(*(each.x - old.x) / sizes)) > _ROUNDING
    ]
    way, change = min(others, default=(1.0, 0.0))
    return old.fit.distance(new.residuals) > _ROUNDING * max(math.sqrt(old.value), change / way)


def repeatable(history: History, since: int = 0) -> list[Trial]:
    """Those that a function has evaluated and that may still be evaluated, the best first.

    A value that was told by hand took no time.
    """
    front = {trial.id for trial in history.front if history.goal.further_targets}
    done = [each for each in history if each.state == "done" and each.seconds and each.origin != "data"]
    allowed = list(filter(history.allows, done))
    latest = [each for each in allowed if each.id > since] or allowed
    return sorted(latest, key=lambda each: (each.violation, each.id not in front, history.sign * each.value))


def _far_apart(history: History, trials: list[Trial], count: int, cover_choices: bool) -> list[Trial]:
    """The first, and then each time the one with most choices that are new, or else the farthest."""
    points = np.array([trial.x for trial in trials])
    is_choice = np.array([isinstance(each, Choice) for each in history.space.variables])
    sizes = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    chosen, distances = [0], np.full(len(trials), np.inf)
    is_new = np.tile(is_choice & cover_choices, (len(trials), 1))
    while len(chosen) <= _MAX_POINTS and count > 1:
        differs = points != points[chosen[-1]]
        is_new &= differs
        steps = np.where(is_choice, differs, (points - points[chosen[-1]]) / sizes)
        distances = np.minimum(distances, np.linalg.norm(steps, axis=1))
        if not distances.any() or (len(chosen) >= count and not is_new.any()):
            break
        chosen.append(int(np.lexsort((distances, is_new.sum(axis=1)))[-1]))
    return [trials[index] for index in chosen]


def _numbers(history: History, trial: Trial) -> _Numbers:
    """The targets and the outputs in constraints. The time that it took does not count."""
    goal, outputs = history.goal, trial.outputs
    targets = (target.name or "" for target in goal.targets)
    found = dict(zip(targets, (trial.value, *trial.further_values), strict=True))
    for name in goal.constrained_outputs(history.space.keys):
        found[name] = float(outputs[name]) if isinstance(outputs.get(name), int | float) else math.nan
    return {name: value for name, value in found.items() if name != "seconds"}


def _differing(history: History, first: _Numbers, second: _Numbers) -> list[str]:
    """Rounding is a share of a value, but under a large offset no more than a small share of the range."""

    def is_close(name: str) -> bool:
        size = abs(first[name])
        slack = min(_ROUNDING * size, max(1e-3 * _range(history, name), 1e-12 * size))
        return bool(
            np.isclose(first[name], second[name], 0, slack if math.isfinite(slack) else 0, equal_nan=True)
        )

    return [name for name in first if not is_close(name)]


def _usual(history: History, name: str) -> float:
    """The scale of the values before the search closed in. One may be a good start, and some penalties."""
    sizes = sorted(map(abs, _values(history, name)[:5]))
    return min(sizes[:2][-1], _range(history, name)) if sizes else 0.0


def _is_far(history: History, stored: _Numbers, new: _Numbers, spread: Mapping[str, float]) -> bool:
    """Whether a value lies far outside what the noise explains."""
    known = (noise_of(history) if history.goal.noisy else None) or {}
    for name, value in stored.items():
        noise = known.get(None if name == (history.goal.objective or "") else name)
        if noise:
            limit = _FAR * max(noise, spread.get(name, 0.0))
        else:
            is_telling = len(history.told) > 2 or not spread
            limit = _range(history, name) if is_telling else math.inf
            limit = min(limit, _FAR_OF_A_PAIR * spread[name]) if spread.get(name) else limit
        if abs(new[name] - value) > max(limit, _ROUNDING * abs(value)):
            return True
    return False


def _values(history: History, name: str) -> list[float]:
    values = (_numbers(history, trial)[name] for trial in history if trial.state == "done")
    return list(filter(math.isfinite, values))


def _range(history: History, name: str) -> float:
    values = _values(history, name)
    return max(values, default=0.0) - min(values, default=0.0)


def _shown(numbers: _Numbers) -> str:
    return ", ".join(f"{name}={value:.10g}".removeprefix("=") for name, value in numbers.items())
