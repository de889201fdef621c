"""What a reader sees, in the real browser."""

import ast
import io
import json
import math
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import example, given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget import Choice, Float, Int
from lowbudget.report.campaign import slices
from lowbudget.report.campaign.effects import effects_of
from lowbudget.report.campaign.page import report_files
from lowbudget.report.campaign.snippets import snippets
from lowbudget.report.campaign.subject import About
from lowbudget.store.privacy import public_value
from tests.report.campaign.made_up import charts_in, sampled, told

ODD = "</script><img src=x>{{7*7}}"
VARIABLES = {"rate": Float(1e-4, 1, log=True), "depth": Int(1, 8), ODD: Choice("=1+1", ODD), "width": (1, 2)}


def amplifier(rate, depth, kind, width):
    if rate > 0.4:
        return f"no convergence in /data/me/results/evaluations/7 {ODD}"
    gain = 40 - (math.log10(rate) + 2) ** 2 + 3 * depth + (kind == ODD) + 9 * width
    return {"gain": gain, "power": 3 * width, "log": f"/data/me/results/{ODD}"}


@pytest.fixture(scope="module")
def subject():
    about = About(f"amp{ODD}", "scout", 0, 60, "It has finished.")
    return sampled(
        amplifier, VARIABLES, 50, about=about, objective="gain", maximize=True, constraints=["power <= 5"]
    )


@pytest.fixture(scope="module")
def files(subject):
    return report_files(subject, {"../../index.html": ODD})


def table(files, name):
    return pd.read_csv(io.BytesIO(files[f"tables/{name}.csv"]))


def cells(tab, name):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return tab.eval_on_selector_all(f"#{name} tbody tr", script)


def test_the_best_feasible_design_comes_first_in_the_users_names_and_sign(visit, files):
    tab, rows = visit(files["index.html"]), table(files, "evaluations")
    best = rows.loc[rows["value"].where(rows["y.power"] <= 5).idxmax()]
    assert rows["value"].max() > best["value"] == rows["best"].iloc[-1]
    assert tab.inner_text("h1") == f"The recommended design has gain {best['value']:.6g}"
    assert [row[0] for row in cells(tab, "design")] == list(VARIABLES)
    assert cells(tab, "design")[0][1] == f"{best['x.rate']:.6g}"
    assert cells(tab, "constraints")[0][1] == f"{best['y.power']:.6g}, against at most 5"
    assert "depth is on its upper bound, 8" in tab.inner_text("#warnings")
    shares = table(files, "importances")
    assert [row[:2] for row in cells(tab, "importances")] == [
        [each.variable, f"{each.importance:.0%}"] for each in shares.itertuples()
    ]
    assert tab.locator("#slices figcaption").all_inner_texts() == list(shares["variable"])


def test_progress_marks_each_kind_of_evaluation_by_its_shape(files):
    rows, marks = table(files, "evaluations"), {each["name"]: each for each in charts_in(files)[0]["traces"]}
    kinds = {"feasible": rows["feasible"], "infeasible": rows["y.power"] > 5, "failed": rows["failed"]}
    for kind, chosen in kinds.items():
        assert marks[kind]["x"] == rows["id"][chosen].tolist() != []
    assert marks["feasible"]["y"] == pytest.approx(rows["value"][rows["feasible"]].tolist())
    assert len({marks[kind]["marker"].get("symbol") for kind in (*kinds, "recommended")}) == 4
    assert marks["recommended"]["y"] == marks["the best so far"]["y"][-1:] == [max(marks["feasible"]["y"])]


def test_the_keyboard_sorts_the_evaluations_and_each_failure_has_its_cause(visit, files):
    tab, values = visit(files["index.html"]), table(files, "evaluations")["value"]
    for _ in range(10):
        tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.textContent") == "gain"
    for ascending in (True, False):
        tab.keyboard.press("Enter")
        order = values.sort_values(ascending=ascending, kind="stable").index + 1
        assert [int(row[0]) for row in cells(tab, "evaluations")] == list(order)
    assert tab.inner_text("tr.failed .cause") == f"no convergence in …/7 {ODD}"
    assert tab.inner_text("tr.infeasible .cause").startswith("breaks power <= 5 by 0.")


def test_filters_narrow_the_table_and_the_id_stays_in_view(visit, files):
    tab, rows = visit(files["index.html"], width=340), table(files, "evaluations")
    tab.select_option("#filters select", "failed")
    assert tab.locator("#evaluations tbody tr:visible").count() == rows["failed"].sum()
    cause = tab.locator("tr.failed .cause").first.bounding_box()
    assert cause["x"] + cause["width"] < 340
    tab.select_option("#filters select", "")
    tab.fill("#filters input", "BREAKS power")
    assert tab.inner_text("#filters output") == f"{(rows['y.power'] > 5).sum()} of 50 rows"
    tab.eval_on_selector(".scroll", "box => box.scrollLeft = 999")
    assert 0 < tab.locator("#evaluations tbody tr:visible td").first.bounding_box()["x"] < 20


