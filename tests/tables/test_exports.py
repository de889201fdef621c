"""The tables of other tools, made by those tools where that takes no server."""

import numpy as np
import pandas as pd
import pytest

from lowbudget import UsageError
from tests.tables.test_earlier_data import add, campaign, held

VARIABLES = {"a": (0, 1)}
pytestmark = pytest.mark.filterwarnings("ignore:.*experimental")


def as_saved(frame, folder):
    frame.to_csv(folder / "table.csv")
    frame.to_excel(folder / "table.xlsx")
    return [frame, folder / "table.csv", folder / "table.xlsx"]


def study_of(names, attribute="epochs"):
    optuna = pytest.importorskip("optuna")
    study = optuna.create_study(directions=["minimize"] * len(names))
    study.set_metric_names(names)
    for a in (0.25, 0.5):
        study.enqueue_trial({"a": a}, user_attrs={attribute: 30})
    study.optimize(lambda trial: [2 * trial.suggest_float("a", 0, 1)] * len(names), 2)
    return study


@pytest.mark.parametrize("multi_index", [False, True])
@pytest.mark.parametrize("name", ["error", "duration"])
def test_optunas_named_metric_is_the_value(tmp_path, name, multi_index):
    for table in as_saved(study_of([name]).trials_dataframe(multi_index=multi_index), tmp_path):
        for objective in (None, name):
            assert add(taken := campaign(VARIABLES, objective=objective), table) == ""
            assert held(taken) == [([0.25], 0.5), ([0.5], 1)]


def test_of_two_columns_that_could_be_meant_none_is_taken():
    with pytest.raises(UsageError, match="could be in 'values_error' and 'values_size'"):
        campaign(VARIABLES, data=study_of(["error", "size"]).trials_dataframe())
    with pytest.raises(UsageError, match="'value_error' and 'user_attrs_error'"):
        campaign(VARIABLES, data=study_of(["error"], "error").trials_dataframe(), objective="error")


@pytest.mark.filterwarnings("ignore:::ax")
def test_only_axs_finished_trials_count(tmp_path):
    ax = pytest.importorskip("ax")
    client = ax.Client()
    client.configure_experiment([ax.RangeParameterConfig("a", (0, 1), "float")])
    client.configure_optimization("-loss")
    client.configure_generation_strategy()
    for number in range(5):
        client.attach_trial({"a": number / 8})
    client.complete_trial(0, {"loss": (3.0, 0.1)})
    client.mark_trial_failed(1)
    client.mark_trial_abandoned(2)
    for number in (3, 4):
        client.attach_data(number, {"loss": -9.0}, progression=1)
    client.mark_trial_early_stopped(3)
    for table in as_saved(client.summarize(), tmp_path):
        said = add(taken := campaign(VARIABLES), table)
        assert np.array_equal(taken.result().ys, [3, np.nan], equal_nan=True)
        assert all(f"as {state}" in said for state in ("abandoned", "early stopped", "running"))


def test_only_the_finished_runs_of_wandbs_table_count(tmp_path):
    rows = ['"Name","State","Notes","User","Tags","Created","Runtime","Sweep","a","val/loss"']
    for number, state in enumerate(["finished", "crashed", "running", "killed", "failed"]):
        rows.append(
            f'"run-{number}","{state}","-","","","2026-05-01T10:00:00Z","61","","0.{number}","{5 - number}"'
        )
    (tmp_path / "export.csv").write_text("\n".join(rows))
    for objective in (None, "val/loss"):
        said = add(taken := campaign(VARIABLES, objective=objective), tmp_path / "export.csv")
        assert np.array_equal(taken.result().ys, [5, np.nan], equal_nan=True)
        assert "as crashed (row 3)" in said and "in spite of a result (row 6)" in said


def test_the_dicts_of_wandbs_api_are_read(tmp_path):
    runs = [
        {"summary": {"loss": 2 * a, "_step": 9}, "config": {"a": a, "depth": 3}, "name": "run"}
        for a in (0.25, 0.5)
    ]
    for table in [*as_saved(pd.DataFrame(runs), tmp_path), pd.json_normalize(runs)]:
        add(taken := campaign(VARIABLES), table)
        assert held(taken) == [([0.25], 0.5), ([0.5], 1)]


def test_a_verdict_is_no_state():
    rows = [{"a": 0, "value": 1, "status": "pass"}, {"a": 1, "value": 2, "status": "fail"}]
    assert held(campaign(VARIABLES, data=rows)) == [([0], 1), ([1], 2)]
