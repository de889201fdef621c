"""A sweep's own cost: against stock Hydra, at ten times the size, when repeated, and on two workers.

These are wall times, so run this on an idle machine.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.measuring import verdict

_GRID = ["-m", "optimizer=random", "problem=glob(bbob/*)", "problem.dim=2,3,5,10,20,40", "wandb=off"]
_RUNS = 24 * 6 * 15
_STOCK_APP = """
import hydra

@hydra.main(version_base="1.3", config_path="conf", config_name="config")
def main(config):
    pass

main()
"""


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def measured(arguments: list[str], folder: Path, watch_memory: bool = False) -> Usage:
    """The wall time of a Python command and, if asked, the peak memory of all its processes together."""
    began = time.perf_counter()
    process = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    peak = 0
    while watch_memory and process.poll() is None:
        try:
            peak = max(
                peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
            )
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    if process.wait():
        raise RuntimeError(f"{arguments} failed")
    return Usage(time.perf_counter() - began, peak)


def stock_hydra_seconds(folder: Path) -> float:
    """The time of 2,160 empty jobs with three small config groups, extrapolated from 20 and 200."""
    groups = ("optimizer", "problem", "budget")
    for group in groups:
        (folder / "conf" / group).mkdir(parents=True)
        (folder / "conf" / group / "a.yaml").write_text("name: a\nsize: 1\n")
    defaults = "".join(f"  - {group}: a\n" for group in groups)
    (folder / "conf" / "config.yaml").write_text(f"defaults:\n{defaults}  - _self_\nseed: 0\n")
    (folder / "app.py").write_text(_STOCK_APP)
    few, many = (measured(["app.py", "-m", f"seed=range({jobs})"], folder).seconds for jobs in (20, 200))
    return many + (many - few) / 180 * (_RUNS - 200)


def sweep(folder: Path, store: str, *arguments: str, watch_memory: bool = False) -> Usage:
    return measured(["-m", "lowbudget", *arguments, f"store={store}"], folder, watch_memory)


def overhead(folder: Path) -> list[bool]:
    stock = stock_hydra_seconds(folder)
    small = sweep(folder, "small", *_GRID, "seed=range(15)").seconds
    large = sweep(folder, "large", *_GRID, "seed=range(150)", watch_memory=True)
    again = sweep(folder, "large", *_GRID, "seed=range(150)").seconds
    load = measured(["-c", "import lowbudget; lowbudget.load('large')"], folder).seconds
    files = sum(path.is_file() for path in (folder / "small").rglob("*"))
    print(f"stock Hydra {stock:.0f} s; 2,160 runs {small:.2f} s; 21,600 runs {large.seconds:.1f} s")
    return [
        verdict("2,160 runs", f"{stock / small:.0f} times as fast as stock Hydra", "40", stock / small >= 40),
        verdict("Files", str(files), "at most 50", files <= 50),
        verdict(
            "Ten times the runs",
            f"{large.seconds / small:.1f} times the time",
            "10",
            large.seconds <= 10 * small,
        ),
        verdict("Memory", f"{large.peak_bytes / 1e6:.0f} MB", "under 1 GB", large.peak_bytes < 1e9),
        verdict(
            "Repeating", f"{again / large.seconds:.3f} of running", "under 0.2", again < large.seconds / 5
        ),
        verdict("load", f"{load / large.seconds:.3f} of running", "under 0.2", load < large.seconds / 5),
    ]


def two_workers(folder: Path) -> list[bool]:
    turbo = ["-m", "optimizer=turbo", "problem=glob(bbob/*)", "seed=range(30)", "wandb=off"]
    one, two = (sweep(folder, f"on{count}", *turbo, f"workers={count}").seconds for count in (1, 2))
    print(f"720 TuRBO runs in 10-D: {one:.1f} s on one worker, {two:.1f} s on two")
    return [verdict("Two workers", f"{one / two:.2f} times as fast", "1.8", one / two >= 1.8)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        met = overhead(Path(scratch)) + two_workers(Path(scratch))
    sys.exit(not all(met))