def test_the_keyboard_takes_the_design_away(visit, subject, files):
    tab = visit(files["index.html"])
    for key in ("Tab", "Enter", "Tab", "Enter"):
        tab.keyboard.press(key)
    tab.locator("#snippets output:not(:empty)").wait_for()
    assert ast.literal_eval(tab.evaluate("getSelection().toString()")) == subject.recommended.trial.params


@given(st.text("a1 '\"\\,[=é", max_size=5) | st.sampled_from(["gelu", "true", "1e3", True, None, 1e-7, 3]))
def test_each_form_of_a_design_reads_back(value):
    forms, shown = snippets({"a": value}), public_value("a", value)
    (word,) = shlex.split(forms["overrides"])
    read = OverridesParser.create().parse_override(word).value()
    assert ast.literal_eval(forms["Python"]) == json.loads(forms["JSON"]) == {"a": read} == {"a": shown}


def test_pending_rows_come_first_and_evaluations_go_by_their_ids(visit, tmp_path):
    campaign = lowbudget.Campaign(variables={"a": (0, 1)}, optimizer="random")
    campaign.ask(4)
    for number, value in {4: 1.0, 1: 3.0, 2: 2.0}.items():
        campaign.tell(number, value)
    tab = visit(campaign.result().report(tmp_path / "page").read_bytes())
    assert [row[0] for row in cells(tab, "evaluations")] == ["3", "1", "2", "4"]
    assert "It is evaluation 4," in tab.inner_text("header") and '"Evaluation 4: 1"' in tab.content()


def test_failures_are_counted_by_kind_and_every_long_choice_is_named(visit):
    names = [f"a long name of a choice {letter}" for letter in "abcdefg"]
    errors = ["no convergence after {} steps", "the residual {}e-3 is too large", "exit code -{}"]
    rows = [(names[at % 7], errors[at % 3].format(at * 1.5)) for at in range(36)]
    files = report_files(told({"c": Choice(*names)}, [*rows, (names[0], 1.0), (names[1], 2.0)]))
    tab = visit(files["index.html"])
    assert [text.partition(":")[0] for text in tab.locator("#causes li").all_inner_texts()] == [
        "12 times"
    ] * 3
    assert tab.locator("#slices .choices li").all_inner_texts() == names


def test_a_slice_marks_the_failures_and_its_line_ends_at_them():
    subject = sampled(lambda a, b: "crash" if a > 0.6 else b - a, dict.fromkeys("ab", (0, 1)), 60)
    effects = effects_of(subject.space, subject.goal, subject.evaluations.told, subject.shown.trial)
    chart = next(each for each in slices.slices(subject, effects) if each.title == "a")
    line, failed = ({each["name"]: each for each in chart.traces}[name] for name in ("the model", "failed"))
    assert len(failed["x"]) > 10 and line["x"][np.isfinite(line["y"])].max() == pytest.approx(0.6, abs=0.05)


def test_text_stays_text_and_the_stores_path_stays_out(visit, files):
    tab = visit(files["index.html"])
    tab.wait_for_selector("#pair .main-svg")
    tab.select_option("#across", ODD)
    tab.locator("#pair .xtitle", has_text=ODD).wait_for()
    assert ODD in tab.inner_text("#pair .choices") and tab.locator("img").count() == 0
    assert tab.inner_text("nav a") == ODD and tab.title().startswith(f"amp{ODD}")
    assert b"/data/me" not in files["index.html"]
    assert set(table(files, "evaluations")[f"x.{ODD}"]) == {"'=1+1", ODD}


def test_it_fits_any_width_and_passes_axe(visit, files):
    tab = visit(files["index.html"])
    for width in (1280, 340):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.wait_for_function("""() => [...document.querySelectorAll(".chart")].every(
            chart => chart.layout?.width === chart.clientWidth) && document.body.ariaBusy === "false" """)
        assert tab.evaluate("document.documentElement.scrollWidth") == width
        boxes = [each.bounding_box() for each in tab.locator("figure .nsewdrag[data-subplot=xy]").all()]
        assert len(boxes) == 6 and all(box["height"] > 130 and box["width"] > 170 for box in boxes)
        found = Axe().run(tab)
        assert not found.violations_count, found.generate_report()


