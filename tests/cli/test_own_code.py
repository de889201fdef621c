"""A researcher's optimizer, and an engineer's function or simulator."""

import os
import signal

import pandas as pd
import pytest

import lowbudget
from tests.sweeping import lines, processes_in, results, start, until, write

SIMULATOR = """
    #!/bin/sh
    echo "$@" >> calls
    if [ "$(wc -l < calls)" -eq 13 ] && [ -e fragile ]; then sleep 500; fi
    awk -v a="$1" -v b="$2" 'BEGIN { print (a - 0.3) ^ 2 + b }'
"""
COMMAND = ["problem=command", "problem.command=./simulate", "problem.bounds=[[0,1],[2,3]]", "budget=30"]
COMMAND += ["optimizer=random", "wandb=off"]


def test_a_function_with_names_a_start_and_its_own_sign(cli, tmp_path):
    write(tmp_path, "lab/physics.py", "PEAK = 1.5")
    write(
        tmp_path,
        "lab/model.py",
        """
        from physics import PEAK
        def gain(x):
            if x[1] > 80:
                raise ValueError("stalled")
            return 10 - (x[0] - PEAK) ** 2
    """,
    )
    problem = ["problem=function", "problem.target=lab/model.py:gain", "problem.maximize=true"]
    problem += ["problem.bounds={width:[1,2],angle:[0,90],depth:[3,3]}", "problem.x0=[1.1,85,3]"]
    shown = cli(*problem, "optimizer=turbo", "budget=25", "wandb=off").stdout
    run = lowbudget.load(tmp_path / "outputs").iloc[0]
    steps = lowbudget.trace(run.run_id, tmp_path / "outputs")
    assert (run.problem, run.variables) == ("function(lab/model.py:gain)", ["width", "angle", "depth"])
    assert (
        steps.x[0] == [1.1, 85, 3]
        and steps.error[0] == "ValueError: stalled"
        and set(steps["x.depth"]) == {3}
    )
    assert run.best == -run.loss == steps.value.max() == steps.best.iloc[-1] > 9.9
    assert " 1/25  failed" in shown and "stalled" in shown and shown.count(" at width=") == 25
    assert f"Best value: {run.best}" in shown and f"width={run['x.width']}, angle=" in shown


@pytest.mark.parametrize(("number", "optimizer"), [(signal.SIGKILL, "turbo"), (signal.SIGINT, "random")])
def test_no_evaluation_is_paid_for_twice(cli, tmp_path, number, optimizer):
    calls, command = tmp_path / "calls", [word.replace("random", optimizer) for word in COMMAND]
    write(tmp_path, "simulate", SIMULATOR)
    (tmp_path / "fragile").touch()
    process = start(tmp_path, *command)
    while not process.stdout.readline().startswith("12/30"):  # shown while the run goes on
        assert process.poll() is None
    until(lambda: len(lines(calls)) == 13)
    os.killpg(process.pid, number)
    process.communicate()
    until(lambda: not processes_in(tmp_path), seconds=10)
    cli(*command)
    resumed = lines(calls)
    assert len(resumed) == 31 + 1 and resumed[12] == resumed[14] and resumed[13] in resumed[:12]
    assert "force=true" in cli(*command).stdout and len(lines(calls)) == 32 + 1
    cli(*command, "force=true", "store=unbroken")
    assert lines(calls)[33:] == resumed[:12] + resumed[14:]
    pd.testing.assert_frame_equal(results(tmp_path / "outputs"), results(tmp_path / "unbroken"))
    cli(*command, "force=true")
    assert len(lines(calls)) == 33 + 30 + 1 + 30


def test_force_never_replays_an_earlier_journal_and_a_forced_run_can_be_resumed(cli, tmp_path):
    def killed_in_call(number, value, *arguments):
        process = start(
            tmp_path, *COMMAND, *arguments, env=os.environ | {"VALUE": value, "HANG": str(number)}
        )
        until(lambda: len(lines(tmp_path / "calls")) == number)
        process.kill()
        process.communicate()

    write(
        tmp_path,
        "simulate",
        '#!/bin/sh\necho >> calls; [ "$(wc -l < calls)" = "$HANG" ] && sleep 500; echo $VALUE',
    )
    killed_in_call(4, "1")
    cli(*COMMAND, "force=true", env=os.environ | {"VALUE": "2"})
    assert results(tmp_path / "outputs").best.tolist() == [2]
    killed_in_call(40, "3", "force=true")
    cli(*COMMAND, env=os.environ | {"VALUE": "3"})
    assert results(tmp_path / "outputs").best.tolist() == [3] and len(lines(tmp_path / "calls")) == 65 + 5


