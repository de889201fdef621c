"""The command line in a process of its own, forked from one that has paid for the imports already."""

import multiprocessing
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_PRELOADED = ["pytest", "lowbudget.main", "lowbudget.cli.sweep", "lowbudget.cli.selection", __name__]


class Forker:
    def __init__(self):
        self._context, self._start_up = multiprocessing.get_context("forkserver"), _read_at_start(os.environ)
        self._context.set_forkserver_preload(_PRELOADED)
        multiprocessing.forkserver.ensure_running()

    def can_stand_in(self, environment):
        """Whether a new Python with these variables would start as ours did."""
        return _read_at_start(environment) == self._start_up

    def run(self, arguments, folder, environment):
        with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
            streams = [Path(scratch, "stdout"), Path(scratch, "stderr")]
            process = self._context.Process(target=_main, args=(arguments, folder, environment, streams))
            process.start()
            try:
                process.join()
            finally:
                process.kill()
            return subprocess.CompletedProcess(arguments, process.exitcode, *map(Path.read_text, streams))


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith("PYTHON")}


def _main(arguments, folder, environment, streams):
    from lowbudget.main import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.path.insert(0, str(folder))  # as `python -m` does
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.exit(main(arguments))
