"""Time every feature on a small input, a usual one, and one ten times the usual size.

python -m benchmarks.speed                         every row, which takes many minutes
python -m benchmarks.speed 'command/*' python/load   the rows that fit these patterns
python -m benchmarks.speed --list

A row misses if its time grows faster than its job, or if it does not keep its lead over its peer.
The rows `release/*` compare with an earlier commit, and those of `waiting/*` need an idle machine.
"""

import argparse
import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from threadpoolctl import threadpool_limits

import lowbudget
from benchmarks.speed import (
    commands,
    figures,
    kind_commands,
    kinds,
    minimizing,
    plugins,
    python,
    release,
    stores,
    waiting,
)
from benchmarks.speed.rows import Cost, Row, Work
from lowbudget.core.wording import duration
from lowbudget.system.processes import worker_environment
from tests.tracking.server import Server

_MODULES = (python, minimizing, kinds, commands, kind_commands, figures, plugins, release, waiting)
ROWS = [row for module in _MODULES for row in module.ROWS]
_SLACK = 1.5  # on growth, for the processor's caches and for noise
_ENOUGH_SECONDS = 2.0  # after which a job is not tried again


def least_costs(row: Row, works: list[Work], size: int, tries: int) -> list[Cost]:
    """Those of works that take turns, so that they meet the same load."""
    found: list[list[Cost]] = [[] for _ in works]
    for _ in range(tries):
        for work, costs in zip(works, found, strict=True):
            if sum(getattr(cost, row.measure) for cost in costs) < _ENOUGH_SECONDS * (tries - 1) or not costs:
                with tempfile.TemporaryDirectory() as folder:
                    costs.append(work(size, Path(folder)))
    return [min(costs, key=lambda cost: getattr(cost, row.measure)) for costs in found]


def measure(row: Row, tries: int) -> bool:
    """Print a line for each size, and return whether the row meets its targets."""
    peer, times, is_met = row.peer, [], True
    for size in row.sizes:
        works = [row.work, peer.work] if peer and size <= peer.most else [row.work]
        ours, *theirs = least_costs(row, works, size, tries)
        times.append(getattr(ours, row.measure))
        line, checks = f"{row.name}, {size:,} {row.unit}: {_shown(row, ours)}", []
        if peer and theirs:
            line += f"; {peer.name}: {_shown(row, theirs[0])}"
            checks.append(("ratio", times[-1] / getattr(theirs[0], row.measure), peer.target))
            if peer.memory_target:
                checks.append(("memory", ours.megabytes / theirs[0].megabytes, peer.memory_target))
        if row.most_megabytes:
            checks.append(("megabytes", ours.megabytes, row.most_megabytes))
        if len(times) == 3:
            checks.append(("growth", times[2] / times[1], _SLACK * (size / row.sizes[1]) ** row.power))
        for name, figure, most in checks:
            is_missed = most is not None and figure > most
            line += f"; {name} {figure:.3g}" + (f" MISSED (at most {most:.3g})" if is_missed else "")
            is_met &= not is_missed
        print(line, flush=True)
    return is_met


def _shown(row: Row, cost: Cost) -> str:
    return duration(getattr(cost, row.measure)) + f", {cost.megabytes:.0f} MB" * bool(cost.megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--list", action="store_true", help="name the rows, and time nothing")
    parser.add_argument("--tries", type=int, default=3, help="the least of so many counts (default 3)")
    parser.add_argument("--keep", type=Path, help="a folder in which the stores are kept for the next time")
    call = parser.parse_intermixed_args()
    if strange := [each for each in call.patterns if not any(fnmatch(row.name, each) for row in ROWS)]:
        parser.error(f"no row fits '{strange[0]}'. --list names them")
    rows = [row for row in ROWS if any(fnmatch(row.name, pattern) for pattern in call.patterns)]
    if call.list:
        print("\n".join(row.name for row in rows))
        return 0
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        stores.FOLDER = (call.keep or Path(scratch)).absolute()
        _set_environment(Server())
        missed = [row.name for row in rows if not measure(row, call.tries)]
    print(f"Missed: {', '.join(missed)}" if missed else "Every target is met.")
    return bool(missed)


def _set_environment(server: Server) -> None:
    """One thread, compiled modules as an installed package has them, and a stand-in for W&B's server."""
    for name in [name for name in os.environ if name.startswith(("WANDB_", "PYTHONDONTWRITEBYTECODE"))]:
        del os.environ[name]
    os.environ.update(worker_environment(), **server.environment)
    os.environ.update(WANDB_ERROR_REPORTING="false", WANDB_DOCKER="", WANDB_CACHE_DIR=str(stores.FOLDER))
    os.environ["PYTHONPATH"] = str(Path(lowbudget.__file__).parents[1])


if __name__ == "__main__":
    sys.exit(main())
