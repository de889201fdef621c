"""Reading back what W&B's client recorded offline, and making stores to log from."""

import json
import os
import subprocess
from importlib.util import find_spec
from pathlib import Path

import psutil

from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store.index import Index
from lowbudget.store.runs import Store
from lowbudget.store.sweeps import Sweep, register
from tests.tracking.server import Run

SMALL = ["optimizer=random", "problem.dim=2", "budget=12"]


def offline_runs(store):
    """The store's offline runs, by W&B's own reader."""
    core = Path(find_spec("wandb").origin).parent / "bin" / "wandb-core"
    runs = []
    for path in sorted(Path(store).glob("wandb/offline-run-*/*.wandb")):
        command = [core, "leet", "inspect", "--no-observability", "--json", "--run-file", path, path.parent]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
        files = path.parent / "files"
        found = Run(path.stem.removeprefix("run-"))
        found.files = {str(file.relative_to(files)): file.read_bytes() for file in files.rglob("*.json")}
        for record in map(json.loads, lines):
            _apply(record, found)
        runs.append(found)
    return runs


def _apply(record, found):
    part = record[record["type"]]
    match record["type"]:
        case "run":
            found.fields, found.config = part, part["config"]["update"]
        case "history":
            found.history.append(part["item"])
        case "summary":
            found.summary |= part.get("update", {})
        case "exit":
            found.exit_code = part["exit_code"]


def strays(folder):
    """The other processes that work in a folder or below it."""
    found = psutil.process_iter(["cwd"])
    return [
        each for each in found if str(each.info["cwd"]).startswith(str(folder)) and each.pid != os.getpid()
    ]


def stored_sweep(folder, optimizers=("random", "centre"), functions=(1,), budgets=(12,), seeds=range(2)):
    """A sweep as `wandb=off` leaves it, made without starting a process."""
    specs = [
        RunSpec(shipped_optimizer(optimizer), shipped_problem(f"bbob/f{function}", dim=2), budget, seed)
        for optimizer in optimizers
        for function in functions
        for budget in budgets
        for seed in seeds
    ]
    return stored(folder, specs)


def stored(folder, specs):
    store, sweep = Store(folder), Sweep.of(specs, "lowbudget")
    register(sweep, Index.of(store))
    store.add(map(run, specs))
    return sweep
