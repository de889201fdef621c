import itertools

import numpy as np
import pytest

from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.region import Region
from lowbudget.problems.mixture import SUITE
from lowbudget.problems.mixture.problem import Blend
from lowbudget.problems.mixture.recipes import RECIPES


def test_the_groups_say_what_their_members_have():
    kinds = {
        f"mixture/{task}": "with process variables" if each.process else "with bounds"
        for task, each in RECIPES.items()
        if each.process or set(each.parts) != {(0, 1)}
    }
    assert {f"mixture/{task}" for task in RECIPES} == set(SUITE.members)
    for group, members in SUITE.groups.items():
        assert {kinds.get(member, "shares alone") for member in members} == {group}


def test_hs62_is_cutests_in_some_order_and_has_its_published_optimum():
    pytest.importorskip("optiprofiler")
    from lowbudget.problems.cutest import loaded

    exact, blends = Blend(task="hs62").exact(0), np.random.default_rng(0).dirichlet([1] * 3, 5)
    ours = [exact.value(x) for x in blends]
    theirs = [[loaded("hs62").fun(x[[*order]]) for x in blends] for order in itertools.permutations(range(3))]
    assert np.isclose(ours, theirs, rtol=1e-12).all(axis=1).sum() == 1
    assert exact.optimum == pytest.approx(-26272.514, abs=1e-3)


def test_the_best_yarn_is_the_top_of_the_parabola_between_two_polymers():
    share = (11.7 - 16.4 + 11.4) / (2 * 11.4)
    stretch = 11.7 * share + 16.4 * (1 - share) + 11.4 * share * (1 - share)
    assert [Blend(task="yarn").exact(seed).optimum for seed in range(6)] == pytest.approx([-stretch] * 6)


@pytest.mark.parametrize("task", RECIPES)
def test_no_blend_beats_the_optimum_and_the_centre_is_far_from_it(task):
    blend = Blend(task=task)
    encoding, exact = Region.of(blend.space, blend.goal.on_variables).encoding, blend.exact(0)
    corners = encoding.settled(np.random.default_rng(0).normal(0, 5, (300, encoding.dim)).clip(-5, 5))
    rows = encoding.numbers(corners)
    np.testing.assert_allclose(rows[:, : len(blend.recipe.parts)].sum(axis=1), 1)
    losses, typical = blend.loss(1)(rows), blend.typical_regret(0)
    assert losses[7] == pytest.approx(exact.value(rows[7]))
    assert losses.min() >= exact.optimum - 1e-9 * typical
    assert exact.value(encoding.to_problem(encoding.x0)) > exact.optimum + 0.1 * typical


def test_a_run_that_passes_the_searched_value_has_a_regret_of_zero(monkeypatch):
    monkeypatch.setattr("lowbudget.problems.mixture.problem._optimum", lambda *_: -15.0)
    problem = shipped_problem("mixture/yarn", instance=999)
    record = run(RunSpec(shipped_optimizer("cobyqa"), problem, 20, 0)).record
    assert record.best < -15 and record.regret == min(record.improved_to) == 0
