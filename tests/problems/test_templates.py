"""Simulators that use files."""

import json
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.problems.programs.placeholders import Template, as_argument
from tests.sweeping import lines, snapshot, write

KEYS = "problem=command problem.command=./sim problem.bounds={a:[0,1]} optimizer=random wandb=off"


@pytest.fixture(autouse=True)
def here(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temporary")))
    write(tmp_path, "in.txt", "{a}\n")
    write(
        tmp_path, "sim", '#!/bin/sh\n[ $# = 0 ] && cp in.txt out.txt && echo "all is well" >&2 && cat in.txt'
    )
    return tmp_path


def run_command(command="./sim", parallel=1, **options):
    options = {"template": "in.txt", "bounds": {"a": [0, 1]}} | options
    problem = shipped_problem("command", command=command, **options)
    return run(RunSpec(shipped_optimizer("random"), problem, 3, 0, parallel))


def each_has_its_own_value(result):
    return len(result.values) == 3 and result.values.tolist() == result.points[:, 0].tolist()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"]
)
def test_a_template_keeps_its_other_bytes(here, encoding, newline):
    text = "* 5 µF, Å\nR {R} {{R}} {2*R} {other} {} ${R} }{\nn={n} {kind}".replace("\n", newline)
    (here / "in.txt").write_bytes(text.encode(encoding))
    filled = Template.read(here / "in.txt", ["R", "n", "kind"]).filled(
        {"R": -4e-05, "n": 3, "kind": r"\1 {n}"}
    )
    wanted = "* 5 µF, Å\nR -4e-05 {-4e-05} {2*R} {other} {} ${R} }{\nn=3 \\1 {n}".replace("\n", newline)
    assert filled == wanted.encode(encoding)


@given(st.binary(), st.binary())
def test_any_bytes_around_a_placeholder_stay(tmp_path_factory, before, after):
    path = tmp_path_factory.getbasetemp() / "bytes"
    path.write_bytes(before + b" {width} " + after)
    assert Template.read(path, ["width"]).filled({"width": 2}) == before + b" 2 " + after


@given(st.floats(allow_nan=False, allow_infinity=False, max_value=-5e-324))
def test_a_negative_argument_has_no_exponent_and_loses_no_digit(value):
    assert float(text := as_argument(value)) == value and "e" not in text.lower()


@pytest.mark.parametrize("parallel", [1, 3])
def test_it_works_without_a_store_and_leaves_the_working_folder_alone(here, parallel):
    before = snapshot(here)
    assert each_has_its_own_value(run_command(parallel=parallel)) and snapshot(here) == before


def test_variables_without_names_are_numbered(here):
    write(here, "in.txt", "{x1}")
    assert each_has_its_own_value(run_command(bounds=[[0, 1]]))


def test_the_command_finds_the_filled_copy_however_it_names_the_template(here, monkeypatch):
    assert each_has_its_own_value(run_command(f"cat {here}/in.txt", template=f"{here}/in.txt"))
    (here / "below").mkdir()
    monkeypatch.chdir(here / "below")
    for command in ("cat ../in.txt", "cat in.txt", "../sim", "dd if=../in.txt"):
        assert each_has_its_own_value(run_command(command, template="../in.txt")), command


@pytest.mark.parametrize("start", ["code/sim.py", "-m code_.sim"])
def test_programs_their_modules_and_named_files_come_along(here, start):
    script = """
        import sys, zero
        numbers = [open(name).read() for name in ("in.txt", "tables/deep/t.dat", sys.argv[1])]
        print(sum(map(float, numbers)) + zero.ZERO)
    """
    for name in ("code/sim.py", "code_/sim.py"):
        write(here, name, script)
    write(here, "code/zero.py" if "/" in start else "zero.py", "ZERO = 0")
    for name in ("tables/deep/t.dat", "mesh.dat", "code_/__init__.py"):
        write(here, name, "0")
    assert each_has_its_own_value(run_command(f"{sys.executable} {start} mesh.dat", files=["tables"]))


def test_a_script_can_be_the_template_and_call_its_neighbour(here):
    write(here, "job", "#!/bin/sh\na={a}\necho ${a} > in.txt\n./sim")
    assert each_has_its_own_value(run_command("./job", template="job"))
    assert lines(here / "in.txt") == ["{a}"]


