"""Bayesian adaptive direct search, from PyBADS."""

import logging
from dataclasses import dataclass

import numpy as np

from lowbudget.core.component import Optimizer
from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import Silence, for_a_surrogate
from lowbudget.optimizers.starts import start


@dataclass(frozen=True)
class Bads(Optimizer):
    """A mesh search whose steps a local Gaussian process proposes."""

    revision = 2

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("pybads", ("pybads", "unittest.mock"), "bads"), Library("gpyreg", (), "bads"))

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from unittest.mock import patch

        from pybads import BADS

        x0 = start(objective, rng)
        middle, reach = (np.zeros(objective.dim), 4.0) if objective.bounded else (x0, 2.0)
        options = {
            "display": "off",
            "show_tips": False,  # A tip can write to the user's cache folder.
            "max_fun_evals": objective.remaining,
            "random_seed": library_seed(rng),
        }
        if objective.deterministic or objective.noisy:  # Otherwise it evaluates the start twice to find out.
            options["uncertainty_handling"] = objective.noisy
        with Silence("BADS") as silence:
            with patch.object(logging, "basicConfig"):  # BADS would send the caller's logs to stdout.
                plausible = (middle - reach, middle + reach)
                evaluate = silence.around(for_a_surrogate(objective))
                bads = BADS(evaluate, x0, objective.lower, objective.upper, *plausible, options=options)
            bads.optimize()
