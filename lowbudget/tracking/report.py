"""The project's W&B Report. Importing this is harmless, but `save` connects even in offline mode."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import wandb
from wandb_workspaces.reports import v2 as wr

from lowbudget.tracking.messages import Figure, Lines, Matchup, Media, Outline, Project

_TITLE = "lowbudget results"
_WIDTH, _HEIGHT = 24, 9  # of a grid and of a panel, in W&B's units


def save(project: Project, outline: Outline, known_id: str | None) -> tuple[str, str]:
    """Create the Report or update it. Returns its id and its address."""
    report = wr.Report(
        project=project.name,
        entity=str(project.entity),
        title=_TITLE,
        description=outline.description,
        blocks=list(_blocks(outline)),
        width="fluid",
    )
    report.id = _existing_id(project, known_id) or ""
    report.save()
    return report.id, quote(report.url, safe=":/=")


def _existing_id(project: Project, known_id: str | None) -> str | None:
    """The server's list knows of a Report that was deleted, or saved just before a kill."""
    try:
        reports = list(wandb.Api().reports(project.path))
    except ValueError:  # the server does not list this project
        return known_id
    ours = [report.id for report in reports if report.display_name == _TITLE]
    return known_id if known_id in ours else next(iter(ours), None)


def _blocks(outline: Outline) -> Iterator[Any]:
    comparison = [outline.comparison_id]
    for section in outline.sections:
        yield wr.H1(section.title)
        yield wr.H2(section.headline)
        yield from map(wr.P, section.sentences)
        if section.media:
            yield _grid("Comparison", comparison, [_panel(key, item) for key, item in section.media.items()])
    yield wr.H1("Tables: ranking, cost and runs")
    tables = [wr.WeavePanelSummaryTable(table_name=key) for key in outline.tables]
    yield _grid("Comparison", comparison, tables, columns=1)
    if outline.cells:
        yield wr.H1("Curves, grouped by optimizer")
        yield wr.P("The median and the range of the runs. A run counts only where it has a value.")
    for cell in outline.cells:
        yield _grid(cell.title, cell.run_ids, [_grouped_curves(cell)], columns=1)


def _grid(name: str, run_ids: list[str], panels: list[Any], columns: int = 2) -> Any:
    """Runs are chosen by id, since the project may also hold other versions and other people's runs."""
    width = _WIDTH // columns
    for number, panel in enumerate(panels):
        row, column = divmod(number, columns)
        panel.layout = wr.Layout(x=column * width, y=row * _HEIGHT, w=width, h=_HEIGHT)
    runs = wr.Runset(name=name, filters=f"Metric('ID') in {run_ids!r}")
    return wr.PanelGrid(runsets=[runs], panels=panels, hide_run_sets=True)


def _panel(key: str, item: Media) -> Any:
    match item:
        case Lines(title, _, x, y):
            return wr.CustomChart(
                query={"summaryTable": {"tableKey": f"{key}_table"}},
                chart_name="wandb/line/v0",
                chart_fields={"x": x, "y": y, "stroke": "optimizer"},
                chart_strings={"title": title},
            )
        case Figure():
            return wr.MediaBrowser(media_keys=[key], num_columns=1)
    return wr.WeavePanelSummaryTable(table_name=key)


def _grouped_curves(cell: Matchup) -> Any:
    return wr.LinePlot(
        title=cell.title,
        x="evaluations",
        y=[cell.metric],
        log_x=True,
        log_y=cell.metric == "regret",
        groupby="optimizer",
        aggregate=True,
        groupby_aggfunc="median",
        groupby_rangefunc="minmax",
        max_runs_to_show=len(cell.run_ids),
    )
