"""A front on a campaign's page: a chart for pairs of objectives, and a table."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from lowbudget.core.goal import Target
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.wording import chance_text
from lowbudget.report.campaign import findings
from lowbudget.report.campaign.charts import Axis, Chart, Mark, distinct
from lowbudget.report.campaign.findings import text_of
from lowbudget.report.campaign.subject import Subject

_MAX_FOR_ALL_PAIRS = 4
_REACH = 2.0
"""Other evaluations are drawn up to so many times the front's extent beyond it."""
_LOG_RATIO = 200


class TradeOff(NamedTuple):
    chart: Chart
    across: Target
    up: Target
    is_log_across: bool
    left_out: int
    """The evaluations that lie outside the chart."""


def pairs(subject: Subject) -> list[TradeOff]:
    """Of many objectives, each is drawn against the first."""
    targets = subject.goal.targets
    if not any(trial.state == "done" for trial in subject.evaluations.told):
        return []
    wanted = list(combinations(targets, 2))[
        : None if len(targets) <= _MAX_FOR_ALL_PAIRS else len(targets) - 1
    ]
    return [_pair(subject, across, up) for up, across in wanted]


def _pair(subject: Subject, *targets: Target) -> TradeOff:
    names, ids = [str(each.name) for each in targets], set(subject.ids)
    others = [each for each in subject.evaluations.told if each.state == "done" and each.id not in ids]
    across, up = (
        _axis([each.outputs[name] for each in subject.front], [each.outputs[name] for each in others])
        for name in names
    )

    def mark(kind: str, design: Recommendation) -> Mark:
        x, y = (float(design.outputs[name]) for name in names)
        label = f"Evaluation {design.trial.id}: {names[1]} {text_of(y)}, {names[0]} {text_of(x)}"
        return Mark(kind, across.at(x), up.down(y), label)

    marks = [
        mark("beaten" if each.feasible else "infeasible", Recommendation.as_read(each)) for each in others
    ]
    inside = [each for each in marks if 0 <= each.x <= 100 and 0 <= each.y <= 100]
    chart = Chart(names[1], across.ticks(5), up.ticks(6), is_log=up.is_log)
    chart.marks = distinct([*inside, *(mark("on-front", each) for each in subject.front)])
    return TradeOff(chart, targets[0], targets[1], across.is_log, len(marks) - len(inside))


def _axis(front: list[float], others: list[float]) -> Axis:
    """A few very bad values must not press the front into a corner."""
    values = np.array(front + others, float)
    core = np.array(front if len(set(front)) > 1 else values, float)
    if 0 < _LOG_RATIO * core.min() < core.max() and values.min() > 0:
        return Axis.around(values, is_log=True)
    reach = _REACH * np.ptp(core)
    return Axis.around(values[(core.min() - reach <= values) & (values <= core.max() + reach)])


def table(subject: Subject, usual: dict[str, int]) -> tuple[list[str], list[list[str]]]:
    """The head and the rows. It has the objectives, the variables, and the outputs in constraints."""
    goal, keys = subject.goal, subject.space.keys
    objectives = [str(each.name) for each in goal.targets]
    others = [name for name in dict.fromkeys(goal.constrained_outputs(keys)) if name not in objectives]
    has_chances = bool(goal.on_outputs) and any(each.feasibility is not None for each in subject.front)
    usual = usual | {
        name: findings.digits_for([each.outputs[name] for each in subject.front]) for name in objectives
    }

    def row(design: Recommendation) -> list[str]:
        digits, params = usual | findings.digits_of(subject, design, usual), design.trial.params

        def output(name: str) -> str:
            value, error = design.outputs[name], design.output_errors.get(name)
            return findings.value_text(value, error, digits[name]) if error else text_of(value, digits[name])

        return [
            str(design.trial.id),
            *map(output, objectives),
            *(text_of(params.get(name, ""), digits[name]) for name in keys),
            *map(output, others),
            *[chance_text(design.feasibility or 0)] * has_chances,
        ]

    head = ["Id", *objectives, *keys, *others, *["Chance of being feasible"] * has_chances]
    return head, list(map(row, subject.front))
