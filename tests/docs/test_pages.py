"""The manual is true, whole and short. pages.py says how its examples are written."""

import os
import re
import shutil

import pytest

import lowbudget
from tests.docs.pages import EXAMPLE, MANUAL, ROOT, excerpt, with_real_output, without_figures, words
from tests.docs.tables import with_tables

REFRESH = "If the code is right, run: python -m tests.docs.refresh"


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_of_a_page_print_what_it_shows(page, tmp_path):
    text = page.read_text()
    if "ngspice -b" in text and not shutil.which("ngspice") and not os.environ.get("CI"):
        text = text[: text.index("ngspice -b")]
    assert without_figures(with_real_output(text, tmp_path)) == without_figures(text), REFRESH


def test_shown_output_may_differ_in_its_figures_but_not_in_its_words():
    shown = "3 runs on 2 workers.\n...\nbest  -1.5e-3  2.1 ms\n"
    same, other = (f"3 runs on 1 worker.\na\nb\n{word} 1,200 3 s\n" for word in ("best", "worst"))
    assert without_figures(excerpt(same, shown)) == without_figures(shown)
    assert without_figures(excerpt(other, shown)) != without_figures(shown)


def test_the_tables_of_the_reference_are_those_of_the_code():
    text = (ROOT / "docs" / "reference.md").read_text()
    assert with_tables(text) == text, f"{REFRESH} docs/reference.md"


def test_the_python_reference_has_every_public_name():
    listed = re.findall(r":: lowbudget\.(\w+)", (ROOT / "docs" / "python.md").read_text())
    assert set(lowbudget.__all__) - set(listed) == set()


def test_links_lead_somewhere():
    """`make docs` also checks the anchors, but only within docs/."""
    pages = {*MANUAL, *ROOT.glob("*.md")}
    links = [(page, to) for page in pages for to in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())]
    assert links and [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []


def test_the_pages_that_the_source_names_exist():
    files = [*ROOT.glob("lowbudget/**/*.py"), *ROOT.glob("hydra_plugins/*.py"), *ROOT.glob("conf/**/*.yaml")]
    named = {name for file in files for name in re.findall(r"docs/[\w-]+\.md", file.read_text())}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_manual_has_under_18_500_words():
    """The README and docs/*.md, as `words` counts them."""
    assert words("Two words | `x=1` <!-- generated: a -->\nnot these\n<!-- end -->") == 3
    counts = {page.name: words(page.read_text()) for page in MANUAL}
    assert sum(counts.values()) < 18_500, counts
