"""A chart as a report draws it, for tests that measure its parts."""

from matplotlib import style

from lowbudget.report.drawing import figure_of
from lowbudget.report.styling import STYLE


def drawn(chart):
    with style.context(["default", STYLE]):
        return figure_of(chart)


def labels_in_view(axis):
    low, high = sorted(axis.get_view_interval())
    return [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
