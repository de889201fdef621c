"""`problem.suite` and `problem.optimum`."""

from pathlib import Path

import pytest

import lowbudget
from lowbudget import analysis

MODEL = """
def f(x):
    with open("calls", "a") as calls:
        calls.write("x")
    return {"gain": 7 - x[0] ** 2, "size": x[0]}
"""
PROBLEM = "problem=function problem.target=m.py:f problem.bounds=[[-2,2]] wandb=off budget=12"
SWEEP = (
    f"-m {PROBLEM} optimizer=random seed=0,1 problem.objective=gain problem.maximize=true "
    "problem.constraints=[size<=-0.2]"
)
SCORES = ["suite", "loss", "regret", "improved_at", "improved_to"]


def test_stored_runs_take_on_a_suite_and_an_optimum_as_if_they_had_been_made_with_them(said):
    Path("m.py").write_text(MODEL)
    said(SWEEP)
    plain = lowbudget.load()
    assert "better than problem.optimum=5" in " ".join(said(f"{SWEEP} problem.optimum=5").split())
    stated = f"{SWEEP} problem.suite=lab problem.optimum=6.96"
    assert "2 stored runs" in said(stated) and "stored runs" not in said(stated)
    runs = lowbudget.load()
    assert len(Path("calls").read_text()) == 24 + 3  # each later command checks the function
    assert runs["regret"].tolist() == (6.96 - plain["best"]).tolist()
    assert [(study.suite, study.by_targets) for study in analysis.studies(runs)] == [("lab", True)]
    said(f"{stated} store=fresh")
    assert lowbudget.load("fresh")[SCORES].equals(runs[SCORES])
    said(SWEEP)
    assert lowbudget.load()[SCORES].equals(plain[SCORES])


@pytest.mark.parametrize("key", ["problem.suite=BBOB", "problem.optimum=nan", "problem.optimum=low"])
def test_a_wrong_suite_or_optimum_is_refused(said, key):
    Path("m.py").write_text(MODEL)
    assert key.partition("=")[0] in said(f"{PROBLEM} {key}", status=2)
