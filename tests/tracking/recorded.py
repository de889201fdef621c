"""Reading back what W&B's client recorded offline, and making stores to log from."""

import json
from functools import reduce
from pathlib import Path

from lowbudget.benchmark.run import run
from lowbudget.cli import tracked
from lowbudget.cli.tracker import Tracker
from lowbudget.components import catalog
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store.index import Index
from lowbudget.store.runs import Store
from lowbudget.store.sweeps import Sweep, register
from lowbudget.tracking.options import WandbOptions
from tests.tracking.server import Run

SMALL = ["optimizer=random", "problem.dim=2", "budget=12"]
_BLOCK, _HEAD = 32_768, 7


def offline_runs(store):
    runs = []
    for path in sorted(Path(store).glob("wandb/offline-run-*/*.wandb")):
        files, found = path.parent / "files", Run(path.stem.removeprefix("run-"))
        found.files = {str(file.relative_to(files)): file.read_bytes() for file in files.rglob("*.json")}
        for record in _records(path.read_bytes()):
            _apply(record, found)
        runs.append(found)
    return runs


def _records(data):
    """The file is a LevelDB log. Older clients have no command that reads it, but for `wandb sync`."""
    from wandb.proto.wandb_internal_pb2 import Record

    pieces = []
    for start in range(0, len(data), _BLOCK):
        block = data[start or _HEAD : start + _BLOCK]
        while len(block) >= _HEAD:
            end, kind = _HEAD + int.from_bytes(block[4:6], "little"), block[6]
            pieces.append(block[_HEAD:end])
            block = block[end:]
            if kind in (1, 4):  # a whole record, or its last piece
                yield Record.FromString(b"".join(pieces))
                pieces = []


def _values(items):
    values = {}
    for item in items:
        *outer, last = item.nested_key or [item.key]
        reduce(lambda inner, key: inner.setdefault(key, {}), outer, values)[last] = json.loads(
            item.value_json
        )
    return values


def _apply(record, found):
    match record.WhichOneof("record_type"):
        case "run":
            run = record.run
            found.fields = {"job_type": run.job_type, "run_group": run.run_group, "tags": list(run.tags)}
            found.config = _values(run.config.update)
        case "history":
            found.history.append(_values(record.history.item))
        case "summary":
            found.summary |= _values(record.summary.update)
        case "exit":
            found.exit_code = record.exit.exit_code


def log(sweep, folder, **keys):
    """As at the end of a sweep."""
    store = Store(folder)
    with Tracker(WandbOptions.of(catalog.read("wandb", "offline") | keys)) as tracker:
        tracked.log(sweep, store, store.read(), tracker)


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
