"""A front on a campaign's page: its charts, its table, and how it has grown."""

from itertools import combinations

import numpy as np

from lowbudget.core.fronts import just_beyond
from lowbudget.core.goal import Target
from lowbudget.core.pareto import growth, undominated
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.space import Array
from lowbudget.core.wording import chance_text, counted
from lowbudget.report.campaign import charts
from lowbudget.report.campaign.charts import LOG_RATIO, Chart, Span
from lowbudget.report.campaign.course import counting
from lowbudget.report.campaign.digits import digits_for, digits_of, text_of, value_text
from lowbudget.report.campaign.subject import Subject
from lowbudget.report.campaign.trend import Trend, front_trend

_MAX_FOR_ALL_PAIRS = 4
_MAX_MARKS = 2000
_REACH = 2.0
"""Other evaluations are drawn up to so many times the front's extent beyond it."""


def pairs(subject: Subject) -> list[Chart]:
    """Of many objectives, each is drawn against the first."""
    targets = subject.goal.targets
    if not any(trial.state == "done" for trial in subject.evaluations.told):
        return []
    wanted = list(combinations(targets, 2))[
        : None if len(targets) <= _MAX_FOR_ALL_PAIRS else len(targets) - 1
    ]
    return [_pair(subject, across, up) for up, across in wanted]


def _pair(subject: Subject, *targets: Target) -> Chart:
    names, ids = [str(each.name) for each in targets], set(subject.ids)
    done = (each for each in subject.evaluations.told if each.state == "done" and each.id not in ids)
    others = list(map(Recommendation.as_read, done))
    across, up = (
        _span([each.outputs[name] for each in subject.front], [each.outputs[name] for each in others])
        for name in names
    )

    def point(design: Recommendation) -> tuple[float, float, str]:
        x, y = (float(design.outputs[name]) for name in names)
        return x, y, f"Evaluation {design.trial.id}: {names[1]} {text_of(y)}, {names[0]} {text_of(x)}"

    inside = [
        each
        for each in others
        if across.low <= each.outputs[names[0]] <= across.high and up.low <= each.outputs[names[1]] <= up.high
    ][-_MAX_MARKS:]
    traces = charts.marks("not on the front", (point(each) for each in inside if each.trial.feasible))
    traces += charts.marks("infeasible", (point(each) for each in inside if not each.trial.feasible))
    traces += charts.marks(
        "on the front", map(point, subject.front), customdata=[each.trial.id for each in subject.front]
    )
    title = f"{names[0]} ({charts.direction(targets[0].maximize, across.is_log)})"
    note = charts.direction(targets[1].maximize, up.is_log)
    note += f"; without {counted(len(others) - len(inside), 'other evaluation')}" * (inside != others)
    return Chart(names[1], traces, {"xaxis": across.axis | {"title": title}, "yaxis": up.axis}, note)


def _span(front: list[float], others: list[float]) -> Span:
    """A few very bad values must not press the front into a corner."""
    values = np.array(front + others, float)
    core = np.array(front if len(set(front)) > 1 else values, float)
    if 0 < LOG_RATIO * core.min() < core.max() and values.min() > 0:
        return Span.of(values, is_log=True)
    reach = _REACH * np.ptp(core)
    return Span.of(values[(core.min() - reach <= values) & (values <= core.max() + reach)])


