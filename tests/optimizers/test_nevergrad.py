"""The repairs that nevergrad needs, each of which fails its test when it is taken out."""

import pickle
import time

import cma
import nevergrad as ng
import numpy as np
import pytest
from nevergrad.optimization import callbacks, metamodel, recaster

import lowbudget
from lowbudget.benchmark.contract.probe import watch
from lowbudget.components.spec import shipped_optimizer
from lowbudget.core.seeds import Stream, generator, library_seed
from lowbudget.core.space import Space
from tests.optimizers.shipped import component

BOX = [(-5, 5)] * 2


def sphere(x):
    return float(np.sum((x - 1.0) ** 2))


def any_of_its(algorithm, function=sphere, bounds=BOX, **keys):
    return lowbudget.minimize(
        function, bounds, optimizer="nevergrad", options={"algorithm": algorithm}, **keys
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("bounds", [{"lower": -5.0, "upper": 5.0}, {}], ids=["box", "unbounded"])
@pytest.mark.parametrize(
    ("name", "algorithm"),
    [("cma", "OldCMA"), ("cobyla", "Cobyla"), ("pso", "PSO"), ("ngopt16rl", "MixDeterministicRL")],
)
def test_the_points_are_those_of_the_papers_call(name, algorithm, bounds):
    array = ng.p.Array(shape=(3,), **bounds)
    array.random_state = np.random.RandomState(library_seed(generator(0, Stream.OPTIMIZER, 0)))
    theirs = []
    ng.optimizers.registry[algorithm](array, budget=60).minimize(lambda x: theirs.append(x) or sphere(x))
    space = Space.box(3, 5.0) if bounds else Space.unbounded(3)
    np.testing.assert_array_equal(watch(component(name), lambda x, _: sphere(x), space, 60, 0).points, theirs)


def test_the_metamodel_finds_the_optimum_of_a_quadratic():
    result = lowbudget.minimize(sphere, BOX, budget=45, optimizer="metamodel")
    assert (result.restarts, result.fun) == (0, pytest.approx(0, abs=1e-10))


def test_a_slow_machine_does_not_change_the_metamodels_points(monkeypatch):
    usual = lowbudget.minimize(sphere, BOX, budget=45, optimizer="metamodel")
    monkeypatch.setattr(
        callbacks._DurationCriterion, "__call__", lambda self, optimizer: optimizer.num_ask > 3
    )
    np.testing.assert_array_equal(
        lowbudget.minimize(sphere, BOX, budget=45, optimizer="metamodel").xs, usual.xs
    )


@pytest.mark.parametrize("algorithm", ["CmaFmin2", "NLOPT_GN_ISRES"])
def test_a_solver_that_nevergrad_does_not_seed_follows_the_seed(algorithm):
    first, again, other = (any_of_its(algorithm, budget=5, seed=seed).xs for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_no_thread_draws_from_the_callers_generator_while_the_function_runs(monkeypatch):
    """NGOpt too runs pycma in a thread beside another optimizer, though only in long runs."""
    pair = ng.optimizers.ConfPortfolio(optimizers=["CmaFmin2", "DE"])
    monkeypatch.setitem(ng.optimizers.registry, "Pair", pair)
    tell = cma.CMAEvolutionStrategy.tell
    monkeypatch.setattr(
        cma.CMAEvolutionStrategy, "tell", lambda *args, **keys: (time.sleep(0.005), tell(*args, **keys))
    )
    before = pickle.dumps(np.random.get_state())
    assert any_of_its("Pair", lambda x: time.sleep(0.02) or sphere(x), budget=30).restarts == 0
    assert pickle.dumps(np.random.get_state()) == before


@pytest.mark.timeout(60)
def test_a_solver_whose_thread_is_slow_to_end_is_not_waited_on_for_ever(monkeypatch):
    run = recaster._MessagingThread.run

    def end_early_and_linger(thread):
        thread._caller = lambda function: function(np.zeros(2))
        run(thread)
        time.sleep(0.3)

    monkeypatch.setattr(recaster._MessagingThread, "run", end_early_and_linger)
    assert lowbudget.minimize(lambda x: x @ x, [(-1, 2)] * 2, optimizer="cobyla", budget=6).nfev == 6


def test_bo_may_return_to_a_corner():
    probe = watch(component("bo"), lambda x, _: x[0], Space.from_user([(0, 1)]), budget=8, seed=0)
    assert (probe.restarts, np.count_nonzero(probe.points == 0) > 1) == ([], True)


def test_one_variable_does_not_spoil_cma_for_later_runs():
    before = lowbudget.minimize(sphere, BOX, optimizer="cma").xs
    assert lowbudget.minimize(sphere, [(-5, 5)], budget=100, optimizer="cma").fun < 1e-2
    np.testing.assert_array_equal(lowbudget.minimize(sphere, BOX, optimizer="cma").xs, before)


def test_the_repairs_end_with_the_run():
    fmin = cma.fmin
    lowbudget.minimize(sphere, BOX, budget=3, optimizer="ngopt")
    assert (cma.fmin, metamodel.callbacks, hasattr(metamodel, "float")) == (fmin, callbacks, False)


def test_any_algorithm_has_its_own_name_in_tables():
    assert shipped_optimizer("nevergrad", algorithm="TwoPointsDE").name == "TwoPointsDE"


@pytest.mark.parametrize("name", ["nevergrad", "cobyla"])
def test_a_wrong_algorithm_is_refused_with_the_nearest(name):
    with pytest.raises(lowbudget.UsageError, match="Did you mean 'TwoPointsDE'"):
        shipped_optimizer(name, algorithm="twopointde")


def test_a_broken_wrapper_is_refused_with_its_replacement():
    with pytest.raises(lowbudget.UsageError, match="Use optimizer=smac2"):
        shipped_optimizer("nevergrad", algorithm="SMAC3")


def test_the_process_exits_after_a_function_that_always_raises(cli, tmp_path):
    (tmp_path / "model.py").write_text("def f(x):\n    raise ValueError('broken')\n")
    keys = ["problem=function", "problem.target=model.py:f", "problem.bounds=[[0,1],[0,1]]", "budget=30"]
    done = cli("optimizer=cobyla,ngopt", *keys, "workers=1", "wandb=off", status=1, timeout=300)
    assert "2 failed" in done.stdout
