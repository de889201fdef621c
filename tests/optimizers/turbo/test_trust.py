import numpy as np
import pytest

from lowbudget.optimizers.turbo.trust import Trust, sobol, uniform


@pytest.mark.parametrize(
    ("steps", "side"),
    [
        ("++", 0.8),
        ("+++", 1.6),
        ("++++++", 1.6),
        ("++-++", 0.8),
        ("---", 0.8),
        ("----", 0.4),
        ("---+---", 0.8),
        ("--------", 0.2),
        ("--------++++", 0.4),
    ],
)
def test_the_side_follows_streaks(steps, side):
    trust = Trust(patience=4)
    for step in steps:
        trust.judge(0.0 if step == "+" else 2.0, best=1.0)
    assert trust.side == side


@pytest.mark.parametrize(
    ("value", "best", "success"),
    [
        (998.9, 1000, True),
        (999.1, 1000, False),
        (-1001.1, -1000, True),
        (-1000.9, -1000, False),
        (0, 0, False),
    ],
)
def test_a_success_gains_a_thousandth(value, best, success):
    trust = Trust(patience=4)
    trust.judge(value, best)
    assert trust.successes == success


@pytest.mark.parametrize("fill", [uniform, sobol])
def test_candidates_fill_a_box_shaped_like_the_lengths_and_cut_to_the_cube(fill):
    centre, lengths = np.array([0.5, 0.5, 0.95]), np.array([0.1, 0.4, 0.2])
    points = centre + Trust(4, side=0.4).candidates(centre, lengths, fill, np.random.default_rng(0))
    assert len(points) == 300
    np.testing.assert_allclose(points.min(axis=0), [0.4, 0.1, 0.75], atol=0.01)
    np.testing.assert_allclose(points.max(axis=0), [0.6, 0.9, 1.0], atol=0.01)


@pytest.mark.parametrize(("dim", "count"), [(20, 2000), (40, 4000), (264, 5000)])
def test_a_candidate_moves_about_twenty_coordinates(dim, count):
    offsets = Trust(4).candidates(np.full(dim, 0.5), np.ones(dim), uniform, np.random.default_rng(0))
    assert offsets.shape == (count, dim)
    assert np.count_nonzero(offsets) / count == pytest.approx(20, abs=0.2)
