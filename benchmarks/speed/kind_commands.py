"""The newer kinds of problem on the command line. Random search leaves only lowbudget's own time."""

from pathlib import Path

from benchmarks.speed.commands import ours
from benchmarks.speed.python import BUDGETS
from benchmarks.speed.rows import Row, Work

_MODEL = """
import lowbudget

def plain(**x):
    return sum(each**2 for each in x.values())

def two(**x):
    return {"error": plain(**x), "size": sum((each - 1) ** 2 for each in x.values())}

def residuals(**x):
    return [each - 0.3 for each in x.values()]

def train(**x):
    for step in range(1, 10):
        lowbudget.progress(loss := plain(**x) + 1 / step)
    return loss
"""
_PROGRAM = "#!/bin/sh\nfor step in 1 2 3 4 5 6 7 8 9; do echo $1; done\n"
_BOX = ",".join(f"x{at}:[0,1]" for at in range(10))
_BRANCHES = ",".join(["x0:choice(0,1,2)", *(f"x{at}:float(0,1,when={{x0:{at % 3}}})" for at in range(1, 10))])
_SUITES = {"pareto": "disc_brake", "curves": "linear_cancer", "conditional": "tree_deep"}
_SUITES |= {"fit": "nist_gauss3", "mixture": "hs62"}


def _write_model(_: int, folder: Path) -> None:
    (folder / "model.py").write_text(_MODEL)
    (folder / "train").write_text(_PROGRAM)
    (folder / "train").chmod(0o755)


def _own(*words: str, variables: str = _BOX, optimizer: str = "random") -> Work:
    keys = f"problem.variables={{{variables}}}", f"optimizer={optimizer}", "budget=SIZE"
    return ours(*words, *keys, before=_write_model)


def _function(name: str, *words: str, **others: str) -> Work:
    return _own("problem=function", f"problem.target=model.py:{name}", *words, **others)


def _sweep(problem: str) -> Work:
    keys = "optimizer=random", "budget=20", "seed=range(SIZE)", "workers=1", "wandb=off"
    return ours(f"problem={problem}", *keys)


_OWN = {
    "function-objectives": _function("two", "problem.objective={error:min,size:min}"),
    "function-steps": _function("train", "problem.steps=9", optimizer="random_halving"),
    "function-conditions": _function("plain", variables=_BRANCHES),
    "function-residuals": _function("residuals", "problem.residuals=true"),
    "function-mixture": _function("plain", "problem.constraints=[x0+x1+x2+x3+x4==1]"),
    "program-steps": _own(
        "problem=command", "problem.command=./train", "problem.steps=9", optimizer="random_halving"
    ),
}
_RUNS = (1, 10, 100)
_SWEEPS = {suite: _sweep(f"{suite}/{name}") for suite, name in _SUITES.items()}

ROWS = [
    *(Row(f"command/{name}", "evaluations", BUDGETS, work) for name, work in _OWN.items()),
    *(Row(f"command/sweep-{suite}", "runs", _RUNS, work) for suite, work in _SWEEPS.items()),
    *(
        Row(f"command/report-{suite}", "runs", _RUNS, ours("report", "figures=false", before=work))
        for suite, work in _SWEEPS.items()
    ),
]
