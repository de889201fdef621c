"""What must work on every system. These also run under Wine, and with `strict/` on the path."""

import os
import sys
import tempfile
import time

import pytest

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store import snapshots
from lowbudget.store.folders import file_names
from lowbudget.system.processes import Child, with_news
from lowbudget.usercode.digests import file_digest
from tests.sweeping import lines, until, write
from tests.system.console import Console, are_gone

PYTHON = f'"{sys.executable}" -S'
SIMULATOR = """
    import os, subprocess, sys, time

    HOME = os.environ["TEST_HOME"]

    def hang():
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(900)"])
        for pid in (os.getpid(), child.pid):
            open(os.path.join(HOME, ".pids", str(pid)), "w").close()
        time.sleep(900)

    def simulate(a):
        paid = os.path.join(HOME, ".paid")
        if len(os.listdir(paid)) >= int(os.environ["HANG_AFTER"]):
            hang()
        open(os.path.join(paid, repr(a)), "w").close()
        return a

    if __name__ == "__main__":
        print(simulate(float(open("deck.txt").read())))
"""
SCRIPT = """
    import lowbudget
    from simulator import simulate

    keys = dict(budget=10, optimizer="random", parallel=2, journal="j.jsonl", reuse=True)
    print(lowbudget.minimize(simulate, variables={"a": lowbudget.Float(0, 1)}, **keys).nfev)
"""
FAULTY = """
    import os, time

    def search(objective, rng, fault):
        while objective.remaining:
            if objective.remaining == 5 and fault != "none":
                os._exit(7) if fault == "exit" else time.sleep(900)
            objective(rng.uniform(objective.lower, objective.upper))
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    (folder := tmp_path / "my R&D (é)").mkdir()
    monkeypatch.chdir(folder)
    for name in (".pids", ".paid"):
        (folder / name).mkdir()
    monkeypatch.setenv("TEST_HOME", str(folder))
    write(folder, "simulator.py", SIMULATOR)
    write(folder, "deck.txt", "{a}\n")
    return folder


def noted(folder, kind):
    return sorted(kind(path.name) for path in folder.iterdir())


def stopped(here, monkeypatch, after, stop, *arguments):
    """Stop a command once two evaluations hang. All that it has started must end with it."""
    monkeypatch.setenv("HANG_AFTER", str(after))
    console = Console(here, *arguments)
    console.wait_for(lambda: len(noted(here / ".pids", int)) == 4)
    pids, status = noted(here / ".pids", int), stop(console)
    assert are_gone(pids)
    for pid in pids:
        (here / ".pids" / str(pid)).unlink()
    return status, console.shown


def values_in(journal):
    kept = snapshots.read(journal)
    return sorted({trial.value for trial in kept.history(*kept.settings.space_and_goal()).told})


@pytest.mark.full
def test_minimize_goes_on_after_a_kill_and_after_ctrl_c(here, monkeypatch):
    write(here, "script.py", SCRIPT)
    stopped(here, monkeypatch, 2, Console.kill, "script.py")
    assert values_in(here / "j.jsonl") == noted(here / ".paid", float) != []
    _, shown = stopped(here, monkeypatch, 6, Console.press_ctrl_c, "script.py")
    assert "The best so far" in shown and shown.count("Traceback") == 1
    assert values_in(here / "j.jsonl") == noted(here / ".paid", float)
    assert len(noted(here / ".paid", float)) >= 6


@pytest.mark.full
def test_a_programs_campaign_goes_on_after_a_kill_and_after_ctrl_c(here, monkeypatch):
    command = ["-m", "lowbudget", "problem=command", f"problem.command={PYTHON} simulator.py", "budget=10"]
    command += ["problem.variables={a:[0,1]}", "problem.template=deck.txt", "parallel=2", "optimizer=random"]
    stopped(here, monkeypatch, 2, Console.kill, *command, "wandb=off")
    status, shown = stopped(here, monkeypatch, 6, Console.press_ctrl_c, *command, "wandb=off")
    assert status == 130 and "Repeat the command" in shown and "Traceback" not in shown
    (journal,) = (here / "outputs").rglob("*.jsonl")
    assert values_in(journal) == noted(here / ".paid", float) and len(values_in(journal)) >= 6


@pytest.mark.full
def test_a_sweep_outlives_its_workers_and_is_reported(said, tmp_path, monkeypatch):
    (scratch := tmp_path / ".scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    target = write(tmp_path, "faulty.py", FAULTY)
    keys = ["budget=10", "problem.dim=2", "workers=2", "wandb=off"]
    faults = ["optimizer=custom", "optimizer.target=faulty.py:search", "optimizer.fault=exit,hang,none"]
    shown = said([*faults, *keys, "timeout=2"], status=1)
    runs = lowbudget.load("outputs")
    assert runs.status.tolist() == ["failed", "timeout", "done"] and runs.evaluations.tolist() == [5, 5, 10]
    assert "exit status 7" in shown and not list(scratch.iterdir())
    assert f'{target.name}", line 6' in next(tmp_path.rglob("*.log")).read_text("utf-8")
    said(["optimizer=random", "seed=0,1", *keys])
    for _ in range(2):  # The second replaces the files of the first.
        said("report out=page")
    assert "random" in (tmp_path / "page" / "index.html").read_text("utf-8")


def test_a_crash_in_a_worker_costs_one_evaluation():
    def deadly(x):
        return os._exit(11) if x[0] == 5 else x[0]

    made = lowbudget.minimize(deadly, [(0, 5)], budget=4, optimizer="random", parallel=2, x0=[5]).evaluations
    assert sorted(made.failed) == [False, False, False, True] and "status 11" in made.error.dropna().iloc[0]


def test_a_child_that_dies_as_it_starts_is_missed():
    child = Child(lines, env=dict(os.environ))
    child.kill()
    assert with_news([child.connection], 30)
    with pytest.raises((EOFError, ConnectionError)):
        child.connection.recv()


def run_command(command, budget=1, **options):
    problem = shipped_problem("command", command=command, **{"variables": {"a": [0, 1]}} | options)
    return run(RunSpec(shipped_optimizer("random"), problem, budget, 0))


def test_a_timeout_ends_the_programs_children(here, monkeypatch):
    monkeypatch.setenv("HANG_AFTER", "0")
    for seconds in (1, 8, 60):  # until one leaves it the time to start a child
        error = run_command(f"{PYTHON} simulator.py", template="deck.txt", timeout=seconds).record.error
        if pids := noted(here / ".pids", int):
            break
    assert "problem.timeout" in error and pids and are_gone(pids)


def test_a_programs_steps_are_read_while_it_prints(here):
    write(here, "train.py", "import time\nfor loss in 3, 2, 1:\n    print(loss)\n    time.sleep(0.05)\n")
    record = run_command(f"{PYTHON} train.py", steps=3).record
    assert (record.status, record.loss) == ("done", 1)


def test_an_edit_that_keeps_a_files_size_is_seen(tmp_path):
    path = write(tmp_path, "table.txt", "1")
    digests = set()
    for text in "123":
        path.write_text(text)
        os.utime(path, (int(text), int(text)))
        until(lambda: time.time() - path.stat().st_ctime > 0.1)
        digests.add(file_digest(path))
    assert len(digests) == 3


def test_no_file_is_named_like_a_device():
    assert file_names(["aux", "CON", "a:b?"]) == {"aux": "aux-2", "CON": "CON-2", "a:b?": "a-b"}


def test_the_single_quotes_that_cmd_passes_on_are_named(said):
    assert "double quotes" in said(["'seed=range(3)'"], status=2)


def test_a_journal_in_this_process_goes_on_after_ctrl_c(tmp_path):
    def f(x):
        if len(paid) == stop_at:
            raise KeyboardInterrupt
        paid.append(x[0])
        return x[0]

    paid, stop_at = [], 3
    keys = {"budget": 6, "optimizer": "random", "journal": tmp_path / "j.jsonl", "reuse": True}
    with pytest.raises(KeyboardInterrupt):
        lowbudget.minimize(f, [(0, 1)], **keys)
    stop_at = None
    assert lowbudget.minimize(f, [(0, 1)], **keys).nfev == 6
    assert values_in(keys["journal"]) == sorted(set(paid))
