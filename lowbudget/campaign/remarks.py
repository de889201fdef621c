"""Why there is no recommendation, or why it may not be what the user wants."""

from collections.abc import Sequence

import numpy as np

from lowbudget.campaign.recommending import confirmations, is_estimated, nearest_miss
from lowbudget.core.constraints import Constraint
from lowbudget.core.encoding import Encoding
from lowbudget.core.history import History
from lowbudget.core.recommendation import SURE, Recommendation
from lowbudget.core.trial import Trial
from lowbudget.core.wording import chance_text, counted, honest_digits, outputs_text, share_text, trial_text

_EDGE = 9e5
"""In steps from the start. A search without bounds goes to about a million."""


def remark_on(history: History, best: Recommendation | None, front: Sequence[Recommendation] = ()) -> str:
    if history.goal.further_targets:
        return _on_the_front(history, front)
    sentences = [_on_repeats(history, best)]
    sentences += [_on_noise(history, best), _on_the_edge(history, best)] if best else [_on_the_miss(history)]
    sentences += [_on_residuals(history, best)] if best and history.goal.residuals else []
    return " ".join(filter(None, [*sentences, _on_stopping(history)]))


def _on_stopping(history: History) -> str:
    """It explains why there are more trials than the budget."""
    paid = [trial for trial in history.told if trial.origin != "data"] if history.goal.steps else []
    if not (stopped := sum(trial.state == "stopped" for trial in paid)):
        return ""
    return (
        f"{stopped:,} of {counted(len(paid), 'trial')} {'were' if stopped > 1 else 'was'} stopped early, "
        f"so all together cost {share_text(history.used)} whole evaluations."
    )


def _on_the_front(history: History, front: Sequence[Recommendation]) -> str:
    if not front:
        return _on_the_miss(history)
    if not is_estimated(history):
        return ""
    if front[0].error is None:
        return "With so few evaluations the noise is unknown, so the front is partly luck."
    doubtful = sum((each.feasibility or 0) < SURE for each in front)
    doubt = f" For {doubtful} of its designs, it is too close to tell whether the constraints hold."
    return "The front is that of estimates, since the values are noisy." + doubt * bool(doubtful)


def _on_repeats(history: History, best: Recommendation | None) -> str:
    told = [trial for trial in confirmations(history) if trial.state in ("done", "failed")]
    own = [trial for trial in told if np.array_equal(trial.x, told[0].x)]
    if not (own and is_estimated(history)) or (best and np.array_equal(best.trial.x, own[0].x)):
        return ""
    fallback = " This is the best design that the evidence supports." if best else ""
    first = _point(history, own[0])
    return f"The first choice, {first}, was ruled out by {counted(len(own), 'repeat')}.{fallback}"


def _on_noise(history: History, best: Recommendation) -> str:
    if not is_estimated(history):
        return ""
    if best.error is None:
        limits = ", and it is too close to tell whether the constraints hold" * bool(history.goal.on_outputs)
        return f"With so few evaluations the noise is unknown, so the value is partly luck{limits}."
    if best.feasibility is None or not history.goal.on_outputs:
        return ""
    if best.feasibility >= SURE:
        return f"The chance that it keeps its constraints is {chance_text(best.feasibility)}."
    return f"Whether it keeps its constraints is too close to tell: {_doubts(history, best)}."


def _on_residuals(history: History, best: Recommendation) -> str:
    if len(odd := list(filter(history.length_fault, history.told))) > len(history.told) / 2:
        return f"Most evaluations count as failed, so this fit is in doubt. {odd[0].error}"
    if best.residuals(history.told, history.goal.noisy) is not None:
        return ""
    if best.trial.fit is None:
        return "Only the sum of squares of the best point is known, and not its residuals."
    return "The residuals of the best point are not at hand. They are too many for the journal itself."


def _on_the_edge(history: History, best: Recommendation) -> str:
    if history.space.bounded or history.goal.benchmark:
        return ""
    encoding = Encoding(history.space, box_only=False)
    if np.abs(encoding.from_problem(best.trial.x) - encoding.x0).max() < _EDGE:
        return ""
    return (
        "The best point lies very far from the start, at the edge of the search. "
        "The function may improve without end, so give it bounds."
    )


def _on_the_miss(history: History) -> str:
    if (miss := nearest_miss(history)) is None:
        is_outside = any(trial.state == "done" for trial in history)
        return "No evaluation with a valid value lies within the bounds." if is_outside else ""
    known, point = miss.outputs | miss.trial.params, _point(history, miss.trial)
    opening = "No design is likely to keep" if history.front else "No evaluation keeps"
    opening = f"{opening} every constraint. The nearest miss, at {point},"
    if miss.feasibility is not None and 1 - SURE < miss.feasibility < SURE:
        return f"{opening} is too close to tell: {_doubts(history, miss)}."
    if not (broken := [each for each in history.goal.constraints if each.violation(known)]):
        if not history.front or (miss.feasibility or 0) < SURE:
            return f"{opening} is too close to tell with so few evaluations."
        return f"No design can be recommended. At {point}, most evaluations have failed."
    shown = {
        name: known.get(name)
        for each in broken
        for name in each.names
        if name not in each.optional - known.keys()
    }
    numbers = outputs_text(shown, miss.output_errors, honest_digits(known, history.goal.constraints, 6))
    return f"{opening} breaks {_quoted(broken)} with {numbers}."


def _doubts(history: History, design: Recommendation) -> str:
    limits = [
        each for each, chance in zip(history.goal.on_outputs, design.chances, strict=True) if chance < 1
    ]
    shown = {name: design.outputs[name] for each in limits for name in each.names if name in design.outputs}
    numbers = outputs_text(shown, design.output_errors, 6)
    return f"the chance is {chance_text(design.feasibility or 0)}, with {numbers} under {_quoted(limits)}"


def _quoted(constraints: list[Constraint]) -> str:
    return " and ".join(dict.fromkeys(repr(each.text) for each in constraints))


def _point(history: History, trial: Trial) -> str:
    return trial_text(trial, honest_digits(trial.params, history.goal.on_variables, 6))
