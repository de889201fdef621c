"""Variables that only some designs have, and choices that are ordered or hold several values."""

import json

import numpy as np
import optuna
import pandas as pd
import pytest

from lowbudget import Campaign, Choice, Float, Int, UsageError, minimize
from lowbudget.core.space import Space

MODELS = {
    "model": Choice("mean", "svm", "forest"),
    "C": Float(1e-3, 1e3, log=True, when={"model": "svm"}),
    "kernel": Choice("linear", "rbf", "poly", when={"model": "svm"}),
    "gamma": Float(1e-5, 10, log=True, when={"kernel": ["rbf", "poly"]}),
    "trees": Int(1, 50, when={"model": "forest"}),
    "depth": Choice(None, 2, 8, when={"model": "forest"}),
}
OWN = {"mean": set(), "forest": {"trees", "depth"}, "linear": {"C", "kernel"}}


def error(model, C=1, kernel=None, gamma=1, trees=0, depth=None):
    return {"mean": 3, "svm": np.log10(C) ** 2 / 9 + gamma, "forest": 2 - trees / 50}[model]


def on_in(params):
    return {"model"} | OWN.get(params.get("kernel", params["model"]), {"C", "kernel", "gamma"})


@pytest.mark.parametrize("optimizer", ["scout", "random", "bobyqa", "cma", "optuna"])
def test_a_variable_that_is_off_is_nowhere(optimizer):
    calls = []
    keys = {"variables": MODELS, "budget": 30, "optimizer": optimizer}
    result = minimize(lambda **params: calls.append(params) or error(**params), **keys)
    assert len(set(map(repr, calls))) == 30 and all(set(each) == on_in(each) for each in calls)
    assert result.params in calls
    table = result.evaluations
    assert table["x.trees"].notna().tolist() == [each["model"] == "forest" for each in calls]
    assert table["x.gamma"].dtype == float


def test_scout_opens_every_branch_and_pays_once_for_one_without_variables():
    for seed in range(3):
        models = minimize(error, variables=MODELS, budget=18, seed=seed).evaluations["x.model"]
        assert set(models[:3]) == {"mean", "svm", "forest"} and (models == "mean").sum() == 1


def test_a_small_space_ends_when_its_designs_are_used_up():
    variables = {
        "n": Int(1, 3),
        "a": Choice("x", "y", when={"n": [2, 3]}),
        "b": Int(0, 2, when={"n": 3, "a": "x"}),
    }
    result = minimize(lambda **params: len(params), variables=variables, budget=30)
    assert (result.nfev, result.params) == (1 + 2 + 1 + 3, {"n": 1})


def test_a_journal_goes_on_with_conditions_and_tuples(tmp_path):
    variables = MODELS | {"layers": Choice((64,), (64, 64), ()), "size": Choice(1, 2, 4, ordered=True)}
    calls = []

    def f(layers, size, **params):
        calls.append(layers)
        return error(**params) + len(layers) + size

    keys = {"variables": variables, "journal": tmp_path / "journal", "reuse": True}
    first, second = (minimize(f, budget=budget, **keys) for budget in (8, 12))
    assert len(calls) == 12 and {type(each) for each in calls} == {tuple}
    assert second.xs[:8].tolist() == first.xs.tolist() and second.xs.shape == (12, 8)
    space = Space.from_user(variables=variables)
    assert Space.from_description(json.loads(json.dumps(space.described()))).variables == space.variables


def test_a_list_that_the_function_changes_stays_as_it_was():
    result = minimize(lambda sizes: sizes.pop(), variables={"sizes": Choice([1, 2], [3, 4])})
    assert (result.params, result.x.tolist(), result.nfev) == ({"sizes": [1, 2]}, [[1, 2]], 2)


