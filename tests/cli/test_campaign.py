"""One run on a user's problem goes on from all that was paid for, and never mixes two functions."""

import os
import sys

import pytest

import lowbudget
from tests.sweeping import lines, write

MODEL = '''
    """A model."""
    import physics

    def f(x):
        print(*x, file=open("calls", "a"))
        return (x[0] - physics.PEAK) ** 2 + x[1] + float(open("data.txt").read())  # a comment
'''
FUNCTION = "problem=function problem.target=model.py:f"
SPACE = "problem.bounds={a:[0,1],b:[0,1]} optimizer=random wandb=off"


@pytest.fixture
def paid(said, tmp_path):
    """Runs a command, and gives the calls that it made, checks included. `paid.shown` has what it printed."""
    write(tmp_path, "model.py", MODEL)
    write(tmp_path, "physics.py", "PEAK = 0.3")
    write(tmp_path, "data.txt", "0")

    def run(keys, status=0, problem=FUNCTION):
        before = len(lines(tmp_path / "calls"))
        given = dict(word.split("=", 1) for word in f"{SPACE} {keys}".split())
        words = problem.split() if isinstance(problem, str) else problem
        run.shown = said([*words, *map("=".join, given.items())], status)
        return len(lines(tmp_path / "calls")) - before

    return run


def program(folder, body, name="simulate"):
    write(folder, name, f'#!/bin/sh\necho "$@" >> {folder}/calls\n{body}')
    return f"problem=command problem.command=./{name}"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def latest():
    return lowbudget.load().sort_values("finished").iloc[-1]


def test_the_budget_is_the_total_so_far_and_bounds_may_move(paid, said):
    assert [paid("budget=10"), paid("budget=16")] == [10, 1 + 6]
    assert "go on from 10 of 16 evaluations" in paid.shown and "changed: the budget" in paid.shown
    assert lowbudget.load()[["budget", "inherited"]].values.tolist() == [[10, 0], [16, 10]]
    assert paid.shown.startswith("Checking") and "lowbudget report" in paid.shown
    assert said("status").count("Best value") == 1
    best = latest().best
    assert paid("budget=5 reuse=true") == 0 and f"Best value: {best}" in paid.shown
    assert paid("budget=16 problem.bounds={a:[0,2],b:[0.7,1]}") == 1 and "raise budget" in paid.shown
    assert latest()["x.b"] >= 0.7 and latest().best > best
    assert paid("budget=16 problem.maximize=true") == 1 and latest().best > 1
    assert paid("budget=18") == 1 + 2 and latest().best <= best


def test_a_sweep_inherits_nothing_and_a_campaign_leaves_its_runs_as_they_are(paid, tmp_path):
    assert paid("budget=4,6") == 10 and "add workers=N" in paid.shown
    journals = {path: path.read_bytes() for path in tmp_path.rglob("*.jsonl")}
    assert [paid("budget=6"), paid("budget=9")] == [1, 1 + 3]
    assert all(path.read_bytes() == data for path, data in journals.items())
    assert paid("budget=6,9") == 1 + 9
    assert sorted(lowbudget.load().query("budget == 9").inherited) == [0, 6]


def test_another_seed_starts_afresh_and_names_the_line_that_takes_over(paid):
    paid("budget=6")
    paid("budget=3 seed=1 dry_run=true")
    line = next(word for word in paid.shown.split() if word.startswith("problem.data="))
    assert [paid(f"budget=3 seed=1 {line}"), paid(f"budget=3 seed=1 {line}")] == [1 + 3, 1]
    assert (latest().evaluations, latest().inherited) == (9, 6)


def test_another_variable_stops_the_campaign(paid):
    paid("budget=4")
    assert paid("budget=8 problem.bounds={a:[0,1],b:[0,1],c:[0,1]}", status=2) == 0
    assert "problem.data" in paid.shown and "force=true" in paid.shown


def test_comments_change_nothing_and_a_print_needs_reuse(paid, tmp_path):
    paid("budget=5")
    edit(tmp_path / "model.py", "a comment", "another one\n\n")
    edit(tmp_path / "model.py", "A model.", "The model.")
    assert [paid("budget=5"), paid("budget=7")] == [1, 1 + 2]
    edit(tmp_path / "model.py", "def f(x):\n", "def f(x):\n    print('hello')\n")
    assert paid("budget=10", status=2) == 0
    assert all(word in paid.shown for word in ("model.py", "reuse=true", "force=true"))
    assert [paid("budget=10 reuse=true"), paid("budget=11")] == [3, 1 + 1]


