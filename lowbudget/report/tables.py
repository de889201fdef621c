"""The files of `tables/`: CSV with every figure in full, and LaTeX for a paper."""

import re
from collections.abc import Iterator

import pandas as pd

from lowbudget.analysis.runtimes import without_lone_suite
from lowbudget.report import claims, summaries
from lowbudget.report.content import Content, Section
from lowbudget.report.summaries import Summary
from lowbudget.store.export import as_csv

_ECDF = ["optimizer", "dim", "budget", "share"]
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "·": r"\textperiodcentered{}",
        "†": r"\textsuperscript{\dag}",
        "‡": r"\textsuperscript{\ddag}",
    }
)


def table_files(content: Content) -> dict[str, bytes]:
    """Each file's name and bytes."""
    parts: dict[str, list[pd.DataFrame]] = {"ecdf": []}
    files = {}
    for section in content.sections:
        for name, table in _data(section):
            parts.setdefault(name, []).append(table)
        for name, summary in _summaries(section):
            if summary.rows:
                files[f"{name}-{section.slug}.tex"] = latex(summary, section.study.title).encode()
    for suite in content.suites:
        parts.setdefault("loss", []).append(suite.losses)
    if len(content.claims):
        parts["claims"] = [content.claims]
        files["claims.tex"] = latex(claims.summary(content.claims), "The paper's claims").encode()
    for name, tables in parts.items():
        filled = [table for table in tables if len(table)] or tables[:1] or [pd.DataFrame(columns=_ECDF)]
        table = pd.concat(filled, ignore_index=True)
        if name != "times":
            table = without_lone_suite(table)
        files[f"{name}.csv"] = as_csv(table)
    return {f"tables/{name}": data for name, data in files.items()}


def _data(section: Section) -> Iterator[tuple[str, pd.DataFrame]]:
    for view in section.views:
        rates = pd.DataFrame({f"per_{per}": table.stack() for per, table in view.rates.items()})
        tables = {
            "ranking": view.verdict.ranking,
            "comparisons": view.verdict.comparisons,
            "break_even": view.verdict.break_even,
            "winning_rates": rates.reset_index(),
            "by_problem": view.by_problem.drop(columns="label"),
        }
        for name, table in tables.items():
            yield name, table.assign(study=section.study.title, part=view.label)[["study", "part", *table]]
    yield "times", section.times
    if targets := section.targets:
        ends = summaries.heights(targets.ecdf)
        yield "ecdf", ends[[*_ECDF, "suite"]]
        yield "ecdf_curves", targets.ecdf
        yield "ecdf_by_group", summaries.heights(targets.by_group)
        yield (
            "ecdf_by_function",
            summaries.heights(targets.by_function).drop(columns=["functions", "complete"]),
        )
        yield "sensitivity", ends.drop(columns="share").merge(targets.sensitivity)
        yield "ert", targets.ert


def _summaries(section: Section) -> Iterator[tuple[str, Summary]]:
    yield "ranking", summaries.ranking(section.verdict)
    yield "winning-rates", summaries.winning_rates(section.views[0].rates["run"])
    yield "break-even", summaries.break_even(section.verdict)
    yield "times", summaries.times(section)
    if section.targets:
        order = section.verdict.ranking["optimizer"]
        yield "ecdf", summaries.shares(section.targets, section.verdict)
        yield "sensitivity", summaries.sensitivity(section.targets, None, order)
        for dim, table in summaries.running_times_by_dimension(section.targets, order).items():
            yield f"ert-dim{dim}", table


def latex(summary: Summary, title: str) -> str:
    """A `tabular` for `\\input`. It needs only the booktabs package."""
    columns = len(summary.headers)
    lines = [
        f"% {' '.join(title.split())}",
        rf"\begin{{tabular}}{{{'l' * summary.text_columns}{'r' * (columns - summary.text_columns)}}}",
        r"\toprule",
        _latex_row(summary.headers),
        r"\midrule",
        *map(_latex_row, summary.rows),
        r"\bottomrule",
    ]
    if summary.note:
        lines.append(rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {_latex_text(summary.note)}}} \\")
    return "\n".join([*lines, r"\end{tabular}", ""])


def _latex_row(cells: list[str]) -> str:
    return " & ".join(map(_latex_text, cells)) + r" \\"


def _latex_text(text: str) -> str:
    if re.fullmatch(r"[+-]\d+\.\d", text):
        return f"${text}$"
    return re.sub(r"-(?=-)", "-{}", text.translate(_LATEX)).replace(summaries.NOTHING, "--")
