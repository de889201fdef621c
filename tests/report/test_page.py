import io

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

from lowbudget import analysis
from lowbudget.report.content import analyse
from lowbudget.report.page import page
from lowbudget.report.tables import table_files
from tests.analysis.made_up import functions, noisy, record, table

NAMES = ["<b>a_b&%", "</script><img src=x>", "__proto__", "%{x}", *(f"other{n}" for n in range(8))]


@pytest.fixture(scope="module")
def content():
    runs = []
    for place, name in enumerate(NAMES):
        level, timed = -6 + 2 * place**0.4, {"optimizer_seconds": 0.7**place}
        runs += [
            run
            for dim in (2, 3)
            for run in noisy(name, level, functions(3), 6, dim=dim, budget=10 * dim, **timed)
        ]
        if place < 3:
            runs += [run for budget in (25, 50) for run in noisy(name, -place, ["<i>mine"], budget=budget)]
    return analyse(table(*runs))


@pytest.fixture(scope="module")
def html(content):
    return page(content)


def drawn(tab):
    tab.wait_for_selector("body[aria-busy=false]")
    return tab


def lines(tab, chart="#ecdf > div"):
    script = "node => node.data.filter(t => t.name).map(t => [t.name, t.y.at(-1), t.line.color])"
    return {name: (end, colour) for name, end, colour in drawn(tab).eval_on_selector(chart, script)}


