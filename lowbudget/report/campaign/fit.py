"""The residuals of the recommended design: a chart, a sentence and a table."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from lowbudget.core.space import Array
from lowbudget.core.wording import counted
from lowbudget.report.campaign import charts
from lowbudget.report.campaign.charts import Chart, Span
from lowbudget.report.campaign.course import counting
from lowbudget.report.campaign.digits import text_of

_STRETCHES = 500


class Misfit(NamedTuple):
    chart: Chart
    summary: str


def fit_of(residuals: Array | None) -> Misfit | None:
    if residuals is None:
        return None
    count, largest = len(residuals), int(np.abs(residuals).argmax())
    size = abs(float(residuals[largest]))
    shown, note = list(range(count)), ""
    if count > 2 * _STRETCHES:
        stretches = np.array_split(np.arange(count), _STRETCHES)
        shown = [int(each[end(residuals[each])]) for each in stretches for end in (np.argmin, np.argmax)]
        note = f" The chart has the lowest and the highest in each of {_STRETCHES} stretches."
    points = (
        (at + 1, residuals[at], f"Residual {at + 1:,}: {text_of(float(residuals[at]))}") for at in shown
    )
    up = Span.of([-size, size]).axis | {"zeroline": True, "zerolinecolor": charts.INK}
    layout = {"xaxis": counting("place in the list", count), "yaxis": up, "showlegend": False}
    chart = Chart("residual", charts.marks("an evaluation", points), layout)
    typical = text_of(math.sqrt(np.square(residuals).mean()), 3)
    return Misfit(
        chart,
        f"The value is the sum of squares of {counted(count, 'residual')}. Their root mean square is "
        f"{typical}. The largest is number {largest + 1:,}, "
        f"at {text_of(float(residuals[largest]), 3)}.{note}",
    )


def table_of(residuals: Array) -> pd.DataFrame:
    return pd.DataFrame({"number": np.arange(1, len(residuals) + 1), "residual": residuals})
