import sys

import msgspec
import numpy as np

from lowbudget.benchmark.run import run
from lowbudget.cli import summary, sweep
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.main import main
from tests.sweeping import write

TEMPLATE = run(RunSpec(shipped_optimizer("random"), shipped_problem("bbob/f1"), 2, 0)).record


def record(optimizer, loss, **fields):
    fields |= {"run_id": repr((optimizer, fields)), "optimizer": optimizer, "loss": loss, "regret": loss}
    curve = (
        {"improved_at": [1], "improved_to": [loss]}
        if loss is not None
        else {"improved_at": [], "improved_to": []}
    )
    return msgspec.structs.replace(TEMPLATE, **fields, **curve)


def printed(capsys, records):
    summary.show_results(records)
    return capsys.readouterr().out


def rows(capsys, records):
    """The words of each row of a table, by its first."""
    lines = [line.split() for line in printed(capsys, records).splitlines() if "  " in line]
    return {first: rest for first, *rest in lines}


def own(optimizer, loss, problem="mine", **fields):
    return msgspec.structs.replace(
        record(optimizer, loss, problem=problem, suite="own", **fields), regret=None
    )


def test_the_median_and_quartiles_are_numpys_and_a_run_without_a_result_is_the_worst(capsys):
    losses = [3.0, 1.0, 8.0, 20.0, 4.0, 6.0]
    dead = [record("[red]b", None if seed else 0.0, seed=seed, status="timeout") for seed in range(3)]
    shown = rows(capsys, dead + [record("a", loss, seed=seed) for seed, loss in enumerate(losses)])
    low, median, high = (f"{value:g}" for value in np.quantile(losses, [0.25, 0.5, 0.75]))
    assert shown["a"][:6] == ["6", median, low, "to", high, "0"]
    assert shown["[red]b"][:6] == ["3", "failed", "failed", "to", "failed", "3"]


def test_the_order_is_the_reports_and_not_that_of_the_medians(capsys):
    losses = {"low_median": [1, 2, 3, 40, 50], "wins_most": [0, 1, 4, 30, 49]}
    runs = [own(name, float(loss), seed=seed) for name in losses for seed, loss in enumerate(losses[name])]
    assert list(rows(capsys, runs))[1:] == ["wins_most", "low_median"]


def test_a_maximized_function_is_shown_in_its_own_sign_but_not_its_regret(capsys):
    shown = rows(capsys, [own("a", -gain, seed=gain, maximize=True) for gain in (1, 2, 3)])
    assert shown["a"][1:5] == ["2", "1.5", "to", "2.5"] and "best" in shown["optimizer"]
    shown = rows(capsys, [record("a", 2.0, maximize=True)])
    assert shown["a"][1] == "2" and "regret" in shown["optimizer"]


def test_an_infeasible_run_is_no_failure_and_the_tolerance_is_said(capsys):
    runs = [record("a", None, problem="constrained/f3", suite="constrained", feasible=False)]
    assert rows(capsys, runs)["a"][1:6] == ["infeasible", "infeasible", "to", "infeasible", "0"]
    assert "by more than 1e-06" in printed(capsys, runs)


def test_many_problems_get_the_reports_verdict_on_each_study(capsys):
    losses = {"a": [0.0] * 20, "b": [0.0] * 10 + [1e3] * 10}
    runs = [
        record(name, loss, problem=f"bbob/f{number}", parallel=parallel)
        for name in losses
        for number, loss in enumerate(losses[name], start=1)
        for parallel in (1, 8)
    ]
    text = printed(capsys, runs)
    assert "BBOB, 2 evaluations: a is best." in text and "BBOB in rounds of 8, 2 evaluations: a is" in text
    assert rows(capsys, runs)["2"][:3] == ["b", "behind", "50.0%"]


def test_a_single_optimizer_gets_its_targets_or_else_its_losses(capsys):
    cases = [(f"bbob/f{number}", budget) for number in range(1, 10) for budget in (2, 4)]
    assert "100.0% of the targets" in printed(
        capsys, [record("a", 0.0, problem=p, budget=n) for p, n in cases]
    )
    shown = rows(capsys, [own("a", 1e3 / n, problem, budget=n) for problem, n in cases])
    assert shown["bbob/f8"][:5] == ["10", "4", "1", "loss", "250"]


def test_runs_that_took_evaluations_over_are_shown_but_not_ranked(capsys):
    text = printed(capsys, [own(name, 1.0, inherited=5) for name in ("one", "other")])
    assert "other" in text and "verdict" not in text


def test_the_only_run_of_a_sweep_that_arrived_is_not_shown_as_its_best_point(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    run_locally = sweep.run_locally
    monkeypatch.setattr(sweep, "run_locally", lambda specs, *rest: run_locally(specs[:1], *rest))
    write(tmp_path, "model.py", "def f(x): return x @ x")
    problem = ["problem=function", "problem.target=model.py:f", "problem.dim=2"]
    assert main([*problem, "optimizer=random", "seed=0,1", "wandb=off"]) == 1
    shown = capsys.readouterr().out
    assert "1 done, 1 missing" in shown and "median loss" in shown and "Best point" not in shown
