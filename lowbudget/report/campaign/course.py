"""How a campaign went: its progress, and the learning curves of its trials."""

import math
import statistics
from typing import Any

import numpy as np

from lowbudget.core.history import steps_paid
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted
from lowbudget.report.campaign import charts
from lowbudget.report.campaign.charts import GREY, HUGE, Chart, Span
from lowbudget.report.campaign.digits import text_of
from lowbudget.report.campaign.subject import Subject

_MAX_MARKS = 2000
_MAX_CURVES = 200


def progress(subject: Subject) -> Chart | None:
    made = subject.evaluations
    if not (told := made.told):
        return None
    up, every = Span.of_values(subject, made.results), math.ceil(len(told) / _MAX_MARKS)
    improved, last = [told[at - 1] for at in made.improved_at], max(trial.id for trial in told)
    shown = {each.id: each for each in (*told[::every], *improved)}
    traces = charts.evaluations(subject, shown.items(), up)
    if improved:
        name = "the best single value so far, partly luck" if subject.goal.noisy else "the best so far"
        values = np.clip([each.value for each in (*improved, improved[-1])], -HUGE, HUGE)
        traces.insert(0, charts.line(name, [*(each.id for each in improved), last], values, shape="hv"))
        traces += charts.recommended(subject, subject.ids[0], up) if subject.recommended else []
    note = charts.direction(subject.goal.maximize, up.is_log)
    note += f"; the marks are the improvements, and one in {every} of the others" * (every > 1)
    return charts.with_values(subject.objective, traces, counting("evaluation", last), up, note)


def counting(title: str, last: int) -> dict[str, Any]:
    """An axis of whole numbers."""
    return {
        "title": title,
        "range": [min(1 - 0.03 * last, 0.7), max(1.03 * last, last + 0.3)],
        "dtick": 1 if last < 9 else None,
    }


def curves(subject: Subject) -> Chart | None:
    """What the latest trials have reported at each step, and where each ended."""
    goal, best = subject.goal, subject.recommended
    found: dict[Trial, dict[int, float]] = {}
    for trial in [
        *subject.evaluations.told[-_MAX_CURVES:],
        *subject.pending,
        *([best.trial] if best else []),
    ]:
        values = {step: goal.reported(report)[0] for step, report in (trial.reports or {}).items()}
        if finite := {step: value for step, value in values.items() if math.isfinite(value)}:
            found[trial] = finite
    if not found:
        return None
    up = Span.of_values(subject, np.ravel([(own[min(own)], own[max(own)]) for own in found.values()]))

    def joined(name: str, chosen: list[dict[int, float]], **style: Any) -> list[charts.Trace]:
        x = [step for own in chosen for step in (*own, math.nan)]
        y = [value for own in chosen for value in (*own.values(), math.nan)]
        return [charts.line(name, x, np.clip(y, -HUGE, HUGE), **style)] if chosen else []

    traces = joined("an evaluation", list(found.values()), color=GREY, width=1)
    traces += joined("running", [own for trial, own in found.items() if trial.state == "pending"], dash="dot")
    traces += joined("the recommended design", [found[best.trial]] if best and best.trial in found else [])
    for state, kind in {"stopped": "stopped early", "failed": "failed"}.items():
        ends = [(trial.id, *max(own.items())) for trial, own in found.items() if trial.state == state]
        words = "Evaluation {}: " + state + " after step {:,}, at {}"
        traces += charts.marks(kind, ((x, up.clip(y), words.format(at, x, text_of(y))) for at, x, y in ends))
    across = counting("step", max(goal.steps or 1, *map(max, found.values())))
    note = charts.direction(goal.maximize, up.is_log)
    note += f"; the latest {_MAX_CURVES} evaluations" * (len(subject.evaluations.told) > _MAX_CURVES)
    return Chart(subject.objective, traces, {"xaxis": across, "yaxis": up.axis}, note)


def savings(subject: Subject) -> str:
    """What stopping early has spared, against letting those trials make all their steps."""
    whole, told = subject.goal.steps, [each for each in subject.evaluations.told if each.origin != "data"]
    made = [(each.state, own) for each in told if (own := each.measurement)]
    if not (stopped := [own.steps for state, own in made if state == "stopped"]):
        return "No evaluation was stopped early."
    words = (
        f"{len(stopped):,} of {counted(len(told), 'evaluation')} {'was' if len(stopped) == 1 else 'were'} "
        f"stopped early, after a median of {counted(statistics.median_low(stopped), 'step')}."
    )
    if not whole:
        return words
    saved = whole * len(stopped) - sum(stopped)
    total = saved + sum(steps_paid(whole, own.steps, own.error) for _, own in made)
    return (
        f"{words} That saved {saved:,} of {total:,} steps ({saved / total:.0%}), "
        f"or the cost of {saved / whole:,.1f} whole evaluations."
    )
