"""`index.html`: one file with its data, its script and Plotly, which makes no request."""

import base64
import gzip
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import jinja2
import msgspec
import numpy as np
from plotly.offline import get_plotlyjs

from lowbudget.analysis.grouping import PROBLEM
from lowbudget.core.space import Array
from lowbudget.core.wording import counted
from lowbudget.report import claims, panels, summaries
from lowbudget.report.content import Chapter, Content, Section, View
from lowbudget.report.marks import Panel

_DIGITS = 4  # of a point on a line; the tables have them all


def page(content: Content, links: Mapping[str, str] | None = None) -> bytes:
    """`links` has the title of each other page of the report, by its address."""
    assets = files("lowbudget.report") / "assets"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    runs, main = content.runs, content.main
    data = {
        "looks": [(name, look._asdict()) for name, look in content.looks.items()],
        "suites": [_suite(suite) for suite in content.suites],
        "start": main and [main.study.suite, main.study.budget],
    }
    sizes = {
        "run": len(runs),
        "optimizer": runs["optimizer"].nunique(),
        "problem": len(runs[PROBLEM].drop_duplicates()),
    }
    scripts = [(assets / name).read_text("utf-8") for name in ("charts.js", "tables.js", "page.js")]
    html = environment.from_string((assets / "page.html").read_text("utf-8")).render(
        content=content,
        main=main,
        links=links or {},
        shipped=(runs["source"] == "shipped").any(),
        claims=claims.rows(content.claims),
        tally=claims.tally,
        sizes=[counted(number, noun) for noun, number in sizes.items()],
        style=(assets / "page.css").read_text("utf-8"),
        scripts=[get_plotlyjs(), *scripts] if main else [],
        data=base64.b64encode(gzip.compress(msgspec.json.encode(data), compresslevel=6, mtime=0)).decode(),
    )
    return html.encode()


def _suite(suite: Chapter) -> dict[str, Any]:
    return {
        "name": suite.name,
        "sections": [_section(section) for section in suite.sections],
        "losses": {label: _panel(panel) for label, panel in panels.loss_panels(suite).items()},
    }


def _section(section: Section) -> dict[str, Any]:
    targets = section.targets
    scopes = panels.ecdf_panels(targets) if targets else {}
    return {
        "name": section.study.budget,
        "loss": panels.loss_name(section),
        "views": [_view(view, section) for view in section.views],
        "ecdf": [
            {"name": scope, "panels": [{"dim": dim, **_panel(panel)} for dim, panel in by_dim.items()]}
            for scope, by_dim in scopes.items()
        ],
        "shares": targets and summaries.shares(targets, section.verdict)._asdict(),
        "ert": {label: table._asdict() for label, table in summaries.running_times(targets).items()}
        if targets
        else {},
        "convergence": {label: _panel(panel) for label, panel in panels.convergence_panels(section).items()},
        "times": summaries.times(section)._asdict(),
    }


def _view(view: View, section: Section) -> dict[str, Any]:
    verdict, table = view.verdict, view.verdict.ranking
    order = table["optimizer"].tolist()
    return {
        "name": view.label,
        "dim": view.dim,
        "problems": view.problems,
        "headline": verdict.headline,
        "evidence": verdict.evidence,
        "caveats": verdict.caveats,
        "best": verdict.best,
        "measure": verdict.measure,
        "optimizers": order,
        **{column: table[column].tolist() for column in ("score", "low", "high", "seconds")},
        "ranking": summaries.ranking(verdict)._asdict(),
        "rates": {
            per: [row[1:] for row in summaries.winning_rates(rates.loc[order, order]).rows]
            for per, rates in view.rates.items()
        },
        "breakEven": summaries.break_even(verdict, every_rival=True)._asdict(),
        "sensitivity": section.targets and summaries.sensitivity(section.targets, view.dim, order)._asdict(),
    }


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


def _rounded(values: Array, digits: int = _DIGITS) -> Any:
    """Lists of numbers with so many significant digits. JSON gets `null` for those that are not finite."""
    sizes = np.where(np.isfinite(values) & (values != 0), np.abs(values), 1)
    scale = 10 ** np.clip(digits - 1 - np.floor(np.log10(sizes)), 0, 22)
    return (np.round(values * scale) / scale).tolist()
