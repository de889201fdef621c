"""Tables as CSV and Parquet."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable
from contextlib import ExitStack
from typing import IO, Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lowbudget.core.wording import FORMULA_STARTS

_Layout = dict[str, tuple[Any, pa.DataType | None]]
"""Each column's type in pandas, and in Arrow unless its values have none in common."""

_WITH_GAPS = {"int64": pd.Int64Dtype(), "bool": np.dtype(object)}


def as_csv(table: pd.DataFrame, header: bool = True, mixed: Container[Hashable] = ()) -> bytes:
    return with_plain_cells(table, mixed).to_csv(index=False, header=header, lineterminator="\n").encode()


def with_plain_cells(table: pd.DataFrame, mixed: Container[Hashable] = ()) -> pd.DataFrame:
    """Lists become JSON. Text that a spreadsheet would take for a formula gets a leading apostrophe.

    The `mixed` columns have several types in the whole of which this is a part, so they are JSON throughout.
    """
    table = table.copy()
    for name, column in table.items():
        if name not in mixed and pd.api.types.infer_dtype(column) == "string":
            formulas = [text for text in column.dropna().unique() if text.startswith(FORMULA_STARTS)]
            table[name] = column.mask(column.isin(formulas), "'" + column) if formulas else column
        elif column.dtype == object:
            table[name] = _as_json(column)
    return table


def write_table(
    file: IO[bytes], kind: str, parts: Iterable[pd.DataFrame], samples: Iterable[pd.DataFrame]
) -> int:
    """The parts as one table of the kind csv or parquet. Returns the number of its rows.

    A column has one type throughout, so `samples` must have each column with each type that its values have.
    """
    layout, rows = _layout(samples), 0
    dtypes = {name: dtype for name, (dtype, _) in layout.items()}
    mixed = [name for name, (_, arrow_type) in layout.items() if arrow_type is None]
    with ExitStack() as stack:
        writer = None
        for number, part in enumerate(parts):
            table, rows = part.reindex(columns=list(layout)).astype(dtypes), rows + len(part)
            if kind == "csv":
                file.write(as_csv(table, header=not number, mixed=mixed))
            else:
                arrow = _as_arrow(table, layout)
                writer = writer or stack.enter_context(pq.ParquetWriter(file, arrow.schema))
                writer.write_table(arrow)
    return rows


def _layout(samples: Iterable[pd.DataFrame]) -> _Layout:
    """That of the samples one below the other. Where one lacks a column, it has gaps."""
    dtypes, types = defaultdict[str, set[Any]](set), defaultdict[str, set[Any]](set)
    full: set[str] | None = None
    for sample in samples:
        for name, column in sample.items():
            # A column of nothing but gaps can take any type.
            is_empty = column.dtype == float and column.isna().all()
            dtypes[str(name)].update([] if is_empty else [column.dtype])
            types[str(name)].update([] if is_empty else [_arrow_type(column)])
        own = set(sample.columns[sample.notna().all()])
        full = own if full is None else full & own
    return {
        name: (_common_dtype(dtypes[name], has_gaps=name not in (full or ())), _common_type(types[name]))
        for name in dtypes
    }


def _common_dtype(dtypes: set[Any], has_gaps: bool) -> Any:
    """A whole number or a truth value stays one, also beside a gap or a fraction."""
    if has_gaps or len(dtypes) > 1:
        dtypes = {_WITH_GAPS.get(str(dtype), dtype) for dtype in dtypes}
    return object if len(dtypes) > 1 else next(iter(dtypes), float)


def _arrow_type(column: "pd.Series[Any]") -> pa.DataType | None:
    try:
        return pa.array(column, from_pandas=True).type
    except (pa.ArrowException, OverflowError):
        return None


def _common_type(types: set[pa.DataType | None]) -> pa.DataType | None:
    if None in types:
        return None
    schemas = [pa.schema({"": each}) for each in types or [pa.float64()]]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except pa.ArrowException:
        return None


def _as_arrow(table: pd.DataFrame, layout: _Layout) -> pa.Table:
    """A column of Parquet has one type. One with several, as `Choice(1, "a")` gives, becomes JSON."""
    mixed = {name: _as_json(table[name]).astype("str") for name, (_, kind) in layout.items() if kind is None}
    schema = pa.schema(
        {name: pa.large_string() if kind is None else kind for name, (_, kind) in layout.items()}
    )
    return pa.Table.from_pandas(table.assign(**mixed), schema, preserve_index=False, nthreads=1)


def _as_json(column: "pd.Series[Any]") -> "pd.Series[str]":
    return column.map(lambda value: msgspec.json.encode(value).decode(), na_action="ignore")
