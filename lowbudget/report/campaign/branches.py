"""The branches of a conditional space side by side."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lowbudget.core.trial import Trial
from lowbudget.core.wording import design_text
from lowbudget.report.campaign import charts
from lowbudget.report.campaign.charts import Chart, Span
from lowbudget.report.campaign.digits import text_of
from lowbudget.report.campaign.subject import Subject

_MAX_BRANCHES = 20
_MAX_MARKS = 300
_GOLDEN = 0.618


class Branches(NamedTuple):
    chart: Chart
    rows: list[list[str]]
    left_out: int


def branches(subject: Subject) -> Branches | None:
    """A branch is one setting of the variables that turn others on. The one with the best value is first."""
    space, sign = subject.space, subject.sign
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
