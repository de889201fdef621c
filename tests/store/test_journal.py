import json
import os
import runpy
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from lowbudget import Campaign, UsageError, minimize
from tests.sweeping import lines, write


class Simulator:
    """Counts what is paid for, fails now and then, and is interrupted in one call."""

    def __init__(self, interrupt_at=0):
        self.calls, self.countdown = 0, interrupt_at

    def __call__(self, x):
        self.calls, self.countdown = self.calls + 1, self.countdown - 1
        if not self.countdown:
            raise KeyboardInterrupt
        if x[0] > 0.8:
            raise RuntimeError("diverged")
        return -np.inf if x[1] > 0.8 else float(np.sum((x - 0.3) ** 2))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal.jsonl"


def optimize(f, path, **options):
    return minimize(f, [(0, 1)] * 2, journal=path, **{"budget": 30, "optimizer": "random"} | options)


def paid_for(path, **options):
    """The calls, without the check."""
    simulator = Simulator()
    result = optimize(simulator, path, reuse=True, **options)
    unbroken = optimize(Simulator(), None, **options)
    assert np.array_equal(result.xs, unbroken.xs) and np.array_equal(result.ys, unbroken.ys, equal_nan=True)
    return simulator.calls


@pytest.mark.parametrize("optimizer", ["random", "turbo", "cobyla", "cma", "bobyqa", "scout"])
def test_only_the_evaluation_in_flight_is_repeated(path, optimizer):
    with pytest.raises(KeyboardInterrupt):
        optimize(Simulator(interrupt_at=13), path, optimizer=optimizer)
    assert paid_for(path, optimizer=optimizer) == 18
    assert paid_for(path, optimizer=optimizer) == 0


def test_another_seed_starts_afresh_and_can_take_the_evaluations_over(path):
    optimize(Simulator(), path)
    old = path.read_bytes()
    with pytest.warns(UserWarning, match=r'30 paid evaluations.*seed 0.*data=".*journal.jsonl.1.old"'):
        assert paid_for(path, seed=1) == 30
    assert [file.read_bytes() for file in path.parent.glob("*.old")] == [old]
    assert paid_for(path, seed=1) == 0
    assert [paid_for(path, seed=0), paid_for(path, seed=0, budget=32), paid_for(path, seed=1)] == [0, 2, 0]
    assert len(optimize(Simulator(), path, seed=1, data=f"{path}.1.old").ys) == 62


@pytest.mark.filterwarnings("ignore:.*damaged line")
def test_a_torn_end_costs_only_what_is_lost(path):
    optimize(Simulator(), path)
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.index(b"seconds", whole.index(b'"id":20,'))])
    assert paid_for(path) == 11
    assert paid_for(path) == 0


def test_a_changed_value_is_noticed(path):
    result = optimize(Simulator(), path)
    path.write_text(path.read_text().replace(repr(result.fun), "-1.0"))
    with pytest.warns(UserWarning, match="damaged line"):
        assert paid_for(path) == 1


def test_a_journal_resaved_on_windows_is_still_read(path):
    optimize(Simulator(), path)
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert paid_for(path) == 0


def test_a_failed_run_starts_afresh(path):
    values = [np.nan]
    assert not optimize(lambda x: values[0], path).success
    values[0] = 1.0
    assert optimize(lambda x: values[0], path).fun == 1


@pytest.mark.parametrize("in_a_file", [True, False])
def test_a_changed_function_is_not_answered_from_the_journal(path, in_a_file):
    def returning(value):
        source = f"def f(x):\n    return {value}\n"
        if in_a_file:
            return runpy.run_path(write(path.parent, "model.py", source))["f"]
        exec(source, scope := {})
        return scope["f"]

    optimize(returning(1), path)
    with pytest.warns(UserWarning, match="has changed"):
        assert optimize(returning(2), path).fun == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [(lambda x: 1, lambda x: 2), [partial(lambda x, load: load, load=load) for load in (1, 2)]],
)
def test_another_function_of_the_same_file_is_not_answered_from_the_journal(path, first, second):
    optimize(first, path)
    with pytest.warns(UserWarning, match="has changed"):
        assert optimize(second, path).fun == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [("my,data\n1,2\n", "not a lowbudget journal"), ('{"lowbudget_journal":9}\n', "format 9")],
)
def test_another_file_is_left_alone(path, text, message):
    path.write_text(text)
    with pytest.raises(UsageError, match=message):
        optimize(pytest.fail, path)
    assert path.read_text() == text


