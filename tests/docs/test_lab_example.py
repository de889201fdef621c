import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

import lowbudget
from lowbudget.components.catalog import CONF


def rounds(example, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(
        [CONF.parent / "examples" / example / "rounds.sh"], cwd=folder, env=environment, check=True
    )


def test_five_rounds_beat_last_years_coatings(tmp_path):
    rounds("coating", tmp_path)
    run = lowbudget.load(tmp_path / "outputs").iloc[0]
    trace = lowbudget.trace(run.run_id, tmp_path / "outputs")
    assert (run.evaluations, run.inherited) == (24, 4)
    assert run["y.yellowing"] <= 3 and run.best > trace.value[trace.origin == "data"].max()


def test_every_recipe_in_the_sheets_adds_up(tmp_path):
    rounds("mixture", tmp_path)
    sheets = pd.concat(map(pd.read_csv, sorted(tmp_path.glob("round*.csv"))))
    parts = sheets[["resin", "hardener", "filler", "pigment", "solvent"]]
    assert (
        len(parts.drop_duplicates()) == 20
        and set(parts.sum(axis=1)) == {100}
        and not (parts % 5).any(axis=None)
    )
    assert lowbudget.load(tmp_path / "outputs").best[0] == sheets.hardness[sheets.viscosity <= 4].max() > 50
