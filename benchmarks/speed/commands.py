"""The command line. Each command is a new process, timed from its start to its exit."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import optuna

import lowbudget
from benchmarks.speed import stores
from benchmarks.speed.python import BUDGETS, SPACE, TRIALS, VARIABLES, earlier, study_of
from benchmarks.speed.rows import LOWBUDGET, Cost, Peer, Row, Work, command

_SWEEPS = (24, 360, 3600)
_OPTUNA = [Path(sys.executable).with_name("optuna")]
_STOCK_APP = """
import hydra

@hydra.main(version_base="1.3", config_path="conf", config_name="config")
def main(config):
    return config.x**2

main()
"""
_WANDB_SCRIPT = """
import sys, wandb

for seed in range(int(sys.argv[1])):
    with wandb.init(mode="offline", config={"seed": seed}) as run:
        for evaluation in range(100):
            run.log({"evaluations": evaluation, "best": 1.0, "regret": 1.0})
"""
_BOX = "problem.variables={" + ",".join(f"{name}:[-5,5]" for name in VARIABLES) + "}"


def ours(*words: str, before: Callable[[int, Path], object] = lambda *_: None) -> Work:
    """In the words, SIZE stands for the size and STORE for a store of that many runs."""

    def work(size: int, folder: Path) -> Cost:
        before(size, folder)
        filled = [word.replace("SIZE", str(size)) for word in words]
        filled = [f"store={stores.of(size)}" if word == "STORE" else word for word in filled]
        return command(folder, *LOWBUDGET, *filled)

    return work


def sweep(*words: str, before: Work | None = None) -> Work:
    """Random search on the 24 BBOB functions in 10-D, so that nearly all of the time is lowbudget's own."""

    def work(size: int, folder: Path) -> Cost:
        grid = ["-m", "optimizer=random", "problem=glob(bbob/*)", f"seed=range({size // 24})", "workers=1"]
        return ours(*grid, *words, before=before or (lambda *_: None))(size, folder)

    return work


def stock_hydra(folder: Path, *words: str) -> Cost:
    """An application with three small config groups, whose jobs do nothing."""
    groups = ("optimizer", "problem", "budget")
    for group in groups:
        (folder / "conf" / group).mkdir(parents=True, exist_ok=True)
        (folder / "conf" / group / "a.yaml").write_text("name: a\nsize: 1\n")
    defaults = "".join(f"  - {group}: a\n" for group in groups)
    (folder / "conf" / "config.yaml").write_text(f"defaults:\n{defaults}  - _self_\nx: 0\n")
    (folder / "app.py").write_text(_STOCK_APP)
    return command(folder, sys.executable, "app.py", *words)


def hydra_jobs(size: int, folder: Path) -> Cost:
    """More than 24 jobs take minutes, so their time is extrapolated from that of 2 and of 24."""
    timed = min(size, 24)
    cost = stock_hydra(folder, "-m", f"x=range({timed})")
    if size > timed:
        each = (cost.seconds - stock_hydra(folder, "-m", "x=range(2)").seconds) / (timed - 2)
        cost = Cost(cost.seconds + each * (size - timed))
    return cost


def _wandb_itself(size: int, folder: Path) -> Cost:
    return command(folder, sys.executable, "-c", _WANDB_SCRIPT, size)


def _write_model(_: int, folder: Path) -> None:
    (folder / "model.py").write_text("def f(**x):\n    return sum(each**2 for each in x.values())\n")
    (folder / "simulate").write_text("#!/bin/sh\necho $1\n")
    (folder / "simulate").chmod(0o755)


def _own(*words: str) -> Work:
    return ours(*words, _BOX, "optimizer=random", "budget=SIZE", before=_write_model)


def begin_by_hand(size: int, folder: Path, optimizer: str = "random") -> None:
    """A campaign with so many results, and with the trial `size + 1` pending."""
    earlier(size, folder).to_csv(folder / "earlier.csv", index=False)
    settings = ["problem=manual", _BOX, f"optimizer={optimizer}", "budget=100", "problem.data=earlier.csv"]
    command(folder, *LOWBUDGET, "ask", *settings, "n=1")


