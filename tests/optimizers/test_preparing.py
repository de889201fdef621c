"""Some libraries import their parts only when they first need them."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
from lowbudget.benchmark.run import run
from lowbudget.campaign.isolation import prepare
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem

spec = RunSpec(shipped_optimizer(sys.argv[1]), shipped_problem("bbob/f1", dim=2), 12, 0)
prepare(spec.optimizer.component)
spec.problem.component.open(0)
before = set(sys.modules)
print(run(spec).record.status, *set(sys.modules) - before)
"""


@pytest.mark.parametrize("name", ["cobyla", "optuna_gp"])
def test_the_clock_counts_no_import(name):
    assert subprocess.check_output([sys.executable, "-c", SCRIPT, name], text=True).split() == ["done"]
