import numpy as np
import pytest

from lowbudget.optimizers.turbo.fitting import FULL_FIT, Fitter


@pytest.fixture
def data():
    points = np.random.default_rng(0).random((25, 3))
    return points, np.sin(6 * points[:, 0]) + points[:, 1]


def test_a_full_fit_ends_where_gpytorch_does(data):
    pytest.importorskip("gpytorch")
    from benchmarks.gpytorch_turbo import fitted

    theirs, ours = fitted(*data), Fitter(3).advance(*data, FULL_FIT).prior
    expected = [theirs.kernel.outputscale, theirs.likelihood.noise, theirs.mean.constant]
    assert ours.lengths == pytest.approx(theirs.kernel.base_kernel.lengthscale.tolist()[0], rel=1e-4)
    assert ours[1:] == pytest.approx([value.item() for value in expected], rel=1e-4)


def test_a_continued_fit_learns_the_data_but_stops_short_of_the_limits(data):
    fit = Fitter(3)
    for _ in range(500):
        lengths = fit.advance(*data, 1).prior.lengths
    assert lengths[0] < lengths[2] / 2
    assert lengths[2] < 1.95 < Fitter(3).advance(*data, 500).prior.lengths[2]
