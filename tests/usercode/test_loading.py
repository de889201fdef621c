import importlib
import sys

from lowbudget.usercode import loading
from tests.sweeping import write


def test_a_scope_unloads_what_it_loaded_and_spares_the_callers_modules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write(tmp_path, "callers_own.py", "def f(): pass")
    write(tmp_path, "tally.py", "calls = []")
    write(
        tmp_path,
        "counting.py",
        "import callers_own, tally\ndef f():\n    tally.calls.append(1)\n    return len(tally.calls)",
    )
    callers = importlib.import_module("callers_own")
    for target in ("counting:f", "counting.py:f", "counting:f"):
        with loading.scope():
            assert [loading.load("key", target)() for _ in range(2)] == [1, 2]
            assert loading.load("key", "callers_own:f") is callers.f
    assert sys.modules["callers_own"] is callers
