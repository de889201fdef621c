"""An ordinary Hydra application, which knows nothing of lowbudget. It returns the number to minimize.

python examples/hydra_app/train.py -m hydra/sweeper=lowbudget 'rate=tag(log,interval(1e-3,1))'
"""

import hydra
import numpy as np
from omegaconf import DictConfig


@hydra.main(config_path=".", config_name="config", version_base="1.3")
def train(config: DictConfig) -> float:
    """Fit a polynomial to a wave by gradient descent, on noisy data with outliers."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 200)
    features, wave = np.polynomial.chebyshev.chebvander(x, config.degree), np.sin(5 * x)
    seen, measured = features[:60], wave[:60] + 0.1 * rng.standard_t(1.5, 60)
    weights = np.zeros(config.degree + 1)
    for _ in range(config.steps):
        errors = seen @ weights - measured
        slopes = errors.clip(-0.2, 0.2) if config.loss == "huber" else errors
        weights -= config.rate * slopes @ seen / len(seen)
    return float(np.abs(features[60:] @ weights - wave[60:]).mean())


if __name__ == "__main__":
    train()