def parallel(subject: Subject) -> Chart | None:
    """A line for each design. Plotly's own such chart needs WebGL, and no line of it can be chosen."""
    targets, front = subject.goal.targets, subject.front
    if len(targets) < 3 or not front:
        return None
    names, losses = [str(each.name) for each in targets], _losses(subject, [each.outputs for each in front])
    extents, traces = np.ptp(losses, axis=0), []
    heights = np.where(extents > 0, (losses.max(axis=0) - losses) / np.where(extents > 0, extents, 1), 1)
    points, ids = [], []
    for design, row in zip(front, heights.tolist(), strict=True):
        words = (f"Evaluation {design.trial.id}: {name} {text_of(design.outputs[name])}" for name in names)
        points += [*zip(range(len(names)), row, words, strict=True), (np.nan, np.nan, "")]
        ids += [design.trial.id] * (len(names) + 1)
    style = {
        "mode": "lines+markers",
        "line": {"color": "#0072b266", "width": 1.5},
        "marker": {"color": charts.BLUE},
    }
    traces += charts.marks("on the front", points, customdata=ids, showlegend=False, **style)
    ends = [
        {
            "x": x,
            "y": y,
            "text": text_of(front[row].outputs[names[x]], 4),
            "yshift": 36 * y - 18,
            "bgcolor": "white",
            "showarrow": False,
        }
        for y, rows in enumerate((losses.argmax(axis=0), losses.argmin(axis=0)))
        for x, row in enumerate(rows)
    ]
    across = {"tickvals": list(range(len(names))), "ticktext": names, "range": [-0.3, len(names) - 0.7]}
    layout = {
        "xaxis": across | {"gridcolor": charts.GREY},
        "yaxis": {"visible": False, "range": [-0.15, 1.15]},
    }
    return Chart("All objectives", traces, layout | {"annotations": ends}, "the best of each is at the top")


def _losses(subject: Subject, outputs: list[dict[str, float]]) -> Array:
    targets = subject.goal.targets
    rows = [[own[str(name)] * (-1) ** is_max for name, is_max in targets] for own in outputs]
    return np.clip(rows, -charts.HUGE, charts.HUGE)


def progress(subject: Subject) -> tuple[Trend, Chart | None]:
    """By the hypervolume, up to the constraints on objectives or else to just beyond the present front."""
    told = subject.evaluations.told
    if not (feasible := [each for each in told if each.feasible]):
        return front_trend(subject, np.zeros(0)), None
    losses, stated = (
        _losses(subject, [each.outputs for each in feasible]),
        np.array(subject.goal.worst_losses),
    )
    reference = np.where(np.isfinite(stated), stated, just_beyond(losses[undominated(losses)]))
    shares = dict(zip((each.id for each in feasible), growth(losses, reference).tolist(), strict=True))
    heights = np.maximum.accumulate([shares.get(each.id, 0) for each in told])
    ids, name = [each.id for each in told], "from single values, partly luck" if subject.goal.noisy else ""
    layout = {"xaxis": counting("evaluation", max(ids)), "yaxis": {"tickformat": ".0%", "range": [0, 1.05]}}
    chart = Chart(
        "hypervolume", [charts.line(name, ids, heights, shape="hv")], layout, "as a share of the present one"
    )
    return front_trend(subject, heights), chart


def table(subject: Subject, usual: dict[str, int]) -> tuple[list[str], list[list[str]]]:
    """The head and the rows. It has the objectives, the variables, and the outputs in constraints."""
    goal, keys = subject.goal, subject.space.keys
    objectives = [str(each.name) for each in goal.targets]
    others = [name for name in dict.fromkeys(goal.constrained_outputs(keys)) if name not in objectives]
    has_chances = bool(goal.on_outputs) and any(each.feasibility is not None for each in subject.front)
    usual = usual | {name: digits_for([each.outputs[name] for each in subject.front]) for name in objectives}

    def row(design: Recommendation) -> list[str]:
        digits, params = usual | digits_of(subject, design, usual), design.trial.params

        def output(name: str) -> str:
            value, error = design.outputs[name], design.output_errors.get(name)
            return value_text(value, error, digits[name]) if error else text_of(value, digits[name])

        return [
            str(design.trial.id),
            *map(output, objectives),
            *(text_of(params.get(name, ""), digits[name]) for name in keys),
            *map(output, others),
            *[chance_text(design.feasibility or 0)] * has_chances,
        ]

    head = ["Id", *objectives, *keys, *others, *["Chance of being feasible"] * has_chances]
    return head, list(map(row, subject.front))
