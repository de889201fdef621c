import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from scipy.optimize import least_squares

import lowbudget
from lowbudget import analysis
from lowbudget.core.residuals import sum_of_squares
from lowbudget.problems.fit import SUITE
from lowbudget.problems.fit.dynamics import SYSTEMS
from lowbudget.problems.fit.problem import Fit, residuals_of, table

MORE_AND_WILD = {
    "bard": (41.68170, 8.214877e-3),
    "bdqrtic": (1356, 18.28116),
    "brown_dennis": (7.926693e6, 85822.20),
    "chebyquad": (4.642817e-2, 0),
    "heart": (9.385672, 0),
    "helical_valley": (2500, 0),
    "kowalik_osborne": (5.313172e-3, 3.075056e-4),
    "meyer": (1.693608e9, 87.94586),
    "osborne2": (2.093420, 4.013774e-2),
    "powell_singular": (215, 0),
    "rosenbrock": (24.2, 0),
    "watson": (26.90417, 1.399760e-6),
}
"""The published values at the start and at the best point."""
CERTIFIED = {
    "bennett5": 5.2404744073e-4,
    "chwirut2": 5.1304802941e2,
    "eckerle4": 1.4635887487e-3,
    "enso": 7.8853978668e2,
    "gauss3": 1.2444846360e3,
    "kirby2": 3.9050739624,
    "lanczos3": 1.6117193594e-8,
    "misra1a": 1.2455138894e-1,
    "rat42": 8.0565229338,
    "rat43": 8.7864049080e3,
    "roszman1": 4.9484847331e-4,
    "thurber": 5.6427082397e3,
}


def value_at(task, point):
    return sum_of_squares(residuals_of(task, table()[task])(np.array(point)))


def test_the_table_has_the_suites_members_and_each_family_is_held_out_by_a_third():
    assert tuple(f"fit/{task}" for task in table()) == SUITE.members
    assert [len({*members} & {*SUITE.held_out}) for members in SUITE.groups.values()] == [4, 4, 4]


@pytest.mark.parametrize("name", MORE_AND_WILD)
def test_more_and_wilds_values_are_the_published_ones(name):
    row = table()[f"mw_{name}"]
    found = [value_at(f"mw_{name}", row.start), row.value]
    assert found == pytest.approx(MORE_AND_WILD[name], rel=1e-6, abs=1e-20)


@pytest.mark.parametrize("name", CERTIFIED)
def test_nists_fits_have_their_certified_values_and_cutests_elsewhere(name):
    pytest.importorskip("optiprofiler")
    from lowbudget.problems.cutest import loaded

    task = f"nist_{name}"
    point = Fit(task=task).parameters(1)(np.zeros(len(table()[task].point)))
    assert table()[task].value == pytest.approx(CERTIFIED[name], rel=1e-8)
    signs = [1, 1, -1, 1] if name == "roszman1" else 1  # CUTEst has that parameter with the other sign.
    assert value_at(task, point) == pytest.approx(loaded(f"{name}ls").fun(signs * point), rel=1e-9)


def test_a_linear_system_follows_its_matrix_exponential():
    a, b, c, d, e = rates = np.array([5.9, 3, 2, 27, 4]) * 1e-5
    matrix = np.zeros((5, 5))
    matrix[:, 0], matrix[:, 2], matrix[:, 4] = [-a - b, a, b, 0, 0], [0, 0, -c - d, c, d], [0, 0, e, 0, -e]
    exact = np.transpose([100 * expm(matrix * time)[:, 0] for time in (1e3, 3e4)])
    np.testing.assert_allclose(
        SYSTEMS["ode_pinene"](np.log(rates), np.array([1e3, 3e4])), exact.ravel(), 1e-8
    )


@pytest.mark.parametrize("task", SYSTEMS)
def test_another_solver_gives_the_same_path(task):
    system, row = SYSTEMS[task], table()[task]
    rates, times = np.exp(row.point), row.x[:3]
    slopes = lambda time, state: system.slopes(state, time, rates)  # noqa: E731
    path = solve_ivp(slopes, (0, times[-1]), system.initial(rates), "DOP853", times, rtol=1e-9, atol=1e-11).y
    np.testing.assert_allclose(
        system(np.array(row.point), np.array(times)), system.measured(path).ravel(), 1e-5
    )


@pytest.mark.parametrize("task", table())
def test_an_instance_has_its_optimum_inside_and_a_regret_of_one_at_its_centre(task):
    fit = Fit(task=task)
    instance, parameters, centre = fit.open(2), fit.parameters(3), np.zeros(fit.space.dim)
    best = (table()[task].point - parameters(centre)) / (parameters(centre + 1) - parameters(centre))
    regrets = [sum_of_squares(instance.evaluate(x, 0)) - instance.optimum for x in (centre, best)]
    assert regrets == pytest.approx([1, 0], abs=1e-8) and np.abs(best).max() <= 4
    descent = least_squares(instance.evaluate, best, args=(0,), bounds=(-5, 5), max_nfev=3)
    assert 2 * descent.cost > instance.optimum - 1e-8


def test_the_score_is_where_the_data_profiles_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    problems = ["fit/mw_bard", "fit/nist_rat43", "fit/mw_watson"]
    runs = lowbudget.sweep(optimizer=["least_squares", "bobyqa"], problem=problems, budget="6d", wandb=False)
    ends = analysis.data_profile(runs, tolerances=SUITE.targets, at=[6]).groupby("optimizer")["share"].mean()
    scores = analysis.ranking(runs).set_index("optimizer")["score"]
    assert (
        scores.to_dict() == pytest.approx(ends.to_dict()) and scores["least_squares"] > scores["bobyqa"] > 0
    )
