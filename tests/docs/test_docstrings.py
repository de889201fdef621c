"""Each public name's docstring explains its arguments or fields, and has an example that works."""

import doctest
import inspect
import re
from importlib import import_module

import matplotlib.pyplot as plt
import pytest

import lowbudget

PUBLIC = {
    "lowbudget": None,
    "lowbudget.analysis": None,
    "lowbudget.report.plots": None,
    "lowbudget.integrations.optuna": ["ScoutPruner", "ScoutSampler"],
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


def explained(value):
    """The names that have an entry with some words under `Args` or `Attributes`."""
    sections = re.findall(r"^(?:Args|Attributes):\n((?: .*\n?)+)", inspect.getdoc(value), re.MULTILINE)
    return set(re.findall(r"^    \**(\w+): \S+ \S", "".join(sections), re.MULTILINE))


MADE_BY_US = {"Objective", "Result", "Trial"}


def test_help_explains_the_fields_of_a_result_and_of_a_trial():
    assert explained(lowbudget.Result) == {
        name for name in vars(lowbudget.Result)["__annotations__"] if name[0] != "_"
    }
    assert {"id", "params", "value"} < explained(lowbudget.Trial) < set(dir(lowbudget.Trial))


@pytest.mark.parametrize("package", ["lowbudget", "lowbudget.analysis", "lowbudget.report.plots"])
def test_help_explains_each_argument_and_field_and_no_other(package):
    module = import_module(package)
    for name in set(module.__all__) - MADE_BY_US:
        value = getattr(module, name)
        if callable(value) and not (isinstance(value, type) and issubclass(value, BaseException)):
            assert explained(value) == set(inspect.signature(value).parameters), name
    if package.endswith("plots"):
        assert explained(module.Options) == module.Options.__optional_keys__
