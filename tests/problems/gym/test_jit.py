"""The disk cache, on a copy of the package that has never been compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lowbudget
from lowbudget.problems.gym.problem import PaperTask

CODE = """
import numpy as np
from lowbudget.problems.gym import compiled, problem
loss = problem.PaperTask(task="pendulum-v0").open(0).evaluate(np.ones(15), 0)
print(loss, len(compiled.kernel("pendulum").stats.cache_hits))
"""


@pytest.fixture(scope="module")
def loss():
    return PaperTask(task="pendulum-v0").open(0).evaluate(np.ones(15), 0)


@pytest.fixture
def package(tmp_path):
    source = Path(lowbudget.__file__).parent
    shutil.copytree(source, tmp_path / "lowbudget", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "lowbudget" / "problems" / "gym"


def work(folder, workers=1):
    """Each worker's loss, and whether its code came from the disk."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= {"HOME": str(folder / "home"), "XDG_CACHE_HOME": str(folder / "home" / ".cache")}
    command = [sys.executable, "-c", CODE]
    started = [subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE) for _ in range(workers)]
    printed = [process.communicate()[0].split() for process in started]
    return [(float(loss), hits == b"1") for loss, hits in printed]


def forbid_writing(folder):
    """A file in a folder's place stops root too, as permissions do not."""
    folder.touch()


@pytest.mark.full
def test_workers_share_a_cache_in_the_home_folder_of_a_read_only_install(tmp_path, package, loss):
    forbid_writing(package / "__pycache__")
    assert [found for found, _ in work(tmp_path, workers=3)] == [loss] * 3
    assert work(tmp_path) == [(loss, True)]


def test_no_writable_folder_is_needed(tmp_path, package, loss):
    forbid_writing(package / "__pycache__")
    forbid_writing(tmp_path / "home")
    assert work(tmp_path) == [(loss, False)]


def test_damaged_or_outdated_code_is_not_used(tmp_path, package, loss):
    work(tmp_path)
    (cached,) = package.glob("__pycache__/*.nbc")
    whole = cached.read_bytes()
    cached.write_bytes(whole[:100])
    assert work(tmp_path) == [(loss, False)]
    cached.write_bytes(whole)
    network = package / "network.py"
    network.write_text(network.read_text().replace("z[k] = 0.0", "z[k] = 1.0"))
    assert work(tmp_path)[0][0] != loss
