"""Runs on BBOB as COCO's data files."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from lowbudget.store.coco_files import NO_VALUE

_COCO_COLUMNS = (
    "% f evaluations | g evaluations | best noise-free fitness - Fopt ({:.12e}) + sum g_i+ | "
    "measured fitness | best measured fitness or single-digit g-values | x1 | x2...\n"
)
_COCO_NEEDS = ["function", "dim", "instance", "seed", "status", "budget", "evaluations"]
_COCO_NEEDS += ["best", "regret", "improved_at", "improved_to"]


def as_coco(runs: pd.DataFrame, solver: str) -> dict[str, bytes]:
    """The files of one optimizer's BBOB runs, by name. `runs` has the function's number in `function`."""
    files: dict[str, str] = {}
    cases: dict[tuple[int, int], list[Any]] = defaultdict(list)
    for run in runs[_COCO_NEEDS].sort_values(["function", "dim", "instance", "seed"]).itertuples():
        cases[run.function, run.dim].append(run)  # type: ignore[index]
    for (function, dim), trials in cases.items():
        stem, index = f"data_f{function}/bbobexp_f{function}_DIM{dim}", f"bbobexp_f{function}.info"
        files[f"{stem}.dat"] = files[f"{stem}.tdat"] = "".join(line for run in trials for line in _rows(run))
        listing = ", ".join(f"{run.instance}:{_length(run)}|{_last(run):.1e}" for run in trials)
        files[index] = files.get(index, "") + (
            f"suite = 'bbob', funcId = {function}, DIM = {dim}, Precision = 1.000e-08, algId = '{solver}', "
            f"logger = 'bbob', data_format = 'bbob-new2'\n% Exported by lowbudget\n{stem}.dat, {listing}\n"
        )
    return {name: text.encode() for name, text in files.items()}


def _length(run: Any) -> int:
    """A failed run is charged its whole budget, as in our own ECDF, so that cocopp does not restart it."""
    return int(run.evaluations if run.status == "done" else run.budget)


def _last(run: Any) -> float:
    return run.improved_to[-1] if len(run.improved_to) else NO_VALUE


def _rows(run: Any) -> Iterator[str]:
    optimum = 0.0 if pd.isna(run.regret) else run.best - run.regret
    yield _COCO_COLUMNS.format(optimum)
    rows = {
        1: NO_VALUE,
        **dict(zip(run.improved_at, run.improved_to, strict=True)),
        _length(run): _last(run),
    }
    for evaluation, regret in rows.items():
        yield f"{evaluation} 0 {regret:+.16e} {regret + optimum:+.9e} {regret + optimum:+.9e}\n"
