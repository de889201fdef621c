"""Bring the shipped runs up to an optimizer's new revision: python -m benchmarks.study.renew NAME ...

A revision often changes the points only on some kinds of problem. In each piece, two of the optimizer's runs
are made again for each variant, dimension and budget. If all take exactly their old course, the others keep
their results under new ids. If not, all are made again. Use the kind of processor that made the piece.
"""

import sys
from collections.abc import Sequence
from typing import Any

import msgspec
import pandas as pd

from benchmarks.measuring import timed_run
from benchmarks.study.pieces import PIECES, runs_of
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec
from lowbudget.core.record import Record
from lowbudget.store.files import write_whole
from lowbudget.store.shipped import FOLDER, JSON_COLUMNS, as_piece

_CASE = ["optimizer", "problem", "variant", "dim", "budget", "seed"]
_COURSE = ["loss", "improved_at", "handling"]


def renew(piece: str, names: Sequence[str]) -> None:
    path = FOLDER / f"{piece}.parquet"
    table = pd.read_parquet(path)
    if not table["optimizer"].isin(names).any():
        return
    specs = {_case(spec): spec for spec in runs_of(PIECES[piece])}
    records = records_of(table)
    pairs = [(old, specs[tuple(getattr(old, key) for key in _CASE)]) for old in records]
    outdated = table[[old.run_id != spec.run_id and old.optimizer in names for old, spec in pairs]]
    for name, own in outdated.groupby("optimizer"):
        sample = own.sample(frac=1, random_state=0).groupby(["variant", "dim", "budget"]).head(2).index
        is_same = all(_course(run(pairs[row][1]).record) == _course(records[row]) for row in sample)
        for row in own.index:
            records[row] = _renamed(*pairs[row]) if is_same else _made(pairs[row][1])
        outcome = f"kept, since {len(sample)} are the same again" if is_same else "made again"
        print(f"{piece}: {len(own):,} runs of {name} {outcome}", flush=True)
    if len(outdated):
        write_whole(path, as_piece(records))


def _case(spec: RunSpec) -> tuple[object, ...]:
    return spec.optimizer.name, spec.problem.name, spec.problem.variant, spec.dim, spec.budget, spec.seed


def records_of(piece: pd.DataFrame) -> list[Record]:
    return [_record(row) for row in piece.to_dict("records")]


def _record(row: dict[Any, Any]) -> Record:
    plain = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in row.items()}
    known = {key: value for key, value in plain.items() if isinstance(value, list) or not pd.isna(value)}
    known |= {key: msgspec.json.decode(known[key]) for key in JSON_COLUMNS if key in known}
    return msgspec.convert(known, Record, strict=False)


def _course(record: Record) -> str:
    return repr([getattr(record, key) for key in _COURSE])


def _renamed(old: Record, spec: RunSpec) -> Record:
    version, pooled = spec.optimizer.version, spec.optimizer.pooled_id
    return msgspec.structs.replace(old, run_id=spec.run_id, version=version, optimizer_id=pooled)


def _made(spec: RunSpec) -> Record:
    """Its times are CPU times, so that other work on the machine does not count."""
    record, seconds = timed_run(spec.optimizer, spec.problem, spec.budget, spec.seed, spec.parallel)
    thinking, evaluating = record.optimizer_seconds or 0, record.objective_seconds or 0
    share = min(seconds / (thinking + evaluating), 1)
    return msgspec.structs.replace(
        record, optimizer_seconds=share * thinking, objective_seconds=share * evaluating
    )


if __name__ == "__main__":
    for each in PIECES:
        renew(each, sys.argv[1:])
