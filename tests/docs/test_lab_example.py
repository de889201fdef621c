import os
import subprocess
import sys
from pathlib import Path

import lowbudget
from lowbudget.components.catalog import CONF


def test_five_rounds_beat_last_years_coatings(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run([CONF.parent / "examples/coating/rounds.sh"], cwd=tmp_path, env=environment, check=True)
    run = lowbudget.load(tmp_path / "outputs").iloc[0]
    trace = lowbudget.trace(run.run_id, tmp_path / "outputs")
    assert (run.evaluations, run.inherited) == (24, 4)
    assert run["y.yellowing"] <= 3 and run.best > trace.value[trace.origin == "data"].max()
