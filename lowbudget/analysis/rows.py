"""Two things that pandas does too slowly for a report, which takes hundreds of small tables apart."""

from collections import namedtuple
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.analysis.curves import Integers


def numbered(*columns: Any) -> Integers:
    """A number for each row, from 0 up in sorted order. It is `GroupBy.ngroup` at a tenth of the cost."""
    number = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
        if len(values) > 1:
            number = pd.factorize(number * len(values) + codes, sort=True)[0]
    return number


def rows_of(table: pd.DataFrame) -> list[Any]:
    """As `DataFrame.itertuples`, but several times as fast on columns of text."""
    return list(map(_row_type(tuple(table.columns.tolist()))._make, table.to_numpy(object).tolist()))


@cache
def _row_type(columns: tuple[str, ...]) -> Any:
    return namedtuple("Row", columns)
