"""Both pages in Firefox: at a phone's width, by keyboard alone, and with axe."""

import ast
import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe

from lowbudget.report.campaign.page import report_files
from lowbudget.report.content import analyse
from lowbudget.report.page import page
from tests.analysis.made_up import functions, noisy, table
from tests.report.campaign.made_up import sampled
from tests.report.firefox import firefox

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRAWN = "document.body.ariaBusy === 'false' && document.querySelector('.main-svg')"

pytestmark = pytest.mark.xdist_group("firefox")


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    if not FIREFOX and not os.environ.get("CI"):
        pytest.skip("firefox-esr is not on PATH.")
    with firefox(FIREFOX, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def visit(tab, folder, files, link=""):
    for name in files.keys() & {"index.html", "edition.js"}:
        (folder / name).write_bytes(files[name])
    tab.resize(360, 700)
    tab.open((folder / "index.html").as_uri() + link)
    tab.until(DRAWN)


def assert_sound(tab):
    tab.until(DRAWN)
    assert tab.value("document.documentElement.scrollWidth <= innerWidth && innerWidth") == 360
    tab.value(f"(() => {{ {Axe().axe_script}\n}})()")
    assert tab.value("axe.run().then(found => found.violations.map(v => [v.id, v.nodes[0].html]))") == []
    assert tab.logged == []


def test_a_comparison_keeps_its_view_and_its_place(tab, tmp_path):
    runs = [
        run
        for level, name in enumerate("abc")
        for problems in (functions(2), ["mine"])
        for run in noisy(name, 2 * level - 4, problems, 6)
    ]
    visit(tab, tmp_path, {"index.html": page(analyse(table(*runs)))}, "#sides-section&second=c")
    at_the_sides = "Math.abs($('sides-section').getBoundingClientRect().top) < 30"
    assert tab.value(at_the_sides) and "a is ahead of c." in tab.value("$('pairs').textContent")
    tab.resize(700, 360)
    tab.until(f"$('ecdf').firstChild.layout.width > 500 && {at_the_sides}")
    tab.resize(360, 700)
    tab.until(f"$('ecdf').firstChild.layout.width < 360 && {DRAWN}")
    tab.press("Tab", "Tab", "Tab", "Tab", "Enter")
    tab.until("$('shown').textContent === '2 of 3'")
    tab.value("$('suite').focus()")
    tab.press("ArrowDown")
    tab.until("$('subject').textContent.startsWith('mine')")
    assert 0 < tab.value("$('headline').getBoundingClientRect().bottom") < 700
    assert_sound(tab)


def test_a_campaigns_page_stays_current_and_keeps_the_chosen_design(tab, tmp_path):
    def after(count):
        keys = {"objective": {"cost": "min", "life": "max"}}
        return sampled(lambda a: {"cost": a, "life": a**2}, {"a": (0, 1)}, count, **keys)

    visit(tab, tmp_path, report_files(subject := after(5), followed=True))
    tab.press("Tab", "ArrowDown", "Tab", "Enter", "Tab", "Enter")
    tab.until("document.querySelector('#snippets output').value")
    assert ast.literal_eval(tab.value("getSelection().toString()")) == subject.front[0].trial.params
    later = report_files(after(8), followed=False)
    for name in ("index.html", "edition.js"):
        (tmp_path / name).write_bytes(later[name])
    tab.loaded_again()
    assert tab.value("document.querySelector('h1').textContent") == "The front has 8 designs"
    assert tab.value("[$('chosen').value, $('snippets').open]") == [str(subject.front[0].trial.id), True]
    assert_sound(tab)
