"""Helpers for tests that drive the command line as a user would."""

import os
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil

import lowbudget

LOWBUDGET = [sys.executable, "-m", "lowbudget"]
CLOCKS = ["optimizer_seconds", "objective_seconds", "finished"]


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip())
    if path.read_text().startswith("#!"):
        path.chmod(0o755)
    return path


def start(folder, *arguments, **options):
    """The command line in the background, in a session of its own as under a terminal."""
    return subprocess.Popen(
        [*LOWBUDGET, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )


def until(condition, seconds=120):
    """Wait for something that another process brings about."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return found


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def processes_in(folder):
    """The other living processes that work in a folder or below it: any that a command has left behind."""
    found = []
    for each in psutil.process_iter():
        with suppress(psutil.Error, FileNotFoundError):  # it is ending
            if Path(each.cwd()).is_relative_to(folder) and each.pid != os.getpid():
                found += [each] * (each.status() != psutil.STATUS_ZOMBIE)
    return found


def results(store):
    """A store's runs, without what differs between two equal sweeps."""
    return lowbudget.load(store).drop(columns=CLOCKS)


def snapshot(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}
