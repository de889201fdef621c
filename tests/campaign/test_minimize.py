"""The rules of a run, through `minimize`."""

import contextlib
import logging
import random
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import Bounds
from threadpoolctl import threadpool_info, threadpool_limits

import lowbudget
from lowbudget import minimize

BOX = [(-1, 1), (-1, 1)]


def sphere(x):
    return float(np.sum(x**2))


def scripted(*values):
    """A function that returns, or raises, these in turn."""
    script = iter(values)

    def f(x):
        if isinstance(value := next(script), BaseException):
            raise value
        return value

    return f


def recording(seen):
    def search(objective, rng):
        while objective.remaining:
            seen.append(objective(rng.uniform(objective.lower, objective.upper)))

    return search


FAILURES = [np.nan, np.inf, -np.inf, None, "3", [1, 2], 1j, ValueError("no"), SystemExit(1)]


@given(
    st.lists(st.sampled_from(FAILURES) | st.floats(allow_nan=False, allow_infinity=False), min_size=1),
    st.booleans(),
)
def test_a_failure_costs_one_unit_and_never_wins(script, maximize):
    seen = []
    options = {"budget": len(script), "maximize": maximize, "max_errors": None}
    result = minimize(scripted(*script), BOX, optimizer=recording(seen), **options)
    valid = [isinstance(value, float) and np.isfinite(value) for value in script]
    numbers = [value for value, is_valid in zip(script, valid, strict=True) if is_valid]
    assert np.isfinite(result.ys).tolist() == valid
    assert result.success == bool(numbers)
    if numbers:
        assert result.fun == (max if maximize else min)(numbers)
        assert result.x.tolist() == result.xs[result.ys.tolist().index(result.fun)].tolist()
    assert np.isfinite(np.square(seen)).all()
    for index in np.flatnonzero(~np.array(valid)):
        assert all(seen[index] >= seen[earlier] for earlier in range(index) if valid[earlier])


@pytest.mark.parametrize("value", [2, np.float32(2), np.array([2.0]), np.array([[2]]), [2.0], Fraction(2)])
def test_whatever_holds_one_number_is_a_value(value):
    assert minimize(scripted(value), BOX, budget=1, optimizer="random").fun == 2


def test_no_valid_value_gives_the_first_error():
    result = minimize(scripted(KeyError("mesh"), np.nan, None), BOX, budget=3, optimizer="random")
    assert (result.success, result.x, result.nfev) == (False, None, 3)
    assert "KeyError: 'mesh'" in result.message


@pytest.mark.parametrize(
    ("function", "shown"),
    [
        (lambda x: None, "the value None is not a number"),
        (lambda x: float(f"diverged at {x}"), "diverged at ["),
        (lambda x: bytearray(2**62), "MemoryError"),
    ],
)
def test_a_broken_set_up_stops_at_max_errors_and_shows_what_came_back(function, shown):
    result = minimize(function, BOX, budget=30)
    assert (result.nfev, result.success) == (10, False) and shown in result.message
    assert minimize(function, BOX, budget=30, max_errors=None).nfev == 30


@pytest.mark.parametrize(
    ("returned", "shown"), [([1.0, 2.0], "[1.0, 2.0]"), ("3", "'3'"), ({"cost": 1.0}, "{'cost': 1.0}")]
)
def test_a_wrong_type_stops_at_once_unless_the_function_has_worked(returned, shown):
    result = minimize(lambda x: returned, BOX, budget=30, objective="y")
    assert (result.nfev, result.success) == (1, False) and shown in result.message
    assert minimize(scripted({"y": 1}, returned, {"y": 2}), BOX, budget=3, objective="y").nfev == 3


def test_a_callback_of_one_argument_gets_the_trial():
    seen = []
    result = minimize(sphere, BOX, budget=4, callback=seen.append)
    assert [(each.id, each.value, each.state) for each in seen] == [
        (number, value, "done") for number, value in enumerate(result.ys, 1)
    ]


