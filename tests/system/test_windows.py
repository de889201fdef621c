"""What only Windows has: batch files, backslashes, forbidden names, and files that are in use."""

import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import lowbudget
from lowbudget.core.errors import UsageError
from lowbudget.store.files import write_whole
from lowbudget.store.journal import Journal
from lowbudget.system.processes import describe_exit
from tests.sweeping import write
from tests.system.console import Console
from tests.system.test_everywhere import PYTHON, here, run_command  # noqa: F401

pytestmark = pytest.mark.skipif(os.name != "nt", reason="make test-windows runs these")


@contextmanager
def open_in_excel(path):
    """Excel may read, write and delete its file, and lets others only read it."""
    import _winapi

    rights = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE | 0x10000
    handle = _winapi.CreateFile(str(path), rights, 1, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        with pytest.raises(PermissionError):
            path.read_bytes()
        yield
    finally:
        _winapi.CloseHandle(handle)


@pytest.mark.parametrize(
    "command", [r"tools\run.bat", "tools/run.bat", r".\tools\run", r'"{home}\tools\run.bat"']
)
def test_a_batch_file_gets_its_arguments(tmp_path, monkeypatch, command):
    home = write(tmp_path, "my work/tools/run.bat", '@echo off\nif "%~1"=="a b,c" echo %2\n').parents[1]
    monkeypatch.chdir(home)
    variables = {"kind": ["Choice", "a b,c"], "n": [7, 8]}
    record = run_command(command.format(home=home) + " {kind} {n}", variables=variables).record
    assert record.status == "done" and 7 <= record.loss <= 8, record.error


def test_a_batch_file_finds_the_filled_template_and_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "run.bat", "@echo off\ncd /d %~dp0\ncall %~dp0tools\\solve input\\deck.txt\n")
    write(tmp_path, "tools/solve.bat", "@type %1\n")
    write(tmp_path, "input/deck.txt", "{a}\n")
    record = run_command("run", variables={"a": [4, 5]}, template="input\\deck.txt").record
    assert record.status == "done" and 4 <= record.loss <= 5, record.error


def test_a_program_of_the_working_folder_has_its_libraries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(os.environ["COMSPEC"], write(tmp_path, "bin/solver.dll", "").with_suffix(".exe"))
    write(tmp_path, "deck.txt", "{a}\n")
    record = run_command(r"bin\solver /c type bin\solver.dll deck.txt", template="deck.txt").record
    assert record.status == "done", record.error


def test_a_template_that_is_named_in_full_is_the_filled_one(here):  # noqa: F811
    write(here, "show.py", "import sys\nprint(open(sys.argv[1]).read())")
    record = run_command(rf'{PYTHON} .\show.py "{here}\deck.txt"', template="deck.txt").record
    assert record.status == "done", record.error


@pytest.mark.parametrize("choice", ["a&b", "%PATH%", 'a"b'])
def test_a_choice_that_cmd_would_run_is_refused(tmp_path, monkeypatch, choice):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "run.bat", "@echo 1\n")
    with pytest.raises(UsageError, match="as code"):
        run_command("run.bat", variables={"kind": ["Choice", "plain", choice]})


def test_a_script_without_its_interpreter_is_refused(here):  # noqa: F811
    with pytest.raises(UsageError, match=r"python simulator\.py"):
        run_command("simulator.py")


@pytest.mark.parametrize("name", ["12:30.jsonl", "nul.jsonl", "why?.jsonl", "aux/j.jsonl"])
def test_a_forbidden_name_is_refused_before_anything_is_paid(tmp_path, name):
    with pytest.raises(UsageError, match="Windows forbids"):
        lowbudget.minimize(pytest.fail, [(0, 1)], journal=f"{tmp_path}/{name}")
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_once_its_reader_is_done(tmp_path):
    path = write(tmp_path, "file", "old")
    with path.open() as reader:
        with pytest.raises(PermissionError):
            write(tmp_path, "other", "").replace(path)
        threading.Timer(0.3, reader.close).start()
        write_whole(path, b"new")
    assert path.read_text() == "new"


def test_a_journal_has_one_writer(tmp_path):
    def refuse():
        raise TimeoutError("it would wait")

    with Journal(tmp_path / "j", print).held(), pytest.raises(lowbudget.LowBudgetError, match="would wait"):
        Journal(tmp_path / "j", print).held(refuse).__enter__()


@pytest.mark.parametrize("name", ["round.csv", "round.xlsx"])
def test_a_sheet_that_excel_holds_is_told_and_never_overwritten(said, name):
    import pandas as pd

    said(f"ask 'problem.variables={{a:[0,1]}}' optimizer=random n=2 out={name}")
    path, is_csv = Path(name), name.endswith("csv")
    table = (pd.read_csv if is_csv else pd.read_excel)(path).assign(value=[61.5, 62.5])
    (table.to_csv if is_csv else table.to_excel)(path, index=False)
    before = path.read_bytes()
    with open_in_excel(path):
        assert "61.5" in said(f"tell file={name}")
        shown = said(f"ask n=2 out={name}", status=1)
    assert "Excel" in shown and "pending" in shown and path.read_bytes() == before
    said(f"ask out={name}")
    assert (pd.read_csv if is_csv else pd.read_excel)(path).id.tolist() == [3, 4]


def test_a_crash_is_named_by_its_code():
    assert describe_exit(3221225477) == "crashed with the code 0xC0000005"


def test_ctrl_break_leaves_its_mark_so_that_no_point_is_blamed(tmp_path):
    script = """
        import ctypes, pathlib
        from lowbudget.system import host

        with host.marking_signals(pathlib.Path("mark")):
            ctypes.windll.kernelbase.CtrlRoutine(1)  # as Windows calls it; Wine has no such key
    """
    Console(tmp_path, str(write(tmp_path, "script.py", script))).process.wait(300)
    assert (tmp_path / "mark").read_bytes()
