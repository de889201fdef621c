"""A small problem of each kind, as the keywords of `minimize`."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from lowbudget import Campaign, Choice, Float, Int
from lowbudget.campaign.engine import Engine

MIXED = {
    "a": Float(-2, 3),
    "b": Int(2, 9),
    "c": Choice("u", None, "w"),
    "d": Float(1e-4, 1, log=True),
    "e": Int(1, 200, log=True),
    "f": Float(0, 1, step=0.25),
}
PLANE = {"a": (-5, 5), "b": (-5, 5)}


def mixed(a, b, c, d, e, f):
    return (a - 1) ** 2 + abs(b - 7) + (c is not None) + abs(math.log10(d) + 3) + abs(math.log(e / 9)) + f


def bowl(a, b):
    return (a - 3) ** 2 + 2 * (b - 2) ** 2


def bowl_in_a_disc(a, b):
    """With `g <= 0`, the centre of the box is infeasible."""
    return {"y": bowl(a, b), "g": (a - 2) ** 2 + (b + 1) ** 2 - 2.5}


IN_A_DISC = {"variables": PLANE, "objective": "y", "constraints": ["g <= 0"]}
_ANGLES = np.linspace(0, math.pi, 100_000)
LEAST_IN_THE_DISC = bowl(2 + 2.5**0.5 * np.cos(_ANGLES), 2.5**0.5 * np.sin(_ANGLES) - 1).min()


def table_of(points):
    """Earlier data on the bowl."""
    return pd.DataFrame([{"a": a, "b": b, "value": bowl(a, b)} for a, b in points])


def campaign_of(spec):
    """For an optimizer that has no config, or for settings that only a sweep has."""
    campaign = Campaign.__new__(Campaign)
    campaign._engine = Engine(spec)
    return campaign


def points_of(optimizer, function, budget, size=1, **keys):
    """All points of a campaign in rounds of `size`, which no exception may interrupt."""
    campaign = Campaign(optimizer=optimizer, budget=budget, **keys)
    campaign = campaign_of(replace(campaign._engine.spec, parallel=size)) if size > 1 else campaign
    while trials := campaign.ask(size):
        for trial in trials:
            campaign.tell(trial, function(**trial.params))
    campaign._engine.close()
    assert [note.traceback for note in campaign._engine.restarts if note.traceback] == []
    return [trial.values for trial in campaign._engine.history]