def tell(size: int, folder: Path) -> Cost:
    return ours("tell", f"id={size + 1}", "value=1", before=begin_by_hand)(size, folder)


def _optuna(verb: str) -> Work:
    """Its own command line, with the journal that it advises for a shared folder."""

    def work(size: int, folder: Path) -> Cost:
        study_of(size, folder / "journal").ask(SPACE)
        space = {
            name: json.loads(optuna.distributions.distribution_to_json(each)) for name, each in SPACE.items()
        }
        words = ["--search-space", json.dumps(space), "--sampler", "RandomSampler"]
        words = words if verb == "ask" else ["--trial-number", size, "--values", 1]
        return command(folder, *_OPTUNA, verb, "--storage", "journal", "--study-name", "s", *words)

    return work


def _a_gym_run(_: int, folder: Path) -> None:
    command(folder, *LOWBUDGET, "optimizer=random", "problem=gym/cartpole-v1", "budget=5", "wandb=off")


_METHOD = Path(lowbudget.__file__).parents[1] / "examples" / "my_method.py"
EXPORT_EVALUATIONS = ours("export", "STORE", "table=evaluations", "out=all.parquet")
_TO_COCO = ours("export", "STORE", "format=coco", "out=exdata")

ROWS = [
    Row("command/help", "call", (1,), ours("--help"), Peer("Hydra", lambda _, at: stock_hydra(at, "--help"))),
    Row("command/list", "call", (1,), ours("list")),
    Row("command/sweep", "runs", _SWEEPS, sweep("wandb=off"), Peer("Hydra", hydra_jobs)),
    Row("command/large-sweep", "runs", _SWEEPS[-1:], sweep("wandb=off"), Peer("Hydra", hydra_jobs, 1 / 50)),
    Row("command/repeat", "runs", _SWEEPS, sweep("wandb=off", before=sweep("wandb=off"))),
    Row("command/plan", "runs", (24, 2160, 21_600), sweep("dry_run=true")),
    Row(
        "command/wandb",
        "runs",
        (1, 20, 200),
        ours("optimizer=random", "seed=range(SIZE)", "workers=1"),
        Peer("W&B's client alone", _wandb_itself, None, most=20),
    ),
    Row(
        "command/sync",
        "runs",
        (1, 10, 100),
        ours("sync", "wandb.project=p", before=ours("optimizer=random", "seed=range(SIZE)", "wandb=off")),
    ),
    Row("command/function", "evaluations", BUDGETS, _own("problem=function", "problem.target=model.py:f")),
    Row("command/program", "evaluations", BUDGETS, _own("problem=command", "problem.command=./simulate")),
    Row(
        "command/ask",
        "trials",
        TRIALS,
        ours("ask", "n=1", before=begin_by_hand),
        Peer("Optuna", _optuna("ask"), most=300),
    ),
    Row("command/tell", "trials", TRIALS, tell, Peer("Optuna", _optuna("tell"), most=300)),
    Row("command/status", "runs", stores.SIZES, ours("status", "STORE")),
    Row("command/report", "runs", stores.SIZES, ours("report", "STORE", "out=report", "figures=false")),
    Row("command/figures", "runs", stores.SIZES, ours("report", "STORE", "out=report", "workers=1")),
    Row("command/export", "runs", stores.SIZES, ours("export", "STORE", "out=runs.csv")),
    Row("command/export-evaluations", "runs", stores.SIZES, EXPORT_EVALUATIONS, most_megabytes=400),
    Row("command/export-coco", "runs", stores.SIZES, _TO_COCO),
    Row(
        "command/import",
        "runs",
        stores.SIZES[:2],
        ours("import", "path=exdata/method0", "name=theirs", before=_TO_COCO),
    ),
    Row(
        "command/check", "call", (1,), ours("check", "optimizer=custom", f"optimizer.target={_METHOD}:search")
    ),
    Row("command/replay", "call", (1,), ours("replay", before=_a_gym_run)),
]
