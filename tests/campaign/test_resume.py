"""Each rule of going on. The function's values depend on `World`, which no hint can see."""

import itertools
import os
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from lowbudget import Campaign, Choice, LowBudgetError, UsageError, minimize
from tests.sweeping import write

pytestmark = pytest.mark.filterwarnings("error")


class World(dict):
    """Reached only through a library's module, as a server or a database would be."""

    calls = 0


@pytest.fixture
def world(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "world", World(shift=lambda x: 0), raising=False)
    return os.world


def cost(x):
    os.world.calls += 1
    return (x[0] - 0.3) ** 2 + os.world["shift"](x)


def edited(x):
    return 1 * cost(x)


def with_state(value, function=cost):
    return partial(lambda unused, x: function(x), value)


def paid(f=cost, budget=6, raises=None, **keys):
    """The calls that one `minimize` makes. `paid.result` is its result."""
    before, run = os.world.calls, partial(minimize, f, budget=budget, optimizer="random", journal="j", **keys)
    run = run if "variables" in keys or "bounds" in keys else partial(run, [(0, 1)])
    if raises:
        journal = Path("j").read_bytes()
        with pytest.raises(LowBudgetError, match=raises):
            run()
        assert Path("j").read_bytes() == journal
    else:
        paid.result = run()
    return os.world.calls - before


def noise(size, seed=0):
    return partial(lambda rng, x: rng.normal(0, size), np.random.default_rng(seed))


def test_the_check_is_announced_costs_no_budget_and_is_in_no_table(world, caplog):
    seen = []
    assert [paid(), paid(budget=9, callback=seen.append)] == [6, 1 + 3]
    assert (paid.result.nfev, len(paid.result.evaluations), len(seen)) == (9, 9, 3)
    assert "Checking the function" in caplog.text and paid(budget=10, reuse=True) == 1


def test_other_code_stops_an_unfinished_campaign_at_no_cost(world):
    paid()
    assert paid(edited, 7, raises="edited in test_resume.py.*reuse=True.*another journal") == 0
    assert [paid(edited, 7, reuse=True), paid(edited, 8)] == [1, 1 + 1]


def test_a_harmless_edit_never_pays_for_a_finished_campaign_again(world):
    paid()
    assert paid(edited, raises="still gives the same.*reuse=True") == 1


def test_a_value_that_differs_twice_alike_is_another_function(world):
    paid()
    world["shift"] = lambda x: 5
    assert paid(budget=7, raises="has changed.*now gives 5") == 2
    with pytest.warns(UserWarning, match="Not reused: 6"):
        assert paid() == 2 + 6 and paid.result.fun > 5
    world["shift"] = lambda x: 0
    assert paid(budget=7) == 2 + 1 and paid.result.fun < 1


def test_a_check_that_fails_changes_nothing(world):
    paid()
    world["shift"] = lambda x: 1 / 0
    assert paid(raises="check of the function failed.*ZeroDivisionError") == 1


@pytest.mark.parametrize(("shift", "calls"), [(lambda x: 1e-9 * (x[0] - 0.3) ** 2, 1), (noise(1e-11), 2)])
def test_a_solvers_rounding_is_allowed_for(world, caplog, shift, calls):
    paid(x0=[0.3])
    world["shift"] = shift
    assert paid(x0=[0.3]) == calls and "noisy" not in caplog.text


def test_noise_that_was_not_declared_is_named_and_remembered(world, caplog):
    world["shift"] = noise(0.01)
    paid()
    assert [paid(), paid()] == [2, 1] and caplog.text.count("is noisy") == 1 and paid.result.error is None
    assert paid(with_state(1), raises="What differs") == 0


def test_slight_noise_does_not_hide_a_change(world):
    world["shift"] = noise(1e-5)
    paid()
    world["shift"] = partial(lambda small, x: 0.02 + small(x), noise(1e-5, seed=1))
    assert paid(raises="more than its noise explains") == 2


@pytest.mark.parametrize("budget", [4, 30])
def test_a_noisy_campaign_stops_for_any_hint_and_for_a_value_far_outside(world, budget):
    world["shift"], run = noise(0.01), partial(paid, budget=budget, noisy=True)
    assert [run(with_state(1)), run(with_state(1))] == [budget, 1]
    assert run(with_state(2), raises="What differs") == 0
    world["shift"] = partial(lambda small, x: 3 + small(x), noise(0.01))
    assert run(with_state(1), raises="more than its noise explains") == 2


def test_pure_noise_seldom_raises_an_alarm(world, tmp_path):
    alarms = 0
    for seed, budget in itertools.product(range(15), (5, 12)):
        world["shift"], keys = noise(1, seed), {"noisy": True, "budget": budget, "optimizer": "random"}
        minimize(cost, [(0, 1)], journal=f"{seed}-{budget}", **keys)
        try:
            minimize(cost, [(0, 1)], journal=f"{seed}-{budget}", **keys)
        except UsageError:
            alarms += 1
    assert alarms <= 3


