"""A campaign's charts as plain data for Plotly: what all of them share."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.core.variables import Choice
from lowbudget.report.campaign.digits import text_of
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.subject import Subject

Trace = dict[str, Any]

INK, BLUE, ORANGE, GREY, RED = "#1b2430", "#0072b2", "#c77f00", "#8a949e", "#a63d00"
LOG_RATIO = 200
"""Values that differ by a larger factor get a logarithmic axis."""
HUGE = 1e250
"""Larger numbers are drawn as this one, which leaves room for an axis's arithmetic."""
_FAR = 10
"""An axis may end so many times further from the best value than the median does."""
_LABEL_ROOM = 36
"""The characters that fit under a chart."""
# The colours are Okabe and Ito's, and each kind of mark also has a shape of its own.
_MARKS: dict[str, Trace] = {
    "not on the front": {"color": GREY},
    "an evaluation": {"color": BLUE},
    "feasible": {"color": BLUE},
    "infeasible": {"color": ORANGE, "symbol": "square-open"},
    "out of range": {"color": ORANGE, "symbol": "square-open"},
    "above the chart": {"color": GREY, "symbol": "triangle-up", "size": 9},
    "below the chart": {"color": GREY, "symbol": "triangle-down", "size": 9},
    "failed": {"symbol": "x-thin", "line": {"color": RED, "width": 2}},
    "stopped early": {"symbol": "line-ns", "size": 9, "line": {"color": ORANGE, "width": 2.5}},
    "on the front": {"color": BLUE, "symbol": "diamond", "size": 11, "line": {"color": "white", "width": 1}},
    "recommended": {"color": "#f0e442", "symbol": "star", "size": 16, "line": {"color": INK, "width": 1.3}},
}
_NO_RESULT = {"failed": "failed", "stopped": "stopped early"}


class Chart(NamedTuple):
    title: str
    traces: list[Trace]
    layout: dict[str, Any]
    note: str = ""
    choices: Sequence[str] = ()
    """If they do not fit under the chart, which then has their numbers."""


class Span(NamedTuple):
    """The values that are worth an axis. A few very bad ones must not press all others into one line."""

    low: float
    high: float
    is_log: bool = False

    @classmethod
    def of(cls, numbers: ArrayLike, is_log: bool = False) -> Self:
        known = np.clip(numbers, 1 / HUGE if is_log else -HUGE, HUGE) if np.size(numbers) else np.zeros(1)
        return cls(float(np.nanmin(known)), float(np.nanmax(known)), is_log)

    @classmethod
    def of_values(cls, subject: Subject, values: Array) -> Self:
        sign, made = subject.sign, subject.evaluations
        needed = [made.values[at - 1] for at in made.improved_at[-1:]]
        needed += [subject.recommended.value] if subject.recommended else []
        values = np.append(values[np.isfinite(values)], needed).clip(-HUGE, HUGE)
        if len(values) and sign > 0 and 0 < LOG_RATIO * values.min() < values.max():
            return cls.of(values, is_log=True)
        losses = sign * values
        if len(values) and (gap := np.median(losses) - losses.min()):
            reach = max(_FAR * gap, 3 * (np.quantile(losses, 0.85) - losses.min()))
            values = values[losses <= losses.min() + reach]
        return cls.of([*values, *needed])

    def clip(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    @property
    def axis(self) -> dict[str, Any]:
        low, high = np.log10(self[:2]).tolist() if self.is_log else self[:2]
        pad = 0.06 * (high - low) or abs(low) / 10 or 1.0
        return {"type": "log" if self.is_log else "linear", "range": [low - pad, high + pad]}


def marks(kind: str, points: Iterable[tuple[float, float, str]], **more: Any) -> list[Trace]:
    """Each point has its two coordinates, and the words that it shows under the pointer."""
    columns = dict(zip(("x", "y", "hovertext"), map(list, zip(*points, strict=True)), strict=False))
    style = {"name": kind, "mode": "markers", "marker": {"size": 7} | _MARKS[kind], "hoverinfo": "text"}
    return [style | columns | {"cliponaxis": False} | more] if columns else []


def line(name: str, x: Any, y: Any, **style: Any) -> Trace:
    own = {"color": INK, "width": 2} | style
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": own, "hoverinfo": "skip"}


def evaluations(
    subject: Subject, placed: Iterable[tuple[float, Trial]], up: Span, **more: Any
) -> list[Trace]:
    """Each trial at its place. Those without a result stand in a row above the chart."""
    kinds: dict[str, list[tuple[float, float, str]]] = {kind: [] for kind in _MARKS}
    good, bad = ("feasible", "infeasible") if subject.goal.constraints else ("an evaluation", "out of range")
    for x, trial in placed:
        if kind := _NO_RESULT.get(trial.state):
            kinds[kind].append((x, 0, f"Evaluation {trial.id}: {kind}"))
            continue
        kind, y = good if trial.feasible else bad, up.clip(trial.value)
        words = f"Evaluation {trial.id}: {text_of(trial.value)}" + f", {bad}" * (not trial.feasible)
        kind = kind if y == trial.value else "above the chart" if y < trial.value else "below the chart"
        kinds[kind].append((x, y, words))
    return [
        trace
        for kind, points in kinds.items()
        for trace in marks(kind, points, **{"yaxis": "y2"} if kind in _NO_RESULT.values() else more)
    ]


def recommended(subject: Subject, x: float, up: Span) -> list[Trace]:
    values = [subject.recommended.value] if subject.recommended else []
    words = "The best" if subject.is_part else "Recommended"
    points = ((x, up.clip(each), f"{words}: {text_of(each)}") for each in values)
    return marks("on the front" if subject.is_part else "recommended", points)


def with_values(title: str, traces: list[Trace], across: dict[str, Any], up: Span, note: str = "") -> Chart:
    """A chart whose upright axis has the objective."""
    layout = {"xaxis": across, "yaxis": up.axis}
    if any("yaxis" in each for each in traces):
        layout |= {
            "yaxis": up.axis | {"domain": [0, 0.92]},
            "yaxis2": {"domain": [0.94, 1], "visible": False},
        }
    return Chart(title, traces, layout, note)


def axis_of(along: Range) -> tuple[dict[str, Any], list[str]]:
    """A variable's axis, and the names of its choices if it has only their numbers."""
    if isinstance(along.variable, Choice):
        return named_axis(list(map(text_of, along.variable.values)))
    axis, step = Span(along.low, along.high, along.is_log).axis, along.variable.step
    is_coarse = step and not along.is_log and along.high - along.low < 6 * step
    return axis | ({"tick0": along.low, "dtick": step} if is_coarse else {}), []


def named_axis(names: list[str]) -> tuple[dict[str, Any], list[str]]:
    fit, places = (
        max(map(len, names)) * len(names) <= _LABEL_ROOM,
        list(range(0, len(names), 1 + len(names) // 25)),
    )
    labels = names if fit else [str(place + 1) for place in places]
    axis = {"tickvals": places, "ticktext": labels, "range": [-0.5, len(names) - 0.5], "showgrid": False}
    return axis, [] if fit else names


def direction(maximize: bool, is_log: bool) -> str:
    return f"{'higher' if maximize else 'lower'} is better" + ", on a logarithmic axis" * is_log
