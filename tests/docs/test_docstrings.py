"""Each public name has an example in its docstring, which prints what it shows."""

import doctest
import inspect
from importlib import import_module

import matplotlib.pyplot as plt
import pytest

import lowbudget

PUBLIC = {
    "lowbudget": None,
    "lowbudget.analysis": None,
    "lowbudget.report.plots": None,
    "lowbudget.integrations.optuna": ["ScoutSampler"],
    "lowbudget.integrations.scipy": ["scout"],
}


def examples(holder, name, scope):
    """Runs the examples in a docstring. Returns them, and the names that they have defined."""
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(holder), scope, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    faults = []
    runner.run(test, out=faults.append, clear_globs=False)
    return test.examples, test.globs, faults


@pytest.mark.parametrize("package", PUBLIC)
def test_each_public_name_has_an_example_that_works(package, tmp_path, monkeypatch):
    module = import_module(package)
    opening, scope, faults = examples(module, package, {"lowbudget": lowbudget})
    for name in PUBLIC[package] or module.__all__:
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        if callable(value := getattr(module, name)):
            found, _, own = examples(value, name, scope)
            faults += own
        else:  # A constant has no docstring, so its module shows it.
            found = [example for example in opening if name in example.source]
        if not found:
            faults.append(f"{package}.{name} has no example in its docstring.\n")
    plt.close("all")
    assert not faults, "".join(faults)
