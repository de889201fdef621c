"""Starting up, a huge store and many dimensions, against an earlier commit or against a small job."""

import os
import shutil
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import lowbudget
from benchmarks.speed import commands, stores
from benchmarks.speed.commands import begin_by_hand, ours
from benchmarks.speed.python import a_run, call
from benchmarks.speed.rows import LOWBUDGET, Cost, Peer, Row, Work, command

RELEASE, LATER_RELEASE = "8fafe57", "b27deba"
_CHEAP_RUN = ["optimizer=random"]


@cache
def _released(commit: str = RELEASE) -> dict[str, str]:
    """The environment in which `lowbudget` is that release."""
    if not (folder := stores.FOLDER / commit).exists():
        folder.mkdir(parents=True)
        root = Path(lowbudget.__file__).parents[1]
        archive = subprocess.check_output(["git", "archive", commit], cwd=root)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "lowbudget"], cwd=folder, check=True)
    return os.environ | {"PYTHONPATH": str(folder)}


def _both(
    name: str, size: int, target: float, *words: object, memory: float | None = None, commit: str = RELEASE
) -> Row:
    """The same command of today and of the release. STORE stands for the huge store."""

    def run(folder: Path, env: dict[str, str] | None) -> Cost:
        filled = (
            str(word).replace("STORE", str(stores.of(size))) if "STORE" in str(word) else word
            for word in words
        )
        return command(folder, *filled, env=env)

    peer = Peer(commit, lambda _, folder: run(folder, _released(commit)), target, memory)
    return Row(f"release/{name}", "runs", (size,), lambda _, folder: run(folder, None), peer)


def _as_quick(name: str, work: Work) -> Row:
    def cheap_run(_: int, folder: Path) -> Cost:
        return command(folder, *LOWBUDGET, *_CHEAP_RUN, env=_released())

    return Row(f"release/{name}", "trials", (20,), work, Peer(f"a cheap run of {RELEASE}", cheap_run))


def _one_more(size: int, folder: Path) -> Cost:
    """What it adds to the store is taken out again."""
    store = stores.of(size)
    before = {*store.glob("runs/*"), *store.glob("sweeps/*")}
    cost = command(folder, *LOWBUDGET, *_CHEAP_RUN, f"store={store}")
    for path in {*store.glob("runs/*"), *store.glob("sweeps/*")} - before:
        path.unlink()
    shutil.rmtree(store / "wandb")
    return cost


def _first_load(size: int, folder: Path) -> Cost:
    shutil.rmtree(stores.of(size) / "index")
    return _LOAD.work(size, folder)


_HUGE, _STATUS = (stores.HUGE,), ours("status", "STORE")
_LOAD = _both("load", stores.HUGE, 1 / 3, sys.executable, "-c", "import lowbudget; lowbudget.load('STORE')")
_REPORT = [*LOWBUDGET, "report", "store=STORE", "out=report", "figures=false"]

ROWS = [
    _both("cheap-run", 1, 0.5, *LOWBUDGET, *_CHEAP_RUN),
    _as_quick("ask", ours("ask", "n=1", before=partial(begin_by_hand, optimizer="scout"))),
    _as_quick("tell", commands.tell),
    _as_quick("status", ours("status", before=begin_by_hand)),
    _both("advise", 1, 1 / 3, *LOWBUDGET, "advise", "problem.dim=8", "budget=100", commit=LATER_RELEASE),
    _LOAD,
    Row("release/first-load", "runs", _HUGE, _first_load, _LOAD.peer and _LOAD.peer._replace(target=1.0)),
    _both("report", stores.HUGE, 1 / 3, *_REPORT, memory=1 / 3),
    Row(
        "release/huge-trace",
        "runs",
        _HUGE,
        call(lambda given: lowbudget.trace(*given), a_run),
        Peer("load", call(lowbudget.load, lambda size, _: stores.of(size)), 1 / 50),
    ),
    Row(
        "release/export-evaluations",
        "runs",
        stores.SIZES[2:],
        commands.EXPORT_EVALUATIONS,
        Peer("a tenth of the store", lambda size, at: commands.EXPORT_EVALUATIONS(size // 10, at), 15, 1.25),
    ),
    Row("release/huge-one-more", "runs", _HUGE, _one_more, Peer("an empty store", ours(*_CHEAP_RUN), 1.5)),
    Row(
        "release/huge-status",
        "runs",
        _HUGE,
        _STATUS,
        Peer("a small store", lambda _, folder: _STATUS(stores.SIZES[0], folder), 2, 2),
    ),
]
