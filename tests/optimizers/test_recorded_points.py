"""The same settings make the same points: in any process, and until the version changes."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from lowbudget.optimizers import nlopt
from tests.optimizers import recording
from tests.optimizers.shipped import NAMES, OPTIONS, VARIANTS, every_optimizer, is_costly, missing_libraries

pytestmark = pytest.mark.xdist_group("recorded points")  # They share the points, and one other process.

RECORDED = [name for name in NAMES if name not in VARIANTS]

points = cache(recording.points)

OTHER_PROCESS = """
import json, sys
from tests.optimizers.recording import points
print(json.dumps({name: points(name, "box").tolist() for name in sys.argv[1:]}))
"""


@cache
def other_process(costly):
    """The cheap or the costly optimizers in a new process: in reverse, and with other hashes of texts."""
    names = [name for name in reversed(RECORDED) if is_costly(name) == costly and not missing_libraries(name)]
    return subprocess.run(
        [sys.executable, "-c", OTHER_PROCESS, *names],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "4242"},
        capture_output=True,
        text=True,
    )


@every_optimizer(names=RECORDED)
def test_another_process_makes_the_same_points_and_prints_nothing(name):
    done = other_process(is_costly(name))
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 1)
    np.testing.assert_array_equal(json.loads(done.stdout)[name], points(name, "box"))


@every_optimizer(costly_too=True, names=RECORDED)
def test_the_points_change_only_with_the_version(name):
    recorded, now, command = recording.read(name), recording.identity(name), f"{recording.COMMAND} {name}"
    assert recorded, f"{name} has no recorded points. Run: {command}"
    assert (recorded["revision"], recorded["options"]) == (now["revision"], now["options"]), f"Run: {command}"
    same = recording.is_unchanged(
        {case: points(name, case) for case in recording.CASES}, recorded, now["processor"]
    )
    if not same and recorded["libraries"] != now["libraries"]:
        pytest.skip(f"the points were recorded with {recorded['libraries']}")
    assert same, f"The points of {name} have changed. Raise its revision, then run: {command}"


def test_changed_points_are_recorded_only_under_a_new_revision(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "FOLDER", tmp_path)
    recording.record("bobyqa")
    monkeypatch.setattr(nlopt, "first_step", lambda step, objective: 1.999)
    with pytest.raises(SystemExit, match="Raise its revision"):
        recording.record("bobyqa")
    monkeypatch.setattr(nlopt.Bobyqa, "revision", nlopt.Bobyqa.revision + 1)
    recording.record("bobyqa")
    assert recording.read("bobyqa")["box"][1] == [1.999, 0]


def test_another_processor_must_make_the_steady_points_only():
    line, late, early = [[0], [1], [2]], [[0], [1], [9]], [[0], [9], [2]]
    same = dict.fromkeys(recording.CASES, line)
    recorded = {"processor": "this", "steady": dict.fromkeys(recording.CASES, 2), **same}
    assert not recording.is_unchanged(same | {"unbounded": late}, recorded, "this")
    assert recording.is_unchanged(same | {"box": early, "rough": early, "wide": late}, recorded, "another")
    assert not recording.is_unchanged(same | dict.fromkeys(recording.SMALL, early), recorded, "another")
    assert not recording.is_unchanged(same | {"wide": early}, recorded, "another")


def test_a_change_in_high_dimensions_alone_is_noticed(monkeypatch):
    made = {case: points("turbo", case) for case in recording.CASES}
    monkeypatch.setitem(OPTIONS, "turbo", {"reuse_samples": True})
    made["wide"] = recording.points("turbo", "wide")
    assert not recording.is_unchanged(made, recording.read("turbo"), "another")


def test_no_recording_outlives_its_optimizer():
    assert {path.stem for path in recording.FOLDER.iterdir()} <= set(NAMES)
