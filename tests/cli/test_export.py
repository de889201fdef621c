import csv
import json

import pandas as pd
import pytest

import lowbudget
from lowbudget import analysis
from lowbudget.main import main
from lowbudget.store import traces
from tests.analysis.made_up import record, save


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = [
        record("=1+1", -2.5, "mine", x=[1.0, 2.0], variables=["a", "b"]),
        record("turbo(a=1,b=2)", 1),
        record("turbo(a=1,b=2)", 1, budget=200),
        record("cma", None, "bbob/f2", dim=5, budget=50, seed=3, error="-bad\nline"),
    ]
    return save(tmp_path / "outputs", runs)


def test_csv_keeps_numbers_and_disarms_formulas(store):
    assert main(["export"]) == 0
    with (store / "runs.csv").open(newline="") as file:
        *_, failed, mine = csv.DictReader(file)
    assert (mine["optimizer"], mine["loss"], json.loads(mine["x"])) == ("'=1+1", "-2.5", [1, 2])
    assert (failed["error"], failed["loss"]) == ("'-bad\nline", "")


def test_parquet_is_the_table_of_load_and_can_be_analysed():
    assert main(["export", "out=all.parquet"]) == 0
    read, runs = pd.read_parquet("all.parquet"), lowbudget.load()
    lists = ["x", "variables", "improved_at", "improved_to"]
    pd.testing.assert_frame_equal(read.drop(columns=lists), runs.drop(columns=lists))
    pd.testing.assert_frame_equal(analysis.ecdf(read), analysis.ecdf(runs))


def test_coco_has_a_folder_for_each_optimizer_and_budget(store, capsys):
    assert main(["export", "format=coco"]) == 0
    folders = sorted(path.name for path in (store / "coco").glob("[!.]*"))
    assert folders == ["cma-10d", "turbo-a-1-b-2-100d", "turbo-a-1-b-2-10d"]
    assert "1 run on other problems" in capsys.readouterr().err


def test_parquet_takes_a_column_of_several_types(store):
    save(store, [record("de", 1, "own", seed, added={"note": note}) for seed, note in enumerate(["a", 3])])
    assert main(["export", "out=some.parquet", "optimizer=de"]) == 0
    assert pd.read_parquet("some.parquet")["added.note"].tolist() == ['"a"', "3"]


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ("optimizer=turbo(a=1,b=2),CMA", 3),
        ("optimizer==1+1", 1),
        ("problem=glob(bbob/*) budget=10d", 2),
        ("budget=200,50", 2),
        ("problem.dim=5", 1),
        ("seed=range(3)", 3),
        ("seed=range(1,6,2)", 1),
        ("seed=paper,20 budget=10D,200 problem=bbob/*", 3),
        ("problem=glob(bbob/*,exclude=*f2) problem.dim=choice(2,5)", 2),
        ("optimizer=glob([c*,t*]) seed=sort(3,1)", 1),
        ("optimizer='turbo(a=1,b=2)',cma", 3),
    ],
)
def test_filters(filters, count):
    assert main(["export", "out=some.csv", *filters.split()]) == 0
    assert len(pd.read_csv("some.csv")) == count


@pytest.mark.parametrize(
    ("filters", "seeds"),
    [
        ("problem.protocol=noisy", [1]),
        ("problem.protocol=*", [0, 1, 2, 3]),
        ("problem.neural_factor=3", [2]),
        ("problem.neural_factor=range(2)", [0, 1, 3]),
        ("problem.scale=0.1,10", [3]),
        ("problem.protocol=paired problem.neural_factor=1 problem.scale=1", [0]),
    ],
)
def test_filters_on_gym_leave_no_other_runs(filters, seeds, store):
    usual = {"protocol": "paired", "neural_factor": 1, "scale": 1.0}
    changes = [{}, {"protocol": "noisy"}, {"neural_factor": 3}, {"scale": 0.1}]
    save(store, [record("de", 1, "gym/x", seed, **usual | each) for seed, each in enumerate(changes)])
    assert main(["export", "out=some.csv", *filters.split()]) == 0
    assert pd.read_csv("some.csv")["seed"].tolist() == seeds


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("optimizer=cmaes", "Nearest: cma"),
        ("budget=7", "matches budget=7"),
        ("seed=many", "whole number"),
        ("problem.protocol=noisy", "has no protocol 'noisy'"),
        ("problem.scale=large", "expected a number"),
        ("format=xls", "csv, parquet"),
        ("format=coco problem=mine", "there is none"),
        ("out=outputs", "is no .csv file"),
        ("store=nowhere", "no store"),
    ],
)
def test_a_wrong_call_is_refused(arguments, words, capsys):
    assert main(["export", *arguments.split()]) == 2
    assert words in capsys.readouterr().err


def test_an_export_can_be_imported_from_the_command_line(capsys):
    assert main(["export", "format=coco", "out=ex", "optimizer=turbo*", "budget=10d"]) == 0
    for new in ("1 run", "0 runs"):
        assert main(["import", "path=ex", "store=other"]) == 0
        assert f"Imported {new} as ex" in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_evaluations_are_the_same_in_parts_of_one_run(kind, monkeypatch):
    keys = {"optimizer": "random", "budget": 4, "seed": range(2), "store": "mixed", "wandb": False}
    lowbudget.sweep(problem=["bbob/f1", "constrained/f1", "mixint/f1"], workers=1, **keys)
    found = []
    for cells in (10**6, 0):
        monkeypatch.setattr(traces, "_CELLS_AT_ONCE", cells)
        assert main(["export", "store=mixed", "table=evaluations", f"out={cells}.{kind}"]) == 0
        found.append(getattr(pd, f"read_{kind}")(f"{cells}.{kind}"))
    assert len(found[0]) == 24 and found[0]["feasible"].count() == 8
    pd.testing.assert_frame_equal(*found)
