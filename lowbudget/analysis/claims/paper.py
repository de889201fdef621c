"""What the paper claims, and what it ran. A test holds the latter to the experiments in conf/experiment/."""

from lowbudget.core.suite import BBOB

STATEMENTS = {
    1: "On BBOB at 10·D, Cobyla and NGOpt16 perform best in every dimension.",
    2: "At 10·D, SMAC outperforms CMA, but weakens as the dimension grows.",
    3: "At 100·D, both CMAs and the wizard NGOpt16 perform best.",
    4: "A start that is tuned for BBOB does not improve CMA much.",
    5: "Other targets, or leaving out the linear slope, do not change the picture.",
    6: "Bayesian optimizers cost more time, TuRBO and HyperOpt the least.",
    7: "On Gym up to budget 100, BO, Ax, HyperOpt, PSO and NGOpt16RL lead.",
    8: "With larger budgets, CMA, DE and the RL wizards catch up and pass them.",
    9: "LA-MCTS with TuRBO does poorly on Gym.",
    10: "Cobyla does not do as well on Gym as on BBOB.",
    11: "Results on Gym are very sensitive to the scale of the weights.",
}

FUNCTIONS = BBOB.members
LOW_DIMS: tuple[int, ...] = (2, 3, 5, 10)
DIMS: dict[int, tuple[int, ...]] = {10: (*LOW_DIMS, 20, 40), 100: LOW_DIMS}
"""For each budget, in evaluations a dimension."""

_COSTLY = ("ax", "bo", "lamcts", "smac", "smac2")
_ALWAYS = ("cmafmin2", "cobyla", "defaultcma", "hyperopt", "ngopt16", "pso", "turbo", "turbo20")
ON_BBOB: dict[int, dict[str, tuple[int, ...]]] = {
    10: dict.fromkeys((*_ALWAYS, "optuna"), DIMS[10]) | dict.fromkeys(_COSTLY, LOW_DIMS),
    100: dict.fromkeys((*_ALWAYS, "smac", "smac2"), LOW_DIMS),
}
"""For each budget, the optimizers and the dimensions in which they ran."""

_TINY = (
    "gym/blackjack-v0",
    "gym/cartpole-v0",
    "gym/cartpole-v1",
    "gym/guessinggame-v0",
    "gym/hottercolder-v0",
    "gym/mountaincar-v0",
    "gym/mountaincarcontinuous-v0",
    "gym/nchain-v0",
    "gym/pendulum-v0",
)
TASKS = {1: _TINY, 3: (*_TINY, "gym/acrobot-v1", "gym/lunarlandercontinuous-v2")}
"""For each neural factor."""
GYM_BUDGETS = (25, 50, 100, 200, 400)
ON_GYM = (
    *("ax", "bo", "cma", "cobyla", "de", "diagonalcma", "geneticde", "hyperopt", "lamcts_turbo"),
    *("metamodel", "metarecentering", "metatunerecentering", "multicma", "multiscalecma", "ngopt16rl"),
    *("oneplusone", "pso", "qorandomsearch", "rotatedtwopointsde", "sdiagonalcma", "specialrl"),
)
