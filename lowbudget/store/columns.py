"""Records as columns. Those of a large store are cached, since decoding each record is most of `load`."""

from collections.abc import Iterable
from itertools import islice, pairwise
from operator import attrgetter, methodcaller
from typing import Any, Literal, get_origin

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from lowbudget.core.record import Record
from lowbudget.store import cache
from lowbudget.store.index import Index, Rows

ORDER = ["problem", "variant", "dim", "budget", "optimizer", "seed", "instance", "run_id"]
"""That of the rows. It does not depend on when the runs were made."""

_SCALARS = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_LISTS = {list[int]: pa.list_(pa.int64()), list[float]: pa.list_(pa.float64())}
_TEXT = pd.Series([""]).dtype
_WITH_GAPS = {int | None: pd.Int64Dtype(), bool | None: pd.BooleanDtype()}
_JSON = pa.large_binary()  # for any other list or dict
_ENCODER = msgspec.json.Encoder(enc_hook=methodcaller("tolist"))  # NumPy's numbers
_FIELDS = msgspec.structs.fields(Record)
_LAYOUT = repr([[(field.name, field.type, field.default) for field in _FIELDS], _SCALARS, _LISTS, ORDER])
_TAG = "tag"  # the column that tells which record a cached row was made from
_AT_ONCE = 4096  # records, which fit the processor's cache
_WORTH_SAVING = 2000  # records, which take about 20 ms to read


def of_records(records: Iterable[Record]) -> pd.DataFrame:
    return _as_pandas(_in_order(_as_arrow(records)), lean=False)


def of_rows(index: Index, rows: Rows, lean: bool) -> pd.DataFrame:
    """For some of `index.latest`. Raises `OutdatedError`.

    A `lean` table has no Python objects, which are most of the time and the memory: its curves
    stay Arrow's lists, and it lacks the columns of other lists and of dicts.
    """
    table = _of_store(index, lean)
    if len(rows) < len(table):
        table = table.filter(np.isin(table[_TAG], _tags(index, rows)))
    return _as_pandas(table, lean)


def as_they_are(cells: list[Any]) -> Any:
    """A column of a user's values.

    pandas would turn `None` into NaN, and a whole number beside a gap or a fraction into a float.
    """
    if (types := set(map(type, cells))) == {float}:
        return np.array(cells)
    kinds = {type(cell) for cell in cells if cell == cell}
    if kinds == {int} and len(types) > 1:
        return pd.Series(cells, dtype="Int64")
    return pd.Series(cells, dtype=None if len(kinds) <= 1 and type(None) not in kinds else object)


def _of_store(index: Index, lean: bool) -> pa.Table:
    """All of `index.latest`. A cached row is known by its record's checksum, so it is never out of date."""
    path, rows = index.store.root / "index" / "columns", np.sort(index.latest)
    tags, body = _tags(index, rows), cache.read(path, _LAYOUT) or _as_bytes(_tagged(index, rows[:0]))
    cached_tags = _from_bytes(body, [_TAG])[_TAG].to_numpy()
    new = rows[~pd.Index(tags).isin(cached_tags)]
    is_saved = len(new) >= _WORTH_SAVING
    names = [field.name for field in _SCHEMA if field.type != _JSON or is_saved or not lean]
    table = _from_bytes(body, [*names, _TAG])
    if len(table) + len(new) > len(rows):
        table = table.filter(pd.Index(cached_tags).isin(tags))
    if len(new):
        table = _in_order(pa.concat_tables([table, _tagged(index, new).select(table.column_names)]))
    if is_saved:
        cache.write(path, _LAYOUT, _as_bytes(table))
    return table


def _as_bytes(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as stream:
        stream.write_table(table)
    return memoryview(sink.getvalue())


def _from_bytes(body: memoryview, names: list[str]) -> pa.Table:
    places = list(map([*_SCHEMA.names, _TAG].index, names))
    options = pa.ipc.IpcReadOptions(included_fields=places, use_threads=False)
    return pa.ipc.open_stream(body, options=options).read_all()


def _tags(index: Index, rows: Rows) -> Any:
    return index.columns["key"][rows] ^ index.columns["checksum"][rows]


def _tagged(index: Index, rows: Rows) -> pa.Table:
    return _as_arrow(index.records(rows)).append_column(_TAG, pa.array(_tags(index, rows)))


def _arrow_type(annotation: Any) -> pa.DataType:
    annotation = str if get_origin(annotation) is Literal else annotation
    scalars = (kind for plain, kind in _SCALARS.items() if annotation in (plain, plain | None))
    return next(scalars, _LISTS.get(annotation, _JSON))


_SCHEMA = pa.schema((field.name, _arrow_type(field.type)) for field in _FIELDS)


def _as_arrow(records: Iterable[Record]) -> pa.Table:
    records, batches = iter(records), []
    while some := list(islice(records, _AT_ONCE)):
        columns = []
        for field in _SCHEMA:
            cells = list(map(attrgetter(field.name), some))
            if field.type == _JSON:
                cells = _ENCODER.encode_lines(cells).splitlines()
            columns.append(pa.array(cells, field.type))
        batches.append(pa.record_batch(columns, schema=_SCHEMA))
    return pa.Table.from_batches(batches, _SCHEMA)


def _in_order(table: pa.Table) -> pa.Table:
    return table.sort_by([(name, "ascending") for name in ORDER])


def _as_pandas(table: pa.Table, lean: bool) -> pd.DataFrame:
    columns = {}
    for field in _FIELDS:
        if lean and _SCHEMA.field(field.name).type == _JSON:
            continue
        column = table[field.name]
        if column.type == _JSON:
            columns[field.name] = _objects(_decoded(column))
        elif field.type in _LISTS:
            columns[field.name] = (
                column.to_pandas(types_mapper=pd.ArrowDtype) if lean else _objects(_lists(column))
            )
        elif column.type == _SCALARS[str]:  # Of nothing but gaps, it would not be text.
            columns[field.name] = column.to_pandas().astype(_TEXT)
        else:
            columns[field.name] = column.to_pandas(types_mapper={column.type: _WITH_GAPS.get(field.type)}.get)
    return pd.DataFrame(columns, copy=False)


def _decoded(column: pa.ChunkedArray) -> list[Any]:
    return msgspec.json.Decoder().decode_lines(b"\n".join(column.to_numpy()))


def _lists(column: pa.ChunkedArray) -> list[Any]:
    """Several times as quick as Arrow's `to_pylist`."""
    lists = column.combine_chunks()
    items = lists.values.to_numpy().tolist()
    return [items[start:end] for start, end in pairwise(lists.offsets.to_numpy().tolist())]


def _objects(cells: list[Any]) -> "pd.Series[Any]":
    return pd.Series(np.fromiter(cells, object, len(cells)), dtype=object, copy=False)
