"""The runs that ship with the package: one Parquet file for each piece of the study."""

import io
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lowbudget.components.suites import suite_named, suites, with_suites
from lowbudget.core.record import Design, Record
from lowbudget.core.space import Array
from lowbudget.store.columns import ORDER
from lowbudget.store.tables import runs_table

FOLDER = Path(__file__).resolve().parents[1] / "study"

_CURVE = ["improved_at", "improved_to"]
JSON_COLUMNS = ["objectives", "limits", "front"]  # Parquet would give each problem the keys of all
_BITS = 17  # five digits
_ENCODINGS = {
    "run_id": "DELTA_LENGTH_BYTE_ARRAY",
    "improved_at.list.element": "DELTA_BINARY_PACKED",
    **dict.fromkeys(
        ["improved_to.list.element", "optimizer_seconds", "objective_seconds", "finished"],
        "BYTE_STREAM_SPLIT",
    ),
}


def reference() -> pd.DataFrame:
    """The runs of the shipped study, with the columns of `load`. Their `source` is "shipped".

    They have no points, and no outputs but the objectives of a front. Their times are another machine's.
    docs/study.md gives the designs.

    Example:
        >>> runs = lowbudget.reference()
        >>> len(runs.query("optimizer == 'bobyqa' and problem == 'bbob/f1' and dim == 5 and budget == 50"))
        15
    """
    runs = read_pieces().sort_values(ORDER, ignore_index=True)
    return runs.assign(**{name: runs[name].map(np.ndarray.tolist) for name in _CURVE})


def read_pieces(suite: str | None = None, columns: Collection[str] | None = None) -> pd.DataFrame:
    """The same runs, sooner: in no order, and with arrays where `load` has lists.

    Args:
        suite: Only its runs.
        columns: Only these, and those that tell the suite. Each costs time in every piece.
    """
    empty, telling = runs_table([]), {"suite", "problem", "variant"}
    telling.update(*(each.settings for each in suites().values()))
    names = [name for name in empty if columns is None or name in columns or name in telling]
    files = (pq.ParquetFile(path, pre_buffer=False) for path in sorted(FOLDER.glob("*.parquet")))
    pieces = [file.read(names, use_threads=False) for file in files if not suite or _may_have(file, suite)]
    runs = pa.concat_tables(pieces, promote_options="default").to_pandas(use_threads=False)
    # A piece lacks the columns that are younger than it is.
    shared = set(names).intersection(*(piece.column_names for piece in pieces))
    for field in msgspec.structs.fields(Record):
        if field.name in names and field.name not in shared:
            column = runs.get(field.name, pd.Series(None, runs.index, object))
            filled = column if field.default is None else column.fillna(field.default)
            runs[field.name] = filled.astype(empty.dtypes[field.name])
    for name in set(JSON_COLUMNS).intersection(names):
        cells = [
            msgspec.json.decode(cell) if isinstance(cell, bytes) else None for cell in runs[name].tolist()
        ]
        runs[name] = pd.Series(cells, runs.index, object)
    runs = with_suites(runs[names])
    return runs[runs["suite"] == suite] if suite else runs


def _may_have(file: pq.ParquetFile, suite: str) -> bool:
    named = file.read(["suite"], use_threads=False)
    return not named.num_columns or not {suite, None}.isdisjoint(named["suite"].unique().to_pylist())


def as_piece(records: Iterable[Record]) -> bytes:
    """The file for these runs. Their results stay exact; the way there and the times keep five digits."""
    table = runs_table(map(_lightened, records))
    for name in JSON_COLUMNS:
        table[name] = table[name].map(msgspec.json.encode, na_action="ignore")
    runs = pa.Table.from_pandas(table, preserve_index=False)
    file = io.BytesIO()
    pq.write_table(
        runs,
        file,
        compression="zstd",
        compression_level=19,
        use_dictionary=[name for name in table if name not in (*_CURVE, *_ENCODINGS)],
        column_encoding=_ENCODINGS,
        write_statistics=False,
    )
    return file.getvalue()


def _lightened(run: Record) -> Record:
    earlier, last = run.improved_to[:-1], run.improved_to[-1:]
    # Rounding neither gains a target nor loses one, so every ECDF and ERT stays as it was.
    rising = np.array([*suite_named(run.suite or "").targets[::-1], np.inf])
    reached = rising[np.searchsorted(rising, earlier)]
    thinking, evaluating = _rounded_up([run.optimizer_seconds, run.objective_seconds]).tolist()
    return msgspec.structs.replace(
        run,
        source="shipped",
        x=None,
        outputs=None,
        variables=None,
        off=None,
        residuals=None,
        advances=None,
        front=run.front and [_objectives_only(design, run) for design in run.front],
        improved_to=np.minimum(_rounded_up(earlier), reached).tolist() + last,
        optimizer_seconds=thinking,
        objective_seconds=evaluating,
        finished=float(round(run.finished)),
    )


def _objectives_only(design: Design, run: Record) -> Design:
    return Design(design.id, {}, {name: float(f"{design.y[name]:.5g}") for name in run.objectives or ()})


def _rounded_up(values: Sequence[float | None]) -> Array:
    """The dropped bits are zeros, which compress to nothing."""
    fraction, exponent = np.frexp(np.asarray(values, float))
    return np.ldexp(np.ceil(fraction * 2**_BITS), exponent - _BITS)
