import io
import math

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget.store.columns import as_they_are
from lowbudget.store.export import write_table

CELLS = [1, 2.5, True, "a", "=b", None, math.nan, [1, 2], [0.5], ["a", 1], {"k": 1}]
PARTS = st.lists(
    st.dictionaries(st.sampled_from("ab"), st.lists(st.sampled_from(CELLS), min_size=2, max_size=2)),
    min_size=1,
    max_size=3,
)


def table_of(parts):
    names = dict.fromkeys(name for part in parts for name in part)
    cells = {name: [cell for part in parts for cell in part.get(name, [math.nan] * 2)] for name in names}
    return pd.DataFrame(
        {"value": [0.5] * 2 * len(parts)} | {name: as_they_are(cells[name]) for name in names}
    )


def written(kind, tables):
    file = io.BytesIO()
    assert write_table(file, kind, tables, tables) == sum(map(len, tables))
    return file.getvalue() if kind == "csv" else pd.read_parquet(file).to_json()


@settings(max_examples=80, derandomize=True, deadline=None)
@given(PARTS, st.sampled_from(["csv", "parquet"]))
def test_a_table_in_parts_is_written_as_the_whole_is(parts, kind):
    assert written(kind, [table_of([part]) for part in parts]) == written(kind, [table_of(parts)])
