"""The point to recommend. Under noise the best value is luck, so a model chooses and repeats test that."""

import math
from collections import Counter
from itertools import takewhile
from traceback import format_exc

import numpy as np

from lowbudget.campaign.estimates import Estimates, mean_outputs
from lowbudget.components.contracts import Optimizer
from lowbudget.core.errors import OptimizerError, describe
from lowbudget.core.history import History
from lowbudget.core.objective import View
from lowbudget.core.recommendation import SURE, Recommendation
from lowbudget.core.region import Region
from lowbudget.core.trial import Trial
from lowbudget.core.variables import is_number

_SHARE_TO_CONFIRM = 10
"""One evaluation in so many is kept to measure the recommended point."""
_SAFE = 0.95
"""The chance of keeping the constraints that a design needs to be chosen for its value."""
_LIKELY = 0.7
"""If no design is safe, the likeliest is recommended if it has this chance."""
_BEATEN = 3.0
"""Repeats rule a design out if another is then better by so many of the lesser error."""
_MAX_OUTPUTS = 20
"""Beside those that the goal names, so many are modelled."""
_UNTRIED = 300


def recommend(history: History) -> Recommendation | None:
    """The best trial or, under noise, the best design that is likely to keep its constraints."""
    if (best := history.best) is None:
        return None
    if not is_estimated(history):
        return Recommendation.as_read(best)
    estimates, place = _choice(history)
    return None if place is None else described(history, estimates, place)


def nearest_miss(history: History) -> Recommendation | None:
    """What to show where nothing can be recommended."""
    if (leader := history.leader) is None or not is_estimated(history):
        return Recommendation.as_read(leader) if leader else None
    estimates = Estimates(history)
    return described(history, estimates, min(estimates.places, key=estimates.violation))


def noise_of(history: History) -> dict[str | None, float] | None:
    """The standard deviation of a reading at the best trial, or `None` while the noise is unknown.

    The key `None` is the objective's, and the others are further objectives and the outputs in constraints.
    """
    if (leader := history.leader) is None:
        return None
    estimates = Estimates(history)
    if not estimates.knows_noise or (place := estimates.place_of(leader)) is None:
        return None
    names = [None, *dict(history.goal.further_targets), *history.goal.constrained_outputs(history.space.keys)]
    return {name: estimates.of(name, place).noise for name in names}