def test_without_a_feasible_design_the_nearest_miss_is_not_called_recommended(visit):
    rows = [(a, {"cost": -a, "power": a}) for a in (9, 7, 8)]
    files = report_files(told({"a": (0, 9)}, rows, objective="cost", constraints=["power <= 5"]))
    tab = visit(files["index.html"])
    assert tab.inner_text("h1") == "No design can be recommended"
    assert cells(tab, "constraints") == [["power <= 5", "7, against at most 5", "broken by 2 (40%)"]]
    assert "too few to tell" in tab.inner_text("#why-unknown") and b'"recommended"' not in files["index.html"]
    assert table(files, "importances")["importance"].isna().tolist() == [True]
    assert not Axe().run(tab).violations_count


def test_under_noise_the_page_has_the_results_estimate_and_not_the_luckiest_value(visit, tmp_path):
    rng = np.random.default_rng(0)
    result = lowbudget.minimize(
        lambda x: x[0] ** 2 + rng.normal(0, 0.3), [(-1, 1)], budget=40, noisy=True, optimizer="random"
    )
    tab = visit(result.report(tmp_path / "page").read_bytes())
    value, error = map(float, tab.inner_text("h1").split()[-3::2])
    assert (value, error) == pytest.approx((result.fun, result.error), abs=0.006)
    assert value > result.ys.min() + 0.1
    places = np.flatnonzero((result.xs == result.x).all(axis=1)) + 1
    assert f"tried {len(places)} times, first in evaluation {places[0]}." in tab.inner_text("header")


def test_a_result_keeps_its_moment_and_replaces_only_its_own_files(tmp_path):
    campaign = lowbudget.Campaign(variables={"a": (0, 1)}, budget=9, optimizer="random")
    assert "can be recommended yet" in campaign.result().report(tmp_path).read_text()
    first, second = campaign.ask(2)
    campaign.tell(first, 7.25)
    result = campaign.result()
    campaign.tell(second, 1.0)
    text = result.report(tmp_path).read_text()
    assert "has value 7.25" in text and "1 of 9 evaluations · 1 pending" in text
    (tmp_path / ".lowbudget-files").unlink()
    with pytest.raises(lowbudget.UsageError, match="not lowbudget's to replace"):
        result.report(tmp_path)


def test_a_long_campaign_has_a_page_of_bounded_size_and_a_whole_table():
    variables = {f"v{at}": (0, 1) for at in range(120)}
    files = report_files(sampled(lambda *x: sum(x), variables, 600))
    assert b"this table lacks 113 earlier evaluations" in files["index.html"]
    assert b'<tr class="recommended">' in files["index.html"] and len(table(files, "evaluations")) == 600


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@example([*range(13), sys.float_info.max], False)
@example([*range(12), -sys.float_info.max, sys.float_info.max], True)
@example([1e-320, *range(1, 12), 1e308], False)
@given(
    st.lists(st.floats() | st.sampled_from([math.nan, 1.0, sys.float_info.max]), max_size=14),
    st.booleans(),
)
def test_any_values_give_marks_that_lie_in_their_charts(values, maximize):
    rows = [(at / 14, value) for at, value in enumerate(values)]
    found = charts_in(report_files(told({"a": (0, 1)}, rows, maximize=maximize)))
    marks = [each for chart in found[:1] for each in chart["traces"] if each["mode"] == "markers"]
    assert sum(len(each["y"]) for each in marks) >= len(values)
    for each in (each for each in marks if "yaxis" not in each):
        axis = found[0]["layout"]["yaxis"]
        heights = np.log10(each["y"]) if axis["type"] == "log" else np.array(each["y"])
        assert axis["range"][0] <= heights.min() and heights.max() <= axis["range"][1]


def test_a_page_claims_no_effect_of_what_is_off_or_tied(tmp_path):
    own = {"a": lowbudget.Float(0, 1, when={"kind": "one"}), "b": lowbudget.Float(0, 1, when={"kind": "two"})}
    keys = {"optimizer": "random", "budget": 40, "constraints": ["b <= 0.9"]}
    variables = {"kind": lowbudget.Choice("one", "two"), **own}
    page = lowbudget.minimize(lambda kind, a=2, b=0: a + b, variables=variables, **keys).report(tmp_path)
    assert "Among the designs with kind=one" in page.read_text() and "does not apply" in page.read_text()
    assert (tmp_path / "tables/importances.csv").read_text().splitlines()[1:] == ["a,1.0,1.0,1.0,kind=one"]
    keys["constraints"] = ["x1 + x2 == x3"]
    text = lowbudget.minimize(lambda x: x[0], [(0, 1)] * 3, **keys).report(tmp_path).read_text()
    assert "An equality ties x1, x2 and x3 together" in text and 'id="importances"' not in text