def test_each_file_gets_its_own_neighbours_and_may_change_folder(cli, tmp_path):
    for number in (1, 2):
        write(tmp_path, f"v{number}/cma.py", f"VALUE{number} = {number}")
        source = f"import os, cma\nos.chdir('v1')\nVALUE = cma.VALUE{number}\ndef f(x): return VALUE"
        write(tmp_path, f"v{number}/model.py", source.replace("'v1'", "os.path.dirname(__file__)"))
    problem = ["problem=function", "problem.target=v1/model.py:f,v2/model.py:f", "problem.dim=1"]
    cli(*problem, "optimizer=random", "seed=0,1", "workers=1", "wandb=off")
    assert results(tmp_path / "outputs").best.tolist() == [1, 1, 2, 2]


def test_a_second_command_waits_for_the_first_and_pays_nothing(tmp_path):
    write(tmp_path, "simulate", '#!/bin/sh\necho "$@" >> calls\nuntil [ -e go ]; do sleep 0.05; done\necho 1')
    first = start(tmp_path, *COMMAND)
    until((tmp_path / "calls").exists)
    second = start(tmp_path, *COMMAND)
    while "Waiting for another command" not in second.stdout.readline():
        assert second.poll() is None
    (tmp_path / "go").touch()
    assert (first.wait(), second.wait(), len(lines(tmp_path / "calls"))) == (0, 0, 30)


def test_a_simulator_may_use_every_core(cli, tmp_path):
    write(tmp_path, "simulate", '#!/bin/sh\necho "${OMP_NUM_THREADS:-64}"')
    cli(*COMMAND, env={name: value for name, value in os.environ.items() if not name.endswith("_THREADS")})
    assert results(tmp_path / "outputs").best.tolist() == [64]


def test_an_edit_is_never_answered_from_the_store_and_undoing_it_is(cli, tmp_path):
    call = ["optimizer=custom", "optimizer.target=method.py:search", "optimizer.step=1,2", "wandb=off"]
    call += ["problem=function", "problem.target=model:f", "problem.dim=1", "budget=1"]

    def best(factor, offset, runs):
        write(tmp_path, "method.py", f"def search(objective, rng, step=0): objective([{factor} * step])")
        write(tmp_path, "model.py", f"def f(x): return x[0] + {offset}")
        assert f"{runs} to run" in cli(*call).stdout
        return results(tmp_path / "outputs").set_index("optimizer").best.to_dict()

    assert best(1, 10, runs=2) == {"method.py:search(step=1)": 11, "method.py:search(step=2)": 12}
    assert list(best(3, 10, runs=2).values()) == [13, 16]
    assert list(best(3, 20, runs=2).values()) == [23, 26]
    assert list(best(1, 10, runs=0).values()) == [11, 12]
    assert len(lowbudget.load(tmp_path / "outputs", all_versions=True)) == 6


def test_an_edit_during_a_sweep_is_not_stored_under_the_old_source(cli, tmp_path):
    write(
        tmp_path, "model.py", "def f(x):\n    open(__file__, 'w').write('def f(x): return 2')\n    return 1"
    )
    call = ["problem=function", "problem.target=model.py:f", "problem.dim=1", "budget=1", "wandb=off"]
    assert "model.py changed" in cli(*call, "optimizer=random", "seed=0,1", "workers=1", status=1).stdout
    assert results(tmp_path / "outputs").best.dropna().tolist() == [1]


def test_a_crashing_optimizer_is_restarted_in_plain_sight(cli, tmp_path):
    write(tmp_path, "method.py", "def search(objective, rng):\n    objective(objective.x0)\n    1 / 0")
    done = cli("optimizer=custom", "optimizer.target=method.py:search", "budget=4", "wandb=off")
    run = results(tmp_path / "outputs").iloc[0]
    assert "3 restarts" in done.stderr and "ZeroDivisionError" in done.stderr
    assert lowbudget.trace(run.run_id, tmp_path / "outputs").restart.notna().tolist() == [True] * 3 + [False]


def test_a_larger_budget_waits_for_the_running_campaign_and_goes_on_from_it(tmp_path):
    write(tmp_path, "simulate", '#!/bin/sh\necho "$@" >> calls\nuntil [ -e go ]; do sleep 0.05; done\necho 1')
    keys = [word for word in COMMAND if not word.startswith("budget")]
    first = start(tmp_path, *keys, "budget=3")
    until((tmp_path / "calls").exists)
    second = start(tmp_path, *keys, "budget=5")
    assert "Waiting for another command" in second.stdout.readline()
    (tmp_path / "go").touch()
    assert (first.wait(), second.wait(), len(lines(tmp_path / "calls"))) == (0, 0, 5 + 1)
    assert results(tmp_path / "outputs").inherited.tolist() == [0, 3]
