import csv
import io
import shutil
import subprocess

import pytest

from lowbudget.report.content import analyse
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
    assert "undecided & cobyla over pso in 2-D (incomplete), " in files["tables/claims.tex"].decode()
    others = table_files(analyse(table(*series("cobyla", [1, 2]), *series("random", [2, 3]))))
    assert not [name for name in others if "claims" in name]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH.")
def test_every_latex_table_compiles(files, tmp_path):
    body = b"\n\n".join(data for name, data in files.items() if name.endswith(".tex"))
    start = rb"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_bytes(start + b"\n" + body + rb"\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def test_a_share_from_fewer_seeds_says_so():
    text = table_files(analyse(table(*series("a", [0] * 3), *series("b", [0] * 2))))[
        "tables/ecdf-bbob-10d.tex"
    ]
    assert b"a & 100.0\\% \\\\" in text and b"b & 100.0\\% (2 runs) \\\\" in text