@pytest.mark.parametrize(("file", "old", "new"), [("physics.py", "0.3", "5"), ("data.txt", "0", "20")])
def test_a_module_and_a_file_that_it_reads_are_watched(paid, tmp_path, file, old, new):
    paid("budget=4")
    edit(tmp_path / file, old, new)
    assert paid("budget=6", status=2) == (0 if file.endswith(".py") else 2) and file in paid.shown
    assert paid("budget=4") == 2 + 4 and "Not reused: 4" in paid.shown
    assert (lowbudget.load().best > 10).tolist() == [True]
    edit(tmp_path / file, new, old)
    assert [paid("budget=4"), paid("budget=5")] == [1, 1 + 1] and (lowbudget.load().best < 2).all()


def test_a_module_that_python_runs_and_a_solver_on_the_path_are_watched(paid, tmp_path, monkeypatch):
    write(tmp_path, "sim.py", "import physics\nprint(file=open('calls', 'a'))\nprint(physics.PEAK)")
    module = ["problem=command", f"problem.command={sys.executable} -m sim"]
    paid("budget=2", problem=module)
    edit(tmp_path / "physics.py", "0.3", "5")
    assert paid("budget=3", 2, module) == 0 and "physics.py" in paid.shown
    program(tmp_path, "echo 1", ".bin/solver")
    monkeypatch.setenv("PATH", f"{tmp_path}/.bin:{os.environ['PATH']}")
    direct, wrapped = (["problem=command", f"problem.command={words}"] for words in ("solver", "nice solver"))
    assert [paid("budget=2", problem=each) for each in (direct, wrapped)] == [2, 2]
    program(tmp_path, "echo 2", ".bin/solver")
    assert [paid("budget=3", 2, each) for each in (direct, wrapped)] == [0, 2]


@pytest.mark.parametrize("file", ["data.txt", ".hidden", "new.txt"])
def test_whatever_a_program_reads_is_checked_with_one_evaluation(paid, tmp_path, file):
    command = program(
        tmp_path, f'touch "result_$(wc -l < calls)"; echo $1 > scratch.txt; cat {file} || echo 1'
    )
    write(tmp_path, ".hidden", "0")
    assert [paid(f"budget={budget}", problem=command) for budget in (4, 5)] == [4, 1 + 1]
    write(tmp_path, "notes.txt", "Monday")
    assert paid("budget=5 problem.timeout=60", problem=command) == 1
    write(tmp_path, file, "7")
    assert paid("budget=8 dry_run=true", 0, command) == 0 and "will check" in paid.shown
    assert paid("budget=8", 2, command) == 2 and "now gives 7" in paid.shown


def test_the_environment_is_checked_and_a_new_token_costs_only_checks(paid, tmp_path, monkeypatch):
    program(tmp_path, 'echo "$LOAD"')
    command = ["problem=command", "problem.command=./simulate --token ${oc.env:TOKEN}"]
    for token, calls in (("first-token", 4), ("second-token", 3)):
        monkeypatch.setenv("TOKEN", token)
        assert paid("budget=4 +hydra.job.env_set.LOAD=1", 0, command) == calls
    assert paid("budget=6 +hydra.job.env_set.LOAD=2", 2, command) == 2


def test_a_sweep_makes_one_check_and_runs_the_new_version_of_other_code(paid, tmp_path):
    assert [paid("budget=3 seed=0,1"), paid("budget=3 seed=0,1,2")] == [6, 1 + 3]
    edit(tmp_path / "model.py", "return", "return 100 +")
    assert paid("budget=3 seed=0,1") == 6 and (lowbudget.load().best > 100).tolist() == [True, True]


def test_reuse_tries_the_failed_points_of_a_finished_campaign_again(paid, tmp_path):
    edit(tmp_path / "model.py", "    return", "    assert x[0] > 0.5\n    return")
    paid("budget=6")
    failed = latest().failed_evaluations
    edit(tmp_path / "model.py", "assert x[0] > 0.5", "")
    assert paid("budget=6 reuse=true") == failed > 0 == latest().failed_evaluations


def test_the_check_sees_a_change_in_a_constraints_output(paid, tmp_path):
    command = program(tmp_path, 'echo "cost = $1"; echo "power = $(cat data.txt)"')
    keys = "problem.objective=cost problem.constraints=[power<=5]"
    paid(f"budget=2 {keys}", problem=command)
    write(tmp_path, "data.txt", "4")
    assert paid(f"budget=3 {keys}", 2, command) == 2 and "power=4" in paid.shown


