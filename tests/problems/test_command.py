import json
import math
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget.core.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.execution.run import run
from lowbudget.problems.command import read_value
from tests.sweeping import lines, processes_in, until, write


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_command(command, budget=3, **options):
    problem = shipped_problem("command", command=command, **{"bounds": [[0, 1], [-1e6, 1e-3]]} | options)
    return run(RunSpec(shipped_optimizer("random"), problem, budget, 0))


@pytest.mark.parametrize(
    "text",
    ["1500", "1.5D+03", "1.5d3", " +1.5E3 \r\n\r\n", "step 1\nstep 2\n1500.\n", "50%\r1500", ".15e4"],
)
def test_ordinary_spellings_of_a_number(text):
    assert read_value(text) == 1500


@given(st.floats(allow_nan=False))
def test_any_float_is_read_back_exactly(value):
    assert read_value(f"{value!r}\n") == read_value(f"{value:.17E}".replace("E", "D")) == value


@pytest.mark.parametrize("line", ["1,500", "1_500", "1 500", "loss: 3", "0x10", "1.2.3"])
def test_an_ambiguous_line_is_shown(line):
    with pytest.raises(lowbudget.LowBudgetError, match=repr(line)):
        read_value(f"7\n{line}\n")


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


def test_a_program_that_labels_its_value_is_stopped_early(here):
    write(here, "sim", '#!/bin/sh\necho "drag = $1"')
    assert run_command("./sim", budget=50).record.evaluations == 10


def test_a_program_that_is_rebuilt_in_mid_run_adds_no_value_to_it(here):
    write(here, "new", "#!/bin/sh\necho -777")
    write(here, "sim", "#!/bin/sh\n[ -e used ] && mv new sim\ntouch used\necho 5")
    result = run_command("./sim", budget=5)
    assert result.values.tolist() == [5] and "changed during the sweep" in result.record.error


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
