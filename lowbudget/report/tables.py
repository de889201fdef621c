"""The files of `tables/`: CSV with every figure in full, and LaTeX for a paper."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

from lowbudget.analysis.runtimes import without_lone_suite
from lowbudget.report import claims, summaries
from lowbudget.report.content import Progress, ReportContent, StudySection, Subset
from lowbudget.report.latex import latex
from lowbudget.report.layout import USUAL, Layout
from lowbudget.report.summaries import Summary
from lowbudget.store.export import as_csv, with_plain_cells

_ECDF = ["optimizer", "dim", "budget", "share"]


def table_files(
    content: ReportContent, layout: Layout = USUAL, progress: Progress = iter
) -> dict[str, bytes]:
    """Each file's name and bytes."""
    parts: dict[str, list[pd.DataFrame]] = {"ecdf": []}
    files: dict[str, bytes] = {}
    for section in progress(content.sections):
        for name, table in _data(section):
            parts.setdefault(name, []).append(table)
        for name, summary in _summaries(section):
            if summary.rows:
                files |= _latex_files(f"{name}-{section.slug}", summary, section.study.title, layout)
    for suite in content.suites:
        parts.setdefault("loss", []).append(suite.losses)
    if len(content.claims):
        parts["claims"] = [content.claims]
        files |= _latex_files("claims", claims.summary(content.claims), "The paper's claims", layout)
    for name, tables in parts.items():
        filled = [table for table in tables if len(table)] or tables[:1] or [pd.DataFrame(columns=_ECDF)]
        table = pd.concat(filled, ignore_index=True)
        if name != "times":
            table = without_lone_suite(table)
        files[f"{name}.csv"] = _csv(table)
    return {f"tables/{name}": data for name, data in files.items()}


def _csv(table: pd.DataFrame) -> bytes:
    """Arrow writes the shipped study's million rows several times as fast as pandas."""
    columns = pa.Table.from_pandas(with_plain_cells(table), preserve_index=False, nthreads=1).columns
    spelled = [
        compute.if_else(each, "True", "False") if each.type == pa.bool_() else each for each in columns
    ]
    csv.write_csv(
        pa.table(spelled, list(table)), rows := io.BytesIO(), csv.WriteOptions(include_header=False)
    )
    return as_csv(table[:0]) + rows.getvalue()


def _data(section: StudySection) -> Iterator[tuple[str, pd.DataFrame]]:
    parts: dict[str, dict[str, pd.DataFrame]] = {}
    for view in section.views:
        for name, table in _of_view(view):
            parts.setdefault(name, {})[view.label] = pd.DataFrame(table)
    for name, tables in parts.items():
        table = pd.concat(tables.values(), ignore_index=True)
        table.insert(0, "part", pd.Index(list(tables)).repeat(list(map(len, tables.values()))))
        table.insert(0, "study", section.study.title)
        yield name, table
    yield "times", section.times
    if targets := section.targets:
        ends = summaries.heights(targets.ecdf)
        yield "ecdf", ends[[*_ECDF, "suite"]]
        yield "ecdf_curves", targets.ecdf
        yield "ecdf_by_group", summaries.heights(targets.curves["group"])
        by_function = summaries.heights(targets.curves["problem"])
        yield "ecdf_by_function", by_function.drop(columns=["functions", "complete"])
        yield "sensitivity", ends.drop(columns="share").merge(targets.sensitivity)
        yield "ert", targets.ert


def _of_view(view: Subset) -> Iterator[tuple[str, Any]]:
    """Tables, or their columns by name."""
    yield "ranking", view.verdict.ranking
    yield "comparisons", view.verdict.comparisons
    yield "break_even", view.verdict.break_even
    names = view.rates["run"].index
    first, second = np.indices((len(names),) * 2).reshape(2, -1)
    rates = {
        f"per_{per}": each.reindex(names, columns=names).to_numpy().ravel()
        for per, each in view.rates.items()
    }
    yield "winning_rates", {"optimizer": names[first], "opponent": names[second], **rates}
    problems, _, scores, complete, _ = view.by_problem
    known = row, column = np.nonzero(~np.isnan(scores))
    keys = {"problem": np.array(problems)[row], "optimizer": np.array(view.optimizers)[column]}
    yield "by_problem", {**keys, "score": scores[known], "complete": complete[known]}
    if view.profile is not None:
        yield "data_profiles", view.profile


def _summaries(section: StudySection) -> Iterator[tuple[str, Summary]]:
    yield "ranking", summaries.ranking(section.verdict)
    yield "winning-rates", summaries.winning_rates(section.views[0].rates["run"])
    yield "break-even", summaries.break_even(section.verdict)
    yield "times", summaries.times(section)
    if not section.pooled and (profile := section.views[0].profile) is not None:
        yield "data-profile", summaries.solved(profile, section.views[0])
    if section.targets:
        order = section.verdict.ranking["optimizer"]
        yield "ecdf", summaries.shares(section.targets, section.verdict)
        yield "sensitivity", summaries.sensitivity(section.targets, section.views[0])
        for dim, table in summaries.running_times_by_dimension(section.targets, order).items():
            yield "ert" + f"-dim{dim}" * bool(dim), table


def _latex_files(name: str, summary: Summary, title: str, layout: Layout) -> dict[str, bytes]:
    return {
        f"{name}{f'-part{number}' * (number > 1)}.tex": text.encode()
        for number, text in enumerate(latex(summary, title, layout.width), start=1)
    }