def test_an_ordered_choice_is_one_coordinate():
    seen = []

    def search(objective, rng):
        seen.extend(objective([z]) for z in (-5, -1, 1, 5))

    variables = {"size": Choice("s", "m", "l", "xl", ordered=True)}
    minimize(lambda size: ["s", "m", "l", "xl"].index(size), variables=variables, optimizer=search, budget=4)
    assert seen == [0, 1, 2, 3]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_empty_cells_cost_no_row(tmp_path, suffix):
    from lowbudget.store.export import write_table

    variables = MODELS | {"layers": Choice((64,), (64, 64))}
    made = minimize(
        lambda layers, **params: error(**params), variables=variables, budget=15, optimizer="random"
    )
    with (path := tmp_path / f"old.{suffix}").open("wb") as file:
        write_table(file, suffix, [made.evaluations], [made.evaluations])
    for data in (path, made.evaluations):
        assert Campaign(variables=variables, data=data).result().xs.tolist() == made.xs.tolist()


def test_a_gap_counts_only_where_its_variable_is_on():
    table = pd.DataFrame(
        {
            "model": ["mean", "forest", "forest", "svm"],
            "trees": ["auto", 7, None, None],
            "depth": 2,
            "value": [3, 2, 1, 0],
        }
    )
    with pytest.warns(UserWarning, match="left out for a gap") as remarks:
        result = Campaign(variables=MODELS, data=table).result()
    assert (result.params, len(result.ys)) == ({"model": "forest", "trees": 7, "depth": 2}, 2)
    assert ["'trees'" in str(each.message) for each in remarks] == [True, False]


def test_optunas_conditional_study_is_taken_over():
    def objective(trial):
        if trial.suggest_categorical("model", ["mean", "forest"]) == "mean":
            return 3
        return (
            trial.suggest_int("trees", 1, 50) + (trial.suggest_categorical("depth", [None, 2, 8]) or 0) / 10
        )

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 12)
    result = Campaign(variables=MODELS, data=study.trials_dataframe(), noisy=True).result()
    assert result.ys.tolist() == [trial.value for trial in study.trials]


def test_what_is_off_counts_as_nothing_in_a_sum_and_keeps_any_other_comparison():
    variables = {"has": Choice(False, True), "a": Int(0, 3), "b": Int(2, 3, when={"has": True})}
    for constraint, count in {
        "a + b <= 2": 3 + 1,
        "a + 2 * b >= 5": 7,
        "a > b": 4 + 1,
        "not b == 2": 8,
    }.items():
        assert minimize(lambda **_: 0, variables=variables, constraints=[constraint], budget=20).nfev == count


@pytest.mark.parametrize(
    ("x0", "start"),
    [
        ({"model": "mean"}, {"model": "mean"}),
        ({"gamma": 0.5}, {"model": "svm", "C": 1, "kernel": "rbf", "gamma": 0.5}),
        (["forest", None, None, None, 3, None], {"model": "forest", "trees": 3, "depth": None}),
    ],
)
def test_a_start_turns_on_what_it_names(x0, start):
    assert Campaign(variables=MODELS, x0=x0).ask().params == pytest.approx(start)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"z": Int(0, 1, when={"modle": "svm"})}, "Did you mean 'model'"),
        ({"z": Int(0, 1, when={"model": "tree"})}, "model = 'tree', which is never so"),
        ({"z": Int(0, 1, when={"model": ("svm", "mean")})}, "write a list"),
        ({"z": Int(0, 1, when={"trees": 51})}, "trees = 51"),
        ({"z": Int(0, 1, when={"C": 1})}, "no Choice and no Int"),
        ({"z": Int(0, 1, when={"kernel": "rbf", "model": "mean"})}, "'z' is never on"),
        ({"y": Int(0, 1, when={"z": 1}), "z": Int(0, 1, when={"y": 1})}, "in a circle"),
        ({"z": Int(0, 1, when={"z": 1})}, "in a circle"),
    ],
)
def test_an_impossible_condition_is_refused(more, message):
    with pytest.raises(UsageError, match=message):
        Campaign(variables=MODELS | more)


def test_a_function_or_a_start_that_does_not_fit_the_conditions_is_refused():
    with pytest.raises(UsageError, match="needs a default, as in trees=None"):
        minimize(lambda model, trees, **others: 0, variables=MODELS)
    with pytest.raises(UsageError, match="'C' a value, but it is off there: it needs model = svm"):
        Campaign(variables=MODELS, x0={"model": "mean", "C": 1})
