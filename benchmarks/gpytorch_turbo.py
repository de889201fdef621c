"""TuRBO-1 as published, written plainly on GPyTorch: the baseline for our own TuRBO's speed.

It takes GPyTorch's defaults but for one: Cholesky factors up to size 2000, as the authors set it.
"""

import gpytorch
import numpy as np
import torch
from gpytorch.constraints import Interval

from lowbudget.core.objective import Objective
from lowbudget.core.space import Array
from lowbudget.optimizers.gp.observations import latin_hypercube

N_INIT = 20


class Model(gpytorch.models.ExactGP):
    """TuRBO's Gaussian process at its start values, in double precision."""

    def __init__(self, points: Array, values: Array) -> None:
        likelihood = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=Interval(5e-4, 0.2))
        super().__init__(torch.tensor(points), torch.tensor(values), likelihood)
        matern = gpytorch.kernels.MaternKernel(
            nu=2.5, ard_num_dims=points.shape[1], lengthscale_constraint=Interval(0.005, 2.0)
        )
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.ScaleKernel(matern, outputscale_constraint=Interval(0.05, 20.0))
        self.double()
        matern.lengthscale, self.kernel.outputscale, likelihood.noise = 0.5, 1.0, 0.005

    def forward(self, points: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(points), self.kernel(points))


def fitted(points: Array, values: Array) -> Model:
    """The model after 50 steps of Adam."""
    model = Model(points, values).train()
    likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    adam = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(50):
        adam.zero_grad()
        (-likelihood(model(*model.train_inputs), model.train_targets)).backward()
        adam.step()
    return model.eval()


def propose(points: Array, values: Array, side: float, rng: np.random.Generator) -> Array:
    """One step: fit, fill the trust region with candidates, and take the lowest of a joint sample."""
    dim, spread = points.shape[1], values.std()
    count, centre = min(100 * dim, 5000), points[values.argmin()]
    with gpytorch.settings.max_cholesky_size(2000):
        model = fitted(points, (values - np.median(values)) / (spread if spread >= 1e-6 else 1.0))
        lengths = model.kernel.base_kernel.lengthscale.detach().numpy().ravel()
        reach = side / 2 * lengths / np.exp(np.log(lengths).mean())
        lower, upper = np.clip(centre - reach, 0, 1), np.clip(centre + reach, 0, 1)
        sobol = torch.quasirandom.SobolEngine(dim, scramble=True, seed=int(rng.integers(2**31)))
        moved = rng.random((count, dim)) < 20 / dim
        still = np.flatnonzero(~moved.any(axis=1))
        moved[still, rng.integers(dim, size=len(still))] = True
        filled = lower + (upper - lower) * sobol.draw(count, dtype=torch.float64).numpy()
        candidates = np.where(moved, filled, centre)
        with torch.no_grad():
            sample = model.likelihood(model(torch.tensor(candidates))).sample()
    return candidates[int(sample.argmin())]


def search(objective: Objective, rng: np.random.Generator) -> None:
    """Spend the budget of a problem with bounds, on one thread."""
    torch.set_num_threads(1)
    torch.manual_seed(int(rng.integers(2**31)))
    lower, width = objective.lower, objective.upper - objective.lower
    while objective.remaining:
        points = latin_hypercube(min(N_INIT, objective.remaining), objective.dim, rng)
        values = np.array([objective(lower + width * point) for point in points])
        side, successes, failures = 0.8, 0, 0
        while objective.remaining and side >= 2**-7:
            point = propose(points, values, side, rng)
            value = objective(lower + width * point)
            improved = value < values.min() - 1e-3 * abs(values.min())
            successes, failures = (successes + 1, 0) if improved else (0, failures + 1)
            if successes == 3:
                side, successes = min(2 * side, 1.6), 0
            elif failures == max(4, objective.dim):
                side, failures = side / 2, 0
            points, values = np.vstack((points, point)), np.append(values, value)
