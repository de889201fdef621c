from lowbudget.benchmark.run import run
from lowbudget.cli.selection import Selection
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store.index import Index
from lowbudget.store.runs import Store
from lowbudget.store.sweeps import Sweep, register


def test_the_run_that_a_sweep_lacks_is_named(tmp_path):
    problems = [shipped_problem(name, dim=2) for name in ("bbob/f1", "bbob/f2")]
    specs = [
        RunSpec(shipped_optimizer("random"), problem, 5, seed) for problem in problems for seed in (0, 1)
    ]
    store = Store(tmp_path)
    register(Sweep.of(specs, "lowbudget -m"), Index.of(store))
    store.add(map(run, specs[:-1]))
    (note,) = Selection(store=str(tmp_path)).load([])[2]
    assert note.endswith("it lacks 1 run, namely random on bbob/f2 (dim 2, budget 5, seed 1).")
