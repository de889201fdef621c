"""Bayesian adaptive direct search, from PyBADS."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.core.trial import Trial
from lowbudget.optimizers.bridge import for_a_surrogate
from lowbudget.optimizers.starts import start
from lowbudget.optimizers.surroundings import Silence


@dataclass(frozen=True)
class Bads(Optimizer):
    """A mesh search whose steps a local Gaussian process proposes.

    It keeps constraints on the variables itself, but knows none on outputs. It has no types either.
    Under noise lowbudget recommends the point: on the noisy suite, that was no worse than its own choice.
    Under noise it would also open with 33 points and keep 10 to repeat its last one, so that a budget of 40
    had no search at all. Here its design takes at most a quarter of the budget, and nothing is kept back.
    """

    abilities = Abilities(noise=True, earlier_data=True)
    revision = 3

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("pybads", ("pybads", "unittest.mock"), "bads"), Library("gpyreg", (), "bads"))

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from unittest.mock import patch

        from pybads import BADS
        from pybads.bads import bads as module

        sobol = module.init_sobol

        def design(*arguments: Any, **keys: Any) -> tuple[Array, int]:
            """No option shortens it under noise."""
            points = sobol(*arguments, **keys)[0]
            if bads.optim_state["uncertainty_handling_level"]:
                points = points[: max(objective.budget // 4, 1)]
            return points, len(points)

        x0 = start(objective, rng)
        keys: dict[str, Any] = {}
        if objective.history.goal.on_variables:
            keys["non_box_cons"] = lambda points: np.array([not _is_allowed(objective, z) for z in points])
            x0 = (
                x0
                if _is_allowed(objective, x0)
                else objective.encoding.from_problem(objective.region.locate(x0))
            )
        if not objective.restarts and (earlier := _earlier(objective)):
            keys["precomputed_evaluations"] = (
                objective.points(earlier),
                np.array(list(map(objective.loss, earlier))),
            )
        middle, reach = (np.zeros(objective.dim), 4.0) if objective.bounded else (x0, 2.0)
        options = {
            "display": "off",
            "show_tips": False,  # A tip can write to the user's cache folder.
            "max_fun_evals": objective.remaining,
            "noise_final_samples": 0,
            "random_seed": library_seed(rng),
        }
        if objective.deterministic or objective.noisy:  # Otherwise it evaluates the start twice to find out.
            options["uncertainty_handling"] = objective.noisy
        with Silence("BADS", (module, "init_sobol", design)) as silence:
            with patch.object(logging, "basicConfig"):  # BADS would send the caller's logs to stdout.
                plausible = np.clip((middle - reach, middle + reach), objective.lower, objective.upper)
                evaluate = silence.around(for_a_surrogate(objective))
                bads = BADS(
                    evaluate, x0, objective.lower, objective.upper, *plausible, options=options, **keys
                )
            bads.optimize()


def _is_allowed(objective: Objective, z: Array) -> bool:
    return objective.region.allows(objective.encoding.to_problem(z))


def _earlier(objective: Objective) -> list[Trial]:
    """BADS refuses a point that it could not have chosen, and two values of one unless there is noise."""
    history = objective.history
    told = history.told if history.best else []
    return [
        trial
        for trial, z in zip(told, objective.points(told), strict=True)
        if (objective.noisy or history.at(trial.x) is trial)
        and (objective.lower <= z).all()
        and (z <= objective.upper).all()
        and _is_allowed(objective, z)
    ]