def test_a_damaged_first_line_is_named_and_costs_nothing(path):
    optimize(Simulator(), path)
    path.write_bytes(b"\0\0\0" + path.read_bytes()[3:])
    with pytest.warns(UserWarning, match="damaged line"):
        assert paid_for(path) == 0


def test_a_journal_that_has_lost_its_hints_is_checked_at_three_points(path):
    optimize(Simulator(), path)
    path.write_text(path.read_text().replace('"hints":', '"hunts":'))
    with pytest.warns(UserWarning, match="damaged"):
        optimize(simulator := Simulator(), path)
    assert simulator.calls == 3


def as_javascript(text):
    return float(text) if float(text) % 1 else int(float(text))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rewrite",
    [
        lambda lines: "\n".join(json.dumps(json.loads(each)) for each in lines),
        lambda lines: "\n".join(json.dumps(json.loads(each), indent=2, sort_keys=True) for each in lines),
        lambda lines: json.dumps(list(map(json.loads, lines)), indent=1),
        lambda lines: "\n".join(
            json.dumps(json.loads(each, parse_float=as_javascript), separators=(",", ":")) for each in lines
        ),
    ],
)
def test_a_journal_that_another_tool_has_reformatted_keeps_its_values(path, rewrite):
    optimize(Simulator(), path)
    path.write_text(rewrite(lines(path)))
    assert Campaign.open(path).result().nfev == 30
    assert [paid_for(path, budget=32), paid_for(path, budget=32)] == [2, 0]


@pytest.mark.parametrize("at", [5, 30])
@pytest.mark.parametrize("how", ["removed", "older", "stashed", "overwritten", "another"])
def test_a_journal_that_is_replaced_during_a_run_ends_with_every_value(path, how, at):
    def replace(trial):
        if trial.id == at:
            data = path.read_bytes()
            if how != "overwritten":
                path.unlink()
            if how != "removed":
                path.write_bytes({"stashed": data, "another": other}.get(how, older))

    optimize(Simulator(), path.with_name("other"), seed=9, budget=3)
    optimize(Simulator(), path, budget=2)
    older, other = path.read_bytes(), path.with_name("other").read_bytes()
    optimize(Simulator(), path, callback=replace)
    assert paid_for(path) == 0
    assert [file.read_bytes() for file in path.parent.glob("*.old")] == [other] * (how == "another")


def test_two_processes_on_one_journal_pay_once(tmp_path):
    job = """
        import time, lowbudget
        def f(x):
            print(x, file=open("calls", "a"))
            time.sleep(0.05)
            return x[0]
        print(lowbudget.minimize(f, dim=1, budget=20, optimizer="random", journal="j.jsonl").fun)
    """
    command = [sys.executable, write(tmp_path, "job.py", job)]
    both = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    assert len({float(process.communicate()[0]) for process in both}) == 1
    assert len(lines(tmp_path / "calls")) == 20 + 1


def test_another_processor_pays_for_nothing_again(tmp_path):
    job = """
        import sys, lowbudget, scipy.optimize
        def f(x):
            print(*x, file=open("calls", "a"))
            return scipy.optimize.rosen(x)
        lowbudget.minimize(f, [(-2, 2)] * 4, budget=int(sys.argv[1]), journal="j.jsonl")
    """
    for budget, core in (("50", {}), ("60", {"OPENBLAS_CORETYPE": "Nehalem"})):
        command = [sys.executable, write(tmp_path, "job.py", job), budget]
        subprocess.run(command, cwd=tmp_path, env=os.environ | core, check=True)
    assert len(set(lines(tmp_path / "calls"))) == len(lines(tmp_path / "calls")) - 1 == 60
