"""Stores of any size in seconds: a few real runs, copied under other optimizers' names and other seeds."""

import itertools
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, digest, shipped_optimizer, shipped_problem
from lowbudget.core.record import StoredRun
from lowbudget.store import frames
from lowbudget.store.files import write_whole
from lowbudget.store.sweeps import Sweep

_DIMS = (2, 3, 5, 10)
_REAL_SEEDS = 5
_FORMAT = 1  # which every release opens, so that one can be timed against another
_CASES = 24 * len(_DIMS)
_SHAPES = {_CASES * count * seeds: (count, seeds) for count, seeds in [(2, 1), (2, 15), (20, 15), (14, 150)]}
"""The optimizers and the seeds, by the number of runs."""
SIZES, HUGE = tuple(_SHAPES)[:3], max(_SHAPES)
FOLDER = Path()
"""Where they are kept, which the benchmark sets as it starts."""


@cache
def of(runs: int) -> Path:
    """One that has been read before, so that it has its index. No row may change its runs."""
    if not (folder := FOLDER / f"{runs}-runs").exists():
        _make(folder, *_SHAPES[runs])
    lowbudget.load(folder)
    return folder


def _make(folder: Path, optimizers: int, seeds: int) -> None:
    """BBOB at 10·D. Each optimizer has a sweep and a file of its own."""
    problems = [shipped_problem(f"bbob/f{number}", dim=dim) for number in range(1, 25) for dim in _DIMS]
    real = [
        [
            run(RunSpec(shipped_optimizer("random"), problem, 10 * problem.config["dim"], seed))
            for seed in range(min(seeds, _REAL_SEEDS))
        ]
        for problem in problems
    ]
    for number in range(optimizers):
        name, results = f"method{number}", list(_copies(real, number, seeds))
        body = b"".join(map(frames.encode, results))
        write_whole(folder / "runs" / f"{name}.runs", b"lowbudget runs, format %d\n" % _FORMAT + body)
        run_ids = sorted(result.record.run_id for result in results)
        sweep = Sweep(
            format=_FORMAT,
            sweep_id=digest(run_ids)[:12],
            command=f"lowbudget -m optimizer={name} 'problem=glob(bbob/*)' 'seed=range({seeds})'",
            started=results[0].record.finished,
            optimizers=[(name, digest(name))],
            problems=sorted({(each.name, each.variant, each.version) for each in problems}),
            run_ids=run_ids,
        )
        write_whole(folder / "sweeps" / f"{sweep.sweep_id}.json", msgspec.json.encode(sweep))


def _copies(real: list[list[StoredRun]], number: int, seeds: int) -> Iterator[StoredRun]:
    """Each copy's regrets are scaled at random, and a later optimizer is a little better."""
    name, rng = f"method{number}", np.random.default_rng(number)
    for results, seed in itertools.product(real, range(seeds)):
        result = results[seed % len(results)]
        record, factor = result.record, rng.lognormal(-0.3 * number)
        regrets = [regret * factor for regret in record.improved_to]
        copy = msgspec.structs.replace(
            record,
            run_id=rng.bytes(8).hex(),
            optimizer=name,
            optimizer_id=digest(name),
            seed=seed,
            instance=seed + 1,
            improved_to=regrets,
            regret=regrets[-1],
            loss=regrets[-1],
        )
        yield msgspec.structs.replace(result, record=copy)
