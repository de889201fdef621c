"""docs/architecture.md names what the code has."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "lowbudget"
PAGE = (ROOT / "docs" / "architecture.md").read_text()
NAMES = set(re.findall(r"`([^`\n]+)`", PAGE))


def test_its_rows_are_the_layers_that_imports_are_held_to():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    table = PAGE.partition("## The packages")[2].partition("\n## ")[0]
    rows = [re.findall(r"\w+", cell) for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)]
    assert [["main"], *rows] == [layer.split(" | ") for layer in contracts[0]["layers"]]


def test_its_paths_and_types_exist():
    paths = [name for name in NAMES if name.endswith(("/", ".py"))]
    missing = [path for path in paths if not ((ROOT / path).exists() or (PACKAGE / path).exists())]
    assert paths and not missing
    source = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    types = {name for name in NAMES if name[0].isupper()}
    assert types and types - set(re.findall(r"^class (\w+)", source, re.MULTILINE)) == set()
