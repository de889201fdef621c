import numpy as np
import pytest

import lowbudget
from lowbudget.core.errors import UsageError
from lowbudget.optimizers.turbo.search import TrustRegion

PUBLISHED = {"fit_steps": 50, "warm_start": False, "sampler": "exact", "candidates": "sobol"}


def turbo(f, dim, budget, seed=0, **options):
    result = lowbudget.minimize(
        f, [(0, 1)] * dim, budget=budget, seed=seed, optimizer="turbo", options=options
    )
    assert result.restarts == 0
    return result


def sphere(x):
    return float(np.sum((x - 0.3) ** 2))


def is_latin(points):
    return (np.arange(len(points)) == np.sort(np.floor(points * len(points)), axis=0).T).all()


@pytest.mark.parametrize("budget", [7, 20, 25])
def test_the_design_is_twenty_points_or_the_whole_budget(budget):
    assert is_latin(turbo(sphere, 3, budget).xs[:20])


@pytest.mark.parametrize(("dim", "patience"), [(2, 4), (6, 6)])
def test_a_region_restarts_after_seven_halvings_with_a_design_cut_to_the_budget(dim, patience):
    life = 10 + 7 * patience
    points = turbo(lambda x: 1.0, dim, life + 8, n_init=10).xs
    assert np.abs(points[life - patience : life] - points[0]).max() < 0.05
    assert is_latin(points[life:])


@pytest.mark.parametrize("options", [{}, PUBLISHED, {"n_init": 1}, {"regions": 3, "n_init": 5}])
def test_closes_in_on_a_sphere(options):
    ends = [turbo(sphere, 4, 70, seed, **options).fun for seed in range(3)]
    assert np.median(ends) < 2e-3  # 70 random points get there in one run of 700


@pytest.mark.parametrize("option", PUBLISHED)
def test_each_part_of_the_published_schedule_takes_effect(option):
    changed, usual = turbo(sphere, 2, 30, **{option: PUBLISHED[option]}).xs, turbo(sphere, 2, 30).xs
    np.testing.assert_array_equal(changed[:20], usual[:20])
    assert not np.array_equal(changed, usual)


@pytest.mark.parametrize("factor", [2.0**-100, 2.0**300])
def test_the_scale_of_values_does_not_matter(factor):
    np.testing.assert_array_equal(turbo(lambda x: factor * sphere(x), 3, 50).xs, turbo(sphere, 3, 50).xs)


def test_regions_compete_in_the_objectives_own_units():
    """The second of three designs is far the best, though all look alike once standardized."""
    values = iter([100.0, 101.0, 0.0, 1.0, 50.0, 51.0] + [0.5] * 35 + [0.0] * 2)
    points = turbo(lambda x: next(values), 2, 43, regions=3, n_init=2).xs
    assert np.abs(points[36:41] - points[2]).max() < 0.05  # its last 5 of 7 x 5 failures
    assert is_latin(points[41:])


@pytest.mark.parametrize("option", [{"n_init": 0}, {"regions": 1.5}, {"fit_steps": -1}, {"sampler": "fast"}])
def test_refuses_a_bad_option(option):
    with pytest.raises(UsageError, match=f"optimizer.{next(iter(option))}="):
        turbo(sphere, 2, 5, **option)


@pytest.mark.parametrize(
    ("dim", "f", "reuse", "models"),
    [(41, "flat", False, 12), (41, "flat", True, 5), (20, "flat", True, 5), (41, "falling", True, 12)],
)
def test_only_on_request_a_model_serves_until_the_box_moves(monkeypatch, dim, f, reuse, models):
    sizes, fitted = [], TrustRegion._fitted
    monkeypatch.setattr(
        TrustRegion, "_fitted", lambda self: sizes.append(len(self.seen.points)) or fitted(self)
    )
    values = iter(np.ones(32) if f == "flat" else -np.arange(32.0))
    points = turbo(lambda x: next(values), dim, 32, reuse_samples=reuse).xs
    assert len(sizes) == models and len(np.unique(points, axis=0)) == 32


@pytest.mark.parametrize("option", [{"regions": 2}, {"sampler": "exact"}])
def test_samples_are_not_reused_where_that_is_not_defined(option):
    with pytest.raises(UsageError, match="reuse_samples=true needs"):
        turbo(sphere, 2, 5, reuse_samples=True, **option)
