import csv
import io
import shutil
import subprocess

import pytest

from lowbudget.report.content import analyse
from lowbudget.report.tables import table_files
from tests.analysis.made_up import functions, noisy, table

NAMES = ["<b>a_b&%", "=1+1", r"[x]\input{y}$^~#--", "*é|"]


@pytest.fixture(scope="module")
def files():
    runs = [
        run
        for level, name in enumerate(NAMES)
        for run in noisy(name, -level, functions(3 if level else 2), optimizer_seconds=3.0**level)
    ]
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


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH.")
def test_every_latex_table_compiles(files, tmp_path):
    body = b"\n\n".join(data for name, data in files.items() if name.endswith(".tex"))
    start = rb"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_bytes(start + b"\n" + body + rb"\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode(errors="replace")
