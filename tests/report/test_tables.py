import csv
import io
import os
import re
import shutil
import subprocess

import pytest

from lowbudget.report import summaries
from lowbudget.report.content import analyse
from lowbudget.report.layout import WIDTHS, Layout
from lowbudget.report.tables import table_files
from tests.analysis.made_up import functions, noisy, series, table

NAMES = ["<b>a_b&%", "=1+1", r"[x]\input{y}$^~#--", "*é|"]


@pytest.fixture(scope="module")
def files():
    runs = [
        run
        for level, name in enumerate(NAMES)
        for run in noisy(name, -level, functions(3 if level else 2), optimizer_seconds=3.0**level)
    ]
    runs += [run for name in ("cobyla", "pso") for run in noisy(name, 0, functions(1))]
    return table_files(analyse(table(*runs)))


def test_names_are_no_formulas_in_any_csv(files):
    tables = [data.decode() for name, data in files.items() if name.endswith(".csv")]
    cells = {cell for text in tables for row in csv.reader(io.StringIO(text)) for cell in row}
    assert {"'=1+1", "<b>a_b&%"} <= cells
    assert "=1+1" not in cells


def test_names_are_text_in_latex(files):
    text = files["tables/ranking-bbob-10d.tex"].decode()
    assert r"\textless{}b\textgreater{}a\_b\&\%" in text
    assert r"{[}x]\textbackslash{}input\{y\}\$\textasciicircum{}\textasciitilde{}\#-{}-" in text


def test_the_ert_table_has_a_row_for_each_function():
    runs = table(*series("a", [{5: 0.5}, 3], "bbob/f10"), *series("a", [3]), *series("b", [{4: 1.0}]))
    text = table_files(analyse(runs))["tables/ert-dim2-bbob-10d.tex"].decode()
    assert (
        "Function & b & a \\\\\n\\midrule\nbbob/f1 & 4 (1/1) & -- \\\\\nbbob/f10 & not run & 25 (1/2)" in text
    )


def test_claims_are_written_only_if_the_runs_bear_on_them(files):
    rows = list(csv.DictReader(io.StringIO(files["tables/claims.csv"].decode())))
    assert {(row["claim"], row["answer"]) for row in rows} == {("1", "undecided"), ("5", "undecided")}
    assert "The runs cannot tell whether" in files["tables/claims.tex"].decode()
    others = table_files(analyse(table(*series("cobyla", [1, 2]), *series("random", [2, 3]))))
    assert not [name for name in others if "claims" in name]


@pytest.fixture(scope="module")
def crowded():
    names = [*NAMES, "cobyla", "pso", "turbo(batch_size=4,n_init=20,kernel=MATERN_WITH_WARPING,noise=true)"]
    names += [f"other{number}" for number in range(18)]
    runs = [
        run
        for level, name in enumerate(names)
        for run in noisy(name, -level / 4, functions(24), 2, dim=40, budget=400, optimizer_seconds=2.0**level)
    ]
    return analyse(table(*runs))


@pytest.mark.skipif(
    not shutil.which("pdflatex") and "CI" not in os.environ, reason="pdflatex is not on PATH."
)
@pytest.mark.parametrize("inches", WIDTHS.values())
def test_every_latex_table_compiles_and_fits_a_page(crowded, inches, tmp_path):
    tables = {name: data for name, data in table_files(crowded, Layout(inches)).items() if ".tex" in name}
    (tmp_path / "tables").mkdir()
    lines = [rf"\documentclass{{article}}\usepackage{{booktabs}}\textwidth={inches}in\begin{{document}}"]
    for name, data in tables.items():
        (tmp_path / name).write_bytes(data)
        lines.append(rf"\begin{{table}}\centering\caption{{A table}}\input{{{name}}}\end{{table}}\clearpage")
    (tmp_path / "all.tex").write_text("\n".join([*lines, r"\end{document}"]))
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, input=b"")
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    assert not re.findall(r"Overfull.*|Float too large.*", log)
    assert "tables/claims.tex" in tables


def test_the_parts_of_a_wide_table_hold_every_cell(crowded):
    parts = [data.decode() for name, data in table_files(crowded).items() if "ert-dim40" in name]
    assert len(parts) > 1 and f"Part 1 of {len(parts)}" in parts[0]
    rows = [line for part in parts for line in part.splitlines() if line.startswith("bbob/f")]
    assert sum(row.count(" & ") for row in rows) == 24 * 25


def test_a_share_from_fewer_seeds_says_so():
    text = table_files(analyse(table(*series("a", [0] * 3), *series("b", [0] * 2))))[
        "tables/ecdf-bbob-10d.tex"
    ]
    assert b"a & 100.0\\% \\\\" in text and b"b & 100.0\\% (2 runs) \\\\" in text


def test_every_optimizer_is_in_the_break_even_or_its_note_and_a_proven_loss_is_worse():
    runs = table(
        *noisy("quick", -3, functions(6), optimizer_seconds=1.0),
        *noisy("slow", 1, functions(6), optimizer_seconds=10.0),
        *noisy("partial", 1, functions(2), optimizer_seconds=100.0),
        *noisy("elsewhere", 1, functions(6), optimizer_seconds=50.0, source="shipped"),
    )
    found = summaries.break_even(analyse(runs).main.verdict)
    assert sorted(row[:3] for row in found.rows) == [
        ["partial", "quick", "worse"],
        ["slow", "quick", "worse"],
    ]
    assert found.note.endswith("quick, elsewhere")
