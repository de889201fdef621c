import numpy as np
import pytest

from lowbudget.problems.cutest import SUITE, TABULATED, Cutest, loaded

PUBLISHED = {
    "boxbodls": 1168.0088766,
    "chwirut2ls": 513.04802941,
    "daniwoodls": 4.3173084083e-3,  # by NIST
    "misra1als": 0.12455138894,
    "rat43ls": 8786.4049080,
    "thurberls": 5642.7082397,
    "hs64": 6299.842428,
    "hs83": -30665.53867,
    "hs100": 680.6300573,
    "hs113": 24.3062091,  # by H. and S.
}


def test_the_table_has_each_member_and_agrees_with_published_optima():
    assert SUITE.members == tuple(f"cutest/{task}" for task in TABULATED)
    assert {task: TABULATED[task].value for task in PUBLISHED} == pytest.approx(PUBLISHED, rel=1e-7)


@pytest.mark.parametrize("task", TABULATED)
def test_an_instance_is_a_box_within_the_librarys_bounds_that_holds_the_best_point(task):
    pytest.importorskip("optiprofiler")
    problem, source, places = Cutest(task=task), loaded(task), set()
    for seed in range(3):
        (first, last), (value, optimum, limits) = problem.box(seed + 1), problem.exact(seed)
        assert all(
            (source.xl - 1e-9 <= end).all() and (end <= source.xu + 1e-9).all() for end in (first, last)
        )
        best = 10 * (TABULATED[task].point - first) / (last - first) - 5
        assert np.abs(best).max() <= 5 + 1e-9 and value(best) == pytest.approx(optimum, rel=1e-8)
        assert value(np.zeros(len(best))) == source.fun(first / 2 + last / 2)
        if limits:
            assert len(limits(best)) == problem.constraint_count and limits(best).max() <= SUITE.tolerance
            assert max(0, *limits(np.zeros(len(best)))) == pytest.approx(source.maxcv(first / 2 + last / 2))
        places.add(tuple(best))
    assert len(places) > 1
