"""Histories that need no optimizer."""

import json
import re

import numpy as np

from lowbudget.campaign.result import subject_of
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement, understood
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial
from lowbudget.core.variables import Choice
from lowbudget.report.campaign.model import Range
from lowbudget.report.campaign.subject import About


def history_of(variables, rows, **goal):
    """Each row has the variables' values, and last what came back. Text there is an error."""
    space = Space.from_user(variables=variables)
    history = History(space, Goal.from_user(space, **goal))
    for number, (*values, returned) in enumerate(rows, 1):
        made = Measurement(error=returned) if isinstance(returned, str) else understood(returned)
        history.put(Trial(number, space.point(values), space, state="done", measurement=made))
    return history


def told(variables, rows, about=None, **goal):
    return subject_of(history_of(variables, rows, **goal), [], about or About())


def charts_in(files):
    """The data of each chart of a page."""
    return list(map(json.loads, re.findall(rb'type="application/json">(.*?)</script>', files["index.html"])))


def sampled(f, variables, count, seed=0, **goal):
    """At random points."""
    space, rng = Space.from_user(variables=variables), np.random.default_rng(seed)
    columns = [
        rng.integers(each.count, size=count).astype(float)
        if isinstance(each, Choice)
        else Range(0, "", each, each.low, each.high).numbers(rng.random(count))
        for each in space.variables
    ]
    designs = [space.values(point) for point in np.column_stack(columns)]
    return told(variables, [(*design, f(*design)) for design in designs], **goal)
