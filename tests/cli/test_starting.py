"""Starting up is most of a short command's time, so none may import what it has no use for."""

import os
import re

HEAVY = {"cma", "jinja2", "matplotlib", "nevergrad", "numba", "openpyxl", "pandas", "plotly", "pyarrow"}
HEAVY |= {"scipy", "sklearn", "submitit", "torch", "wandb.sdk"}
COMMANDS = {
    "--help": {"numpy", "hydra", "rich"},
    "optimizer=random": set(),
    "ask problem=manual problem.bounds=[[0,1]] optimizer=random budget=5 n=1": set(),
    "ask n=1": {"hydra"},
    "tell id=1 value=2": {"hydra"},
    "status": {"hydra"},
}


def test_light_commands_and_their_workers_import_no_heavy_library(cli):
    for words, more in COMMANDS.items():
        listing = cli(*words.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, fresh=True).stderr
        imported = set(re.findall(r"\| +([\w.]+)$", listing, re.MULTILINE))
        assert "lowbudget.main" in imported
        assert not imported & (HEAVY | more), words
