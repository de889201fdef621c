"""The objective along each variable, and along any two."""

from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from lowbudget.analysis.uncertainty import Flags
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice
from lowbudget.report.campaign import charts
from lowbudget.report.campaign.charts import HUGE, Chart, Span, Trace
from lowbudget.report.campaign.digits import text_of
from lowbudget.report.campaign.effects import Effects
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.subject import Subject
from lowbudget.report.campaign.surrogate import Surrogate

MAX_SURFACED = 15
"""The pairs among so many variables have a model's surface. The others have only the evaluations."""
_MAX_CHOICES = 50
_AREA = {"mode": "none", "fill": "toself", "hoverinfo": "skip"}


class _Curve(NamedTuple):
    """The model along one variable, in numbers that an axis can take."""

    x: Array
    means: Array
    half_widths: Array
    is_infeasible: Flags

    @classmethod
    def of(cls, surrogate: Surrogate, along: Range) -> Self:
        found = surrogate.slice(along)
        half_widths = 2 * surrogate.errors(found).clip(0, HUGE)
        return cls(found.numbers[0], found.means.clip(-HUGE, HUGE), half_widths, found.is_infeasible)


def slices(subject: Subject, effects: Effects) -> list[Chart]:
    """All have one axis of values, so that a flat one looks flat. Without a model they have only dots."""
    if (design := subject.shown) is None:
        return []
    surrogate, made = effects.surrogate, []
    curves = {each: _Curve.of(surrogate, each) for each in effects.ranges} if surrogate else {}
    if curves:
        up = _span(list(curves.values()), design.value)
    else:
        up = Span.of_values(subject, subject.evaluations.results)
    inside = [each for each in effects.trials if up.low <= each.value <= up.high] + effects.failed
    for along in effects.ranges:
        across, choices = charts.axis_of(_with_failures(along, effects))
        traces = _model(curves[along], along, up) if curves else []
        placed = ((each.x[along.place], each) for each in inside)
        traces += charts.evaluations(subject, placed, up, opacity=0.35 if curves else 1)
        traces += charts.recommended(subject, design.trial.x[along.place], up)
        made.append(charts.with_values(along.name, traces, across, up)._replace(choices=choices))
    return made


def _with_failures(along: Range, effects: Effects) -> Range:
    ends = [along.low, along.high, *(each.x[along.place] for each in effects.failed)]
    return along._replace(low=min(ends), high=max(ends))


def _span(curves: list[_Curve], value: float) -> Span:
    low, high, _ = Span.of(np.concatenate([each.means for each in curves]))
    edges = np.concatenate([each.means + side * each.half_widths for each in curves for side in (-1, 1)])
    return Span.of([*edges.clip(low - (high - low) / 4, high + (high - low) / 4), value])


def _model(curve: _Curve, along: Range, up: Span) -> list[Trace]:
    """Choices have no order, so each gets a short level line of its own. None is drawn through failures."""
    x, means, errors, is_infeasible = curve
    edges = np.r_[x[0], ((x[1:] + x[:-1]) / 2).repeat(2), x[-1]]  # of what lies nearest to each number
    if isinstance(along.variable, Choice):
        edges[[0, -1]] += -0.5, 0.5
        x, means = np.add.outer(x, [-0.3, 0.3, 0]).ravel(), np.outer(means, [1, 1, np.nan]).ravel()
        errors = errors.repeat(3)
    band = _areas(x, means - errors, means + errors, np.isfinite(means))
    traces = [band | {"name": "± 2 standard deviations", "fillcolor": "#56b4e959"}]
    if is_infeasible.any():
        low, high = (np.full(len(edges), end) for end in up.axis["range"])
        shade = _areas(edges, low, high, is_infeasible.repeat(2))
        pattern = {"shape": "/", "fgcolor": charts.ORANGE, "bgcolor": "white", "solidity": 0.1, "size": 7}
        traces.insert(0, shade | {"name": "expected to break a constraint", "fillpattern": pattern})
    return [*traces, charts.line("the model", x, means)]


def _areas(x: Any, lows: Any, highs: Any, chosen: Any) -> Trace:
    """An outline for each stretch of the chosen points."""
    ends = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    xs = [np.r_[x[start:end], x[start:end][::-1], np.nan] for start, end in ends]
    ys = [np.r_[lows[start:end], highs[start:end][::-1], np.nan] for start, end in ends]
    return _AREA | {"x": np.concatenate([[], *xs]), "y": np.concatenate([[], *ys])}


def _has_many_choices(along: Range) -> bool:
    return isinstance(along.variable, Choice) and along.variable.count > _MAX_CHOICES


def surfaces(subject: Subject, effects: Effects) -> dict[str, Any] | None:
    """What the page's script needs to draw any two variables. Colours go from 0 to 100 in all of them."""
    if len(effects.ranges) < 2 or (design := subject.shown) is None:
        return None
    trials, surrogate = [*effects.trials, *effects.failed], effects.surrogate
    leading = enumerate(effects.ranges[:MAX_SURFACED])
    pairs = combinations((each for each in leading if not _has_many_choices(each[1])), 2)
    found = {f"{i},{j}": surrogate.slice(one, other) for (i, one), (j, other) in pairs} if surrogate else {}
    values = np.array([each.value for each in effects.trials])
    span = Span.of_values(subject, values)
    if found:
        span = Span.of(np.concatenate([[design.value], *(each.means for each in found.values())], axis=None))
    ends = np.log10(span[:2]) if span.is_log else np.array(span[:2])

    def colours(numbers: Any) -> Any:
        scaled = (np.log10 if span.is_log else np.asarray)(np.clip(numbers, span.low, span.high))
        return (100 * (scaled - ends[0]) / (np.ptp(ends) or 1)).round(1)

    ticks = (np.geomspace if span.is_log else np.linspace)(span.low, span.high, 5).tolist()
    digits = next((count for count in range(3, 17) if len({text_of(each, count) for each in ticks}) == 5), 3)
    beyond = ["≤ " * bool(values.min() < span.low), "", "", "", "≥ " * bool(values.max() > span.high)]
    variables = []
    for along in effects.ranges:
        axis, choices = charts.axis_of(_with_failures(along, effects))
        numbers = [each.x[along.place] for each in (*trials, design.trial)]
        variables.append({"axis": axis | {"title": along.name}, "choices": choices, "numbers": numbers})
    return {
        "variables": variables,
        "done": {
            "colours": colours(values),
            "words": [f"Evaluation {each.id}: {text_of(each.value)}" for each in effects.trials],
            "feasible": [each.feasible for each in effects.trials],
        },
        "failed": charts.marks(
            "failed", ((0, 0, f"Evaluation {each.id}: failed") for each in effects.failed)
        ),
        "best": charts.recommended(subject, 0, span),
        "ticks": [sign + text_of(each, digits) for sign, each in zip(beyond, ticks, strict=True)],
        "maximize": subject.goal.maximize,
        "surfaces": {
            key: {"numbers": own.numbers, "z": colours(own.means), "broken": own.is_infeasible.astype(int)}
            for key, own in found.items()
        },
    }
