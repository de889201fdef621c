import numpy as np

import lowbudget
from tests.optimizers.turbo.test_search import is_latin


def step(x):
    return 1e3 * (x[0] > 0.5)


def points_of(name, budget):
    return lowbudget.minimize(step, [(0, 1)] * 2, budget=budget, optimizer=name, options={"leaf_size": 39}).xs


def test_the_gp_sampler_follows_a_design_of_forty_into_the_better_half():
    points = points_of("lamcts", 55)
    assert is_latin(points[:40])
    assert points[40:, 0].max() < 0.6


def test_the_turbo_sampler_runs_a_region_from_a_leaf_until_it_collapses():
    points = points_of("lamcts_turbo", 40 + 30 + 28 + 30)
    design, last_steps, next_design = points[40:70], points[94:98], points[98:]
    assert design[:, 0].max() < 0.6
    assert np.ptp(last_steps, axis=0).max() < 0.1 < np.ptp(next_design, axis=0).max()