def test_other_state_is_checked_at_points_far_apart(world, caplog):
    assert [paid(with_state(1), 12), paid(with_state(2), 12), paid(with_state(2), 12)] == [12, 3, 1]
    assert "What differs: args" in caplog.text
    world["shift"] = lambda x: x[0] > 0.7
    assert paid(with_state(3), 13, raises="now gives") == 1 + 2


@pytest.mark.parametrize(("count", "words"), [(6, "now gives"), (12, "over 10 checks")])
def test_and_at_every_value_of_each_choice(world, count, words):
    def made(state):
        return lambda kind: state and cost([kind])

    variables = {"kind": Choice(*range(count))}
    paid(made(1), count - 1, variables=variables)
    unlucky = sorted(paid.result.xs[:, 0])[2]
    world["shift"] = lambda x: x[0] == unlucky
    paid(made(2), count, raises=words, variables=variables)


def test_the_check_stays_within_todays_bounds_and_leaves_out_what_was_told_by_hand(world):
    told = Campaign([(0, 1)], optimizer="random", journal="j")
    told.tell(told.ask(), -7)
    assert [paid(budget=12), paid(budget=12)] == [11, 1]
    world["shift"] = lambda x: 0 if x[0] > 0.6 else pytest.fail("outside")
    assert paid(budget=12, bounds=[(0.6, 1)]) == 1


def test_after_reuse_for_other_code_the_check_repeats_a_value_of_the_new_function(world):
    paid()
    world["shift"] = lambda x: 5
    assert [paid(edited, 8, reuse=True), paid(edited, 8)] == [2, 1]


def test_after_a_plain_reuse_the_best_point_is_still_checked_and_nothing_is_paid_again(world):
    assert [paid(), paid(budget=7, reuse=True)] == [6, 1]
    world["shift"] = lambda x: 5 * (x[0] == paid.result.x[0])
    assert paid(budget=7, raises="may have changed") == 2


def test_rounding_near_zero_is_settled_by_a_second_point(world):
    paid(x0=[0.3])
    world["shift"] = lambda x: 1e-20
    assert paid(x0=[0.3]) == 2
    world["shift"] = lambda x: 1e-20 + (x[0] - 0.3) ** 2
    assert paid(x0=[0.3], budget=7, raises="has changed") == 3


def test_a_large_offset_hides_no_change(world):
    world["shift"] = lambda x: 1e9
    paid()
    world["shift"] = lambda x: 1e9 - 0.1
    assert paid(budget=7, raises="has changed") == 2


def test_an_earlier_version_is_found_although_a_hint_never_rests(world, tmp_path):
    calls = []
    for number, shift in enumerate([0, 1, 0, 1]):
        world["shift"] = partial(lambda size, x: size, shift)
        with warnings.catch_warnings(action="ignore"):
            calls.append(paid(with_state(number)))
    assert calls == [6, 2 + 6, 2 + 2, 2 + 2]
    (tmp_path / "j").unlink()
    assert paid(budget=7) == 7


def test_a_point_that_failed_for_want_of_a_file_is_tried_again_once_that_is_there(world, tmp_path):
    run = partial(
        paid, lambda kind: cost([float(Path(kind).read_text())]), variables={"kind": Choice("a", "b")}
    )
    write(tmp_path, "a", "9")
    run()
    write(tmp_path, "b", "0")
    assert run() == 1 + 1 and paid.result.params == {"kind": "b"}


def test_reuse_for_other_code_tries_the_failed_points_again(world):
    def typo(kind):
        return cost([kind]) if kind else cost(None)

    keys = {"variables": {"kind": Choice(0, 1, 2)}, "budget": 9}
    assert paid(typo, **keys) == 3 and paid.result.params == {"kind": 1}
    assert paid(typo, reuse=True, **keys) == 0
    assert paid(lambda kind: cost([kind]), reuse=True, **keys) == 1 and paid.result.params == {"kind": 0}


def test_a_slow_finished_campaign_skips_the_check_until_a_file_is_newer(world, monkeypatch, tmp_path):
    write(tmp_path, ".hidden/mesh", "1")
    monkeypatch.setattr("lowbudget.campaign.resume._SLOW_SECONDS", 0)
    assert [paid(), paid(), paid(budget=7)] == [6, 0, 1 + 1]
    while (tmp_path / ".hidden/mesh").stat().st_ctime < (tmp_path / "j").stat().st_ctime + 0.01:
        write(tmp_path, ".hidden/mesh", "2")
    assert paid(budget=7) == 1


def test_a_requeued_job_makes_no_check(world, monkeypatch):
    paid()
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    assert paid(budget=7) == 1


@pytest.mark.parametrize("is_harmless", [True, False])
def test_a_file_that_changes_during_the_run_is_checked_and_its_value_kept_apart(world, tmp_path, is_harmless):
    def f(x):
        return cost(x) + float(Path("load.txt").read_text())

    def edit(trial):
        if trial.id == 4:
            write(tmp_path, "load.txt", "1.0" if is_harmless else "2")

    write(tmp_path, "load.txt", "1")
    assert paid(f, 8, callback=edit) == (8 + 3 if is_harmless else 5 + 2)
    assert (paid.result.success, paid.result.nfev) == ((True, 8) if is_harmless else (False, 4))
    assert paid(f, 8, reuse=True) == (0 if is_harmless else 3)
