import shlex
import sys

import pytest

from lowbudget.main import main
from tests.sweeping import write

FUNCTION = "problem=function problem.dim=2 problem.target="
WRONG = {
    "optimizer=turob": "Did you mean 'turbo'",
    "problem=f15": "Did you mean 'bbob/f15'",
    "optimizer=turbo optimizer.ninit=3": "Did you mean 'optimizer.n_init'",
    "optimizer=cma,random optimizer.n_init=3": "cma: Unknown option",
    "optimizer=turbo optimizer.n_init=0": "optimizer.n_init=0",
    "optimizer=turbo optimizer.n_init=3,4 optimizer.name=x": "would be named 'x'",
    "budgt=3": "Did you mean 'budget'",
    "dim=3": "Did you mean 'problem.dim'",
    f"{FUNCTION}model.py:gain maximize=true": "Did you mean 'problem.maximize'?",
    "maximize=true": "Did you mean 'problem.maximize'?",
    "problem=function target=model.py:gain": "Did you mean 'problem.target'?",
    "optimizer=turbo n_init=3": "Did you mean 'optimizer.n_init'?",
    "optimizer=custom step=3": "write optimizer.step",
    "problem.bounds=[[0,1]] problem.command=./sim": "Add problem=command to",
    "problem.bounds=[[0,1]] exclude=[{seed:1}]": "Add problem=function or problem=command",
    "optimizer.step=1 optimizer.target=model.py:gain": "Add optimizer=custom",
    "check compass.py:search": "lowbudget check optimizer=custom optimizer.target=compass.py:search",
    "check turbo": "lowbudget check optimizer=turbo",
    "timeout=2min": "s, m, h or d",
    "problem=command problem.command=echo problem.dim=1 problem.timeout=2min": "s, m, h or d",
    "experiment=dem": "Did you mean 'demo'",
    "model.py": "lowbudget --help",
    "--budget 10": "budget=VALUE",
    "problem=bbob": "glob(bbob/*)",
    "problem=model.py:gain": "problem=function problem.target=model.py:gain",
    "problem=./sim": "problem=command problem.command=./sim",
    "optimizer=model.py": "optimizer=custom optimizer.target=model.py:FUNCTION",
    "problem=command problem.command=python sim.py": "put that in quotes",
    "seed=0-4": "range(5)",
    "problem=function problem.bounds=[(0,1)]": "square brackets",
    "problem=function problem.bounds=[[0,1]": "2 of [ and 1 of ]",
    "problem=function problem.variables={a=[0,1]}": "a colon",
    "problem=function problem.variables={a:uniform(0,1)}": "{a:uniform(0,1)}: Unknown function",
    "problem=function problem.target=model.py:gain problem.bounds=[0,1]": "as in [[0,1]]",
    "export out=runs.xlsx": "Name a .csv file",
    "repot": "Did you mean 'report'",
    "--multrun": "Did you mean '--multirun'",
    "status stor=x": "Did you mean 'store'",
    "status": "no store",
    "budget=0": "at least 1",
    "budget=-3": "at least 1",
    "budget=1.5": "whole number",
    "budget=1.5d": "whole number",
    "budget=abc": "whole number",
    "budget=1000001": "limit of 1,000,000",
    "budget=100001d": "limit of 1,000,000",
    "seed=-1": "at least 0",
    "seed=0.5": "whole number",
    "seed=nan": "whole number",
    "seed=true": "whole number",
    "seed=papre": "paper",
    "seed=[1": "Cannot read",
    "problem.dim=0": "at least 2",
    "problem.dim=2.5": "whole number",
    "problem.dim=x": "whole number",
    "problem.dim=10001": "limit of 10,000",
    "problem.instance=0": "at least 1",
    "-m seed=range(1000000000)": "limit of 1,000,000",
    "-m seed=range(1000) problem.dim=range(2,2000)": "1,998,000 runs",
    "-m seed=range(0,5,0)": "never ends",
    "seed=0 seed=1 seed=2": "given twice",
    "seed=0 ++seed=1": "given twice",
    "-m problem=glob(zz*)": "matches nothing",
    "-m seed=range(0)": "matches nothing",
    "exclude=[{dim:10}]": "All of these runs are excluded",
    "exclude=[{optimizer:turob}]": "Did you mean 'turbo'",
    "problem=gym/cartpole-v1 problem.dim=3": "problem.neural_factor",
    "optimizer=nevergrad optimizer.algorithm=BOBYQA": "pip install Py-BOBYQA",
    "store=model.py": "is a file",
    "store=model.py/below": "Cannot write",
    "workers=0": "at least 1",
    "workers=1,2": "cannot be swept",
    "timeout=-1": "above zero",
    "force=maybe": "true or false",
    "--config-dir nowhere": "not a folder",
    "hydra/launcher=submitit_slrm": "Did you mean 'submitit_slurm'",
    "hydra/launcher=submitit_slurm hydra.launcher.partiton=x": "Did you mean 'hydra.launcher.partition'",
    "hydra/launcher=submitit_slurm hydra.launcher.timeout_min=0": "at least 1",
    "hydra.launcher.partition=x": "needs a launcher",
    "problem=function": "problem.target is missing",
    "problem=function problem.target=model.py:gain": "bounds are missing",
    "problem=function problem.target=model.py:gain problem.bounds={w:[2,1]}": "'w' are reversed",
    f"{FUNCTION}model.py": "file.py:name",
    f"{FUNCTION}absent.py:f": "no file",
    f"{FUNCTION}model.py:gian": "Did you mean 'gain'",
    f"{FUNCTION}model.py:pair": "Cannot call",
    f"{FUNCTION}broken.py:f": "No module named 'not_installed'",
    "optimizer=custom optimizer.target=model.py:gain": "search(objective, rng",
}


@pytest.mark.parametrize("call", WRONG)
def test_a_wrong_call_exits_2_in_a_line_and_writes_nothing(call, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    write(tmp_path, "model.py", "def gain(x): return 1\ndef pair(a, b): return 1")
    write(tmp_path, "broken.py", "import not_installed")
    assert main(shlex.split(call)) == 2
    out, err = capsys.readouterr()
    assert WRONG[call] in err and len(err.splitlines()) == 1 and not out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken.py", "model.py"]
