import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial

SPACE = Space.box(1, 5.0)
OUTPUTS = st.fixed_dictionaries({"y": st.sampled_from([0, 1, 2, 3, math.nan]), "g": st.integers(-2, 2)})


@given(st.lists(OUTPUTS, min_size=1, max_size=9), st.booleans(), st.data())
def test_the_order_of_telling_decides_nothing(outputs, maximize, data):
    history = History(SPACE, Goal.from_user(SPACE, "y", maximize, ["g <= 0"]))
    trials = [Trial(index + 1, np.array([index / 2]), SPACE) for index in range(len(outputs))]
    for trial in trials:
        history.put(trial)
    for trial in data.draw(st.permutations(trials)):
        history.put(
            Trial(
                trial.id, trial.x, SPACE, state="done", measurement=Measurement(outputs=outputs[trial.id - 1])
            )
        )
    valid = [(number, each) for number, each in enumerate(outputs, 1) if not math.isnan(each["y"])]
    losses = {number: -each["y"] if maximize else each["y"] for number, each in valid if each["g"] <= 0}
    records = [number for number in losses if all(losses[number] < losses[n] for n in losses if n < number)]
    misses = sorted((each["g"], number) for number, each in valid if each["g"] > 0)
    assert [trial.id for trial in history.improvements] == records
    assert history.worst == max(losses.values(), default=-math.inf)
    assert (history.nearest_miss and history.nearest_miss.id) == (misses[0][1] if misses else None)
