import os
import subprocess
import sys
from pathlib import Path

import pytest

import lowbudget
from lowbudget import analysis
from lowbudget.main import main
from tests.sweeping import write


def test_the_command_prints_the_table_of_the_function_and_writes_nothing(cli, tmp_path):
    printed, table = cli("advise", "problem.dim=8", "budget=100").stdout, lowbudget.advise(8, 100)
    rows = [line.split()[:2] for line in printed.splitlines()]
    assert len(table) == 5 and all([row.optimizer, f"{row.score:.1%}"] in rows for row in table.itertuples())
    assert "BBOB in 5-D at 50 evaluations" in printed and "BBOB in 10-D at 100 evaluations" in printed
    assert table["ours"][0] and "tuned on these benchmarks" in printed
    assert "outside" not in printed and not table["outside"].any()
    assert not list(tmp_path.iterdir())


def test_on_a_shipped_case_the_scores_are_those_of_the_report():
    shares = analysis.shares(
        lowbudget.reference().query("dim == 5 and budget == 50 and suite == 'bbob' and seed < 1000")
    )
    table = lowbudget.advise(5, "10d", top=99).query("runs == 360").merge(shares)
    assert len(table) > 15 and table["score"].tolist() == pytest.approx(table["share"].tolist())


def test_cheap_evaluations_favour_fast_thinkers():
    dear, cheap = (lowbudget.advise(8, 100, eval_seconds=seconds) for seconds in (60, 1e-5))
    assert dear["optimizer"].tolist() == lowbudget.advise(8, 100)["optimizer"].tolist()
    assert cheap["seconds"][0] < dear["seconds"][0] / 10
    assert not any("tuned" in caveat for caveat in cheap.attrs["caveats"])


def test_a_lead_that_may_be_luck_is_told_and_a_clear_one_is_not():
    close, clear = lowbudget.advise(75, 50, kind="policy"), lowbudget.advise(5, 50)
    assert close["high"][1] > close["score"][0] and clear["high"][1] < clear["score"][0]
    assert f"within the interval of {close['optimizer'][1]}" in close.attrs["caveats"][0]
    assert not any("luck" in caveat for caveat in clear.attrs["caveats"])


def test_a_question_outside_the_evidence_is_answered_with_a_warning():
    table = lowbudget.advise(1, 20, top=99)
    assert table["outside"].all() and "outside the evidence" in table.attrs["caveats"][0]
    assert "bobyqa" in set(table["optimizer"]) and not {"newuoa", "centre"} & set(table["optimizer"])


@pytest.mark.parametrize(("kind", "dim"), [("bounded", 3), ("policy", 28)])
def test_the_next_command_runs(kind, dim, tmp_path):
    write(tmp_path, "simulate", "#!/bin/sh\necho $3")
    advised = lowbudget.advise(dim, 25, kind=kind, eval_seconds=0.01).iloc[0]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    command = ["bash", "-c", f"{advised.command} wandb=off"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    runs = lowbudget.load(tmp_path / "outputs")
    assert runs[["optimizer", "dim", "evaluations"]].to_numpy().tolist() == [[advised.optimizer, dim, 25]]


@pytest.mark.parametrize(
    ("keys", "evidence", "command"),
    [
        (
            "problem.variables={a:log(1e-3,1),c:choice(x,y)}",
            "Model tuning with",
            "./simulate 'problem.variables={a:log(1e-3,1),c:choice(x,y)}' budget=48",
        ),
        ("problem.dim=5 problem.constraints=[g<=1]", "Constrained in 5-D", "<=1]' problem.objective=loss b"),
        (
            "problem.dim=5 problem.objective={a:min,b:max}",
            "Several objectives with",
            "{a:min,b:max}' budget=48",
        ),
        ("problem.dim=5 parallel=4", "BBOB in 5-D at 48 evaluations in rounds of 8", "parallel=4 budget=48"),
        (
            "problem=command problem.command=./x problem.dim=5",
            "YABBOB in 5-D",
            "=./x problem.dim=5 budget=48",
        ),
    ],
)
def test_a_problem_is_answered_from_its_suite_with_its_own_command(keys, evidence, command, capsys):
    assert main(["advise", *keys.split(), "budget=48"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert evidence in printed and command in printed


def test_solvers_that_need_residuals_are_advised_only_for_a_fit():
    fit, plain = (lowbudget.advise(5, 30, residuals=has, kind="residuals", top=99) for has in (True, False))
    assert set(fit["optimizer"]) - set(plain["optimizer"]) == {"dfols", "least_squares"}


def test_what_the_evidence_lacks_is_told_and_asked_of_the_optimizers():
    variables = {"n": lowbudget.Int(1, 9), **dict.fromkeys("abcd", (0, 1))}
    table = lowbudget.advise(variables=variables, constraints=["g <= 0"], parallel=2, budget=40, top=99)
    assert table.attrs["kind"] == "constrained" and table["outside"].all()
    assert "no integers; the runs make 1 evaluation at a time" in table.attrs["caveats"][0]
    assert {"optuna", "optuna_gp"} <= set(table["optimizer"]) <= {"optuna", "optuna_gp", "scout"}


def test_the_command_installs_a_missing_library_first(monkeypatch):
    monkeypatch.setattr(
        "lowbudget.components.library.installed_version", lambda name: None if name == "smac" else "1"
    )
    commands = lowbudget.advise(2, 20, top=99).set_index("optimizer")["command"]
    assert commands["smac2"].startswith("pip install '.[smac]' && ") and "pip" not in commands["bobyqa"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("budget=100", "problem.dim is missing"),
        ("problem.dim=0 budget=100", "dim must be at least 1"),
        ("problem.dim=10001 budget=100", "past the limit"),
        ("problem.dim=8 budget=lots", "budget must be a whole number"),
        ("problem.dim=8 budget=100 eval_seconds=-1", "eval_seconds"),
        ("problem.dim=8 budget=100 eval_seconds=nan", "eval_seconds"),
        ("problem.dim=8 budget=100 kind=gym", "expected one of bounded"),
        ("problem.dim=8 budget=100 problem=gym", "kind=policy"),
        ("problem.dim=2,8 budget=100", "advise is for one problem"),
        ("problem.dim=8 budget=100 problem.nosy=true", "noisy"),
        ("problem.dim=8 budget=100 optimizer=cma", "Unknown key 'optimizer'"),
        ("problem.dim=8 budget=100 parallel=0", "parallel must be at least 1"),
        ("problem.variables={a:int(3,1)} budget=100", "reversed"),
        ("problem.dim=8 budget=100 top=0", "top must be at least 1"),
    ],
)
def test_a_wrong_question_is_refused(arguments, words, capsys):
    assert main(["advise", *arguments.split()]) == 2
    assert words in capsys.readouterr().err
