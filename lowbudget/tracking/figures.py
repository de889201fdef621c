"""The figures for which W&B has no chart of its own: none of its charts draws intervals or a matrix."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.analysis import Verdict
from lowbudget.tracking.messages import Figure

_BLUE, _ORANGE = "#0b64a3", "#c4520a"

Public = Callable[[str], str]


def ranking(verdict: Verdict, title: str, public: Public) -> Figure:
    table = verdict.ranking
    names = _labels(table, public)
    trace = _dots(table, "x") | {"y": list(range(len(names)))}
    note = "" if table["complete"].all() else "<br>* not run on all problems"
    axes = {"xaxis": _score_axis(verdict, note), "yaxis": _name_axis(names) | {"autorange": "reversed"}}
    return _figure("Ranking", title, trace, axes)


def cost(verdict: Verdict, title: str, public: Public) -> Figure:
    table = verdict.ranking[verdict.ranking["seconds"] > 0]
    trace = _dots(table, "y") | {
        "x": table["seconds"].tolist(),
        "mode": "markers+text",
        "text": [f" {name}" for name in _labels(table, public)],
        "textposition": [("top right", "bottom right")[row % 2] for row in range(len(table))],
        "cliponaxis": False,
    }
    seconds = {
        "type": "log",
        "title": {"text": "thinking time per run"},
        "tickformat": "~s",
        "ticksuffix": "s",
    }
    return _figure("Cost", title, trace, {"xaxis": seconds, "yaxis": _score_axis(verdict)})


def winning_rates(rates: pd.DataFrame, title: str, public: Public) -> Figure:
    axis = _name_axis([_plain(public(name)) for name in rates.index]) | {"showgrid": False}
    percent = 100 * rates.mask(np.eye(len(rates), dtype=bool))
    trace = {
        "type": "heatmap",
        "z": [_numbers(row) for row in percent.to_numpy()],
        "text": [["" if np.isnan(rate) else f"{rate:.0f}" for rate in row] for row in percent.to_numpy()],
        "texttemplate": "%{text}",
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, _ORANGE], [0.5, "#f4f4f4"], [1, _BLUE]],
        "showscale": False,
    }
    axes = {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}}
    return _figure("How often the row beats the column (%)", title, trace, axes)


def _dots(table: pd.DataFrame, axis: str) -> dict[str, Any]:
    score = table["score"]
    arms = {"array": _numbers(table["high"] - score), "arrayminus": _numbers(score - table["low"])}
    return {
        "type": "scatter",
        "mode": "markers",
        "marker": {"color": _BLUE, "size": 9},
        axis: _numbers(score),
        f"error_{axis}": arms | {"symmetric": False, "color": _BLUE, "width": 0},
    }


def _score_axis(verdict: Verdict, note: str = "") -> dict[str, Any]:
    return {"title": {"text": f"{verdict.measure}, with 95% interval{note}"}, "tickformat": ".1~%"}


def _name_axis(names: list[str]) -> dict[str, Any]:
    return {"tickvals": list(range(len(names))), "ticktext": names, "automargin": True, "zeroline": False}


def _figure(what: str, study: str, trace: dict[str, Any], axes: dict[str, Any]) -> Figure:
    title = {"text": f"{what}<br>{_plain(study)}", "font": {"size": 14}}
    return Figure(f"{what}: {study}", trace, axes | {"title": title})


def _labels(table: pd.DataFrame, public: Public) -> list[str]:
    rows = zip(table["optimizer"], table["complete"], strict=True)
    return [_plain(public(name)) + "*" * (not complete) for name, complete in rows]


def _plain(text: str) -> str:
    """Plotly reads tags, and formulas between dollar signs."""
    return escape(text, quote=False).replace("$", "&#36;")


def _numbers(values: Any) -> list[float | None]:
    return [None if np.isnan(value) else float(value) for value in values]
