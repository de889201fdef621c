import os
import shlex
import subprocess
import sys

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from lowbudget.main import main
from tests.sweeping import LOWBUDGET

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _nothing_goes_online():
    """A developer's own W&B settings must not send the tests' runs anywhere."""
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        del os.environ[name]


@pytest.fixture(autouse=True, scope="session")
def _one_blas_thread():
    """As in a worker. Tests run on every core already, where more threads only wait for each other."""
    import scipy.linalg  # noqa: F401 (it has a BLAS of its own)
    import sklearn  # noqa: F401 (and this has OpenMP)

    threadpool_limits(1)


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in `tmp_path`, and checks its exit status unless that is None."""

    def run(*arguments, status=0, **options):
        done = subprocess.run(
            [*LOWBUDGET, *arguments], cwd=tmp_path, capture_output=True, text=True, **options
        )
        assert status in (None, done.returncode), (
            f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        return done

    return run


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    """The same in this process, which is quicker. Gives all that was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(arguments, status=0):
        found = main(shlex.split(arguments) if isinstance(arguments, str) else list(arguments))
        shown = "".join(capsys.readouterr())
        assert found == status, shown
        return shown

    return run