def test_a_terminal_shows_a_bar_once_the_run_has_lasted(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    minimize(sphere, BOX, budget=3, optimizer="random")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("lowbudget.campaign.display._QUIET_SECONDS", 0)
    minimize(sphere, BOX, budget=3, optimizer="random", verbose=False)
    assert capsys.readouterr().err == ""
    best = minimize(sphere, BOX, budget=3, optimizer="random").fun
    assert "3/3" in (shown := capsys.readouterr().err) and f"best {best:.7g}" in shown


def test_nan_is_no_sign_of_a_broken_set_up():
    assert minimize(scripted(*[np.nan] * 29, 1.0), BOX, budget=30).fun == 1


@pytest.mark.parametrize("masked", [np.ma.masked, np.ma.masked_array([0.0], mask=True), [np.ma.masked]])
def test_a_masked_value_is_a_failure(masked):
    result = minimize(lambda x: masked if x[0] > 0.5 else 2 + x[1], BOX, budget=20, optimizer="random")
    assert result.fun > 1 and np.isnan(result.ys).tolist() == (result.xs[:, 0] > 0.5).tolist()


def test_an_optimizer_that_ignores_the_budget_and_swallows_exceptions_is_stopped():
    def greedy(objective, rng):
        while True:
            with contextlib.suppress(Exception):
                objective(rng.normal(size=objective.dim) * 100)

    calls = []
    result = minimize(lambda x: calls.append(x) or 0.0, BOX, budget=23, optimizer=greedy)
    assert len(calls) == result.nfev == 23
    assert np.array_equal(calls, result.xs) and np.abs(result.xs).max() == 1


@pytest.mark.parametrize("crash", [True, False])
def test_a_restart_gets_what_is_left_and_a_new_seed(crash):
    starts = []

    def short_lived(objective, rng):
        starts.append((objective.remaining, rng.random()))
        for _ in range(7):
            objective(rng.random(2))
        if crash:
            raise RuntimeError("singular")

    result = minimize(sphere, BOX, budget=20, optimizer=short_lived)
    assert [left for left, _ in starts] == [20, 13, 6]
    assert (len({draw for _, draw in starts}), result.restarts, result.nfev, result.success) == (
        3,
        2,
        20,
        True,
    )


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (lambda objective, rng: None, "stopped early"),
        (lambda objective, rng: objective([np.nan, 0]), "finite coordinates"),
        (lambda objective, rng: objective([0, 0, 0]), "2 coordinates"),
    ],
)
def test_an_optimizer_that_evaluates_nothing_fails_with_the_cause(search, cause):
    result = minimize(sphere, BOX, budget=20, optimizer=search)
    assert (result.success, result.nfev) == (False, 0)
    assert cause in result.message


def test_variables_keep_their_order_and_the_record_survives_a_function_that_overwrites_x():
    def f(x):
        value = float(np.arange(12) @ x)
        x[:] = 99
        return value

    result = minimize(f, [(i, i + 0.5) for i in range(12)], budget=30, optimizer="turbo")
    assert (np.floor(result.xs) == np.arange(12)).all()
    assert f(result.x.copy()) == result.fun


@pytest.mark.parametrize("optimizer", ["random", "cobyla"])
@pytest.mark.parametrize("bounds", [[(0, 1), (1e3, 1e6)], None])
def test_x0_is_evaluated_first_and_once(optimizer, bounds):
    result = minimize(sphere, bounds, x0=[0.3, 1234.5], budget=5, optimizer=optimizer)
    assert [point == [0.3, 1234.5] for point in result.xs.tolist()] == [True, False, False, False, False]


def uses_the_global_generators(objective, rng):
    while objective.remaining:
        warnings.warn("noise of a library", stacklevel=1)
        objective([np.random.randn(), random.random()])


def test_a_function_that_reseeds_the_global_generators_does_not_reseed_the_optimizer():
    def reseeding(x):
        np.random.seed(0)
        random.seed(0)
        return sphere(x)

    first, second = (
        minimize(f, dim=2, budget=9, optimizer=uses_the_global_generators) for f in (sphere, reseeding)
    )
    assert np.array_equal(first.xs, second.xs) and len(np.unique(first.xs)) == 18


@pytest.mark.parametrize("optimizer", [uses_the_global_generators, "cma", "turbo"])
def test_the_callers_process_is_left_as_it_was(optimizer, tmp_path, monkeypatch, capfd):
    def state():
        return repr(
            (np.random.get_state(), random.getstate(), logging.root.handlers, warnings.filters, np.geterr())
        )

    monkeypatch.chdir(tmp_path)
    np.random.seed(5)
    np.random.randn()
    before, threads = state(), threading.active_count()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert minimize(sphere, BOX, budget=25, optimizer=optimizer).restarts == 0
    assert (state(), threading.active_count()) == (before, threads)
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())


