import io

import pandas as pd
import pytest

from lowbudget.report.content import analyse
from lowbudget.report.page import page
from lowbudget.report.tables import table_files
from tests.analysis.made_up import functions, noisy, record, table

NAMES = ["<b>a_b&%", "</script><img src=x>", "__proto__", "%{x}", *(f"other{n}" for n in range(36))]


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
    tab.wait_for_selector("body[aria-busy=false]", timeout=120_000)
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
    tab.select_option("#rival", "other20")
    assert {row[1] for row in cells(tab, "break-even")} == {"other20"}
    tab.locator("#overview tr", has_text="50 evaluations").click()
    assert tab.inner_text("#subject").startswith("<i>mine, 50 evaluations")
    assert tab.inner_text("h1") == "__proto__ is best."
    assert lines(tab, "#curves > div:nth-child(2)")["__proto__"][1] == first["__proto__"][1]
    tab.select_option("#budget", "all budgets pooled")
    assert cells(drawn(tab), "ranking")[0][9] == "20"


def test_forty_optimizers_fit_a_phone(visit, html):
    tab = drawn(visit(html, width=360))
    tab.click("#legend summary")
    for button, count in (("none", 0), ("all", 40)):
        tab.click(f"#show-{button}")
        assert len(lines(tab)) == count
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("runs", [[record("a", 1)], [record("a", None, "mine"), record("b", None, "mine")]])
def test_a_thin_store_has_a_working_page(visit, runs):
    assert len(cells(drawn(visit(page(analyse(table(*runs))))), "ranking")) == len(runs)


def test_an_empty_store_says_what_to_do(visit):
    assert "no runs yet" in visit(page(analyse(table()))).inner_text("h1")


def test_claims_are_shown_only_if_the_runs_bear_on_them(visit, html):
    assert b'id="claims"' not in html
    runs = table(*noisy("cobyla", 2, functions(24), 3), *noisy("pso", -3, functions(24), 3))
    tab = drawn(visit(page(analyse(runs)), width=390))
    line = tab.inner_text("#claims summary")
    assert "not held" in line and "cobyla over pso in 2-D" in line
    tab.click("#claims summary")
    assert "Runs are missing" in tab.inner_text("#claims article")
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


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
