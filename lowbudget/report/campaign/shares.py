"""The shares of a mixture in some of a campaign's designs."""

from typing import cast

import numpy as np

from lowbudget.core.constraints import Equality
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.wording import listed
from lowbudget.report.campaign.charts import Chart
from lowbudget.report.campaign.digits import text_of
from lowbudget.report.campaign.region import mixtures
from lowbudget.report.campaign.subject import Subject
from lowbudget.report.marks import COLOURS

APART = 0.1
"""Two designs are different blends if so much of the mixture must be replaced to make one of the other."""
_MAX_DESIGNS = 8


def shares(subject: Subject) -> list[Chart]:
    """For each mixture, a bar for the recommended design and the best other blends, or some of the front."""
    found = ((mixture, _designs(subject, mixture)) for mixture in mixtures(subject.space, subject.goal))
    return [_chart(subject, mixture, designs) for mixture, designs in found if designs]


def _designs(subject: Subject, mixture: Equality) -> list[Recommendation]:
    if front := [each for each in subject.front if mixture.applies(each.trial.params)]:
        places = np.linspace(0, len(front) - 1, _MAX_DESIGNS).round().astype(int)
        return [front[at] for at in np.unique(places)]
    if not (best := subject.recommended) or not mixture.applies(best.trial.params):
        return []
    others = (each for each in subject.evaluations.told if each.feasible and mixture.applies(each.params))
    left = [best, *map(Recommendation.as_read, sorted(others, key=lambda each: subject.sign * each.value))]
    rows, is_new = np.array([_parts(mixture, each) for each in left]), np.ones(len(left), bool)
    chosen: list[Recommendation] = []
    while is_new.any() and len(chosen) < _MAX_DESIGNS:
        chosen.append(left[at := is_new.argmax()])
        is_new &= (np.abs(rows - rows[at]).sum(axis=1) / 2).round(9) >= APART
    return chosen


def _parts(mixture: Equality, design: Recommendation) -> list[float]:
    params = cast(dict[str, float], design.trial.params)
    return [float(weight / mixture.total) * params.get(name, 0) for name, weight in mixture.weights]


def _chart(subject: Subject, mixture: Equality, designs: list[Recommendation]) -> Chart:
    labels = [f"{each.trial.id}: {text_of(each.value, 4)}" for each in designs]
    columns = np.transpose([_parts(mixture, each) for each in designs]).tolist()
    parts = {name: values for (name, _), values in zip(mixture.weights, columns, strict=True)}
    style = {"type": "bar", "orientation": "h", "y": labels, "hoverinfo": "x+name", "textangle": 0}
    style |= {"texttemplate": "%{x:.0%}", "textposition": "inside", "insidetextanchor": "middle"}
    layout = {
        "barmode": "stack",
        "colorway": COLOURS,
        "uniformtext": {"mode": "hide", "minsize": 10},
        "xaxis": {"tickformat": ".0%", "hoverformat": ".2%", "range": [0, 1]},
        "yaxis": {"type": "category", "autorange": "reversed", "title": f"id: {subject.objective}"},
    }
    first = listed([f"{name} {values[0]:.1%}" for name, values in parts.items()])
    traces = [style | {"name": name, "x": values} for name, values in parts.items()]
    return Chart(mixture.text, traces, layout, f"evaluation {designs[0].trial.id} has {first}")
