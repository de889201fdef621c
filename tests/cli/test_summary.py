import sys

import msgspec
import numpy as np

from lowbudget.cli import summary, sweep
from lowbudget.core.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.execution.run import run
from lowbudget.main import main
from tests.sweeping import write

TEMPLATE = run(RunSpec(shipped_optimizer("random"), shipped_problem("bbob/f1"), 2, 0)).record


def record(optimizer, loss, **fields):
    fields |= {"run_id": repr((optimizer, fields)), "optimizer": optimizer, "loss": loss, "regret": loss}
    return msgspec.structs.replace(TEMPLATE, **fields)


def rows(capsys, records):
    summary.show_results(records)
    return {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines() if line}


def test_the_median_and_quartiles_are_numpys_and_a_failure_counts_as_the_worst(capsys):
    losses = [3.0, 1.0, 8.0, 20.0, 4.0, 6.0]
    lucky = [record("[red]b", 0.0, seed=seed, status="timeout" if seed else "done") for seed in range(3)]
    shown = rows(capsys, lucky + [record("a", loss, seed=seed) for seed, loss in enumerate(losses)])
    low, median, high = (f"{value:g}" for value in np.quantile(losses, [0.25, 0.5, 0.75]))
    assert shown["a"][:6] == ["6", median, low, "to", high, "0"]
    assert shown["[red]b"][:6] == ["3", "failed", "failed", "to", "failed", "2"]
    assert list(shown)[-2:] == ["a", "[red]b"]


def test_a_maximized_function_is_shown_in_its_own_sign(capsys):
    shown = rows(
        capsys, [record("a", -gain, seed=seed, maximize=True) for seed, gain in enumerate([1, 2, 3])]
    )
    assert shown["a"][1:5] == ["2", "1.5", "to", "2.5"] and "best" in shown["optimizer"]


def test_many_problems_are_summed_up_by_rank_and_targets(capsys):
    losses = {"a": [0.0] * 20, "b": [0.0] * 10 + [1e3] * 10}
    shown = rows(
        capsys,
        [record(name, loss, problem=f"p{n}") for name in losses for n, loss in enumerate(losses[name])],
    )
    assert shown["a"][2:5] == ["20", "1.25", "1.000"] and shown["b"][2:5] == ["20", "1.75", "0.500"]


def test_variants_are_not_counted_as_problems(capsys):
    runs = [
        record(name, 1.0, problem=task, variant=f"v{n}") for name in "ab" for task in "pq" for n in range(6)
    ]
    summary.show_results(runs)
    assert "Over 2 problems in 6 variants" in capsys.readouterr().out


def test_a_single_optimizer_gets_its_targets_or_losses_and_no_rank(capsys):
    runs = [record("a", 1e3 / budget, problem=f"p{n}", budget=budget) for n in range(9) for budget in (2, 4)]
    shown = rows(capsys, runs)
    assert "targets" in shown["optimizer"] and "rank" not in shown["optimizer"]
    shown = rows(capsys, [msgspec.structs.replace(run, regret=None) for run in runs])
    assert shown["p8"][:4] == ["10", "4", "1", "250"] and "rank" not in shown["problem"]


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