def cells(tab, name):
    return tab.eval_on_selector_all(
        f"#{name} tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )


def test_the_numbers_are_those_of_the_tables_and_names_are_text(visit, content, html):
    tab, files = drawn(visit(html)), table_files(content)
    ranking, heights, rates = (
        pd.read_csv(io.BytesIO(files[f"tables/{name}.csv"])) for name in ("ranking", "ecdf", "winning_rates")
    )
    assert tab.inner_text("h1") == "<b>a_b&% is best."
    tab.select_option("#view", "3-D")
    expected = [
        [str(row.rank), row.optimizer, f"{row.score:.1%}"]
        for row in ranking.query("part == '3-D'").itertuples()
    ]
    assert [[row[0], row[1], row[3]] for row in cells(tab, "ranking")] == expected
    shares = heights.query("dim == 3").set_index("optimizer")["share"]
    assert lines(tab)["%{x}"][0] == pytest.approx(shares["%{x}"], abs=1e-4)
    assert {row[0]: row[2] for row in cells(tab, "shares")} == shares.map("{:.1%}".format).to_dict()
    labels = tab.locator("#duels .ytick text").all_text_contents()
    assert set(NAMES[:4]) <= set(labels)
    rate = rates.query("part == '3-D'").set_index(["optimizer", "opponent"])["per_run"][labels[5], labels[6]]
    assert tab.eval_on_selector("#duels", "node => node.data[0].text[5][6]") == f"{100 * rate:.0f}"
    assert tab.locator("img, h1 b, td.name b").count() == 0


def test_the_controls_work_and_an_optimizer_keeps_its_colour(visit, html):
    tab = visit(html)
    first = lines(tab)
    assert (len(first), tab.locator("#ecdf > div").count()) == (8, 2)
    tab.locator("#ecdf .nsewdrag").first.hover(force=True)
    tab.locator("#ecdf .hoverlayer").get_by_text("<b>a_b&%").wait_for()
    tab.locator("#ecdf-section .chips").get_by_text("%{x}").click()
    assert first.keys() - lines(tab).keys() == {"%{x}"}
    tab.select_option("#scope", "bbob/f2")
    assert drawn(tab).locator("#ecdf .gtitle").first.text_content() == "2-D, bbob/f2"
    tab.select_option("#rival", "other6")
    assert {row[1] for row in cells(tab, "break-even")} == {"other6"}
    assert "if an evaluation takes over" in tab.inner_text("#break-even")
    assert all(name in tab.inner_text("#break-even") for name in NAMES)
    tab.locator("#verdicts tr", has_text="50 evaluations").click()
    drawn(tab)
    assert tab.inner_text("#subject").startswith("<i>mine, 50 evaluations")
    assert tab.inner_text("h1") == "__proto__ is best."
    assert lines(tab, "#curves > div:nth-child(2)")["__proto__"][1] == first["__proto__"][1]
    tab.select_option("#budget", label="all budgets pooled")
    assert cells(drawn(tab), "ranking")[0][9] == "20"


def test_charts_keep_their_size_when_the_dimension_or_the_window_changes(visit, html):
    def fit(count):
        script = """count => {
            const charts = [...document.querySelectorAll("#ecdf > div, #curves > div, #cost")];
            return charts.length === count && charts.every(chart => {
                const [room, svg] = [chart, chart.querySelector("svg")].map(n => n.getBoundingClientRect());
                return room.height >= 300 && svg.height >= 300 && Math.abs(room.width - svg.width) < 2;
            });
        }"""
        tab.wait_for_function(script, arg=count)

    tab = drawn(visit(html))
    tab.select_option("#view", "3-D")
    fit(3)
    tab.set_viewport_size({"width": 360, "height": 700})
    fit(3)
    tab.select_option("#view", "all dimensions")
    tab.set_viewport_size({"width": 1000, "height": 700})
    fit(4)


def test_the_address_holds_the_view_and_back_returns_to_the_last(visit, html):
    tab = drawn(visit(html))
    tab.select_option("#view", "3-D")
    tab.select_option("#scope", "bbob/f2")
    tab.locator("#ecdf-section .chips").get_by_text(NAMES[0]).click()
    chosen = lines(tab)
    tab.reload()
    assert lines(tab) == chosen and len(chosen) == 7
    assert tab.locator("#ecdf .gtitle").all_text_contents() == ["3-D, bbob/f2"]
    tab.go_back()
    tab.locator("#ecdf-section .chips").get_by_role("button", name=NAMES[0], pressed=True).wait_for()
    assert lines(tab).keys() > chosen.keys()


def lands_on(tab, section):
    """Its heading is at the top of the window, and nothing covers it."""
    script = """heading => {
        const { left, top } = heading.getBoundingClientRect();
        return top < 130 && document.elementFromPoint(left + 5, top + 5) === heading;
    }"""
    return drawn(tab).eval_on_selector(f"#{section}-section h2", script)


@pytest.mark.parametrize("width", [360, 1280])
def test_a_link_lands_on_its_section_and_the_page_passes_axe(visit, width):
    runs = [
        run
        for level, name in enumerate(["cobyla", "pso", "random"])
        for budget in (20, 40)
        for run in noisy(name, level, functions(2), 3, budget=budget, optimizer_seconds=0.1**level)
    ]
    tab = visit(page(analyse(table(*runs))), width, link="#problem-section&suite=gone&third=random")
    assert lands_on(tab, "problem")
    tab.get_by_role("link", name="Side by side").press("Enter")
    assert lands_on(tab, "sides") and tab.input_value("#third") == "random"
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.id") == "first"
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true); scrollTo(0, 0)")
    found = Axe().run(tab)
    assert not found.violations_count, found.generate_report()
    assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_the_overview_shows_who_wins_where_and_leads_to_the_problem(visit):
    losses = {"a": {1: 1e-9, 15: 1e3}, "b": {1: 1e3, 15: 1e-9}}
    runs = [
        record(name, loss, f"bbob/f{number}", dim=dim, budget=10 * dim)
        for name, own in losses.items()
        for number, loss in own.items()
        for dim in (2, 3)
    ]
    tab = drawn(visit(page(analyse(table(*runs, record("c", 1e-9))))))
    assert cells(tab, "overview") == [
        ["separable (f1-f5)"],
        ["bbob/f1: Sphere", "a", "100.0", "0.0", "100.0*"],
        ["multimodal (f15-f19)"],
        ["bbob/f15: Rastrigin", "b", "0.0", "100.0", "\N{EN DASH}"],
        ["Problems where it is best", "", "1", "1", "0"],
    ]
    tab.evaluate("location.hash = 'charts=none&show=b&show=c'")
    tab.get_by_text("that your chosen optimizers share").wait_for()
    rows = cells(tab, "overview")
    assert (rows[1][1:], rows[-1][2:]) == (["c", "0.0", "100.0"], ["0", "1"])
    tab.go_back()
    tab.locator("#overview tr", has_text="Rastrigin").locator(".best").click()
    assert lands_on(tab, "problem")
    tab.select_option("#view", "3-D")
    assert tab.inner_text("#problem :checked") == "bbob/f15: Rastrigin, 3-D"


