"""Early stopping, time limits and timeouts on the command line."""

import sys

import pytest

import lowbudget
from lowbudget.core.measurement import measure
from lowbudget.core.steps import in_steps
from lowbudget.problems.command import Command
from lowbudget.store.index import Index
from lowbudget.store.runs import Store
from lowbudget.tracking.evaluations import evaluation_of
from lowbudget.tracking.runs import AXIS, _curve
from tests.sweeping import write

KEYS = "'problem.variables={a:[0,1]}' wandb=off"
RULE = """
    import lowbudget
    @lowbudget.handles("stopping", "batches", should_stop=lambda objective, trial, step: trial.id == 2)
    def search(objective, rng):
        while objective.remaining:
            objective.submit(rng.uniform(objective.lower, objective.upper))
"""


def printing(tmp_path, script, goes_on=lambda step: True, program="sh", **keys):
    """What one evaluation of a program gives, and its reports."""
    write(tmp_path, "train", script)
    problem, reports = Command(command=f"{program} {tmp_path}/train", dim=1, **{"steps": 3} | keys), []

    def reported(step, report):
        reports.append(report)
        return goes_on(step)

    evaluate = problem.open(0).evaluate
    x = problem.space.point([0.0])
    return in_steps(lambda x, index: measure(evaluate, x, index), problem.steps, reported, x, 0), reports


@pytest.mark.parametrize(
    ("printed", "objective"),
    [
        (r"loading\n3\nrate = 7\n2\n1", None),
        (r"3\r\n2\r\n1\r\n1\r\n", None),
        (r"epoch=1 loss=3\rval_loss = 9\nepoch=2 loss=2\r\033[1mloss = 1\033[0m\nloss = 1\n", "loss"),
        (r'{"loss": 3}\n{\n "loss": 2,\n "more": {\n  "n": 1\n }\n}\n{"loss": 1}\n', "loss"),
    ],
)
def test_each_print_of_the_objective_is_a_step_but_for_a_closing_one(tmp_path, printed, objective):
    made, reports = printing(tmp_path, f"printf '{printed}'", objective=objective)
    assert [each[objective] if objective else each for each in reports] == [3, 2, 1]
    assert (made.steps, made.error, made.outputs["loss"] if objective else made.value) == (3, "", 1)


def test_two_prints_too_many_are_an_error(tmp_path):
    assert "more than steps=3" in printing(tmp_path, "seq 5")[0].error


def test_a_python_program_is_heard_at_once_and_ended(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    script = "import time; print(3); print(2); time.sleep(600)"
    made, _ = printing(tmp_path, script, lambda step: step < 2, f"{sys.executable} -S", timeout=60)
    assert (made.is_stopped, made.steps, made.value) == (True, 2, 2)


def test_a_program_with_steps_keeps_its_timeout(tmp_path):
    made, _ = printing(tmp_path, "echo 3; sleep 600", timeout=0.3)
    assert "longer than problem.timeout" in made.error


def test_a_template_in_parallel_is_stopped_and_stored_as_such(said, tmp_path):
    write(tmp_path, "rule.py", RULE)
    write(tmp_path, "in.txt", "{a}\n")
    script = "#!/bin/sh\necho -9\ncase $PWD in *[/0]2) sleep 600;; esac\ncat in.txt\ncat in.txt\n"
    write(tmp_path, "train", script)
    shown = said(
        f"problem=command problem.command=./train problem.template=in.txt problem.steps=3 {KEYS} parallel=2 "
        "budget=3 optimizer=custom optimizer.target=rule.py:search problem.optimum=0 problem.timeout=60"
    )
    (run,) = lowbudget.load().itertuples()
    table = lowbudget.trace(run.run_id)
    assert (table.state.tolist(), table.steps.tolist()) == (["done", "stopped", "done"], [3, 1, 3])
    stored = Index.of(Store.existing("outputs")).contents([run.run_id]).result(run.run_id)
    assert (
        evaluation_of(stored, 1).results.keys() >= {"last_report"}
        and not evaluation_of(stored, 1).content({}).failed
    )
    assert "value" not in evaluation_of(stored, 1).results and table.best.min() == run.best
    assert run.best >= 0 and run.failed_evaluations == 0 and "1 of 3 trials was stopped early" in shown


def test_runs_are_compared_by_the_budget_that_they_have_spent(said, tmp_path):
    write(tmp_path, "rule.py", RULE.replace("trial.id == 2", "trial.id < 9"))
    write(
        tmp_path,
        "model.py",
        "import lowbudget\ndef f(a):\n  for _ in range(8): lowbudget.progress(a)\n  return a",
    )
    command = f"problem=function problem.target=model.py:f problem.steps=8 {KEYS} budget=2 optimizer=custom"
    for more in ("", "problem.optimum=0"):
        said(f"{command} optimizer.target=rule.py:search {more}")
        (run,) = lowbudget.load().itertuples()
        assert (run.evaluations, list(run.improved_at)) == (9, [2])
        assert lowbudget.trace(run.run_id).best.dropna().to_dict() == {8: run.best}
    stored = Index.of(Store.existing("outputs")).contents([run.run_id]).result(run.run_id)
    assert [(row[AXIS], row["best"]) for row in _curve(stored)] == [(2, run.best)]


def test_a_function_that_hangs_is_ended_and_another_optimizer_finishes_its_trials(said, tmp_path):
    model = """
        import time, lowbudget
        def f(a):
            lowbudget.progress(a)
            time.sleep(600 * (a == 0))
            lowbudget.progress(a)
            return a
    """
    write(tmp_path, "model.py", model)
    said(
        f"problem=function problem.target=model.py:f problem.timeout=1 problem.steps=2 {KEYS} "
        "'problem.x0={a:0}' budget=2 optimizer=random"
    )
    (run,) = lowbudget.load().itertuples()
    table = lowbudget.trace(run.run_id)
    assert table.state.tolist() == ["failed", "done"] and "timeout of 1 s" in table.error[0]
    assert "every trial is finished" in run.handling


def test_a_time_limit_lifts_the_budget_and_can_be_raised(said, tmp_path):
    write(tmp_path, "sim", "#!/bin/sh\nsleep 0.02\necho $1\n")
    command = f"problem=command problem.command=./sim {KEYS} optimizer=random"
    first = said(f"{command} time_limit=0.5")
    assert "in 500 ms." in first and "raise time_limit" in first and "/10" not in first
    assert "already stored" in said(f"{command} time_limit=0.5s")
    (short,) = lowbudget.load().itertuples()
    assert short.budget == short.evaluations and short.status == "done"
    said(f"{command} time_limit=1h budget={short.evaluations + 2}")
    longer = lowbudget.load().sort_values("finished").iloc[-1]
    assert (longer.inherited, longer.evaluations) == (short.evaluations, short.evaluations + 2)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("time_limit=1m", "time_limit is for one campaign"),
        (f"problem=command problem.command=true {KEYS} time_limit=1m seed=0,1", "is for one campaign"),
        (f"problem=command problem.command=true {KEYS} problem.steps=3 problem.min_steps=4", "above steps"),
    ],
)
def test_what_makes_no_sense_is_refused(said, command, words):
    assert words in said(command, status=2)
