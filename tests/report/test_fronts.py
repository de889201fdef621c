from itertools import pairwise

import pytest
from matplotlib.figure import Figure

from lowbudget import UsageError
from lowbudget.core.record import Design
from lowbudget.report import figures, plots
from lowbudget.report.content import analyse
from lowbudget.report.fronts import front_panels
from lowbudget.report.page import page
from tests.analysis.made_up import record, table
from tests.report.drawing import drawn, labels_in_view

GOAL = {"gain": "max", "<b>$power": "min"}


def run(optimizer, seed, rows, problem="amp", goal=GOAL, limits=(0.0, 8.0, 8.0)):
    front = [Design(at, {}, dict(zip(goal, row, strict=True))) for at, row in enumerate(rows)]
    limits = dict(zip(goal, limits, strict=False))
    keys = {"objectives": goal, "front": front, "front_size": len(front), "limits": limits}
    return record(optimizer, {1: 0.5}, problem, seed=seed, **keys)


@pytest.fixture(scope="module")
def runs():
    return table(
        run("a", 0, [(9, 1)]),
        run("a", 1, [(1, 1), (5, 4), (7, 900)]),
        run("b", 1, [(2, 20), (3, 90)]),
        run("b", 2, [(9, 1)]),
        run("a", 0, [(1, 2, 3)], "cube", GOAL | {"mass": "min"}),
        run("b", 0, [], "cube", GOAL | {"mass": "min"}),
    )


def test_the_fronts_are_of_a_shared_seed_and_within_the_limits(runs):
    pair, *cube = front_panels(runs)
    assert (pair.title, pair.axes, pair.limits) == ("amp, seed 1", ("gain (maximized)", "<b>$power"), (0, 8))
    assert {name: rows.T.tolist() for name, rows in pair.points.items()} == {
        "a": [[5, 4], [1, 1]],
        "b": [[2, 20]],
    }
    assert [(each.points["a"].ravel().tolist(), each.is_whole) for each in cube] == [
        ([1, 2], False),
        ([1, 3], False),
    ]


def test_a_report_and_a_users_axes_draw_them(runs):
    assert any("/fronts-" in name for name in figures.charts(analyse(runs)))
    assert not any("/fronts-" in name for name in figures.charts(analyse(table(record("a", {1: 0.5})))))
    axes = plots.fronts(runs.query("problem == 'amp'"), Figure().subplots())
    assert [[5, 4], [1, 1]] in [line.get_xydata().tolist() for line in axes.lines]
    assert axes.get_ylabel() == "<b>$power"
    with pytest.raises(UsageError, match="two objectives"):
        plots.fronts(runs.query("problem == 'cube'"), Figure().subplots())


@pytest.mark.parametrize("low, span", [(0.001, 0.000002), (-880_000, 520_000)])
def test_long_numbers_on_small_panels_stay_apart(low, span):
    rows = [(low, 1), (low + span, 2)]
    runs = table(*(run("a", 0, rows, f"amp{at}", limits=(low - span / 50, 8.0)) for at in range(12)))
    chart = next(each for name, each in figures.charts(analyse(runs)).items() if "/fronts-" in name)
    figure = drawn(chart)
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in labels_in_view(figure.axes[0].xaxis)]
    assert len(boxes) >= 2 and not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_the_page_draws_them(runs, visit):
    tab = visit(page(analyse(runs.query("problem == 'amp'"))))
    tab.wait_for_selector("body[aria-busy=false]")
    traces = tab.eval_on_selector("#fronts > div", "node => node.data.map(t => [t.name, t.x, t.y])")
    assert sorted(traces) == [["a", [5, 1], [4, 1]], ["b", [2], [20]]]
    assert "<b>$power" in tab.text_content("#fronts")