def test_with_files_alone_the_coordinates_are_appended_and_the_originals_are_safe(here):
    write(here, "sim", "#!/bin/sh\necho $1 >> log.txt; sed -n 2p log.txt")
    write(here, "log.txt", "first\n")
    assert each_has_its_own_value(run_command(template=None, files="log.txt"))
    assert lines(here / "log.txt") == ["first"]


def test_a_failure_names_the_folder_that_has_its_output(here):
    write(here, "sim", "#!/bin/sh\necho started; echo 'no mesh' >&2; exit 3")
    folder = Path(run_command().details.notes[0].text.splitlines()[0].rpartition("its folder: ")[2])
    assert [lines(folder / f"lowbudget-{name}.txt") for name in ("stdout", "stderr")] == [
        ["started"],
        ["no mesh"],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"template": "nothing.txt"}, "there is no file 'nothing.txt'"),
        ({"files": ["nothing"]}, "problem.files: there is no file"),
        ({"files": ["."]}, "whole working folder"),
        ({"template": "tables"}, "is a folder"),
        ({"bounds": {"a": [0, 1], "width": [0, 1]}}, "never see that variable"),
        ({"bounds": {"A": [0, 1]}}, r"in.txt has \{a\}. Did you mean \{A\}"),
        ({"template": ["in.txt", "tables/t.dat"]}, "tables/t.dat has no variable"),
        ({"template": "old.txt", "bounds": None, "variables": {"a": ["Choice", "Ω", "b"]}}, "as UTF-8"),
    ],
)
def test_a_wrong_set_up_is_refused(here, options, message):
    write(here, "tables/t.dat", "1")
    (here / "old.txt").write_bytes("µ {a}".encode("cp1252"))
    with pytest.raises(lowbudget.UsageError, match=message):
        run_command(**options)


def test_folders_are_kept_and_never_used_twice(here, said):
    shown = said(f"{KEYS} problem.template=in.txt budget=3")
    (parent,) = (here / "outputs/evaluations").iterdir()
    values = lowbudget.trace(lowbudget.load().run_id[0]).value.tolist()
    assert [float((parent / f"{number}/out.txt").read_text()) for number in (1, 2, 3)] == values
    assert json.loads((parent / "best/lowbudget-point.json").read_text()) == {"a": min(values)}
    assert str((parent / "best").resolve()) in shown
    write(parent, "4/out.txt", "of an evaluation that was killed")
    before = snapshot(parent)
    said(f"{KEYS} problem.template=in.txt budget=4")
    said(f"{KEYS} problem.template=in.txt budget=4 force=true")
    assert before.items() <= snapshot(parent).items() and (parent / "4-2/out.txt").exists()


@pytest.mark.parametrize("name", ["in.txt", "tables/t.dat"])
def test_templates_and_files_are_watched(here, said, name):
    write(here, "tables/t.dat", "1")
    keys = f"{KEYS} problem.template=in.txt problem.files=[tables]"
    said(f"{keys} budget=2")
    write(here, name, "1{a}")
    assert Path(name).name in said(f"{keys} budget=3", status=2)


def test_the_plans_check_fills_the_template_too(here, said):
    write(here, "notes.txt", "")
    said(f"{KEYS} problem.template=in.txt budget=2")
    for day in ("Monday", "Tuesday"):
        write(here, "notes.txt", day)
        assert "already stored" in said(f"{KEYS} problem.template=in.txt budget=2")
    assert (
        len(list(here.glob("outputs/evaluations/check/*/out.txt"))) == 2 and not (here / "out.txt").exists()
    )


def test_the_scripts_that_a_script_runs_come_along(here):
    write(here, "sim", "#!/bin/sh\nsh steps/last.sh")
    write(here, "steps/last.sh", f"{sys.executable} read.py")
    write(here, "read.py", "import reader")
    write(here, "reader.py", "print(open('in.txt').read())")
    assert each_has_its_own_value(run_command())


def test_a_file_that_was_left_behind_is_named_and_a_pattern_brings_it(here):
    write(here, "sim", "#!/bin/sh\ncat mesh.inp in.txt")
    write(here, "mesh.inp", "nodes\n")
    assert "needs mesh.inp, add that to problem.files" in run_command().record.error
    assert each_has_its_own_value(run_command(files=["*.inp"]))
