"""Helpers for tests on a real one-node SLURM cluster."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.sweeping import lines, until, write

SCRIPT = Path(__file__).with_name("local-slurm.sh")
SLURM = ["-m", "hydra/launcher=submitit_slurm", "wandb=off"]
GATED = """
    import os, time
    def f(x):
        print(os.environ.get("SLURM_JOB_ID"), *x, file=open("calls", "a"))
        while len(open("calls").readlines()) > 12 and not os.path.exists("go"):
            time.sleep(0.05)
        return x @ x
"""
FUNCTION = ["optimizer=random", "problem=function", "problem.target=model.py:f", "problem.dim=2"]


@contextmanager
def login_node(**site):
    """Start a cluster with these settings of the script, and give the environment that reaches it."""
    daemons = ["slurmctld", *(["slurmdbd", "mariadbd"] if site.get("ACCOUNTING") else [])]
    if os.geteuid() != 0 or not all(shutil.which(name, path="/usr/sbin") for name in daemons):
        reason = f"needs root, and the Debian packages that {SCRIPT.name} names"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    settings = {f"LOCAL_SLURM_{name}": str(value) for name, value in {"CPUS": 2, **site}.items()}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        subprocess.run([SCRIPT, "start", folder], check=True, env=os.environ | settings)
        try:
            path = f"{folder}/bin:{os.environ['PATH']}"
            yield os.environ | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": path}
        finally:
            subprocess.run([SCRIPT, "stop", folder], check=True)


def slurm(cluster, *command):
    return subprocess.check_output(command, env=cluster, text=True).split()


def blocked_job(folder):
    """The job that has made 12 evaluations and waits in the 13th."""
    until(lambda: len(lines(folder / "calls")) == 13)
    return lines(folder / "calls")[-1].split()[0]


def in_place_of(tool, line, cluster, folder):
    """An environment in which a line of shell comes before each call of one of SLURM's tools."""
    write(folder, f"bin/{tool}", f'#!/bin/sh\n{line}\nexec {shutil.which(tool, path=cluster["PATH"])} "$@"')
    return cluster | {"PATH": f"{folder}/bin:{cluster['PATH']}"}


def read_until(process, text):
    """The next line of a command's output that has the text."""
    for line in process.stdout:
        if text in line:
            return line
    pytest.fail(f"The command ended without saying: {text}")
