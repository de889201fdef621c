"""Several objectives, and `seconds`, on the command line."""

import re
from pathlib import Path

import moocore
import numpy as np
import pandas as pd
import pytest

import lowbudget
from lowbudget.store.index import Index
from lowbudget.store.privacy import Names
from lowbudget.store.runs import Store
from lowbudget.tracking.comparison import Comparison
from lowbudget.tracking.runs import content_of

BOTH = "'problem.objective={gain:max,power:min}'"
READINGS = [(10, 1), (20, 2), (20, 2), (15, 3), (30, 5), ("failed", ""), (99, 0.5), (30, 6), (5, 1), (40, 8)]


def ids_shown(text):
    return sorted(map(int, re.findall(r"^(\d+) ", text.partition("The front")[2], re.MULTILINE)))


def fronts_everywhere(said):
    """The ids in `status`, `load`, `trace`, `export`, the page, its table and W&B."""
    found = [ids_shown(said("status"))]
    said("export table=evaluations out=all.csv"), said("report")
    run = lowbudget.load().iloc[0]
    contents = Index.of(Store.existing("outputs")).contents([run.run_id])
    table = content_of(contents.result(run.run_id), Names([], contents)).media["front"]
    page = Path("outputs/report/index.html").read_text()
    found += [[each["id"] for each in run.front], [row[0] for row in table[1]]]
    found += [each.evaluation[each.front] for each in (lowbudget.trace(run.run_id), pd.read_csv("all.csv"))]
    found += [
        pd.read_csv("outputs/report/tables/front.csv")["id"],
        re.findall(r'<option value="(\d+)">', page),
    ]
    assert "recommended" not in page.partition("<body")[2].lower()
    return [sorted(map(int, each)) for each in found]


def test_a_sheet_gives_the_same_front_everywhere(said):
    problem = f"problem=manual 'problem.variables={{a:[0,1]}}' {BOTH} 'problem.constraints=[heat<=1]'"
    said(f"ask {problem} optimizer=random n=10 out=round.csv")
    sheet = pd.read_csv("round.csv")
    sheet[["gain", "power"]], sheet["heat"] = READINGS, [2 * (gain == 99) for gain, _ in READINGS]
    sheet.to_csv("round.csv", index=False)
    assert [ids_shown(said("tell file=round.csv")), *fronts_everywhere(said)] == [[1, 2, 3, 5, 10]] * 8


def test_under_noise_the_front_is_the_same_everywhere(said):
    Path("amp.py").write_text(
        "import random\ndef f(a):\n    return {'gain': a + random.gauss(0, 0.2), 'power': a * a}\n"
    )
    problem = f"problem=function problem.target=amp.py:f 'problem.variables={{a:[0,1]}}' {BOTH}"
    shown = said(f"{problem} problem.noisy=true optimizer=random budget=20 wandb=off")
    assert "±" in shown and len(ids_shown(shown)) > 1
    assert fronts_everywhere(said) == [ids_shown(shown)] * 7


def test_runs_are_compared_by_hypervolume_at_one_point(said):
    Path("amp.py").write_text("def f(a, b):\n    return {'gain': a - b, 'power': a * a + b}\n")
    problem = f"problem=function problem.target=amp.py:f 'problem.variables={{a:[0,1],b:[0,1]}}' {BOTH}"
    shown = said(f"{problem} 'problem.constraints=[power<=0.9]' optimizer=random,scout budget=8 wandb=off")
    runs = lowbudget.load()
    fronts = [np.array([[-each["y"]["gain"], each["y"]["power"]] for each in run]) for run in runs.front]
    gains = np.vstack(fronts)[:, 0]
    point = [gains.max() + 0.1 * np.ptp(gains), 0.9]
    assert runs.hypervolume.tolist() == pytest.approx(
        [moocore.hypervolume(each, ref=point) for each in fronts]
    )
    assert runs.loss.tolist() == (-runs.hypervolume).tolist() == [each[-1] for each in runs.improved_to]
    assert "median hypervolume" in shown and f"{runs.hypervolume[0]:.4g}" in shown
    assert runs.best.isna().all()
    contents = Index.of(Store.existing("outputs")).contents(runs.run_id)
    compared = Comparison("", list(contents.records.values()), Names([], contents)).tables["runs"]
    assert [row[compared.columns.index("hypervolume")] for row in compared[1]] == runs.hypervolume.tolist()


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("problem.maximize=true", "leave out maximize"),
        ("problem.optimum=1", "no best value"),
        ("optimizer=cobyla", "scout"),
    ],
)
def test_what_does_not_go_with_several_objectives_is_refused(said, key, cause):
    assert cause in said(f"problem=command problem.command=true problem.dim=1 {BOTH} {key} wandb=off", 2)


def test_a_program_that_is_only_timed_need_print_nothing(said):
    problem = "problem=command 'problem.command=sleep {t}' 'problem.variables={t:choice(0,0.2)}'"
    said(f"{problem} problem.objective=seconds budget=4 wandb=off")
    run = lowbudget.load().iloc[0]
    assert (run.x, run.failed_evaluations, run.evaluations) == ([0], 0, 4)
