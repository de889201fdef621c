import json
import math
import sys

import pytest

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from tests.sweeping import lines, processes_in, until, write


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_command(command, budget=3, **options):
    problem = shipped_problem("command", command=command, **{"bounds": [[0, 1], [-1e6, 1e-3]]} | options)
    return run(RunSpec(shipped_optimizer("random"), problem, budget, 0))


def test_coordinates_arrive_at_full_precision_and_no_shell_reads_the_command(here):
    write(
        here,
        "my sim.py",
        "import json, sys\nprint(json.dumps(sys.argv[1:]), file=open('calls', 'a'))\nprint(1)",
    )
    result = run_command(f"{sys.executable} 'my sim.py' '$HOME; a' * >x")
    calls = [json.loads(line) for line in lines(here / "calls")]
    assert calls == [["$HOME; a", "*", ">x", *map(repr, point)] for point in result.points.tolist()]


def test_names_fill_their_places_and_other_braces_stay(here):
    write(here, "sim", '#!/bin/sh\necho "$@" >> calls\necho 1')
    result = run_command("./sim --a={angle} {width} '{print $1}'", bounds={"width": [1, 2], "angle": [9, 9]})
    assert lines(here / "calls") == [f"--a=9.0 {width!r} {{print $1}}" for width, _ in result.points.tolist()]


def test_a_failing_program_keeps_its_stderr_and_its_value_is_not_used(here):
    write(here, "sim", "#!/bin/sh\necho 3\necho 'mesh too coarse' >&2\necho 'giving up' >&2\nexit 4")
    result = run_command("./sim", budget=50)
    assert (result.record.status, result.record.evaluations, result.record.best) == ("failed", 10, None)
    assert all(text in result.details.notes[0].text for text in ("status 4", "mesh too coarse", "giving up"))


def test_all_outputs_are_kept_and_a_misspelt_one_stops_the_run_at_once(here):
    write(here, "sim", '#!/bin/sh\necho "drag = $1"; echo "lift = 2"; echo done')
    result = run_command("./sim", objective="drag", constraints=["lift >= 1"])
    assert result.values.tolist() == result.points[:, 0].tolist() and result.record.feasible
    record = run_command("./sim", budget=50, objective="darg").record
    assert record.evaluations == 1 and "Did you mean 'drag'" in record.error


def test_argparse_takes_a_small_negative_number_and_a_whole_one(here):
    script = """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("--shift", type=float)
        parser.add_argument("--cells", type=int)
        print(parser.parse_args().shift)
    """
    write(here, "sim.py", script)
    variables = {"shift": [-5e-5, -4e-5], "cells": ["Int", 10**6, 10**15]}
    command = f"{sys.executable} sim.py --shift {{shift}} --cells {{cells}}"
    result = run_command(command, bounds=None, variables=variables)
    assert result.values.tolist() == result.points[:, 0].tolist()


def test_a_choice_is_one_argument_and_no_shell_reads_it(here):
    write(here, "sim", '#!/bin/sh\necho "$#:$1" >> calls\necho 1')
    texts = ["two words", "$(touch made); *", "it's", "{kind}", ""]
    options = {"bounds": None, "variables": {"kind": ["Choice", *texts, True, None]}}
    run_command("./sim {kind}", budget=7, **options)
    assert sorted(lines(here / "calls")) == sorted(
        f"{bool(text):d}:{text}" for text in [*texts, "true", "null"]
    )
    with pytest.raises(lowbudget.UsageError, match="shell read the choice 'two words'"):
        run_command("sh -c './sim {kind}'", **options)
    assert run_command("""sh -c './sim "$1"' sh {kind}""", budget=7, **options).record.best == 1
    assert not (here / "made").exists()


def test_a_program_that_is_rebuilt_in_mid_run_adds_no_value_to_it(cli, here):
    write(here, "new", "#!/bin/sh\necho -777")
    write(here, "sim", "#!/bin/sh\n[ -e used ] && mv new sim\ntouch used\necho 5")
    shown = cli(
        "problem=command", "problem.command=./sim", "problem.dim=2", "budget=5", "wandb=off", status=1
    )
    run = lowbudget.load(here / "outputs").iloc[0]
    assert (run["evaluations"], run["best"]) == (1, 5) and "changed during the run" in shown.stdout


def test_a_timeout_ends_the_programs_children_too(here):
    write(
        here,
        "sim",
        "#!/bin/sh\n[ -e slept ] && echo 2 && exit\ntouch slept\n(sleep 500 &)\ntimeout 600 sleep 500\n:",
    )
    result = run_command("./sim", timeout=1.5)
    assert math.isnan(result.values[0]) and result.record.best == 2
    assert "problem.timeout=1.5" in result.details.notes[0].text
    until(lambda: all(process.name() != "sleep" for process in processes_in(here)), seconds=10)


def test_the_program_and_its_script_are_watched_and_its_output_is_not(here):
    def version(command, **options):
        return shipped_problem("command", command=command, dim=1, **options).version

    calls = [("nice ./sim out.txt", {}), ("sh job.sh out.txt", {}), ("./sim", {"watch": ["mesh.dat"]})]
    seen = []
    for changed in (["sim", "job.sh", "mesh.dat", "out.txt"], ["out.txt"], ["job.sh", "mesh.dat"], ["sim"]):
        for name in changed:
            write(here, name, ("" if "." in name else "#!/bin/sh\n") + f"echo {len(seen)}")
        seen.append([version(command, **options) for command, options in calls])
    changes = [[a != b for a, b in zip(*seen[step : step + 2], strict=True)] for step in range(3)]
    assert changes == [[False, False, False], [False, True, True], [True, False, True]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("./nothing", "no program './nothing'"),
        ("./plain", "chmod"),
        ("sim", "Write ./sim"),
        ("./sim 'open", "cannot be split"),
        ("./sim {widht} {angle}", "Did you mean {width}"),
        ("./sim {width}", "has no {angle}"),
    ],
)
def test_a_command_that_cannot_work_is_refused(here, command, message):
    write(here, "plain", "echo 1")
    write(here, "sim", "#!/bin/sh\necho 1")
    with pytest.raises(lowbudget.UsageError, match=message):
        run_command(command, bounds={"width": [0, 1], "angle": [0, 1]})
