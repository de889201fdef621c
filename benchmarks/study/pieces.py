"""The pieces of pieces.yaml, as command lines and as runs."""

from pathlib import Path
from string import Template

import yaml

from lowbudget.cli.arguments import parse_call
from lowbudget.cli.grid import specs_of
from lowbudget.cli.request import request_of
from lowbudget.components.spec import RunSpec
from lowbudget.components.suites import suites

_HELD_OUT = {f"held_out_{name}": ",".join(suite.held_out) for name, suite in suites().items()}

PIECES: dict[str, list[str]] = {
    name: Template(text).substitute(_HELD_OUT).split()
    for name, text in yaml.safe_load(Path(__file__).with_name("pieces.yaml").read_text("utf-8")).items()
}
"""The arguments of each piece's sweep."""


def runs_of(arguments: list[str]) -> list[RunSpec]:
    request = request_of(parse_call(arguments))
    return specs_of(request, request.root.parallel)
