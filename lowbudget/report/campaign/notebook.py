"""How a result shows itself in a notebook. It uses no script or style sheet, which a notebook may strip."""

import base64
import io
from collections.abc import Iterator, Mapping
from html import escape

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lowbudget.core.limits import HUGE
from lowbudget.core.variables import is_number
from lowbudget.core.wording import estimate_text
from lowbudget.report.campaign.subject import Subject

_ROWS = 10
_WIDTH = 560
"""Larger numbers are drawn as this one, which leaves room for an axis's arithmetic."""
_LOG_RATIO = 200
"""Values that differ by a larger factor get a logarithmic axis."""
_BLUE, _ORANGE, _GREY = "#0b64a3", "#c4520a", "#888888"


def as_html(subject: Subject, message: str, evaluations: pd.DataFrame, front: pd.DataFrame | None) -> str:
    """The user's names and values stay text."""
    waiting = [{"id": trial.id, **_named("x", trial.params)} for trial in subject.pending]
    parts = [
        f"<p>{escape(message)}</p>",
        _recommendation(subject),
        "" if front is None else _table("The front", front),
        *_progress(subject),
        _table("Waiting for a value", pd.DataFrame(waiting)),
        _table("All evaluations", evaluations),
    ]
    return "".join(parts)


def _recommendation(subject: Subject) -> str:
    if (best := subject.recommended) is None:
        return ""
    outputs = {
        name: _estimate(value, best.output_errors.get(name))
        for name, value in best.outputs.items()
        if name != subject.objective and is_number(value)
    }
    facts = {subject.objective: _estimate(best.value, best.error)}
    rows = "".join(
        f"<tr><th>{escape(name)}</th><td>{escape(str(value))}</td></tr>"
        for name, value in [*facts.items(), *(_named("x", best.trial.params) | _named("y", outputs)).items()]
    )
    return f"<p><b>The recommendation</b></p><table>{rows}</table>"


def _estimate(value: float, error: float | None) -> str:
    return estimate_text(value, error) if error else str(value)


def _named(kind: str, values: Mapping[str, object]) -> dict[str, object]:
    """As the columns of the table are."""
    return {f"{kind}.{name}": value for name, value in values.items()}


def _table(title: str, table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    shown = table.drop(columns=["evaluation", "failed", "x"], errors="ignore").dropna(axis=1, how="all")
    shown = shown.set_index("id").reset_index()
    return f"<p><b>{title}</b></p>{shown.to_html(index=False, max_rows=_ROWS, na_rep='')}"


def _progress(subject: Subject) -> Iterator[str]:
    """A chart for each objective. Its name is in the page, where no font lacks its letters."""
    done = sorted((each for each in subject.evaluations.told if each.state == "done"), key=lambda at: at.id)
    if len(done) < 2:
        return
    ids, feasible = np.array([trial.id for trial in done]), np.array([trial.feasible for trial in done])
    for place, (name, is_max) in enumerate(subject.goal.targets):
        values = [trial.outputs[str(name)] if place else trial.value for trial in done]
        picture = _chart(subject, ids, np.clip(np.array(values, float), -HUGE, HUGE), feasible, is_max)
        better = "higher" if is_max else "lower"
        title = escape(f"Progress of {name or subject.objective} ({better} is better)")
        yield f"<p><b>{title}</b></p>"
        yield f'<img alt="{title}" width="{_WIDTH}" src="data:image/png;base64,{picture}">'


def _chart(subject: Subject, ids: np.ndarray, values: np.ndarray, feasible: np.ndarray, is_max: bool) -> str:
    figure = Figure((6.4, 2.6), layout="constrained", facecolor="white")
    axes = figure.add_subplot(xlabel="evaluation")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if values.min() > 0 and values.max() > _LOG_RATIO * values.min():
        axes.set_yscale("log")
    chosen = np.isin(ids, subject.ids)
    kinds = [
        (~feasible, "infeasible", "x", _GREY),
        (feasible & ~chosen, "value", ".", _BLUE),
        (chosen, "on the front" if subject.front else "recommended", "D", _ORANGE),
    ]
    if feasible.any() and not subject.goal.noisy:  # under noise, the best reading is partly luck
        best = (np.fmax if is_max else np.fmin).accumulate(np.where(feasible, values, np.nan))
        axes.step(ids, best, where="post", color=_BLUE, label="best so far")
    for rows, label, marker, colour in kinds:
        if rows.any():
            axes.plot(ids[rows], values[rows], marker, color=colour, label=label)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(data := io.BytesIO(), format="png", dpi=140)
    return base64.b64encode(data.getvalue()).decode()
