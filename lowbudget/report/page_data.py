"""All that the page's script shows, as plain values for JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.analysis import Verdict
from lowbudget.analysis.verdicts import p_in_words
from lowbudget.core.space import Array
from lowbudget.report import explanations, panels, summaries
from lowbudget.report.content import Chapter, Progress, ReportContent, StudySection, Subset, labelled
from lowbudget.report.fronts import FrontPanel, front_panels
from lowbudget.report.marks import Panel
from lowbudget.report.overview import overview

_DIGITS = 4  # of a point on a line; the tables have them all


def page_data(content: ReportContent, progress: Progress) -> Iterator[dict[str, Any]]:
    """An index, and then each suite, so that the page need unpack only the suite that it shows."""
    main = content.main
    yield {
        "looks": [(name, look._asdict()) for name, look in content.looks.items()],
        "suites": [
            {
                "name": suite.name,
                "sections": [
                    {
                        "name": section.study.budget,
                        "views": [
                            {"name": view.label, "headline": view.verdict.headline} for view in section.views
                        ],
                    }
                    for section in suite.sections
                ],
            }
            for suite in content.suites
        ],
        "start": main and [main.study.suite, main.study.budget],
    }
    yield from map(_suite, progress(content.suites))


def _suite(suite: Chapter) -> dict[str, Any]:
    return {
        "name": suite.name,
        "problems": {label: words for section in suite.sections for label, words in _problems(section)},
        "sections": [_section(section) for section in suite.sections],
        "losses": {label: _panel(panel) for label, panel in panels.loss_panels(suite).items()},
    }


def _problems(section: StudySection) -> Iterator[tuple[str, dict[str, str]]]:
    found = labelled(section.study.runs[["problem", "dim"]].drop_duplicates())
    for problem, dim, label in found.to_numpy():
        words = explanations.problem_words(problem, section.study.declaration)
        yield label, {"problem": problem, "words": f"{words}, {dim}-D"}


def _section(section: StudySection) -> dict[str, Any]:
    targets = section.targets
    scopes = panels.ecdf_panels(targets) if targets else {}
    fronts = [] if section.pooled else front_panels(section.study.runs)
    return {
        "name": section.study.budget,
        "about": explanations.of_study(section),
        "loss": panels.loss_name(section),
        "views": [_view(view, section) for view in section.views],
        "ecdf": [
            {
                "name": scope,
                "words": explanations.problem_words(scope, section.study.declaration),
                "panels": [{"dim": dim, **_panel(panel)} for dim, panel in by_dim.items()],
            }
            for scope, by_dim in scopes.items()
        ],
        "shares": targets and summaries.shares(targets, section.verdict)._asdict(),
        "ert": {label: table._asdict() for label, table in summaries.running_times(targets).items()}
        if targets
        else {},
        "convergence": {label: _panel(panel) for label, panel in panels.convergence_panels(section).items()},
        "fronts": list(map(_fronts, fronts)),
        "times": summaries.times(section)._asdict(),
    }


def _view(view: Subset, section: StudySection) -> dict[str, Any]:
    verdict, table = view.verdict, view.verdict.ranking
    order = view.optimizers
    return {
        "name": view.label,
        "dim": view.dim,
        "problems": view.problems,
        "headline": verdict.headline,
        "evidence": verdict.evidence,
        "caveats": verdict.caveats,
        "best": verdict.best,
        "measure": verdict.measure,
        "byTargets": verdict.by_targets,
        "optimizers": order,
        **{column: table[column].tolist() for column in ("score", "low", "high", "seconds")},
        "ranking": summaries.ranking(verdict)._asdict(),
        "overview": overview(view, section.study.declaration),
        "pairs": _pairs(verdict),
        "rates": {per: summaries.percent_cells(_in_order(rates, order)) for per, rates in view.rates.items()},
        "profiles": [] if section.pooled else list(map(_panel, panels.profile_panels(view.profile))),
        "profileScope": view.profile_scope and f"These charts have only {view.profile_scope}.",
        "breakEven": summaries.break_even(verdict, every_rival=True)._asdict(),
        "sensitivity": section.targets and summaries.sensitivity(section.targets, view)._asdict(),
    }


def _pairs(verdict: Verdict) -> dict[str, Any]:
    """The columns of the paired tests. `first` and `second` are places in the ranking, the higher first."""
    table, order = verdict.comparisons, pd.Index(verdict.ranking["optimizer"])
    first, second = (order.get_indexer(pd.Index(table[key])) for key in ("optimizer", "opponent"))
    rows = np.flatnonzero(first < second)
    return {
        "first": first[rows].tolist(),
        "second": second[rows].tolist(),
        **{key: table[key].to_numpy()[rows].tolist() for key in ("cases", "different", "tied")},
        **{
            key: (100 * table[key].to_numpy()[rows]).round(4).tolist()
            for key in ("difference", "low", "high")
        },
        "p": [p_in_words(p) if p >= 0 else "" for p in table["p_holm"].to_numpy()[rows].tolist()],
    }


def _in_order(rates: pd.DataFrame, order: list[str]) -> Array:
    places = list(map(rates.index.tolist().index, order))
    return rates.to_numpy()[np.ix_(places, places)]


def _panel(panel: Panel) -> dict[str, Any]:
    """Losses keep more digits unless the axis is logarithmic: they can differ in the sixth place only."""
    digits = _DIGITS if panel.log_y or not panel.band else 3 * _DIGITS
    return {
        "title": panel.title,
        "x": _rounded(panel.x),
        "optimizers": panel.optimizers,
        "y": _rounded(panel.y, digits),
        "band": panel.band and [_rounded(edge, digits) for edge in panel.band],
        "logY": panel.log_y,
        "partial": panel.partial,
    }


def _fronts(panel: FrontPanel) -> dict[str, Any]:
    return {
        "label": panel.label,
        "title": panel.title,
        "axes": panel.axes,
        "limits": list(map(float, panel.limits)),
        "points": [(name, _rounded(rows, 2 * _DIGITS)) for name, rows in panel.points.items()],
        "isWhole": panel.is_whole,
    }


def _rounded(values: Array, digits: int = _DIGITS) -> Any:
    """Lists of numbers with so many significant digits. JSON gets `null` for those that are not finite."""
    sizes = np.where(np.isfinite(values) & (values != 0), np.abs(values), 1)
    scale = 10 ** np.clip(digits - 1 - np.floor(np.log10(sizes)), 0, 22)
    return (np.round(values * scale) / scale).tolist()
