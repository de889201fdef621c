"""One journal never gives the values of another function, and the same function always goes on."""

import argparse
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

from lowbudget import UsageError, minimize
from lowbudget.usercode import loading
from lowbudget.usercode.hints import Dependencies
from tests.sweeping import lines, write


class Model:
    def __init__(self, peak):
        self.calls, self.lock, self.settings = 0, threading.Lock(), {"peak": [peak]}

    def cost(self, x):
        self.calls += 1
        return abs(x[0] - self.settings["peak"][0])


def cached(peak):
    distance = lru_cache(lambda value: abs(value - peak))
    return lambda x: distance(x[0])


def written_in_part(peak):
    vector = np.array([0.0, peak])

    def f(x):
        vector[0] = x[0]
        return abs(vector[0] - vector[1])

    return f


def warm(peak):
    load = lru_cache(partial(next, iter([peak])))
    load()
    return lambda x: abs(x[0] - load())


def by_keyword(peak):
    distance = lambda x, low=False, high=False: abs(x[0] - (0.2 if low else 0.8))  # noqa: E731
    return (lambda x: distance(x, low=True)) if peak == 0.2 else (lambda x: distance(x, high=True))


def nested(peak):
    package = ModuleType("package")
    package.__file__, package.config = __file__, ModuleType("config")
    package.config.__file__, package.config.PEAK = __file__, peak
    return lambda x: abs(x[0] - package.config.PEAK)


def passed_whole(peak):
    options, distance = argparse.Namespace(peak=peak, x=0), lambda point, **keys: abs(point[0] - keys["peak"])
    return lambda point: distance(point, **vars(options)) + options.x


def inherited(peak):
    class Parent:
        def __getitem__(self, x):
            return abs(x[0] - peak)

        def cost(self, x):
            return self[x]

    class Child(Parent):
        def cost(self, x):
            return super().cost(x)

    return Child().cost


