"""The first line of a failed program's message shows the cause."""

import shutil
import subprocess
import sys

import pytest

from lowbudget.core.errors import EvaluationError
from lowbudget.core.goal import Goal
from lowbudget.problems.programs.running import run_program
from tests.sweeping import write

CHATTER = "for i in $(seq 300); do echo closing file $i of the scratch folder; done"
OPERATING_POINT = ".control\nop\nprint v(a)\nprint gain\nquit\n.endc\n.end\n"


def message(*arguments, objective=None):
    with pytest.raises(EvaluationError) as raised:
        run_program(list(map(str, arguments)), Goal(objective), [objective] if objective else [], None, None)
    first = str(raised.value).splitlines()[0]
    assert len(first) < 1000
    return first


@pytest.mark.skipif(not shutil.which("ngspice"), reason="needs ngspice")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Q1 a a 0 bc547", "can't find model 'bc547'"),
        ("R1 a 0 {2*width}", "Undefined parameter [width]"),
        (".include gone.lib", "Could not find include file gone.lib"),
        ("X1 a 0 opamp", "unknown subckt"),
        ("V2 a 0 2", "singular matrix"),
    ],
)
def test_ngspice(tmp_path, line, cause):
    write(tmp_path, "deck.cir", f"title\nV1 a 0 1\n{line}\n{OPERATING_POINT}")
    assert cause in message("ngspice", "-b", tmp_path / "deck.cir", objective="gain")


def test_python_shows_its_exception_without_the_stack():
    script = (
        "import atexit, sys\natexit.register(print, 'Goodbye', file=sys.stderr)\n"
        "def solve():\n    raise ValueError('the mesh is too coarse')\nsolve()"
    )
    assert message(sys.executable, "-c", script).endswith(
        "stderr: ValueError: the mesh is too coarse | Goodbye"
    )


@pytest.mark.parametrize(
    "script",
    [
        "echo 'the mesh is too coarse' >&2; echo Goodbye >&2; exit 1",
        "echo 'the mesh is too coarse'; echo Goodbye; exit 1",
        f"({CHATTER}; echo 'ERROR:'; echo '  the mesh is too coarse'; {CHATTER} | tr c C) >&2; exit 1",
        f"echo 'Fatal: the mesh is too coarse'; {CHATTER}; echo 'STOP 1' >&2; exit 1",
        "echo 'Cannot solve: the mesh is too coarse'; echo Goodbye",
        "echo 'lift = 2'; echo 'Error: the mesh is too coarse' >&2",
    ],
)
def test_a_farewell_does_not_hide_the_cause(script):
    assert "the mesh is too coarse" in message("sh", "-c", script, objective="drag")


def test_outputs_are_not_quoted_as_a_cause():
    assert (
        message("sh", "-c", "echo 'error = 0.3'; echo 'key = abc'; exit 1")
        == "The program ended with exit status 1"
    )


def test_a_misspelt_objective_keeps_the_outputs_whatever_is_logged():
    script = "echo 'drag = 2'; echo 'Error: no display' >&2"
    assert run_program(["sh", "-c", script], Goal("darg"), ["darg"], None, None) == {"drag": 2}


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_compiled_program(tmp_path):
    write(tmp_path, "sim.c", "#include <assert.h>\nint main(int cells, char **names) { assert(cells > 3); }")
    subprocess.run(["cc", "sim.c", "-o", "sim"], cwd=tmp_path, check=True)
    assert "cells > 3" in message("sh", "-c", f"ulimit -c 0; {tmp_path}/sim; echo Goodbye >&2; exit 1")
