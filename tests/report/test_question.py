import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.study.pieces import runs_of
from lowbudget import Choice, Float, Int
from lowbudget.cli.variables import spelled_out
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.report.question import Question, goal_keys, space_keys

MIXED = {
    "rate": Float(1e-4, 1, log=True),
    "gap": Float(0, 1, step=0.25),
    "units": Int(16, 512, log=True),
    "even": Int(0, 8, step=2),
    "loss": Choice("it's $(this)", "1", 1, None, "true", "größe"),
    "width": (-1, 2),
}


NESTED = {
    "net": Choice([8], [8, 8]),
    "size": Choice("s", "é", "l, xl", ordered=True),
    "drop": Float(0, 1, when={"net": [[8, 8]]}),
    "heads": Int(1, 4, when={"size": ["é", "l, xl"], "net": [[8]]}),
}


@pytest.mark.parametrize(
    ("space", "goal", "features"),
    [
        ({"bounds": [(0, 1), (-2, 1e-5)]}, {}, []),
        ({"bounds": {"a": (0, 1), "b": (0, None)}, "x0": [0.5, 3]}, {"maximize": True}, ["open ends"]),
        ({"x0": [1, 2]}, {"noisy": True}, ["noise", "open ends"]),
        (
            {"variables": NESTED, "x0": [{"net": [8]}, {"net": [8, 8], "drop": 0.25, "size": "s"}]},
            {"constraints": ["size != 'l, xl' or drop <= 0.5", "net == [8] or size == 's'"]},
            ["conditions", "constraints", "choices", "integers"],
        ),
        ({"variables": {"a": (0, 1), "fixed": Choice("one")}}, {}, []),
        (
            {"variables": dict.fromkeys("abc", (0, 1))},
            {"objective": {"gain": "max", "net.cost": "min"}, "constraints": ["a + b + c == 1"]},
            ["conflicting objectives", "equalities"],
        ),
        ({"bounds": [(0, 1)]}, {"steps": 9, "min_steps": 2}, ["early stopping"]),
        ({"bounds": [(0, 1)]}, {"residuals": True}, ["residuals"]),
        (
            {"variables": MIXED},
            {"objective": "net gain", "constraints": ["max(gap, width) <= 1", "power <= 5"]},
            ["constraints", "choices", "integers"],
        ),
    ],
)
def test_the_command_states_the_very_problem(space, goal, features, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "simulate").write_text("#!/bin/sh\n")
    (tmp_path / "simulate").chmod(0o755)
    space = Space.from_user(**space)
    goal = Goal.from_user(space, **goal)
    question = Question.of_program(space, goal, [*space_keys(space), *goal_keys(goal)])
    (run,) = runs_of(shlex.split(question.command("random", 30, 4))[1:])
    stated = run.problem.component
    assert (stated.space.described(), stated.goal) == (space.described(), goal)
    assert (question.features, run.budget, run.parallel) == (features, 30, 4)


@settings(max_examples=40)
@given(st.text("ab1 ,:'\"\\()é", min_size=1, max_size=6).filter(lambda text: text == text.strip()))
def test_any_choice_stays_the_text_that_it_is(text):
    (key,) = space_keys(Space.from_user(variables={"c": Choice(text, 0.5)}))
    assert spelled_out({"variables": key.partition("=")[2]})["variables"] == {"c": ["Choice", text, 0.5]}