def test_the_function_keeps_its_threads_and_warnings_while_the_optimizer_has_one_thread():
    def threads():
        return max(pool["num_threads"] for pool in threadpool_info())

    def f(x):
        warnings.warn("the user's own", stacklevel=1)
        return threads()

    seen = []
    with threadpool_limits(2), pytest.warns(UserWarning, match="the user's own"):
        minimize(
            f, BOX, budget=1, optimizer=lambda objective, rng: seen.extend([objective([0, 0]), threads()])
        )
        assert [*seen, threads()] == [2, 1, 2]


@pytest.mark.parametrize("optimizer", ["random", "cobyla", "bobyqa"])
def test_ctrl_c_carries_the_best_so_far(optimizer):
    with pytest.raises(KeyboardInterrupt, match=r"best so far: 1\.5") as caught:
        minimize(scripted(4.0, 1.5, KeyboardInterrupt()), BOX, budget=20, optimizer=optimizer)
    assert caught.value.result.ys.tolist() == [4.0, 1.5]


def test_a_callback_sees_each_evaluation_and_can_stop_the_run(capsys):
    seen = []

    def callback(x, value):
        seen.append((x.tolist(), value))
        if len(seen) == 4:
            raise StopIteration

    result = minimize(sphere, {"a": (0, 1), "b": (0, 1)}, budget=20, callback=callback, verbose=True)
    assert seen == list(zip(result.xs.tolist(), result.ys.tolist(), strict=True)) and result.nfev == 4
    assert capsys.readouterr().out.count(" at a=") == 4
    with pytest.raises(ZeroDivisionError):
        minimize(sphere, BOX, callback=lambda x, value: 1 / 0)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"optimizer": "turob"}, "Did you mean 'turbo'"),
        ({"optimizer": "turbo", "options": {"ninit": 3}}, "optimizer.n_init"),
        ({"optimizer": lambda objective, rng, step=1: None, "options": {"stpe": 2}}, "optimizer.step"),
        ({"optimizer": lambda objective: None}, r"search\(objective, rng"),
        ({"budget": 0}, "at least 1"),
        ({"budget": 2.5}, "whole number"),
        ({"budget": "1000000d"}, "limit"),
        ({"seed": -1}, "at least 0"),
    ],
)
def test_a_wrong_call_is_refused_before_any_evaluation(wrong, message):
    with pytest.raises(lowbudget.UsageError, match=message):
        minimize(pytest.fail, BOX, **wrong)


def test_heavy_libraries_are_imported_only_when_chosen(tmp_path):
    code = """
import sys, lowbudget
assert "numpy" not in sys.modules
lowbudget.minimize(sum, dim=2, budget=25, optimizer="turbo")
kinds = {"a": (0, 1), "b": lowbudget.Int(1, 9), "c": lowbudget.Choice("x", "y")}
lowbudget.minimize(lambda a, b, c: a * b, variables=kinds, constraints=["a + b <= 8"], budget=12, journal="j")
heavy = "gymnasium hydra matplotlib nevergrad numba omegaconf pandas plotly torch wandb"
print(*sys.modules.keys() & heavy.split())
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split() == []


@pytest.mark.parametrize("optimizer", ["scout", "cma", "cobyla", "cobyqa", uses_the_global_generators])
def test_runs_in_threads_equal_their_runs_alone_and_leave_the_callers_state(optimizer):
    def slow(x):
        time.sleep(0.0005)
        return sphere(x - 0.3)

    def points(seed):
        return minimize(slow, BOX, budget=30, seed=seed, optimizer=optimizer).xs.tolist()

    alone = list(map(points, range(4)))
    np.random.seed(5)
    np.random.randn()
    with threadpool_limits(2):
        before = repr((np.random.get_state(), random.getstate(), warnings.filters, threadpool_info()))
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(points, range(4))) == alone
        assert repr((np.random.get_state(), random.getstate(), warnings.filters, threadpool_info())) == before


def test_a_call_in_the_manner_of_least_squares_is_told_what_to_change():
    with pytest.raises(lowbudget.UsageError, match=r"scipy\.optimize\.Bounds"):
        minimize(lambda x: x - 1, ([0, 0, 0], [5, 5, 5]), residuals=True)
    assert "set residuals" in minimize(lambda x: x - 1, [(0, 5)] * 3).message
    assert minimize(lambda x: x - 1, Bounds(0, 5), x0=[1, 1, 1], residuals=True, budget=2).fun == 0
