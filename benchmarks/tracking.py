"""What default offline logging adds to a sweep, against logging the same runs with wandb directly.

The figures are CPU times of all processes, and the least of three tries. W&B's addresses point
to the tests' stand-in server, which must hear nothing.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import lowbudget
from benchmarks.measuring import verdict
from lowbudget.core.wording import counted
from tests.tracking.server import Server

_TRIES = 3
_SWEEPS = [
    ["optimizer=random"],
    ["optimizer=random,centre"],  # the worst case: a whole comparison for two runs
    ["optimizer=random", "seed=range(15)"],
    ["optimizer=random,centre", "seed=range(15)", "problem=bbob/f1,bbob/f15"],
]
_DIRECT = """
import json, wandb

for config, curve, summary in json.load(open("runs.json")):
    with wandb.init(mode="offline", config=config) as run:
        for row in curve:
            run.log(row)
        run.summary.update(summary)
"""


def cpu_seconds(arguments: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def sweep_seconds(folder: Path, store: str, *arguments: str) -> float:
    return cpu_seconds(["-m", "lowbudget", *arguments, "workers=1", f"store={store}"], folder)


def write_runs(store: Path, path: Path) -> int:
    """The runs as the direct script reads them. Returns their number."""
    runs = []
    for run in lowbudget.load(store).to_dict("records"):
        curve = lowbudget.trace(run["run_id"], store)[["evaluation", "best"]].to_dict("records")
        config = {key: run[key] for key in ("optimizer", "problem", "dim", "budget", "seed")}
        runs.append((config, curve, {key: run[key] for key in ("best", "regret", "optimizer_seconds")}))
    path.write_text(json.dumps(runs))
    return len(runs)


def overhead(folder: Path, arguments: list[str]) -> bool:
    off, on, direct = [], [], []
    for number in range(_TRIES):
        off.append(sweep_seconds(folder, f"off{number}", *arguments, "wandb=off"))
        on.append(sweep_seconds(folder, f"on{number}", *arguments))
        runs = write_runs(folder / "off0", folder / "runs.json")
        direct.append(cpu_seconds(["-c", _DIRECT], folder))
    if len(list(folder.glob("on0/wandb/offline-run-*"))) < runs:
        raise RuntimeError("The sweep logged too few runs")
    added = min(on) - min(off)
    figure = f"adds {added:.2f} s, against {min(direct):.2f} s: {added / min(direct):.2f} times"
    return verdict(f"Logging {counted(runs, 'run')}", figure, "at most 1.5", added <= 1.5 * min(direct))


def thinking(folder: Path) -> bool:
    """Pairs of sweeps in turn, so that both meet the same load."""
    ratios = []
    for number in range(2 * _TRIES + 1):
        seconds = []
        for store, mode in ((f"on{number}", "offline"), (f"off{number}", "off")):
            sweep_seconds(folder, store, "optimizer=random", "budget=200", "seed=range(20)", f"wandb={mode}")
            seconds.append(lowbudget.load(folder / store)["optimizer_seconds"].median())
        ratios.append(seconds[0] / seconds[1])
    ratio = median(ratios)
    return verdict(
        "optimizer_seconds", f"{ratio:.2f} times that with wandb=off", "0.9 to 1.1", 0.9 <= ratio <= 1.1
    )


def main() -> bool:
    server, met = Server(), []
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        del os.environ[name]
    os.environ.update(server.environment, WANDB_ERROR_REPORTING="false", WANDB_DOCKER="")
    for arguments in [*_SWEEPS, None]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["WANDB_CACHE_DIR"] = scratch
            met.append(overhead(Path(scratch), arguments) if arguments else thinking(Path(scratch)))
    return verdict("Requests", str(len(server.operations)), "0", not server.operations) and all(met)


if __name__ == "__main__":
    sys.exit(not main())
