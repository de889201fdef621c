"""Which figures a report has, and drawing them on all cores."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from lowbudget.analysis.runtimes import UNGROUPED
from lowbudget.report import panels
from lowbudget.report.charts import (
    CostChart,
    FrontChart,
    LineChart,
    Matrix,
    Ranking,
    Scores,
    panels_per_figure,
)
from lowbudget.report.content import Chapter, ReportContent, StudySection
from lowbudget.report.drawing import Drawable, save
from lowbudget.report.fronts import front_panels
from lowbudget.report.layout import USUAL, Layout
from lowbudget.report.marks import Look, Panel

PROFILE_AXES = ("evaluations / (dimension + 1)", "share of problems solved", "")
ECDF_AXES = ("evaluations / dimension", "share of targets reached", ", with 95% interval")
"""The label of the x axis, that of the y axis, and what bands add to it."""

_MAX_PROCESSES = 61  # on Windows
_Paged = TypeVar("_Paged", LineChart, FrontChart)
_FIGURES_FOR_A_PROCESS = 5  # starting one costs about as much as drawing so many


def charts(content: ReportContent, layout: Layout = USUAL) -> dict[str, Drawable]:
    """Each figure, by its path without a suffix."""
    looks = content.looks
    found = [chart for section in content.sections for chart in _of_section(section, looks, layout)]
    found += [chart for suite in content.suites for chart in _of_suite(suite, looks, layout)]
    return {f"figures/{name}": chart for name, chart in found}


def draw(figures: dict[str, Drawable], folder: Path, workers: int) -> Iterator[None]:
    """Yields as each one is saved."""
    paths = [folder / name for name in figures]
    if (workers := min(workers, len(figures) // _FIGURES_FOR_A_PROCESS)) < 2:
        yield from map(save, figures.values(), paths)
        return
    pool = ProcessPoolExecutor(min(workers, _MAX_PROCESSES), multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(save, figures.values(), paths)
    finally:
        pool.shutdown(cancel_futures=True)


def convergence_axes(section: StudySection) -> tuple[str, str, str]:
    return "evaluations", f"best {panels.loss_name(section)} so far: median", " and quartiles"


def loss_axes(suite: Chapter) -> tuple[str, str, str]:
    first = suite.sections[0]
    known = first.has_optima
    mean = "geometric mean" if known.all() else "mean (geometric for a regret)" if known.any() else "mean"
    return "budget", f"{panels.loss_name(first)}: {mean}", " and 95% interval"


def scores(section: StudySection, looks: dict[str, Look]) -> Scores | None:
    """Of the ranked optimizers. The others' scores are of other problems, and would mislead."""
    table = section.verdict.ranking
    if len(table) < 2 or table["score"].isna().all():
        return None
    ranked = table.dropna(subset="rank")
    columns = (ranked[column].to_numpy() for column in ("score", "low", "high", "seconds"))
    partial = tuple(ranked["optimizer"][~ranked["complete"]])
    own = {name: looks[name] for name in ranked["optimizer"]}
    return Scores(
        section.verdict.measure, own, partial, table["optimizer"].drop(ranked.index).tolist(), *columns
    )


def matrix(section: StudySection, per: str, layout: Layout) -> Matrix:
    rates = section.views[0].rates[per]
    return Matrix(section.title, per, list(rates.index), rates.to_numpy(), layout)


def _of_section(
    section: StudySection, looks: dict[str, Look], layout: Layout
) -> Iterator[tuple[str, Drawable]]:
    slug, study = section.slug, section.study
    own = {name: looks[name] for name in section.views[0].optimizers}
    if section.targets:
        scopes = panels.ecdf_panels(section.targets, study.runs if layout.bands else None)
        for name, curves in _ecdfs(section, scopes):
            yield from _in_pages(name, LineChart(study.title, curves, *ECDF_AXES, own, layout))
    else:
        curves, axes = list(panels.convergence_panels(section).values()), convergence_axes(section)
        yield from _in_pages(f"convergence-{slug}", LineChart(study.title, curves, *axes, own, layout))
    if not section.pooled and (profiles := panels.profile_panels(section.views[0].profile)):
        scope = section.views[0].profile_scope
        title = f"{study.title}, {scope}" if scope else section.title
        yield from _in_pages(f"data-profile-{slug}", LineChart(title, profiles, *PROFILE_AXES, own, layout))
    if not section.pooled:
        fronts = front_panels(study.runs)
        yield from _in_pages(f"fronts-{slug}", FrontChart(study.title, fronts, own, layout))
    if ranked := scores(section, own):
        yield f"ranking-{slug}", Ranking(section.title, ranked, layout)
        if (ranked.seconds > 0).any():
            yield f"cost-{slug}", CostChart(section.title, ranked, layout)
        yield f"winning-rates-{slug}", matrix(section, "run", layout)
        yield f"winning-rates-per-problem-{slug}", matrix(section, "problem", layout)


def _ecdfs(section: StudySection, scopes: dict[str, dict[int, Panel]]) -> Iterator[tuple[str, list[Panel]]]:
    whole = scopes.pop(panels.ALL_FUNCTIONS)
    yield f"ecdf-{section.slug}", list(whole.values())
    groups = [scopes.pop(name) for name in (*section.study.declaration.groups, UNGROUPED) if name in scopes]
    for kind, parts in (("groups", groups), ("functions", list(scopes.values()))):
        for dim in whole:
            if len(chosen := [part[dim] for part in parts if dim in part]) > 1:
                yield f"ecdf-{kind}-{section.slug}" + f"-dim{dim}" * bool(dim), chosen


def _of_suite(suite: Chapter, looks: dict[str, Look], layout: Layout) -> Iterator[tuple[str, Drawable]]:
    curves = [panel for panel in panels.loss_panels(suite).values() if len(panel.x) > 1]
    own = {name: looks[name] for part in suite.sections[::-1] for name in part.views[0].optimizers}
    yield from _in_pages(f"loss-{suite.slug}", LineChart(suite.name, curves, *loss_axes(suite), own, layout))


def _in_pages(name: str, chart: _Paged) -> Iterator[tuple[str, Drawable]]:
    size = panels_per_figure(chart.layout)
    for number, start in enumerate(range(0, len(chart.panels), size), start=1):
        some = chart.panels[start : start + size]
        present = {optimizer for panel in some for optimizer in panel.optimizers}
        own = {optimizer: look for optimizer, look in chart.looks.items() if optimizer in present}
        suffix = f"-page{number}" * (len(chart.panels) > size)
        yield name + suffix, replace(chart, panels=some, looks=own)
