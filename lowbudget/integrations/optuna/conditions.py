"""The variables of a study, and the `if` or the loop around each, as its trials show them.

A condition is a guess that fits every trial so far. One that is wrong is refuted by the first trial that
it misleads. A parameter that no condition explains is always given a value, which the function may ignore.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from optuna.trial import FrozenTrial, TrialState

from lowbudget.core.limits import MAX_CHOICES
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice, Int
from lowbudget.integrations.optuna import distributions
from lowbudget.integrations.optuna.distributions import RECENT, Distributions

Condition = dict[str, list[float]]

_MAX_PARENTS = 3
"""With more, anything could be explained."""


def is_whole(trial: FrozenTrial) -> bool:
    """Whether it got far enough to ask for all its parameters."""
    return trial.state == TrialState.COMPLETE or (
        trial.state == TrialState.PRUNED and bool(trial.intermediate_values)
    )


def searched(trials: list[FrozenTrial]) -> Distributions:
    """The parameters that have a steady range, but for those that the function no longer asks for."""
    ranges = distributions.recent_ranges(trials)
    space = {name: each[-1] for name, each in ranges.items() if not distributions.obstacle(each)}
    whole = [at for at, trial in enumerate(trials) if is_whole(trial)]
    recent = trials[whole[-RECENT] if len(whole) > RECENT else 0 :]
    if unused := space.keys() - {name for trial in recent for name in list(trial.params)}:
        unused -= conditions_in(trials, space).keys()
    return {name: each for name, each in space.items() if name not in unused}


def conditions_in(trials: list[FrozenTrial], space: Distributions) -> dict[str, Condition]:
    """A parameter can depend only on those before it, so there is no circle."""
    whole = np.array(list(map(is_whole, trials)), bool)
    asked = {name: np.array([name in trial.params for trial in trials], bool) for name in space}
    if all(each[whole].all() for each in asked.values()):
        return {}
    rows = [distributions.values_of(trial, space) for trial in trials]
    parents: list[_Parent] = []
    found = {}
    for name, distribution in space.items():
        if asked[name].any() and (condition := _condition(parents, asked[name], whole & ~asked[name])):
            found[name] = condition
        variable = distributions.variable_of(distribution)
        if isinstance(variable, Choice | Int) and variable.count <= MAX_CHOICES:
            values = np.array([row.get(name) for row in rows], float)
            parents.append(_Parent(name, variable, values, int(asked[name][whole].sum())))
    return found


class _Parent(NamedTuple):
    name: str
    variable: Choice | Int
    values: Array
    """In each trial, and NaN where it is off."""
    uses: int

    def turning_on(self, on: NDArray[np.bool_], off: NDArray[np.bool_]) -> Array:
        """The choices that were seen with the child, or the widest run of numbers around those that were."""
        seen, others = np.unique(self.values[on]), self.values[off]
        if isinstance(self.variable, Choice):
            return seen
        numbers = np.arange(self.variable.low, self.variable.high + 1, self.variable.step)
        below, above = others[others < seen[0]], others[others > seen[-1]]
        return numbers[(numbers > below.max(initial=-np.inf)) & (numbers < above.min(initial=np.inf))]


def _condition(parents: list[_Parent], on: NDArray[np.bool_], off: NDArray[np.bool_]) -> Condition:
    """Each parent in turn explains the most trials that are left. A tie goes to the outer, plainer one."""
    condition: Condition = {}
    while off.any():
        options = []
        for parent in parents:
            values = parent.turning_on(on, off)
            fits = np.isin(parent.values, values)
            if parent.name not in condition and fits[on].all() and not fits[off].all():
                rank = int(fits[off].sum()), -parent.uses, parent.variable.count
                options.append((rank, parent.name, values, fits))
        if not options or len(condition) == _MAX_PARENTS:
            return {}
        _, name, values, fits = min(options, key=lambda option: option[0])
        condition[name], off = values.tolist(), off & fits
    return condition
