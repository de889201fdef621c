"""The points of the parts of scout that the function of `tests/optimizers/recording.py` never reaches.

After raising scout's revision, record them again: python -m tests.optimizers.scout.test_recorded_parts
"""

import json
from pathlib import Path

import numpy as np
import pytest

from lowbudget.benchmark.contract.probe import watch
from lowbudget.core.space import Space
from lowbudget.optimizers.scout import Scout
from lowbudget.optimizers.scout.steps import axes, descending, ladder
from tests.optimizers.recording import agreeing

FILE = Path(__file__).with_name("recorded_parts.json")
KEPT = 30
"""The last points of a run, which follow from all before."""


def rugged_sum(x, _):
    u = x - [1.3, -2.1, 0.7]
    return float(np.sum(u * u + 2 * np.sin(3 * u)))


def terraces(x, _):
    return -float(np.floor(np.arcsinh(x[0] - 30 * abs(x[1])).clip(0, 9)))


def wide_cone(x, _):
    return float(np.linalg.norm(x - np.linspace(-3, 3, len(x))))


# Each part's module and function, and a run that reaches it. Rounding does not move these points.
PARTS = {
    "axes": (axes, "refined", rugged_sum, Space.box(3, 5.0), 30),
    "ladder": (ladder, "_mutate", terraces, Space.unbounded(3), 40),
    "walks": (descending, "_finer_walk", wide_cone, Space.box(401, 5.0), 720),
}


def points(part):
    """Two sums of each point, which keep the file small and change with any coordinate."""
    *_, function, space, budget = PARTS[part]
    made = watch(Scout(), function, space, budget, seed=0).points
    return np.column_stack([made.sum(axis=1), made @ np.sqrt(np.arange(1, space.dim + 1))])[-KEPT:]


@pytest.mark.parametrize("part", PARTS)
def test_the_points_of_a_part_change_only_with_the_revision(part, monkeypatch):
    module, name, *_ = PARTS[part]
    original, calls = getattr(module, name), []
    monkeypatch.setattr(module, name, lambda *given: calls.append(name) or original(*given))
    recorded = json.loads(FILE.read_text())
    assert recorded["revision"] == Scout.revision, __doc__
    assert agreeing(points(part), recorded[part]) == KEPT and calls


if __name__ == "__main__":
    rounded = {part: [[float(f"{x:.7g}") for x in point] for point in points(part)] for part in PARTS}
    FILE.write_text(json.dumps({"revision": Scout.revision, **rounded}, separators=(",", ":")) + "\n")
