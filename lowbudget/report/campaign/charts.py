"""Where a chart's marks lie, in percent of its width and height. So it fits any window without a script."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from matplotlib.ticker import MaxNLocator

from lowbudget.core.history import Trial
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice
from lowbudget.report.campaign.effects import Effects, Slice
from lowbudget.report.campaign.findings import text_of
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.subject import Subject

_PAD = 0.05
_HUGE = 1e250
"""Larger numbers are drawn as this one, which leaves room for an axis's arithmetic."""
_LOG_RATIO = 200
"""Values that differ by a larger factor get a logarithmic axis."""
_FAR = 10
"""An axis may end so many times further from the best value than the median does."""
_LABEL_ROOM = 36
"""The characters that fit under a chart."""
_MAX_NUMBERED = 15
_MAX_CURVES = 200
_FAILED_ROW = -7.0
"""Failed and stopped trials have no result, so they stand in a row above the chart."""


class Axis(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    @classmethod
    def around(cls, numbers: Iterable[float], is_log: bool = False) -> Self:
        known = [_limited(each, is_log) for each in numbers] or [0.0]
        low, high = min(known), max(known)
        if is_log:
            factor = max(high**_PAD / low**_PAD, 1 + 1e-12)
            return cls(low / factor, high * factor, True)
        pad = max((high - low) * _PAD or abs(low) / 10 or 1.0, abs(low) * 1e-12, 1 / _HUGE)
        return cls(low - pad, high + pad)

    def at(self, number: float) -> float:
        scaled, number = math.log if self.is_log else float, _limited(number, self.is_log)
        share = (scaled(number) - scaled(self.low)) / (scaled(self.high) - scaled(self.low))
        return round(100 * min(max(share, -10), 10), 2)

    def down(self, number: float) -> float:
        """From the top, as a page counts."""
        return round(100 - self.at(number), 2)

    def ticks(self, most: int = 4, whole: bool = False) -> list[tuple[float, str]]:
        if self.is_log and self.high > 30 * self.low:
            powers = MaxNLocator(most, integer=True).tick_values(math.log10(self.low), math.log10(self.high))
            found = [10.0**each for each in powers if each % 1 == 0 and each <= math.log10(self.high)]
        else:
            locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
            found = list(locator.tick_values(self.low, self.high))
        inside = [float(each) for each in found if self.low <= each <= self.high]
        return [(self.at(each), _tick_text(each)) for each in inside]


def _limited(number: float, is_log: bool) -> float:
    return min(max(float(number), 1 / _HUGE if is_log else -_HUGE), _HUGE)


def _tick_text(number: float) -> str:
    if number and not 1e-4 <= abs(number) < 1e6:
        return np.format_float_scientific(number, 12, trim="-").replace(".e", "e")
    return text_of(number, 13)


class Mark(NamedTuple):
    kind: str
    """The id of its symbol in the page."""
    x: float
    y: float
    label: str = ""


@dataclass
class Chart:
    title: str
    across: list[tuple[float, str]]
    """Each tick's place and label."""
    up: list[tuple[float, str]]
    marks: list[Mark] = field(default_factory=list)
    line: str = ""
    others: str = ""
    """Fainter lines."""
    band: str = ""
    """Like `line`, as SVG's path data."""
    shaded: list[tuple[float, float]] = field(default_factory=list)
    """Where each infeasible stretch starts, and its width."""
    is_log: bool = False
    choices: list[str] = field(default_factory=list)
    """If they do not fit under the chart, which then has their numbers."""

    @property
    def margin(self) -> int:
        """In characters, for the labels at the left."""
        return max((len(label) for _, label in self.up), default=1) + 1


def progress(subject: Subject) -> Chart:
    told, improved_at = subject.evaluations.told, subject.evaluations.improved_at
    last = max(trial.id for trial in told)
    across, up = Axis(0, last + max(1, last / 50)), _values_axis(subject)
    chart = Chart(subject.objective, across.ticks(6, whole=True), up.ticks(8), is_log=up.is_log)
    chart.marks = distinct(_mark(each, across.at(each.id), up, f"Evaluation {each.id}: ") for each in told)
    if improved := [told[at - 1] for at in improved_at]:
        steps = "".join(f"H{across.at(each.id)}V{up.down(each.value)}" for each in improved)
        chart.line = f"M{across.at(improved[0].id)} {up.down(improved[0].value)}{steps}H{across.at(last)}"
    if best := subject.recommended:
        chart.marks.append(_chosen(best, across.at(subject.ids[0]), up))
    return chart


def curves(subject: Subject) -> Chart | None:
    """What the latest trials have reported at each step, and where each ended."""
    goal, best = subject.goal, subject.recommended
    trials = [*subject.evaluations.told[-_MAX_CURVES:], *([best.trial] if best else [])]
    found = {}
    for trial in trials:
        values = {step: goal.reported(report)[0] for step, report in (trial.reports or {}).items()}
        if finite := {step: value for step, value in values.items() if math.isfinite(value)}:
            found[trial] = finite
    if not found:
        return None
    ends = [(own[min(own)], own[max(own)]) for own in found.values()]
    across = Axis.around([1, max(goal.steps or 1, *map(max, found.values()))])
    up = _axis_of(subject, np.ravel(ends))
    chart = Chart(subject.objective, across.ticks(6, whole=True), up.ticks(8), is_log=up.is_log)
    for trial, own in found.items():
        xs, ys = list(map(across.at, own)), [min(max(up.down(each), 0), 100) for each in own.values()]
        if best and trial.id == best.trial.id:
            chart.line = f"M{_path(xs, ys)}"
        else:
            chart.others += f"M{_path(xs, ys)}"
        if trial.state != "done":
            label = f"Evaluation {trial.id}: {trial.state} after step {max(own):,}"
            chart.marks.append(Mark(trial.state, xs[-1], ys[-1], label))
    return chart


def slices(subject: Subject, effects: Effects) -> list[Chart]:
    """All have one axis of values, so that a flat one looks flat. Without a model they have only dots."""
    if (design := subject.shown) is None:
        return []
    up = _slices_axis(effects, design) if effects.slices else _values_axis(subject)
    order = {each.variable: place for place, each in enumerate(effects.importances)}
    charts = []
    for along in sorted(effects.ranges, key=lambda each: order.get(each.name, 0)):
        ends = [along.low, along.high, *(each.x[along.place] for each in effects.failed)]
        across, chart = _along(along._replace(low=min(ends), high=max(ends)), up)
        dots = (_mark(each, across.at(each.x[along.place]), up) for each in effects.trials + effects.failed)
        chart.marks = distinct(each for each in dots if each.kind not in ("above", "below"))
        if found := effects.slices.get(along.name):
            _draw(chart, found, across, up, isinstance(along.variable, Choice))
        if subject.recommended:
            chart.marks.append(_chosen(design, across.at(design.trial.x[along.place]), up))
        charts.append(chart)
    return charts


def branches(subject: Subject) -> list[Chart]:
    """The evaluations along each variable that turns others on, where it is on itself."""
    space, up, charts = subject.space, _values_axis(subject), []
    done = [each for each in subject.evaluations.told if each.state == "done" and each.outside_values is None]
    for place in space.outer_first:
        name, variable = space.keys[place], space.variables[place]
        if own := [each for each in done if name in each.params]:
            numbers = [each.x[place] for each in own]
            ends = (
                (variable.low, variable.high)
                if isinstance(variable, Choice)
                else (min(numbers), max(numbers))
            )
            across, chart = _along(Range(place, name, variable, *ends), up)
            chart.marks = distinct(_mark(each, across.at(each.x[place]), up) for each in own)
            if (best := subject.recommended) and name in best.trial.params:
                chart.marks.append(_chosen(best, across.at(best.trial.x[place]), up))
            charts.append(chart)
    return charts


def _values_axis(subject: Subject) -> Axis:
    return _axis_of(subject, subject.evaluations.results)


def _axis_of(subject: Subject, values: Array) -> Axis:
    """A few very bad values must not press all others into one line."""
    sign = -1 if subject.goal.maximize else 1
    needed = [subject.evaluations.values[at - 1] for at in subject.evaluations.improved_at[-1:]]
    needed += [subject.recommended.value] if subject.recommended else []
    values = np.append(values[np.isfinite(values)], needed).clip(-_HUGE, _HUGE)
    if len(values) and sign > 0 and 0 < _LOG_RATIO * values.min() < values.max():
        return Axis.around(values, is_log=True)
    losses = sign * values
    if len(values) and (gap := np.median(losses) - losses.min()):
        reach = max(_FAR * gap, 3 * (np.quantile(losses, 0.85) - losses.min()))
        values = values[losses <= losses.min() + reach]
    return Axis.around([*values, *needed])


def _slices_axis(effects: Effects, design: Recommendation) -> Axis:
    means = np.concatenate([each.means for each in effects.slices.values()]).clip(-_HUGE, _HUGE)
    edges: Array = np.concatenate([[each.lows, each.highs] for each in effects.slices.values()], axis=None)
    reach = np.ptp(means) / 4
    return Axis.around([*edges.clip(means.min() - reach, means.max() + reach), design.value])


def _along(along: Range, up: Axis) -> tuple[Axis, Chart]:
    """A variable's axis, and a chart that has no marks yet."""
    chart = Chart(along.name, [], up.ticks(), is_log=up.is_log)
    if not isinstance(along.variable, Choice):
        axis = Axis.around([along.low, along.high], along.is_log)
        chart.across = axis.ticks(whole=(along.variable.step or 0.5) % 1 == 0)
        return axis, chart
    axis, labels = Axis(-0.5, along.high + 0.5), list(map(text_of, along.variable.values))
    if max(map(len, labels)) * len(labels) > _LABEL_ROOM:
        chart.choices, labels = labels, [str(number + 1) for number in range(len(labels))]
    every = math.ceil(len(labels) / _MAX_NUMBERED)
    chart.across = [(axis.at(place), labels[place]) for place in range(0, len(labels), every)]
    return axis, chart


def _draw(chart: Chart, found: Slice, across: Axis, up: Axis, is_choice: bool) -> None:
    """Choices have no order, so each gets a short level line of its own. None is drawn through failures."""
    xs = np.array([across.at(number) for number in found.numbers])
    heights = np.array([[up.down(each) for each in row] for row in (found.means, found.lows, found.highs)])
    for is_failing, stretch in groupby(range(len(xs)), key=lambda at: found.numbers[at] in found.failing):
        if is_failing:
            continue
        own, (means, lows, highs) = xs[places := list(stretch)], heights[:, places]
        if is_choice:
            half = 30 / len(xs)
            for x, mean, low, high in zip(own, means, lows, highs, strict=True):
                chart.line += f"M{x - half:.2f} {mean}h{2 * half:.2f}"
                chart.band += f"M{x - half:.2f} {low}h{2 * half:.2f}V{high}h{-2 * half:.2f}Z"
        else:
            chart.line += f"M{_path(own, means)}"
            chart.band += f"M{_path(own, lows)} {_path(own[::-1], highs[::-1])}Z"
    edges = [0.0, *(xs[1:] + xs[:-1]) / 2, 100.0]
    for is_infeasible, run in groupby(range(len(xs)), key=lambda at: found.is_infeasible[at]):
        if is_infeasible and (places := list(run)):
            chart.shaded.append(
                (round(edges[places[0]], 2), round(edges[places[-1] + 1] - edges[places[0]], 2))
            )


def _path(xs: Iterable[float], ys: Iterable[float]) -> str:
    return " ".join(f"{x} {y}" for x, y in zip(xs, ys, strict=True))


def _mark(trial: Trial, x: float, up: Axis, name: str = "") -> Mark:
    if trial.state == "failed":
        return Mark("failed", x, _FAILED_ROW, name and f"{name}failed")
    if trial.state == "stopped":
        return Mark("stopped", x, _FAILED_ROW, name and f"{name}stopped early")
    y, label = (
        up.down(trial.value),
        name and f"{name}{text_of(trial.value)}{', infeasible' * (not trial.feasible)}",
    )
    kind = "above" if y < 0 else "below" if y > 100 else "feasible" if trial.feasible else "infeasible"
    return Mark(kind, x, min(max(y, 0), 100), label)


def _chosen(design: Recommendation, x: float, up: Axis) -> Mark:
    return Mark("chosen", x, up.down(design.value), f"Recommended: {text_of(design.value)}")


def distinct(marks: Iterable[Mark]) -> list[Mark]:
    """Of marks that cover each other, one is enough."""
    return list({(each.kind, round(each.x * 3), round(each.y)): each for each in marks}.values())