def test_an_early_edit_is_not_taken_for_the_programs_output_and_an_early_log_is(paid, tmp_path):
    write(tmp_path, "progress.txt", "begun\n")
    second = '[ "$(wc -l < calls)" = 2 ] && echo more >> progress.txt'
    command = program(tmp_path, f'{second}; [ "$(wc -l < calls)" = 4 ] && echo 7 > data.txt; cat data.txt')
    assert paid("budget=6", 1, command) == 3 + 1 + 2 and "\n  data.txt changed during the run" in paid.shown


def test_a_log_that_starts_to_grow_late_costs_one_check(paid, tmp_path):
    command = program(tmp_path, '[ "$(wc -l < calls)" -gt 4 ] && echo slow >> data.txt; echo $1')
    assert paid("budget=12", problem=command) == 12 + 1 and latest().evaluations == 12


@pytest.mark.parametrize(
    ("new", "keys", "calls"), [("-7", "", 6 + 2), ("7", "", 6 + 2), ("7", "problem.noisy=true", 6)]
)
def test_a_file_that_changes_during_the_run_adds_no_value_to_it(paid, tmp_path, new, keys, calls):
    command = program(tmp_path, f'[ "$(wc -l < calls)" = 6 ] && echo {new} > data.txt; cat data.txt')
    assert paid(f"budget=4 {keys}", problem=command) + paid(f"budget=9 {keys}", 1, command) == calls
    assert "data.txt changed during the run" in paid.shown
    write(tmp_path, "data.txt", "0")
    assert paid(f"budget=9 {keys}", problem=command) == 1 + 5
    assert set(lowbudget.trace(latest().run_id).value) == {0}


def test_reuse_goes_on_from_the_latest_function(paid, tmp_path):
    paid("budget=6")
    edit(tmp_path / "model.py", "return", "return 100 +")
    paid("budget=4 force=true")
    edit(tmp_path / "model.py", "def f(x):\n", "def f(x):\n    print('hello')\n")
    assert paid("budget=8 reuse=true") == 4 and latest().best > 100


def test_variables_that_go_by_position_cannot_change_places(paid):
    paid("budget=3")
    assert paid("budget=3 problem.bounds={b:[0,1],a:[0,1]}", status=2) == 0 and "order a, b" in paid.shown


def test_the_modules_of_an_optimizer_are_watched_and_mending_it_costs_nothing(paid, tmp_path):
    source = "import steps\ndef search(objective, rng):\n    objective(steps.SIZE * rng.random(2))"
    write(tmp_path, "method.py", source)
    write(tmp_path, "steps.py", "SIZE = 1")
    own = "optimizer=custom optimizer.target=method.py:search"
    assert paid(f"{own} budget=4") == 4
    edit(tmp_path / "steps.py", "1", "2")
    assert paid(f"{own} budget=7") == 1 + 3
    edit(tmp_path / "steps.py", "2", "3")
    assert paid(f"{own} budget=7") == 1 + 7


def test_an_outage_stops_the_run_and_costs_no_budget(paid, tmp_path, monkeypatch):
    down = '[ "$(wc -l < calls)" -gt 8 ] && [ "$DOWN" ] && echo "no licence" >&2 && exit 1'
    command = program(tmp_path, f"{down}\necho $1")
    monkeypatch.setenv("DOWN", "1")
    assert paid("budget=30", 1, command) == 19
    assert "stopped working" in paid.shown and "no licence" in paid.shown
    monkeypatch.delenv("DOWN")
    assert paid("budget=30", problem=command) == 1 + 22
    assert (latest().status, latest().failed_evaluations, latest().inherited) == ("done", 0, 0)


def test_a_failed_repeat_does_not_hide_a_finished_result(paid, said, tmp_path):
    command = program(tmp_path, "cat licence && echo $1")
    write(tmp_path, "licence", "")
    paid("budget=4", problem=command)
    best = latest().best
    (tmp_path / "licence").unlink()
    paid("budget=4 force=true", 1, command)
    assert lowbudget.load().best.tolist() == [best] and f"Best value: {best}" in said("status")
    write(tmp_path, "licence", "")
    assert paid("budget=5", problem=command) == 1 + 1


