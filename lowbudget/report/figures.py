"""Which figures a report has, and drawing them on all cores."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from lowbudget.analysis.runtimes import UNGROUPED
from lowbudget.report import panels
from lowbudget.report.content import Chapter, Content, Section
from lowbudget.report.drawing import FORMATS, Chart, Cost, Lines, Matrix, Ranking, Scores, save
from lowbudget.report.marks import Look, Panel

_PANELS_PER_FIGURE = 24
_ECDF_AXES = ("evaluations / dimension", "share of targets reached", "")


def charts(content: Content) -> dict[str, Chart]:
    """Each figure, by its path without a suffix."""
    looks = content.looks
    found = [chart for section in content.sections for chart in _of_section(section, looks)]
    found += [chart for suite in content.suites for chart in _of_suite(suite, looks)]
    return {f"figures/{name}": chart for name, chart in found}


def file_names(figures: dict[str, Chart]) -> list[str]:
    return [f"{name}.{suffix}" for name in figures for suffix in FORMATS]


def draw(figures: dict[str, Chart], folder: Path, workers: int) -> None:
    paths = [folder / name for name in figures]
    if min(workers, len(figures) // 3) < 2:  # starting a process costs as much as a few figures
        for chart, path in zip(figures.values(), paths, strict=True):
            save(chart, path)
        return
    with ProcessPoolExecutor(min(workers, len(figures) // 3), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(save, figures.values(), paths))


def _of_section(section: Section, looks: dict[str, Look]) -> Iterator[tuple[str, Chart]]:
    table, slug, title = section.verdict.ranking, section.slug, section.title
    own = {name: looks[name] for name in table["optimizer"]}
    if section.targets:
        yield from _ecdfs(section, panels.ecdf_panels(section.targets), own)
    else:
        axes = ("evaluations", f"best {panels.loss_name(section)} so far: median", " and quartiles")
        curves = list(panels.convergence_panels(section).values())
        yield from _in_pages(f"convergence-{slug}", section.study.title, curves, axes, own)
    if len(table) > 1 and table["score"].notna().any():
        ranked = table.dropna(subset="rank")  # the others' scores are of other problems, and would mislead
        columns = (ranked[column].to_numpy() for column in ("score", "low", "high", "seconds"))
        partial = tuple(ranked["optimizer"][~ranked["complete"]])
        scores = Scores(
            section.verdict.measure, {name: own[name] for name in ranked["optimizer"]}, partial, *columns
        )
        yield f"ranking-{slug}", Ranking(title, scores)
        if (ranked["seconds"] > 0).any():
            yield f"cost-{slug}", Cost(title, scores)
        for per, rates in section.views[0].rates.items():
            name = f"winning-rates-{slug}" if per == "run" else f"winning-rates-per-problem-{slug}"
            yield name, Matrix(title, per, list(rates.index), rates.to_numpy())


def _ecdfs(
    section: Section, scopes: dict[str, dict[int, Panel]], looks: dict[str, Look]
) -> Iterator[tuple[str, Chart]]:
    title, whole = section.study.title, scopes.pop(panels.ALL_FUNCTIONS)
    yield from _in_pages(f"ecdf-{section.slug}", title, list(whole.values()), _ECDF_AXES, looks)
    groups = [scopes.pop(name) for name in (*section.study.declaration.groups, UNGROUPED) if name in scopes]
    for kind, parts in (("groups", groups), ("functions", list(scopes.values()))):
        for dim in whole:
            if len(chosen := [part[dim] for part in parts if dim in part]) > 1:
                yield from _in_pages(f"ecdf-{kind}-{section.slug}-dim{dim}", title, chosen, _ECDF_AXES, looks)


def _of_suite(suite: Chapter, looks: dict[str, Look]) -> Iterator[tuple[str, Chart]]:
    first = suite.sections[0]
    mean = "geometric mean" if first.targets else "mean"
    spread = " and 95% interval" if suite.losses["low"].notna().any() else ""
    axes = ("budget", f"{panels.loss_name(first)}: {mean}", spread)
    curves = [panel for panel in panels.loss_panels(suite).values() if len(panel.x) > 1]
    own = {name: looks[name] for part in suite.sections[::-1] for name in part.verdict.ranking["optimizer"]}
    yield from _in_pages(f"loss-{suite.slug}", suite.name, curves, axes, own)


def _in_pages(
    name: str, title: str, chosen: Sequence[Panel], axes: tuple[str, str, str], looks: dict[str, Look]
) -> Iterator[tuple[str, Chart]]:
    for number, start in enumerate(range(0, len(chosen), _PANELS_PER_FIGURE), start=1):
        some = chosen[start : start + _PANELS_PER_FIGURE]
        present = {optimizer for panel in some for optimizer in panel.optimizers}
        own = {optimizer: look for optimizer, look in looks.items() if optimizer in present}
        yield name if len(some) == len(chosen) else f"{name}-page{number}", Lines(title, some, *axes, own)
