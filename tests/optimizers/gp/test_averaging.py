import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowbudget.optimizers.gp.averaging import averaged


def test_one_design_gives_the_mean_and_the_spread_of_students_t():
    readings = np.array([3.0, 5, 4, 8, 5, 5])
    found = averaged(np.zeros((1, 1)), np.zeros(6, int), readings)
    students = readings.std(ddof=1) / 6**0.5 * (5 / 3) ** 0.5
    assert found.values == pytest.approx([5]) and students <= found.errors[0] <= 1.3 * students


def test_a_design_without_readings_is_predicted_and_less_sure():
    rng, points = np.random.default_rng(0), np.append(np.linspace(0, 1, 30), [0.5, 2])[:, None]
    found = averaged(points, np.arange(30), rng.normal(3 * points[:30, 0], 0.1))
    assert found.values[-2] == pytest.approx(1.5, abs=0.1) and found.errors[-1] > 3 * found.errors[-2]


def test_noise_that_grows_with_the_value_is_small_at_the_low_end():
    rng, points = np.random.default_rng(0), np.linspace(0, 1, 60)[:, None]
    truth = np.exp(6 * points[:, 0])
    found = averaged(points, np.arange(60), rng.normal(truth, 0.1 * truth))
    assert found.noises[0] < 0.5 < 15 < found.noises[-1] and found.values[0] == pytest.approx(1, abs=0.3)


@pytest.mark.filterwarnings("error")
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(2, 30), st.sampled_from([1e-200, 1, 1e200]))
def test_any_readings_give_numbers_in_their_own_unit(seed, count, unit):
    rng = np.random.default_rng(seed)
    points, readings = rng.random((count + 40, 1)), rng.standard_cauchy(count)
    plain, scaled = (averaged(points, np.arange(count), readings * each) for each in (1, unit))
    assert np.isfinite(plain).all() and (plain.errors > 0).all()
    assert (abs(scaled.values / unit - plain.values) <= plain.errors / 5).all()


def test_among_many_variables_noise_is_not_taken_for_a_pattern():
    rngs = map(np.random.default_rng, range(10))
    found = [averaged(rng.random((30, 6)), np.arange(30), rng.normal(size=30)) for rng in rngs]
    assert sum((each.values + 1.64 * each.errors).min() < 0 for each in found) <= 2