@pytest.mark.parametrize(
    ("keys", "scratch"),
    [
        ("seed=0,1", "in.txt"),
        ("seed=0,1 workers=2", "in.txt"),
        ("parallel=4", "in.txt"),
        ("parallel=4", ".work/in"),
    ],
)
def test_evaluations_never_share_a_scratch_file(paid, tmp_path, keys, scratch):
    write(tmp_path, scratch, "0")
    paid(f"budget=8 {keys}", problem=program(tmp_path, f"echo $1 > {scratch}; sleep 0.05; cat {scratch}"))
    for run_id in lowbudget.load().run_id:
        steps = lowbudget.trace(run_id)
        assert steps.value.tolist() == steps["x.a"].tolist()


@pytest.mark.parametrize("keys", ["", "parallel=2"])
def test_a_segmentation_fault_is_one_failed_evaluation(paid, tmp_path, keys):
    edit(
        tmp_path / "model.py",
        "    return",
        "    x[0] > 0.6 and __import__('ctypes').string_at(0)\n    return",
    )
    assert paid(f"budget=7 {keys}") == 7
    steps = lowbudget.trace(latest().run_id)
    assert (
        steps.failed.tolist() == (steps["x.a"] > 0.6).tolist() and "SIGSEGV" in steps.error.dropna().iloc[0]
    )


def test_a_memory_error_is_not_blamed_on_the_return_value(paid, tmp_path):
    edit(tmp_path / "model.py", "    return", "    bytearray(2**62)\n    return")
    assert paid("budget=30", status=1) == 10 and "MemoryError" in paid.shown and "number" not in paid.shown


def test_a_run_says_what_was_done_for_an_optimizer_without_types(said, tmp_path):
    write(tmp_path, "model.py", "def f(rate, depth, loss):\n    return rate + depth")
    variables = "problem.variables={rate:log(1e-4,1),depth:int(1,8),loss:choice(a,b)}"
    said([*FUNCTION.split(), variables, "optimizer=bobyqa", "budget=12", "wandb=off"])
    assert latest().handling == "logarithmic scale, rounding, one coordinate for each choice"


def test_types_outputs_and_constraints_as_typed(said, tmp_path):
    model = """
        def f(rate, depth, loss, gap):
            assert type(depth) is int and loss in ("hüber", None, 3, True) and gap in (0, 0.25, 0.5)
            return {"gain": depth + gap, "power": depth * 2}
    """
    write(tmp_path, "model.py", model)
    variables = "{rate:log(1e-4,1),depth:int(1,8),loss:choice(hüber,null,3,true),gap:float(0,0.5,step=0.25)}"
    keys = [f"problem.variables={variables}", "problem.constraints=[power<=9,max(depth,gap)>1]", "budget=40"]
    shown = said(
        [
            *FUNCTION.split(),
            *keys,
            "problem.objective=gain",
            "problem.maximize=true",
            "optimizer=de",
            "wandb=off",
        ]
    )
    run = latest()
    steps = lowbudget.trace(run.run_id)
    assert (run["x.depth"], run["y.power"], run.feasible, run.failed_evaluations) == (4, 8, True, 0)
    assert run.best == steps.best.iloc[-1] == steps.value[steps.feasible].max() < steps.value.max()
    assert set(map(repr, steps["x.loss"])) == {"'hüber'", "None", "3", "True"} and steps["x.depth"].min() == 2
    assert run.handling == "penalty, moved to feasible points"  # nevergrad knows the types itself
    assert f"Best value: {run.best}" in shown and f"Best value: {run.best}" in said("status")


def test_under_one_name_other_arguments_are_another_function(paid, tmp_path):
    program(tmp_path, "echo $1")
    coarse, fine = (
        ["problem=command", f"problem.command=./simulate {mesh}", "problem.name=beam"] for mesh in (1, 9)
    )
    assert [paid("budget=2", 0, coarse), paid("budget=3", 2, fine)] == [2, 0] and "command" in paid.shown


@pytest.mark.parametrize("draw", ["RNG.normal()", "numpy.random.normal()"])
def test_noise_that_was_not_declared_never_makes_a_new_version(paid, tmp_path, draw):
    edit(tmp_path / "model.py", "import physics", "import numpy, physics\nRNG = numpy.random.default_rng(0)")
    edit(tmp_path / "model.py", "return", f"return 0.01 * {draw} +")
    assert paid("budget=5 seed=0,1") == 10 and paid("budget=5 seed=0,1,2") <= 2 + 5
    assert "2 already stored" in paid.shown
