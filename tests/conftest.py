import compileall
import gc
import os
import shlex
import signal
import subprocess
import sys

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import lowbudget
from lowbudget.main import main
from lowbudget.system.processes import usable_cores
from tests.forking import Forker
from tests.sweeping import LOWBUDGET

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # With torch and the other libraries loaded, the usual threshold makes collecting a seventh of the time.
    gc.set_threshold(100_000)
    # Tests start Python hundreds of times. Under PYTHONDONTWRITEBYTECODE, each would compile the package.
    compileall.compile_dir(lowbudget.__path__[0], quiet=2)
    # `nohup` and a shell's `&` have a process ignore these, and its children would too. A handler is not
    # inherited, so this process stays deaf and the commands that the tests start hear them.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT) if os.name == "posix" else ():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since the process with the SLURM tests mostly waits."""
    return usable_cores() + 1


@pytest.fixture(autouse=True, scope="session")
def _nothing_goes_online():
    """A developer's own W&B settings must not send the tests' runs anywhere.

    W&B's client takes seconds to start, so only the tests of tracking turn it on.
    """
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        del os.environ[name]
    os.environ["WANDB_MODE"] = "disabled"


@pytest.fixture(autouse=True, scope="session")
def _one_blas_thread():
    """As in a worker. Tests run on every core already, where more threads only wait for each other."""
    import scipy.linalg  # noqa: F401 (it has a BLAS of its own)
    import sklearn  # noqa: F401 (and this has OpenMP)

    threadpool_limits(1)


@pytest.fixture(scope="session")
def forker():
    """None where a process cannot be forked."""
    return Forker() if hasattr(os, "fork") else None


@pytest.fixture
def cli(tmp_path, forker):
    """Runs the command line in `tmp_path`, and checks its exit status unless that is None.

    Its process is forked, with the imports made. `fresh`, or an option of `subprocess`, starts a new Python.
    """

    def run(*arguments, status=0, env=None, fresh=False, **options):
        env = dict(os.environ if env is None else env)
        if fresh or options or not (forker and forker.can_stand_in(env)):
            options |= {"cwd": tmp_path, "env": env, "capture_output": True, "text": True}
            done = subprocess.run([*LOWBUDGET, *arguments], **options)
        else:
            done = forker.run(list(map(str, arguments)), tmp_path, env)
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