def test_three_optimizers_side_by_side_have_the_paired_tests(visit, content, html):
    tab = drawn(visit(html, link="#view=2-D&first=other7&second=__proto__"))
    tab.select_option("#third", "other0")
    tests = analysis.comparisons(content.main.study.runs.query("dim == 2"))
    test = tests.set_index(["optimizer", "opponent"]).loc["other0", "other7"]
    lead, low, high = (f"{100 * test[column]:+.1f}" for column in ("difference", "low", "high"))
    pairs = tab.locator("#pairs li").all_inner_texts()
    assert len(pairs) == 3 and pairs[2].startswith("other0 is ahead of other7.")
    assert f"{lead} points (95% interval {low} to {high}) on 18 shared cases" in pairs[2]
    tab.click("#show-sides")
    assert lines(tab).keys() == {"other7", "__proto__", "other0"}
    assert {row[1] for row in cells(tab, "overview")[1:-1]} == {"__proto__"}
    assert cells(tab, "overview")[-1][2:] == ["3", "0", "0"]


def test_a_phone_keeps_its_place_and_its_verdict_and_a_suite_without_the_chosen_says_so(visit, html):
    def at_the_problem():
        tab.wait_for_function(
            "() => Math.abs(document.querySelector('#problem-section').getBoundingClientRect().top) < 30"
        )

    tab = drawn(visit(html, width=390, link="#charts=none&show=other0&show=other1"))
    tab.evaluate("document.querySelector('#problem-section').scrollIntoView()")
    tab.wait_for_function("() => location.hash.startsWith('#problem-section')")
    tab.select_option("#problem", "bbob/f2, 3-D")
    drawn(tab).reload()
    assert lines(tab).keys() == {"other0", "other1"} and tab.input_value("#problem") == "bbob/f2, 3-D"
    at_the_problem()
    tab.set_viewport_size({"width": 800, "height": 390})
    tab.wait_for_function("() => document.querySelector('#cost').layout.width > 700")
    at_the_problem()
    tab.set_viewport_size({"width": 390, "height": 660})
    tab.wait_for_function("() => document.querySelector('#cost').layout.width < 390")
    drawn(tab).evaluate("scrollTo(0, 0)")
    tab.select_option("#suite", index=1)
    assert len(lines(tab, "#curves > div")) == 3
    assert "no runs of other0, other1" in tab.inner_text("#problem-section")
    assert 0 < tab.locator("h1").bounding_box()["y"] < 400


def test_each_suite_and_protocol_is_explained_where_it_appears(visit):
    gym = {"problem": "gym/cartpole-v1", "neural_factor": 1, "scale": 1.0}
    runs = [
        record(name, loss, protocol=protocol, variant=protocol, test_loss=test_loss, **gym)
        for name, loss in (("a", -9.0), ("b", -5.0))
        for protocol, test_loss in (("noisy", loss), ("paired", 0.0))
    ]
    tab = drawn(visit(page(analyse(table(*runs)))))
    assert "plays a new episode" in tab.inner_text("header") and "duels won" in tab.inner_text("header")
    assert "partly luck" in tab.inner_text("#problem-section")
    assert "Balance a pole" in tab.inner_text("#problem")
    tab.get_by_role("link", name="Gym (paired").click()
    drawn(tab)
    assert "plays the same episode" in tab.inner_text("header")
    assert "partly luck" not in tab.inner_text("#problem-section")


