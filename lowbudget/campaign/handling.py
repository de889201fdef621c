"""In words, what lowbudget does in place of the abilities that an optimizer lacks."""

from lowbudget.components.contracts import Optimizer
from lowbudget.core.history import History
from lowbudget.core.variables import Choice, Float


def handling_of(optimizer: Optimizer, history: History) -> str:
    can, goal = optimizer.abilities, history.goal
    variables = () if can.types or history.space.is_plain else history.space.variables
    ranges = [each for each in variables if isinstance(each, Float)]
    done = {
        "logarithmic scale": any(each.log for each in ranges),
        "rounding": any(each.step if isinstance(each, Float) else each.ordered for each in variables),
        "one coordinate for each choice": any(
            isinstance(each, Choice) and not each.ordered for each in variables
        ),
        "variables that are off are dropped": history.space.needs and not can.conditions,
        "coordinates that equalities leave": optimizer.region(history.space, goal).encoding.is_reduced
        if goal.on_variables
        else False,
        "sum of squares": goal.residuals and not can.residuals,
        "penalty": goal.on_outputs and not can.constraints,
        "moved to feasible points": goal.on_variables and not can.constraints,
        "every trial is finished": goal.steps and not can.stopping,
        "confirmed by repeats": goal.noisy and not goal.benchmark,
        "started from the best point": not optimizer.takes_any_trial
        and any(trial.origin == "restart" for trial in history),
    }
    return ", ".join(name for name, is_done in done.items() if is_done)
