"""The designs that no other beats in every objective. Under noise, that is judged by their estimates."""

import numpy as np

from lowbudget.campaign.estimates import Estimates
from lowbudget.campaign.recommending import described, is_estimated
from lowbudget.core.history import History
from lowbudget.core.recommendation import Recommendation


def front_of(history: History) -> list[Recommendation]:
    """The best in the first objective comes first. One objective has a recommendation instead."""
    if not (history.goal.further_targets and (trials := history.front)):
        return []
    if not is_estimated(history):
        return [Recommendation.as_read(trials[at]) for at in np.lexsort(history.losses(trials).T[::-1])]
    estimates = Estimates(history)
    return [described(history, estimates, place) for place in estimates.front()]