def test_forty_optimizers_fit_a_phone_and_the_keyboard_alone_chooses_among_them(visit):
    runs = [
        run for place in range(40) for run in noisy(f"other{place}", -place / 9, functions(1), 2, budget=4)
    ]
    tab = drawn(visit(page(analyse(table(*runs))), width=360))
    tab.locator("#ecdf-section .more").press("Enter")
    for key in ("Space", "Tab", "Space", "Escape"):
        tab.keyboard.press(key)
    assert len(lines(tab)) == 6 and not tab.is_visible("#legend .sheet")
    assert tab.inner_text(":focus") == "Charts show 6 of 40"
    tab.click("#legend summary")
    for button, count in (("none", 0), ("all", 40)):
        tab.click(f"#show-{button}")
        assert len(lines(tab)) == count
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_thin_store_has_a_working_page(visit):
    tab = drawn(
        visit(page(analyse(table(record("a", 1), record("a", None, "mine"), record("b", None, "mine")))))
    )
    assert len(cells(tab, "ranking")) == 2
    tab.select_option("#suite", "BBOB")
    assert len(cells(drawn(tab), "ranking")) == 1


def test_a_constrained_suite_has_its_tolerance_its_infeasible_runs_and_data_profiles(visit):
    known = {"problem": "constrained/f1", "suite": "constrained", "typical_regret": 100.0, "status": "done"}
    runs = [
        record(name, regret, seed=seed, regret=regret, feasible=regret is not None, **known)
        for name, regrets in {"a": [5.0, 0.5], "b": [5.0, None]}.items()
        for seed, regret in enumerate(regrets)
    ]
    tab = drawn(visit(page(analyse(table(*runs)))))
    assert "by more than 1e-06" in tab.inner_text("header")
    assert "any feasible point, and then regrets from 10000 down to 0.000001" in tab.inner_text("header")
    assert tab.locator("#ranking .alarm").all_inner_texts() == ["1"] and "Infeasible" in tab.inner_text(
        "#ranking"
    )
    ends = [lines(tab, f"#profile > div:nth-child({place})") for place in (1, 2)]
    assert [{name: end for name, (end, _) in each.items()} for each in ends] == [
        {"a": 1, "b": 0.5},
        {"a": 0.5, "b": 0},
    ]


def test_an_empty_store_says_what_to_do(visit):
    assert "no runs yet" in visit(page(analyse(table()))).inner_text("h1")


def test_claims_are_shown_only_if_the_runs_bear_on_them(visit, html):
    assert b'id="claims"' not in html
    runs = table(*noisy("cobyla", 2, functions(24), 3), *noisy("pso", -3, functions(24), 3))
    tab = drawn(visit(page(analyse(runs)), width=390))
    assert "not held" in tab.inner_text("#claims summary")
    tab.click("#claims summary")
    assert "cobyla over pso in 2-D" in tab.inner_text("#claims .finding")
    first, second = cells(tab, "claim-1")
    assert first[2] == "not held" and first[3].startswith("1 against") and second[4] == "Runs are missing."
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    tab.get_by_role("link", name="See the chart").first.click()
    assert lands_on(tab, "ecdf") and lines(tab).keys() == {"cobyla", "pso"}


def test_an_own_optimizer_is_drawn_among_shipped_ones_wherever_it_ranks(visit):
    shipped = [
        run
        for place in range(10)
        for run in noisy(
            f"s{place}", place / 2 - 7, functions(2), source="shipped", optimizer_seconds=0.4**place
        )
    ]
    tab = visit(page(analyse(table(*shipped, *noisy("mine", 1, functions(2))))))
    assert len(lines(tab)) == 9 and "mine" in lines(tab)
    assert [row[1] for row in cells(tab, "ranking") if not row[-1].endswith("‡")] == ["mine"]
    assert "s0‡" in tab.inner_text("#cost") and "mine‡" not in tab.inner_text("#cost")
    tab.select_option("#rival", "s9‡")
    assert {row[1] for row in cells(tab, "break-even")} == {"s9‡"}
