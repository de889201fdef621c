"""Each finding of `check`, on an optimizer that has just that fault."""

import itertools
import logging
import math
import random
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.random import default_rng

from lowbudget import UsageError, handles
from lowbudget.benchmark.contract import RULES, examine
from lowbudget.components.contracts import Abilities, Optimizer, Proposal
from lowbudget.optimizers.custom import Plain


def findings_of(search):
    found = examine(search if isinstance(search, Optimizer) else Plain(search, {}))
    return {(title, finding.kind): finding for title, findings in found for finding in findings}


def climb(objective, rng, *, value=None, step=2.0, keep=np.clip, go_on=None):
    """An honest (1+1) strategy from the centre. Each argument can give it one fault."""
    value, go_on = value or objective, go_on or (lambda: objective.remaining)
    x = objective.x0
    best = value(x)
    while go_on():
        point = keep(x + step * rng.standard_normal(objective.dim), objective.lower, objective.upper)
        if (new := value(point)) < best:
            x, best, step = point, new, step * 2
        else:
            step *= 2**-0.25


def compass(objective, rng):
    """A deterministic solver that never stops."""
    x, step = objective.x0, 2.0
    best = objective(x)
    for turn in range(objective.remaining):
        move = np.eye(objective.dim)[turn // 2 % objective.dim] * step * (-1) ** turn
        point = np.clip(x + move, objective.lower, objective.upper)
        if (new := objective(point)) < best:
            x, best = point, new
        step *= 0.95


def centre_then_random(objective, rng):
    objective(objective.x0)
    while objective.remaining:
        objective(rng.uniform(-5, 5, objective.dim))


def near_the_centre(objective, rng):
    while objective.remaining:
        objective(rng.uniform(-1, 1, objective.dim))


def whole_generations(objective, rng):
    while objective.remaining:
        for point in rng.uniform(-5, 5, (10, objective.dim)):
            objective(point)


def swallows_the_stop(objective, rng):
    for point in rng.uniform(-5, 5, (objective.budget + 3, objective.dim)):
        try:  # noqa: SIM105
            objective(point)
        except BaseException:
            pass


def slow_maximizer(objective, rng):
    """Only its last third depends on the values."""
    points = list(rng.uniform(-5, 5, (max(1, objective.remaining * 2 // 3), objective.dim)))
    values = list(map(objective, points))
    while objective.remaining:
        points.append(np.clip(points[np.argmax(values)] + rng.standard_normal(objective.dim), -5, 5))
        values.append(objective(points[-1]))


def squares_in_single_precision(objective, rng):
    def value(x):
        if not np.isfinite(np.float32(y := objective(x)) ** 3):
            raise FloatingPointError("overflow in the model")
        return y

    climb(objective, rng, value=value)


def divides_by_the_spread(objective, rng):
    values = [objective(rng.uniform(-5, 5, objective.dim)) for _ in range(min(5, objective.remaining))]
    if objective.remaining:
        climb(objective, rng, step=2 + 1e-9 / (max(values) - min(values)))


def needs_a_budget_of_ten(objective, rng):
    climb(objective, rng, step=2 + math.log(objective.budget // 10) / 100)


def reseeds_numpy(objective, rng):
    np.random.seed(42)
    climb(objective, np.random)


def reseeds_python(objective, rng):
    random.seed(42)
    climb(objective, np.random.Generator(np.random.PCG64(random.getrandbits(32))))


def crashes(objective, rng):
    climb(
        objective,
        rng,
        go_on=lambda: objective.remaining and 1 / (objective.budget - objective.remaining != 30),
    )


class BlindToPending(Optimizer):
    abilities = Abilities(batches=True)

    def minimize(self, objective, rng):
        climb(objective, rng)

    def propose(self, view, rng):
        return Proposal(default_rng(len(view.history.told)).uniform(view.lower, view.upper))


def ignores_constraints(objective, rng):
    climb(objective, rng, value=lambda x: objective.constrained(x).loss)


def crashes_under_noise(objective, rng):
    climb(objective, rng, step=2 / (not objective.noisy))


def stopping_if(rule):
    return handles("stopping", should_stop=rule)(lambda objective, rng: climb(objective, rng))


def claiming(ability, search=climb):
    return handles(ability)(lambda objective, rng: search(objective, rng))


CLOCK = itertools.count()

FAULTS = {
    "endless loop": ("Keeps the budget", "overspends", lambda o, r: climb(o, r, go_on=lambda: True)),
    "whole generations": ("Keeps the budget", "evaluation 54 of a budget of 53", whole_generations),
    "swallows the stop": ("Keeps the budget", "overspends", swallows_the_stop),
    "no clipping": ("Stays in the box", "leaves the box", lambda o, r: climb(o, r, keep=lambda x, *_: x)),
    "clock": ("Follows the seed", "different points", lambda o, r: climb(o, default_rng(next(CLOCK)))),
    "default_rng": ("Follows the seed", "fixed seed", lambda o, r: climb(o, np.random.default_rng(42))),
    "imported default_rng": ("Follows the seed", "fixed seed", lambda o, r: climb(o, default_rng(seed=42))),
    "RandomState": ("Follows the seed", "fixed seed", lambda o, r: climb(o, np.random.RandomState(42))),
    "np.random.seed": ("Follows the seed", "fixed seed", reseeds_numpy),
    "random.seed": ("Follows the seed", "fixed seed", reseeds_python),
    "maximizer": ("Minimizes", "maximizes", lambda o, r: climb(o, r, value=lambda x: -o(x))),
    "slow maximizer": ("Minimizes", "maximizes", slow_maximizer),
    "NaN": ("Survives failed evaluations", "overflow in the model", squares_in_single_precision),
    "flat": ("Takes any problem", "flat function: ZeroDivisionError", divides_by_the_spread),
    "small budget": ("Takes any problem", "budget of 5", needs_a_budget_of_ten),
    "centre first": ("Searches beyond the centre", "under 1/100", centre_then_random),
    "near the centre": ("Searches beyond the centre", "under 1/5", near_the_centre),
    "one point a round": ("Takes batches", "several times", BlindToPending()),
    "waits for a value": ("Takes batches", "objective.submit", claiming("batches")),
    "no whole numbers": ("Handles types", "as a whole number", claiming("types")),
    "deaf to constraints": ("Handles constraints", "reversed", claiming("constraints", ignores_constraints)),
    "noise": ("Handles noise", "ZeroDivisionError", claiming("noise", crashes_under_noise)),
    "deaf to data": ("Takes earlier data", "when those change", claiming("earlier_data")),
    "changes what is off": ("Handles conditions", "variables that are off", claiming("conditions")),
    "misses the sum": ("Handles equalities", "add up to", claiming("equalities")),
    "one objective": ("Handles several objectives", "second is reversed", claiming("objectives")),
    "ignores residuals": ("Handles residuals", "signs change", claiming("residuals")),
    "never stops": ("Stops trials early", "finished all", stopping_if(lambda *_: False)),
    "stops the best": ("Stops trials early", "the best trial", stopping_if(lambda *_: True)),
    "stops all but three": ("Stops trials early", "the best trial", stopping_if(lambda _, t, s: t.id > 3)),
    "a rule that raises": ("Stops trials early", "ZeroDivisionError", stopping_if(lambda *_: 1 / 0)),
    "crash": ("Runs", "ZeroDivisionError", crashes),
    "idle": ("Runs", "evaluated nothing", lambda o, r: None),
    "output": ("Leaves nothing behind", "the output 'hello'", lambda o, r: (print("hello"), climb(o, r))),
    "file": (
        "Leaves nothing behind",
        "the file log.txt",
        lambda o, r: (Path("log.txt").touch(), climb(o, r)),
    ),
}


@pytest.mark.parametrize(("rule", "words", "search"), FAULTS.values(), ids=FAULTS)
def test_one_fault_gives_one_finding(rule, words, search, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = findings_of(search)
    assert list(found) == [(rule, "fault")]
    assert words in found[rule, "fault"].text


def test_every_rule_has_a_faulty_optimizer():
    assert {rule for rule, _, _ in FAULTS.values()} == set(RULES)


@pytest.mark.parametrize(
    "search",
    [climb, compass, lambda o, r: climb(o, np.random)],
    ids=["random", "deterministic", "global generator"],
)
def test_an_honest_optimizer_has_no_finding(search):
    assert findings_of(search) == {}


def test_noise_that_stalls_it_is_a_limit():
    def trusts_its_luck(objective, rng):
        climb(objective, rng, step=1e-3 if objective.noisy else 2.0)

    assert list(findings_of(claiming("noise", trusts_its_luck))) == [("Handles noise", "limit")]


@pytest.mark.parametrize(("given", "words"), [("constraint", "constraints"), (climb, "Name the abilities")])
def test_a_wrong_declaration_is_refused(given, words):
    with pytest.raises(UsageError, match=words):
        handles(given)


def test_a_thread_or_a_log_handler_is_a_leftover(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    done = threading.Event()

    def search(objective, rng):
        logging.basicConfig()
        threading.Thread(target=done.wait, name="helper").start()
        climb(objective, rng)

    try:
        text = findings_of(search)["Leaves nothing behind", "fault"].text
    finally:
        done.set()
    assert "the thread helper" in text
    assert "the log handler" in text


def test_needing_a_box_is_a_limit_and_no_fault():
    def search(objective, rng):
        while objective.remaining:
            objective(rng.uniform(objective.lower, objective.upper))

    found = findings_of(search)
    assert list(found) == [("Takes any problem", "limit")]
    assert "unbounded" in found["Takes any problem", "limit"].text


def test_repeating_itself_after_a_restart_is_a_limit():
    def search(objective, rng):
        for point in np.linspace(-4, 4, min(6, objective.remaining)):
            objective(np.full(objective.dim, point))

    assert list(findings_of(search)) == [("Runs", "limit")]
