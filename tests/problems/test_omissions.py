"""Commands and templates with variables that are off, and with empty choices and lists."""

import re

import pytest

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.cli.variables import spelled_out
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from tests.sweeping import lines, write

MODELS = "{model:choice(svm,mean),C:int(1,2,when={model:svm}),fast:choice('','--fast')}"


@pytest.fixture(autouse=True)
def _program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        tmp_path,
        "sim",
        f'#!/bin/sh\n(printf "<%s>" "$@"; cat deck 2>/dev/null; echo) >> {tmp_path}/calls\necho $#',
    )


def problem(command, variables=MODELS, **keys):
    return shipped_problem("command", command=command, **spelled_out({"variables": variables}), **keys)


def calls(tmp_path, *arguments, **keys):
    (chosen := problem(*arguments, **keys)).component.check()
    run(RunSpec(shipped_optimizer("random"), chosen, 10, 0))
    return sorted(lines(tmp_path / "calls"))


def test_a_word_that_is_off_or_empty_gives_no_argument(tmp_path):
    assert calls(tmp_path, "./sim {model} --C={C} {fast}") == [
        "<mean>",
        "<mean><--fast>",
        "<svm><--C=1>",
        "<svm><--C=1><--fast>",
        "<svm><--C=2>",
        "<svm><--C=2><--fast>",
    ]


def test_quotes_keep_an_empty_choice_and_a_list_is_json(tmp_path):
    found = calls(tmp_path, "./sim '{a}' ' {a} ' {net}", "{a:choice(''),net:choice([64],[64,'x y'])}")
    assert found == ['<><  ><[64,"x y"]>', "<><  ><[64]>"]


def test_a_templates_line_is_left_out(tmp_path):
    (tmp_path / "deck").write_bytes(b"C={C}\rmodel={model};")
    calls(tmp_path, "./sim", "{model:choice(svm,mean),C:int(1,1,when={model:svm})}", template="deck")
    assert sorted((tmp_path / "calls").read_bytes().split(b"\n")) == [
        b"",
        b"<>C=1\rmodel=svm;",
        b"<>model=mean;",
    ]


@pytest.mark.parametrize(
    ("command", "deck", "message"),
    [
        ("./sim {model} {fast} --C {C}", "", "Write --C={C} as one word"),
        ("./sim {C} {model} {fast}", "", "{model} takes its place"),
        ("./sim --how={model},{C} {fast}", "", "also holds 'model'"),
        ("./sim", "", "must place the variables"),
        ("./sim {fast}", "\n{model} {C}\n", "Line 2 of deck.json is left out where 'C' is off"),
        ("./sim {fast}", '{\n"m": "{model}",\n"C": {C}\n}', "a comma at the end"),
    ],
)
def test_what_leaving_out_would_break_is_refused(tmp_path, command, deck, message):
    (tmp_path / "deck.json").write_text(deck)
    with pytest.raises(lowbudget.UsageError, match=re.escape(message)):
        problem(command, template="deck.json" if deck else None).component.check()


def test_the_best_point_and_the_tables_lack_what_is_off(said):
    runs = lowbudget.sweep(
        "problem=command",
        "problem.command=./sim {model} --C={C} {fast}",
        f"problem.variables={MODELS}",
        budget=6,
        wandb=False,
    )
    assert (runs.x[0], runs.off[0]) == (["mean", None, ""], ["C"])
    assert "Best point: model=mean, fast=\n" in said("status")
