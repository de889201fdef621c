import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget.optimizers.scout.loop.rounding import resolution

VALUES = np.random.default_rng(0).uniform(100, 900, 20)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(digits=st.integers(2, 12), power=st.integers(-30, 30))
def test_significant_digits_are_recognized(digits, power):
    values = np.array([float(f"{value * 10.0**power:.{digits}g}") for value in VALUES])
    assert resolution(values, 500 * 10.0**power) == pytest.approx(10.0 ** (power + 3 - digits), abs=0)


def test_decimals_and_single_precision_are_recognized_and_exact_values_are_left_alone():
    assert resolution(np.append(VALUES.round(4), np.inf), 0.5) == pytest.approx(1e-4)
    assert resolution(VALUES.astype(np.float32).astype(float), 500.0) == np.spacing(np.float32(500))
    assert resolution(VALUES, 500.0) == 0


@pytest.mark.parametrize("written", [lambda value: float(f"{value:.6g}"), np.float32])
def test_a_badly_scaled_sum_is_solved_from_rounded_values(written):
    def exact(x):
        u = x - [1.3, -2.1, 0.7, 3.2, -0.4]
        return 10 + float(np.geomspace(1, 1e6, 5) @ (u**2 + 0.01 * u**4))

    result = lowbudget.minimize(lambda x: written(exact(x)), [(-5, 5)] * 5, budget=50)
    assert exact(result.x) < 10.001
