"""Hydra's `--info`, which Hydra itself prints, for a sweep's first run."""

import sys

import hydra
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from lowbudget.cli.arguments import parse_call
from lowbudget.cli.composer import composer, plain
from lowbudget.cli.grid import first_run
from lowbudget.cli.request import compose_request
from lowbudget.cli.root import AXES, folders_of
from lowbudget.components import catalog


def run(arguments: list[str]) -> int:
    call = parse_call(arguments)
    with composer(folders_of(call)) as configs:
        request = compose_request(configs, call)
        # Hydra would take neither `budget=200` nor a command as typed, so the values come to it in a file.
        values = {key: value for key, value in plain(request.root).items() if key not in (*AXES, "hydra")}
        file = configs.added / "command_line" / "values.yaml"
        file.parent.mkdir()
        file.write_text(f"# @package _global_\n{OmegaConf.to_yaml(values | first_run(request))}", "utf-8")
        files = [f"{group}='{options[0].name}'" for group, options in request.options.items()]
        overrides = [*request.fixed, *files, "+command_line=values", configs.search_path]
        GlobalHydra.instance().clear()
        typed, sys.argv[1:] = sys.argv[1:], [f"--info={call.info}", *overrides]
        try:
            hydra.main(str(catalog.CONF), "config", version_base="1.3")(_nothing)()
        finally:
            sys.argv[1:] = typed
    return 0


def _nothing(_: object) -> None:
    """With `--info`, Hydra calls no task."""