MAKERS = {
    "passed whole": passed_whole,
    "inherited": inherited,
    "written in part": written_in_part,
    "warm cache": warm,
    "keyword": by_keyword,
    "nested module": nested,
    "closure": lambda peak: lambda x: abs(x[0] - peak),
    "default": lambda peak: lambda x, peak=peak: abs(x[0] - peak),
    "partial": lambda peak: partial(lambda centre, x: abs(x[0] - centre[0]), np.array([peak])),
    "method": lambda peak: Model(peak).cost,
    "wrapped": cached,
    "listed": lambda peak: partial(lambda terms, x: terms[0](x), [lambda x: abs(x[0] - peak)]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_one_journal_and_two_functions(make, tmp_path):
    run = partial(minimize, bounds=[(0, 1)], journal=tmp_path / "j", optimizer="random")
    run(make(0.2), budget=4)
    run(make(0.2), budget=5)
    with pytest.raises(UsageError, match="reuse=True"):
        run(make(0.8), budget=6)
    with pytest.warns(UserWarning, match="has changed"):
        result = run(make(0.8), budget=5)
    assert result.ys.tolist() == np.abs(result.xs[:, 0] - 0.8).tolist()


@pytest.mark.parametrize("name", sorted(MAKERS.keys() - {"written in part", "warm cache"}))
def test_the_hints_alone_tell_those_apart(name):
    first, again, other = (Dependencies(MAKERS[name](peak)) for peak in (0.2, 0.2, 0.8))
    assert not any(again.changes(first.hints(), again.hints()))
    assert any(other.changes(first.hints(), other.hints()))


MODULES = {
    "job.py": """
        import config
        from parts import Beam, stiffness as k
        from stars import *
        SCALE = 2 * config.BASE
        UNUSED = 1
        def helper(x):
            return SCALE * x
        def plot():
            return UNUSED
        def f(x):
            from lazy import late
            return helper(x[0]) + config.LOAD + Beam().cost() + k() + late() + STAR
    """,
    "config.py": "BASE = 3\nBUDGET = 40\nif BASE:\n    LOAD = 5",
    "parts.py": """
        def stiffness():
            return 7
        class Beam:
            WIDTH = 8
            def cost(self):
                return self.WIDTH + 9
            def draw(self):
                return 10
    """,
    "lazy.py": "OFFSET = 11\nOTHER = 12\ndef late():\n    return OFFSET",
    "stars.py": "STAR = 13\nDUST = 14",
}


@pytest.mark.parametrize(
    ("number", "name"),
    list(
        {
            "2 *": "SCALE in job.py",
            "= 3": "BASE in config.py",
            "= 5": "LOAD in config.py",
            "n 7": "stiffness in parts.py",
            "= 8": "WIDTH in parts.py",
            "+ 9": "cost in parts.py",
            "= 11": "OFFSET in lazy.py",
            "= 13": "STAR in stars.py",
            **dict.fromkeys(["D = 1\n", "= 40", "n 10", "= 12", "= 14"], ""),
        }.items()
    ),
)
def test_the_code_is_the_statements_that_the_function_reaches(tmp_path, number, name):
    def hints(folder, edit):
        for file, text in MODULES.items():
            write(tmp_path / folder, file, edit(text))
        with loading.scope():
            return Dependencies(loading.load("", f"{tmp_path / folder}/job.py:f")).hints()

    before = hints("here", lambda text: text)
    after = hints("moved", lambda text: text.replace(number, re.sub(r"\d+", "99", number)))
    assert Dependencies().changes(before, after).code == [name] * bool(name)


def test_large_data_is_hashed_without_a_copy():
    table = np.zeros((1000, 4000))
    data = {"whole": table, "strided": table[:, ::2], "frame": pd.DataFrame(table, copy=False)}
    function = Dependencies(lambda x: data)
    tracemalloc.start()
    before = function.hints()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    table[-1, -2] = 1
    assert peak < table.nbytes / 4
    assert function.changes(before, function.hints()).state == [f"data.{name}" for name in data]


SCRIPT = '''
    import argparse, logging, sys, time
    import numpy as np, pandas as pd
    import lowbudget, physics
    from sklearn.tree import DecisionTreeRegressor

    options = argparse.Namespace(load=1.0, budget=int(sys.argv[1]))
    TABLE, NAMES = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]}), {"steel", "brass", "tin"}
    TREE = DecisionTreeRegressor(random_state=0).fit([[0], [1], [2]], [0, 1, 4])
    began = time.time()
    noise, log, count = np.random.default_rng(), logging.getLogger("job"), 0

    def f(x):
        """The cost."""
        global count
        count += 1
        log.debug("%s %s %s", noise.random(), len(NAMES), time.time() - began)
        print(*x, file=open("calls", "a"))
        if x[0] > 0.5:
            return options.load + TABLE.a.sum() + TREE.predict([x])[0]
        return physics.energy(x) + float(open("data.txt").read())

    lowbudget.minimize(f, [(0, 1)], budget=options.budget, optimizer="random", journal="job.jsonl")
'''


def test_a_script_goes_on_in_a_new_process_until_its_function_changes(tmp_path):
    def errors(budget):
        return subprocess.run(
            [sys.executable, "-B", "job.py", str(budget)], cwd=tmp_path, capture_output=True, text=True
        ).stderr

    files = {"job.py": SCRIPT, "physics.py": "def energy(x): return x[0]", "data.txt": "3"}
    for name, text in files.items():
        write(tmp_path, name, text)
    assert errors(4) == ""
    write(tmp_path, "job.py", SCRIPT.replace('"""The cost."""', "# A comment.\n") + "    print('The end')")
    write(tmp_path, "physics.py", '"""Physics."""\ndef energy(x):\n    return (x[0])')
    assert "What differs: began. Checking 2 more" in errors(7) and len(lines(tmp_path / "calls")) == 7 + 3
    for name, (old, new) in zip(files, [("load=1", "load=2"), ("x[0]", "-x[0]"), ("3", "4")], strict=True):
        write(tmp_path, name, files[name].replace(old, new))
    shown = errors(9).partition("What differs")[2]
    assert all(
        name in shown for name in ("options in job.py", "energy in physics.py", "options.load", "data.txt")
    )
    assert len(lines(tmp_path / "calls")) == 7 + 3


def test_a_file_that_is_edited_during_the_run_adds_no_value_to_it(tmp_path):
    data = write(tmp_path, "data.txt", "1")
    stopped = minimize(
        lambda x: float(data.read_text()),
        dim=1,
        journal=tmp_path / "j",
        callback=lambda *_: data.write_text("2"),
    )
    assert stopped.ys.tolist() == [1] and "data.txt changed during the run" in stopped.message
    data.write_text("1")
    assert set(minimize(lambda x: float(data.read_text()), dim=1, journal=tmp_path / "j").ys) == {1}


@pytest.mark.filterwarnings("error")
def test_a_file_is_watched_from_any_folder_and_whatever_its_clock_says(tmp_path, monkeypatch):
    data = write(tmp_path, "data.txt", "1")
    os.utime(data, (time.time() + 60,) * 2)
    run = partial(
        minimize, lambda x: float(data.read_text()), dim=1, optimizer="random", journal=tmp_path / "j"
    )
    for budget, folder in ((2, tmp_path), (3, "/")):
        monkeypatch.chdir(folder)
        run(budget=budget)
    data.write_text("2")
    with pytest.raises(UsageError, match=r"data\.txt"):
        run(budget=4)


def test_a_database_that_the_function_fills_is_its_own(tmp_path):
    with sqlite3.connect(file := tmp_path / "cache.db") as cache:
        cache.execute("create table seen (x)")
    time.sleep(0.05)

    def f(x):
        with sqlite3.connect(file) as cache:
            time.sleep(0.03)
            cache.execute("insert into seen select ? where ?", (x[0], bool(x[0])))
        return x[0]

    assert minimize(f, [(0, 1)], x0=[0], budget=4, optimizer="random", journal=tmp_path / "j").success


@pytest.mark.filterwarnings("error")
def test_an_object_may_hold_its_own_budget_and_result(tmp_path):
    class Job:
        def cost(self, x):
            return x[0]

        def run(self):
            self.result = minimize(self.cost, dim=1, budget=self.budget, journal=tmp_path / "j")

    job = Job()
    for job.budget in (3, 5):
        job.run()
    assert job.result.nfev == 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("is_kept", [False, True])
def test_a_temporary_folder_goes_by_what_was_put_into_it(tmp_path, is_kept):
    def start(load, budget):
        work = Path(folders.enter_context(tempfile.TemporaryDirectory(prefix="sim-")))
        (work / "load.txt").write_text(load)

        def f(x):
            (work / "scratch.txt").write_text(str(x))
            return float((work / "load.txt").read_text())

        result = minimize(f, dim=1, budget=budget, optimizer="random", journal=tmp_path / "j")
        if not is_kept:
            folders.close()
        return result.nfev

    with ExitStack() as folders:
        assert [start("1", budget) for budget in (2, 3, 4)] == [2, 3, 4]
        with pytest.raises(UsageError, match="differs: work"):
            start("2", 5)


@pytest.mark.filterwarnings("error")
def test_a_counter_that_has_moved_only_in_other_processes_is_the_functions_own(tmp_path):
    calls = []

    def f(x):
        calls.append(x[0])
        return x[0]

    run = partial(minimize, f, dim=1, optimizer="random", journal=tmp_path / "j")
    f(run(budget=1, parallel=2).x)
    assert run(budget=3).nfev == len(calls) - 1 == 3


def test_code_that_was_edited_after_it_was_loaded_is_not_taken_for_the_edit(tmp_path):
    def hints(edit):
        with loading.scope():
            function = loading.load("", f"{tmp_path}/job.py:f")
            write(tmp_path, "job.py", edit)
            return Dependencies(function).hints()

    write(tmp_path, "job.py", "def f(x): return x + 1")
    assert Dependencies().changes(*(hints("def f(x): return x - 1") for _ in range(2))).code


def test_an_attribute_is_not_taken_for_a_global_of_its_name():
    exec("import numpy\ndef f(x): return numpy.mean(x)", scope := {"mean": 1})
    assert "mean" not in Dependencies(scope["f"]).hints().state


def test_a_script_that_a_shell_runs_is_a_file_that_it_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "sim.sh", "echo 1")
    result = minimize(
        lambda x: float(subprocess.check_output(f"sh sim.sh {x[0]}", shell=True)),
        dim=1,
        journal="j",
        callback=lambda _: write(tmp_path, "sim.sh", "echo 2"),
    )
    assert result.ys.tolist() == [1] and "sim.sh changed" in result.message


def test_workers_have_the_users_modules_as_they_are_in_the_caller(tmp_path):
    write(tmp_path, "settings_of_a_job.py", "LOAD = 1")
    write(tmp_path, "job.py", "import settings_of_a_job\ndef f(x): return settings_of_a_job.LOAD")
    with loading.scope():
        function = loading.load("", f"{tmp_path}/job.py:f")
        sys.modules["settings_of_a_job"].LOAD = 100
        assert minimize(function, dim=1, budget=1, parallel=2).fun == 100