def confirmations_left(history: History, budget: int) -> int:
    """How much of the budget is still kept for repeats."""
    if not is_estimated(history):
        return 0
    used = sum(trial.origin == "confirmation" and trial.state != "dropped" for trial in history)
    return max(0, budget // _SHARE_TO_CONFIRM - used)


def to_confirm(history: History, optimizer: Optimizer) -> Trial | None:
    """The repeats then show the choice to all who read the history, with or without the optimizer."""
    if history.goal.further_targets and history.front:
        return _least_measured(history)
    if history.best is None:
        return None
    if repeats := confirmations(history):
        # A model takes time, so the choice is looked at again only when the repeats have doubled.
        if sum(trial.state != "pending" for trial in repeats).bit_count() != 1:
            return repeats[-1]
    elif not history.goal.on_outputs and (own := optimizers_choice(history, optimizer)):
        return own
    estimates, place = _choice(history)
    is_held = bool(repeats) and place == estimates.place_of(repeats[-1])
    may_move = history.goal.on_outputs and estimates.knows_noise and not is_held
    if may_move and (nearer := _nearer_the_limit(history, estimates, place)):
        return nearer
    return None if place is None else estimates.designs[place][0]


def _least_measured(history: History) -> Trial | None:
    """Of the front's designs. Repeats also show which of the objectives have no noise."""
    estimates = Estimates(history)
    counts = Counter(trial.x.tobytes() for trial in history if trial.state != "dropped")
    trials = [estimates.designs[place][0] for place in estimates.front()]
    order = np.random.default_rng(len(history)).permutation(len(trials))
    return min((trials[at] for at in order), key=lambda trial: counts[trial.x.tobytes()], default=None)


def confirmations(history: History) -> list[Trial]:
    """Those since the search last went on, in their order."""
    latest = takewhile(lambda trial: trial.origin in ("confirmation", "check"), reversed(list(history)))
    return [each for each in latest if each.origin == "confirmation" and history.allows(each)][::-1]


def is_estimated(history: History) -> bool:
    """A benchmark measures its own recommendation, outside the budget."""
    return history.goal.noisy and not history.goal.benchmark


def _choice(history: History) -> tuple[Estimates, int | None]:
    """The design that is being confirmed stays, unless the evidence is now against it."""
    repeated = next(reversed(confirmations(history)), None)
    estimates = Estimates(history, repeated)
    place, held = _best_place(history, estimates), estimates.place_of(repeated) if repeated else None
    if held is None or place is None or held == place or not estimates.is_candidate(held):
        return estimates, place
    own, other = estimates.of(None, held), estimates.of(None, place)
    is_beaten = history.sign * (own.value - other.value) > _BEATEN * min(own.error, other.error)
    is_in_doubt = estimates.chance(held) < min(SURE, estimates.chance(place))
    return estimates, place if is_beaten or is_in_doubt else held


def _best_place(history: History, estimates: Estimates) -> int | None:
    def loss(place: int) -> float:
        return history.sign * estimates.value(None, place)

    places = sorted(filter(estimates.is_candidate, estimates.places), key=loss)
    safe = next((place for place in places if estimates.has_chance(place, _SAFE)), None)
    if safe is not None or not places:
        return safe
    likeliest = max(places, key=estimates.chance)
    return likeliest if estimates.chance(likeliest) >= _LIKELY else None


def _nearer_the_limit(history: History, estimates: Estimates, chosen: int | None) -> Trial | None:
    """An untried design that is safe and beats the chosen one.

    A search gathers its points on a limit, where none is safe, and the next safe one may lie far inside.
    """
    losses = {place: history.sign * estimates.of(None, place).value for place in estimates.places}
    to_beat, inside = math.inf, list(filter(estimates.is_candidate, losses))
    if chosen is not None and estimates.has_chance(chosen, _SAFE):
        to_beat = losses[chosen] - estimates.of(None, chosen).error / 2
        inside += [chosen] * len(inside)
    if not (inside and (better := [place for place in losses if losses[place] < to_beat])):
        return None
    # From designs inside the limit: towards better ones, or the way that those differ from others.
    rng, encoding = np.random.default_rng(0), Region.of(history.space, history.goal.on_variables).encoding
    starts, aims, others = (
        estimates.points[rng.choice(each, _UNTRIED)] for each in (inside, better, list(losses))
    )
    others[::2] = starts[::2]
    points = np.unique(
        list(map(encoding.to_problem, starts + rng.random((_UNTRIED, 1)) * (aims - others))), axis=0
    )
    more = Estimates(history, untried=[Trial(0, x, history.space) for x in points if not history.at(x)])
    losses = {place: history.sign * more.of(None, place).value for place in more.untried}
    places = sorted((place for place in losses if losses[place] < to_beat), key=losses.__getitem__)
    return next((more.designs[place][0] for place in places if more.has_chance(place, _SAFE)), None)


def described(history: History, estimates: Estimates, place: int) -> Recommendation:
    goal, design = history.goal, estimates.designs[place]
    trial, outputs = next((each for each in design if each.feasible), design[0]), mean_outputs(design)
    if not estimates.knows_noise:
        feasibility = None if goal.on_outputs else 1.0
        return Recommendation(trial, estimates.value(None, place), outputs, feasibility=feasibility)
    named = [*dict(goal.targets), *goal.constrained_outputs(history.space.keys)]
    others = [name for name in outputs if name not in named and is_number(outputs[name])][:_MAX_OUTPUTS]
    found = {name: estimates.of(name, place) for name in outputs if name in named or name in others}
    found = {name: each for name, each in found.items() if each.error}
    own = estimates.of(None, place)
    return Recommendation(
        trial,
        own.value,
        outputs | {name: each.value for name, each in found.items()},
        own.error,
        {name: each.error for name, each in found.items()},
        estimates.chances(place),
        estimates.chance(place),
        own.noise,
    )


def optimizers_choice(history: History, optimizer: Optimizer) -> Trial | None:
    region = optimizer.region(history.space, history.goal)
    try:
        with np.errstate(all="ignore"):
            trial = optimizer.recommend(View(history, region, history.spent))
        if trial is not None and not history[trial.id].feasible:
            raise ValueError(f"trial {trial.id} has no value, or breaks a constraint")
    except Exception as error:
        raise OptimizerError(
            f"The optimizer's recommendation failed: {describe(error)}", format_exc()
        ) from error
    return None if trial is None else history[trial.id]
