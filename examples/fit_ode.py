"""Fit the four rates of a model of hares and lynxes to 30 counts, in 20 simulations."""

import numpy as np
from scipy.integrate import solve_ivp

import lowbudget

YEARS = np.linspace(0.5, 7.5, 15)


def simulate(birth: float, hunt: float, death: float, growth: float) -> np.ndarray:
    def change(_year: float, animals: np.ndarray) -> tuple[float, float]:
        hares, lynxes = animals
        return hares * (birth - hunt * lynxes), lynxes * (growth * hares - death)

    return solve_ivp(change, (0, YEARS[-1]), (30, 4), t_eval=YEARS, rtol=1e-6).y


# Made-up counts, with errors of 3%. Yours would come from a file.
measured = simulate(0.55, 0.028, 0.8, 0.024) * np.random.default_rng(0).normal(1, 0.03, (2, 15))

fast, slow = lowbudget.Float(0.2, 2, log=True), lowbudget.Float(0.01, 0.1, log=True)
result = lowbudget.minimize(
    lambda **rates: np.log(simulate(**rates) / measured),
    variables={"birth": fast, "hunt": slow, "death": fast, "growth": slow},
    residuals=True,
    budget="5d",
)
print({name: round(rate, 3) for name, rate in result.params.items()})
print(f"A count is typically missed by {result.residuals.std():.0%}.")
