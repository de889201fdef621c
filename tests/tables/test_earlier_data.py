"""Earlier data: what is taken from a table, what is said of it, and what a second time adds."""

import shutil
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowbudget
from lowbudget import Campaign, Choice, Float, Int, UsageError
from lowbudget.core.limits import MAX_ROWS
from lowbudget.core.steps import stopped_at
from lowbudget.store.export import as_csv
from lowbudget.tables import sheets, worksheet
from tests.sweeping import write

VARIABLES = {"größe": Float(0, 2000), "coats": Int(1, 4), "primer": Choice("époxy", "zinc", "-none")}
CLEAN = "größe,coats,primer,value\n12.5,1,époxy,-61.25\n1500,2,zinc,0.003\n0.125,4,-none,1234.5\n"
EXPECTED = [([12.5, 1, "époxy"], -61.25), ([1500.0, 2, "zinc"], 0.003), ([0.125, 4, "-none"], 1234.5)]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def campaign(variables=VARIABLES, **keywords):
    return Campaign(variables=variables, optimizer="random", budget=20, **keywords)


def add(to, table):
    """What was said of it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        to.add(table)
    return " ".join(str(each.message) for each in caught)


def held(by):
    return [(trial.values, trial.value) for trial in by._engine.history.told]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


FORMS = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "thousands": GERMAN.replace("1234,5", "1.234,5").replace("1500", "1\u00a0500"),
    "tabs": CLEAN.replace(",", "\t"),
    "capitals": CLEAN.upper().replace("GRÖSSE", "Größe"),
    "a title": f"Coating trials, May; value in MPa\n\n{GERMAN}",
    "Excel's hint": f"sep=;\r\n{GERMAN}".replace("\n", "\r\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "more columns": "".join(f'7,{line},"a, b"\n' for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "apostrophes": CLEAN.replace(",-none", ",'-none"),
    "units in the header": CLEAN.replace("größe,coats,primer,value", "Größe (µm),coats / 1,primer,value [%]"),
    "a row of units": CLEAN.replace("value\n", "value\nµm,-,,1/s\n"),
    "aligned with spaces": "May\n# " + CLEAN.replace(",", "    ").replace("größe", "größe (in µm)"),
    "single spaces": CLEAN.replace(",", " ").replace("value", "value [%]"),
    "Markdown": CLEAN.replace(",", " | ").replace("value\n", "value\n---|---|---|---\n"),
    "two files joined": CLEAN.replace("\n1500", "\ngröße,coats,primer,value\n1500"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_reads_as_a_clean_one(saved, form, encoding):
    assert add(taken := campaign(), saved(FORMS[form], encoding)) == ""
    assert held(taken) == EXPECTED and taken.remaining == 20


def test_a_workbook_is_searched_for_its_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    page = book.create_sheet("May")
    for row in [["Trials"], [], [None, *VARIABLES, "Value"], *([None, *x, y] for x, y in EXPECTED)]:
        page.append(row)
    book.save(tmp_path / "trials.xlsx")
    assert held(campaign(data=tmp_path / "trials.xlsx")) == EXPECTED
    book.copy_worksheet(page)
    book.save(tmp_path / "trials.xlsx")
    with pytest.raises(UsageError, match="several worksheets: May and May Copy"):
        campaign(data=tmp_path / "trials.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,value\n1,"1,234"\n', "row 2: '1,234' for value may mean 1.234 or 1234"),
        ('a,value\n1.5,"1,234"\n', "may mean"),
        ("a;value\n1,5;1.234\n", "may mean"),
        ("a;value\n1;1.234\n", "may mean"),
        ("a,value\n1,2\n1,61,2\n", "row 3 has 3 cells.*decimal comma"),
        ("a,value,note\n1,2,\n1,61,2,\n", "row 3 has 4 cells"),
        ("a,value\n1,61%\n", "row 2: '61%' for value is not a number"),
        ("a,value\ninf,1\n", "a must be a finite number"),
        ("a,value,value\n1,2,3\n", "2 columns 'value'"),
        ("b,value\n1,2\n", "no column 'a'. Its header is: b, value"),
        ("a,gain,power\n1,2,3\n", "Name the column of results 'value'"),
        ('a,value,note\n1,2,"5 inch\n2,3,\n', "row 2 is not valid CSV"),
        ("a,gain,power\n1,61%,3\n", "could be in 'gain' and 'power'"),
        ("a,order,gain\n1,1,\n", "could be in 'order' and 'gain'"),
        ("a (cm),a (in),value\n1,2,3\n", r"2 columns 'a': 'a \(cm\)' and 'a \(in\)'"),
        ("a   b   value\n1   2   3\n1       3\n", "aligned with spaces, and row 3 has 2 cells"),
        ("a,value\n1,ask Ann\n", "Leave a result empty if the row has not been run"),
        ("", "is empty"),
        ("PK\x03\x04", "Save it as xlsx or CSV"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(UsageError, match=message):
        campaign({"a": (0, 9)}, data=saved(text))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,value\n1,1.234\n", [1.234]),
        ("a;value\n1,5;1,234\n", [1.234]),
        ('a,value\n1,"1,234"\n2,"2,000.5"\n', [1234, 2000.5]),
        ('a,value\n1.5,"61,2"\n2,\u22123E-2\n', [61.2, -0.03]),
    ],
)
def test_other_cells_settle_what_a_mark_means(saved, text, values):
    assert campaign({"a": (0, 9)}, data=saved(text)).result().ys.tolist() == values


def test_rows_that_do_not_fit_are_named_and_cost_nothing(saved, tmp_path):
    rows = [f"{at / 10},{at}" for at in range(10)]
    data, calls = saved("\n".join(["a,value", *rows, "7,-100", "0.55,"])), []

    def f(a):
        calls.append(a)
        return a + 1

    for checks in range(2):
        with pytest.warns(UserWarning) as caught:
            result = lowbudget.minimize(
                f, variables={"a": (0, 1)}, budget=10, data=data, journal=tmp_path / "j", optimizer="random"
            )
        said = " ".join(str(each.message) for each in caught)
        assert "(row 12 with a=7)" in said and "1 row left out for a gap in 'value' (row 13)" in said
        assert (len(calls), result.params, len(result.ys)) == (10 + checks, {"a": 0.0}, 21) and 7 in result.xs


@pytest.mark.parametrize("word", ["PENDING", "todo", "To do", "n/a", "TBD", "not run yet", "..."])
def test_rows_that_have_not_been_run_stay_to_be_asked(saved, word):
    rows = [f"{a},{b},{a if b == 1 else word}" for b in range(1, 5) for a in range(1, 4)]
    said = add(taken := campaign({"a": Int(1, 3), "b": Int(1, 4)}), saved("\n".join(["a,b,value", *rows])))
    assert "9 rows left out" in said and len(taken.ask(9)) == 9


def test_a_workbooks_percentage_under_a_percent_sign_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "value [%]"], [1, 0.61]):
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "trials.xlsx")
    with pytest.raises(UsageError, match=r"row 2: .* may mean 0\.61 or 61"):
        campaign({"a": (0, 9)}, data=tmp_path / "trials.xlsx")


def test_a_row_given_twice_counts_once_unless_the_problem_is_noisy(saved):
    table = saved("a,value\n1,5\n1,5\n1,6\n2,failed\n")
    said = add(exact := campaign({"a": (0, 9)}), table)
    assert "given twice (row 3)" in said and "(row 4 at that of id 1)" in said
    noisy = campaign({"a": (0, 9)}, noisy=True)
    assert add(noisy, table) == ""
    for each, count in ((exact, 3), (noisy, 4)):
        add(each, table)
        assert len(each._engine.history) == count and each._engine.history.told[-1].state == "failed"
    assert "3 rows already in the campaign" in add(noisy, saved("a,value\n1,5\n1,5\n1,6\n1,5\n"))
    assert len(noisy._engine.history) == 5


@pytest.mark.parametrize("form", ["%.17g", "%.15g", "%.9g", "%.4g", "%.2f", "%.5f", "%.2E"])
@pytest.mark.parametrize("noisy", [False, True])
def test_a_campaigns_own_evaluations_are_known_after_rounding(tmp_path, form, noisy):
    own = campaign({"a": Float(1e-4, 1, log=True), "b": (-500, 500), "c": Choice("x", None)}, noisy=noisy)
    for trial in own.ask(15):
        own.tell(trial, None if trial.id == 4 else trial.params["a"] * trial.params["b"])
    own.result().evaluations.to_csv(tmp_path / "own.csv", float_format=form)
    add(own, tmp_path / "own.csv")
    assert len(own._engine.history) == 15


def test_a_nearby_experiment_is_not_taken_for_a_rounded_one():
    near = campaign({"a": (0, 99)}, data=[{"a": 20.3, "value": 5.2}, {"a": 1.2345, "value": 1.2345}])
    add(near, [{"a": 20, "value": 5}])
    add(near, [{"a": 1.234, "value": 1.236}])
    assert len(near._engine.history) == 4


def test_a_new_constraint_finds_its_output_in_the_same_table(saved, tmp_path):
    keywords = {"data": saved("a,gain,power\n1,1,9\n2,2,1\n"), "journal": tmp_path / "j", "objective": "gain"}
    assert campaign({"a": (0, 9)}, **keywords).result().params == {"a": 1}
    result = campaign({"a": (0, 9)}, constraints=["power <= 5"], **keywords).result()
    assert (result.params, result.ys.tolist()) == ({"a": 2}, [1, 2])


def test_the_one_other_column_of_numbers_is_the_value(saved):
    said = add(taken := campaign({"T": (0, 9), "t": (0, 9)}), saved("run,t,T,loss,who\n1,2,3,4,me\n"))
    assert "'loss' is taken as the value" in said and held(taken) == [([3, 2], 4)]


def test_optunas_table_is_read_with_its_states(tmp_path):
    optuna = pytest.importorskip("optuna")
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    for state in ["COMPLETE", "FAIL", "PRUNED", "RUNNING", "COMPLETE", "COMPLETE"]:
        trial = study.ask()
        value = trial.suggest_float("value", 0, 1) + trial.suggest_int("n", 1, 3)
        trial.suggest_categorical("state", [None, True, "b"])
        trial.report(-9, 0)
        if state != "RUNNING":
            study.tell(trial, value if state == "COMPLETE" else None, optuna.trial.TrialState[state])
    study.trials_dataframe().to_csv(tmp_path / "optuna.csv")
    for table in (
        study.trials_dataframe(),
        study.trials_dataframe(multi_index=True),
        tmp_path / "optuna.csv",
    ):
        taken = campaign({"value": (0, 1), "n": Int(1, 3), "state": Choice(None, True, "b")})
        said, result = add(taken, table), taken.result()
        assert "pruned" in said and "as running" in said
        assert (result.params, result.fun) == (study.best_params, study.best_value)
        assert np.isnan(result.ys).tolist() == [False, True, False, False]


def test_our_own_tables_and_journals_are_read(said, tmp_path):
    source = "def f(a, flag):\n    return {'gain': 1 / (a > 0.2) * a, 'power': -a, 'note': 'ok'}"
    write(tmp_path, "own_tables.py", source)
    said(
        "problem=function problem.target=own_tables.py:f problem.objective=gain optimizer=random budget=12 "
        "wandb=off \"problem.variables={a:[0,1],flag:choice('-O2','=1+1',3)}\""
    )
    said("export out=runs.csv")
    run = lowbudget.load().iloc[0]
    trace = lowbudget.trace(run.run_id)
    trace.to_csv("trace.csv")
    (tmp_path / "guarded.csv").write_bytes(as_csv(trace))
    shutil.copy(next((tmp_path / "outputs/journals").iterdir()), "journal.csv")
    for table in (trace, "trace.csv", "guarded.csv", "journal.csv", "runs.csv", lowbudget.load()):
        taken = campaign({"a": (0, 1), "flag": Choice("-O2", "=1+1", 3)}, objective="gain")
        assert add(taken, table) == ""
        result = taken.result()
        assert (result.x.tolist(), result.fun, result.outputs) == (run.x, run.best, run.outputs)
        assert len(result.ys) == 1 or np.array_equal(result.ys, trace.value, equal_nan=True)
    assert trace.failed.any()


def test_points_without_names_are_read_from_their_list(said, tmp_path):
    said("optimizer=random problem=bbob/f1,bbob/f2 problem.dim=2 budget=5 wandb=off workers=1")
    said("export out=both.csv")
    said("export out=one.parquet problem=bbob/f1")
    run, keywords = lowbudget.load().iloc[0], {"bounds": [(-5, 5)] * 2, "optimizer": "random"}
    lowbudget.trace(run.run_id).to_csv("trace.csv")
    for table in ("one.parquet", "trace.csv"):
        assert Campaign(**keywords, data=table).result().x.tolist() == run.x
    with pytest.raises(UsageError, match="several problems: bbob/f1 and bbob/f2"):
        Campaign(**keywords, data="both.csv")


def test_the_command_line_pays_once_and_names_the_rows(said, tmp_path):
    write(tmp_path, "pays_once.py", "def f(a):\n    return a + 1")
    write(tmp_path, "old.csv", "a;value\n0,5;1,5\n7;-100\n0,25;\n")
    call = (
        "problem=function problem.target=pays_once.py:f problem.variables={a:[0,1]} problem.data=old.csv "
        "optimizer=random budget=10 wandb=off"
    )
    first, second = said(call), said(call)
    assert "adds 2 evaluations" in first and "row 3 with a=7" in first and "(row 4)" in first
    assert "already stored" in second
    assert lowbudget.load()[["evaluations", "inherited"]].to_numpy().tolist() == [[12, 2]]


def test_too_many_rows_are_refused(saved):
    with pytest.raises(UsageError, match="limit of 100,000 rows"):
        campaign({"a": (0, 9)}, data=saved("a,value\n" + "1,2\n" * (MAX_ROWS + 1)))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(allow_nan=False)), min_size=1, max_size=8))
def test_any_numbers_come_through_exactly_and_only_once(tmp_path_factory, rows):
    path, table = tmp_path_factory.mktemp("table") / "t.csv", pd.DataFrame(rows, columns=["a", "value"])
    table.to_csv(path)
    taken = campaign({"a": (-5, 5)}, noisy=True)
    for source in (path, table, path):
        add(taken, source)
        assert held(taken) == [([a], value) for a, value in rows]


def test_a_constraint_may_mix_an_output_with_a_variable_that_has_no_name():
    keys = {"objective": "drag", "constraints": ["lift + x1 >= 1"], "optimizer": "random"}
    assert Campaign(dim=1, data=[{"x1": 0.5, "drag": 3, "lift": 2}], **keys).result().fun == 3


@pytest.mark.parametrize(
    "goal",
    [{"objective": {"cost": "min", "load": "max"}}, {"objective": "cost", "constraints": ["load > 1"]}],
)
def test_a_replicate_that_differs_only_in_another_output_is_a_new_evaluation(goal):
    own = campaign({"a": (0, 1)}, noisy=True, **goal)
    first, second = ({"a": 0.5, "cost": 5, "load": load} for load in (0.71234567, 0.78))
    assert not add(own, [first]) and not add(own, [second])
    assert "2 rows already in" in add(own, [second, first | {"load": 0.7123}])
    assert own.result().evaluations["y.load"].tolist() == [0.71234567, 0.78]


def test_a_timed_journal_that_is_given_again_adds_nothing(tmp_path):
    lowbudget.minimize(sum, [(0, 1)], objective="seconds", budget=3, journal=tmp_path / "j")
    own = Campaign([(0, 1)], objective="seconds", data=tmp_path / "j")
    assert "3 trials already in" in add(own, tmp_path / "j") and len(held(own)) == 3


def test_timings_of_one_point_are_replicates(tmp_path):
    lowbudget.minimize(
        sum, [(0, 1)], objective="seconds", budget=3, optimizer="centre", journal=tmp_path / "j"
    )
    own = Campaign([(0, 1)], objective="seconds", data=tmp_path / "j")
    assert [values for values, _ in held(own)] == [[0.5]] * 3


def test_the_output_of_a_constraint_is_not_taken_for_the_objective():
    own = campaign({"a": (0, 1)}, constraints=["power <= 5"])
    with pytest.raises(UsageError, match=r"Set objective to the column .*: gain, power"):
        own.add([{"a": 0.5, "gain": 5, "power": 1}])
    own.add([{"a": 0.5, "power": 1}])
    assert not add(own, own.result().evaluations) and own.result().fun == 1


@pytest.mark.parametrize("report", [0.5, {"loss": 0.5}])
def test_a_sheet_does_not_make_a_result_of_a_stopped_trials_last_report(report):
    own = campaign({"a": (0, 1)}, objective="loss", constraints=["size < 9"], steps=9)
    history = own._engine.history
    own._engine.record(history[own.ask().id], stopped_at(2, report))

    def told(correct=False, **cells):
        return worksheet.news_in(sheets.from_frame([{"id": 1} | cells]), history, None, correct).trials

    assert not told(loss=0.5, size=3) and not told(True, size=3, a=0.123)
    with pytest.raises(UsageError, match="was stopped early"):
        told(loss=0.4, size=3)
    assert told(True, loss=0.4, size=3)[0].outputs == {"loss": 0.4, "size": 3}


def test_an_empty_cell_is_not_guessed_where_none_and_empty_text_are_choices(saved):
    own = campaign({"flag": Choice(None, "", "-f"), "a": (0, 1)})
    with pytest.raises(UsageError, match="may be the choice None or ''"):
        own.add(saved("flag,a,value\n,0.5,1\n"))
    own.add(saved("flag,a,value\n',0.5,1\nNone,0.5,2\n"))
    assert held(own) == [(["", 0.5], 1), ([None, 0.5], 2)]
