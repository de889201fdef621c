"""The branches of a conditional space side by side, and the shares of a mixture."""

from collections import defaultdict
from typing import NamedTuple, cast

import numpy as np

from lowbudget.core.trial import Trial
from lowbudget.core.wording import design_text, listed
from lowbudget.report.campaign import charts
from lowbudget.report.campaign.charts import Chart, Span
from lowbudget.report.campaign.findings import text_of
from lowbudget.report.campaign.region import mixtures
from lowbudget.report.campaign.subject import Subject
from lowbudget.report.marks import COLOURS

_MAX_BRANCHES = 20
_MAX_MARKS = 300
_MAX_DESIGNS = 8
_GOLDEN = 0.618


class Branches(NamedTuple):
    chart: Chart
    rows: list[list[str]]
    left_out: int


def branches(subject: Subject) -> Branches | None:
    """A branch is one setting of the variables that turn others on. The one with the best value is first."""
    space, sign = subject.space, -1 if subject.goal.maximize else 1
    parents, found = [space.keys[at] for at in space.outer_first], defaultdict[str, list[Trial]](list)
    told = (each for each in subject.evaluations.told if parents and each.outside_values is None)

    def branch(trial: Trial) -> str:
        return design_text({name: trial.params[name] for name in parents if name in trial.params})

    for trial in sorted(told, key=lambda each: sign * each.value if each.feasible else np.inf):
        found[branch(trial)].append(trial)
    if not (names := list(found)[:_MAX_BRANCHES]):
        return None
    rows, placed = [], []
    for place, name in enumerate(names):
        own, best = found[name], found[name][0]
        rest = {key: text_of(value, 4) for key, value in best.params.items() if key not in parents}
        cells = (
            [text_of(best.value), str(best.id), design_text(rest) if rest else ""]
            if best.feasible
            else ["none", "", ""]
        )
        rows.append([f"{place + 1}. {name}", cells[0], f"{len(own):,}", *cells[1:]])
        # Marks are spread across their column, so that equal values can be counted.
        placed += [
            (place + 0.5 * ((0.5 + _GOLDEN * at) % 1 - 0.5), own[at]) for at in range(len(own))[:_MAX_MARKS]
        ]
    up = Span.of_values(subject, subject.evaluations.results)
    traces = charts.evaluations(subject, placed, up)
    if subject.recommended and (chosen := branch(subject.recommended.trial)) in names:
        traces += charts.recommended(subject, names.index(chosen), up)
    across = charts.named_axis(names)[0] | {"title": "branch"}
    note = charts.direction(subject.goal.maximize, up.is_log)
    return Branches(
        charts.with_values(subject.objective, traces, across, up, note), rows, len(found) - len(names)
    )


def shares(subject: Subject) -> list[Chart]:
    """For each mixture, a bar for the recommended design and the next best ones, or some along the front."""
    sign, best = -1 if subject.goal.maximize else 1, subject.recommended
    if subject.front:
        places = np.linspace(0, len(subject.front) - 1, _MAX_DESIGNS).round().astype(int)
        trials = [subject.front[at].trial for at in np.unique(places)]
    elif best:
        others = (each for each in subject.evaluations.told if each.feasible and each.id not in subject.ids)
        trials = [best.trial, *sorted(others, key=lambda each: sign * each.value)][:_MAX_DESIGNS]
    else:
        return []
    made = []
    for mixture in mixtures(subject.space, subject.goal):
        if not (own := [each for each in trials if mixture.applies(each.params)]):
            continue
        labels = [f"{each.id}: {text_of(each.value, 4)}" for each in own]
        parts = {
            name: [float(weight / mixture.total) * cast(float, each.params.get(name, 0)) for each in own]
            for name, weight in mixture.weights
        }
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
        made.append(Chart(mixture.text, traces, layout, f"evaluation {own[0].id} has {first}"))
    return made
