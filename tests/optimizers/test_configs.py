"""The files of conf/optimizer/, and the page that is made from them."""

import dataclasses
import tomllib
from pathlib import Path

import pytest

from lowbudget.components import catalog, library
from lowbudget.components.options import CATCH_ALL, options_of
from lowbudget.main import main
from tests.optimizers import recording, table
from tests.optimizers.shipped import component
from tests.optimizers.table import NAMES

PAPER = """ax bo cma cmafmin2 cobyla de defaultcma diagonalcma geneticde hyperopt lamcts lamcts_turbo
metamodel metarecentering metatunerecentering multicma multiscalecma ngopt16 ngopt16rl oneplusone optuna pso
qorandomsearch rotatedtwopointsde sdiagonalcma smac smac2 specialrl turbo turbo20"""


def test_the_papers_optimizers_and_no_others_have_its_labels():
    assert {name for name in NAMES if catalog.read("optimizer", name)["about"]["paper"]} == set(PAPER.split())


@pytest.mark.parametrize("name", NAMES)
def test_a_file_describes_its_optimizer_and_shows_every_option(name):
    config = catalog.read("optimizer", name)
    assert set(config["about"]) - {"note"} == {"summary", "family", "start", "paper", "reference", "seconds"}
    assert len(config["about"]["summary"]) <= 70
    assert set(options_of(config)) == {item.name for item in dataclasses.fields(component(name))} - {
        CATCH_ALL
    }


def test_every_extra_that_an_optimizer_names_exists():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    named = {needed.extra for name in NAMES for needed in component(name).libraries}
    assert named - {None} <= set(project["optional-dependencies"])


@pytest.mark.parametrize(
    ("name", "absent", "extra"),
    [("smac2", "smac", "smac"), ("ax", "ax-platform", "ax"), ("optuna_gp", "torch", "optuna-gp")],
)
def test_a_missing_library_is_refused_with_its_install_command(
    name, absent, extra, tmp_path, monkeypatch, capsys
):
    installed = library.installed_version
    monkeypatch.setattr(library, "installed_version", lambda one: None if one == absent else installed(one))
    monkeypatch.chdir(tmp_path)
    assert main([f"optimizer=random,{name}"]) == 2
    assert f"pip install '.[{extra}]'" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_the_table_in_the_docs_is_current():
    page = table.PAGE.read_text(encoding="utf-8")
    assert page == table.current_page(), f"Run: {recording.COMMAND}"
    assert all(f"| `{name}` |" in page for name in NAMES)
