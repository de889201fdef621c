"""The views for each kind of problem."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from lowbudget import Choice, Float
from lowbudget.campaign.result import subject_of
from lowbudget.core.measurement import Measurement
from lowbudget.core.pareto import hypervolume
from lowbudget.core.trial import Trial
from lowbudget.report.campaign import branches, course, front
from lowbudget.report.campaign.page import report_files
from lowbudget.report.campaign.shares import shares
from lowbudget.report.campaign.subject import About
from tests.report.campaign.made_up import charts_in, history_of, sampled, told

SQUARE = dict.fromkeys("ab", (0, 1))


@pytest.fixture(scope="module")
def three():
    def f(a, b):
        return {"cost": a, "mass": 2 * b, "life": a + b / 2}

    return sampled(f, SQUARE, 14, objective={"cost": "min", "mass": "min", "life": "max"})


def test_a_point_of_the_front_shows_its_design_and_any_pair_is_drawn_the_right_way_round(visit, three):
    tab, design = visit(report_files(three)["index.html"]), three.front[0]
    tab.wait_for_selector("#trade-offs .main-svg")
    tab.wait_for_selector("body[aria-busy=false]")
    assert not tab.is_visible("#design")
    point = tab.locator("#parallel .point").first
    point.hover(force=True)
    tab.locator("#parallel .hovertext").wait_for()
    point.click(force=True)
    tab.locator("#design").get_by_text(f"{design.trial.params['b']:.6g}", exact=True).wait_for()
    assert json.loads(tab.locator("#snippets code").nth(1).text_content()) == design.trial.params
    tab.click("#charts-3 summary")
    for across, up in ("ab", "ba"):
        tab.select_option("#across-3", across)
        tab.select_option("#up-3", up)
        tab.locator("#pair-3 .ytitle", has_text=up).wait_for()
        z = np.array(tab.eval_on_selector("#pair-3 .chart", "node => node.calcdata[0][0].z"))
        assert (z[0, -1] - z[0, 0]) / (z[-1, 0] - z[0, 0]) == pytest.approx(2 if up == "b" else 0.5, rel=0.2)


def test_each_objective_has_its_own_importances_and_its_best_at_the_top(three):
    files = report_files(three)
    own = pd.read_csv(io.BytesIO(files["tables/importances.csv"])).query("variable == 'a'")
    assert dict(zip(own["objective"], own["importance"], strict=True)) == pytest.approx(
        {"cost": 1, "mass": 0, "life": 0.8}, abs=0.06
    )
    heights = np.reshape(charts_in(files)[0]["traces"][0]["y"], (-1, 4))[:, :3].astype(float)
    outputs = pd.DataFrame([each.outputs for each in three.front])
    assert list(heights.argmax(axis=0)) == [
        outputs.cost.argmin(),
        outputs.mass.argmin(),
        outputs.life.argmax(),
    ]


@pytest.mark.parametrize(("last", "verdict"), [((1, 1), "Still improving"), ((4, 4), "Levelled off")])
def test_a_fronts_progress_is_its_hypervolume_within_the_limits(last, verdict):
    losses = np.array([(1, 3), (3, 1), *[(4, 4)] * 9, last], float)
    rows = [(at / 20, 0, {"p": p, "q": -q}) for at, (p, q) in enumerate(losses.tolist())]
    subject = told(SQUARE, rows, objective={"p": "min", "q": "max"}, constraints=["p <= 5", "q >= -5"])
    trend, chart = front.progress(subject)
    volumes = np.array([hypervolume(losses[:count], np.array([5, 5])) for count in range(1, 13)])
    assert trend.verdict == verdict and chart.traces[0]["y"] == pytest.approx(volumes / volumes[-1], abs=0.05)


def test_learning_curves_show_where_each_trial_stopped_and_what_that_saved():
    history = history_of(SQUARE, [], steps=10)
    for number, steps in enumerate([10, 2, 4], 1):
        made, reports = (
            Measurement(value=number, steps=steps, is_stopped=steps < 10),
            dict.fromkeys(range(1, steps + 1), number),
        )
        state, x = "done" if steps == 10 else "stopped", np.array([number / 4, 0])
        history.put(Trial(number, x, history.space, state=state, measurement=made, reports=reports))
    subject = subject_of(history, [], About())
    assert course.savings(subject).startswith("2 of 3 evaluations were stopped early")
    assert "saved 14 of 30 steps (47%)" in course.savings(subject)
    ends = course.curves(subject).traces[-1]
    assert (ends["name"], ends["x"], ends["y"]) == ("stopped early", [2, 4], [2, 3])


def test_branches_stand_side_by_side_with_the_best_first():
    variables = {"kind": Choice("one", "two"), "a": Float(0, 1, when={"kind": "two"})}
    found = branches.branches(
        told(variables, [("one", 0.5, 3), ("two", 0.5, 4), ("two", 1, 2)], maximize=True)
    )
    assert found.rows == [["1. kind=two", "4", "2", "2", "a=0.5"], ["2. kind=one", "3", "1", "1", ""]]
    assert np.round(found.chart.traces[0]["x"]).tolist() == [0, 0, 1]


def test_a_mixtures_shares_are_parts_of_its_total():
    rows = [(10, 45, 2.0), (60, 20, 1.0)]
    (chart,) = shares(told(dict.fromkeys("ab", (0, 100)), rows, constraints=["a + 2 * b == 100"]))
    assert [each["x"] for each in chart.traces] == [pytest.approx([0.6, 0.1]), pytest.approx([0.4, 0.9])]


def test_near_copies_of_a_better_blend_are_not_shown():
    rows = [(a, 100 - a, abs(a - 60)) for a in (60, 61, 59, 69, 50, 45, 10)]
    (chart,) = shares(told(dict.fromkeys("ab", (0, 100)), rows, constraints=["a + b == 100"]))
    assert chart.traces[0]["y"] == ["1: 0", "5: 10", "7: 50"]
