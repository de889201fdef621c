"""What the sweep saves of a run whose worker is killed."""

import pytest

from lowbudget.benchmark.result import Measures, result_of
from lowbudget.benchmark.run import run
from lowbudget.benchmark.settings import Observer
from lowbudget.benchmark.sweep.mirror import Mirror, bytes_for
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.record import Ending


@pytest.mark.parametrize(
    ("optimizer", "problem"),
    [
        ("random_halving", "curves/linear_cancer"),
        ("random", "pareto/disc_brake"),
        ("random", "conditional/tree_stages"),
        ("random", "fit/mw_meyer"),
        ("random", "mixture/feed"),
    ],
)
def test_the_mirror_gives_the_same_result_as_the_run(optimizer, problem):
    spec = RunSpec(shipped_optimizer(optimizer), shipped_problem(problem), 5, 0)
    mirror = Mirror(spec, memoryview(bytearray(bytes_for(spec))))

    class Copying(Observer):
        def started(self, engine, optimum):
            mirror.begin(optimum)

        def told(self, trial):
            mirror.append(trial, trial.seconds, False)

    whole = run(spec, observer=Copying()).record
    saved = result_of(spec, mirror.history({}), Ending("timeout"), Measures(mirror.optimum)).record
    assert whole.status == "done" and whole.loss is not None
    assert (whole.evaluations > 5) == (optimizer == "random_halving")
    for column in ("evaluations", "loss", "x", "front", "improved_at", "improved_to"):
        assert getattr(saved, column) == getattr(whole, column), column
