"""A row that sums others up is never an evaluation, and a run with a note is never lost."""

import io

import pandas as pd
import pytest

from lowbudget import Choice, UsageError
from tests.tables.test_earlier_data import add, campaign, held

VARIABLES = {"a": (0, 99)}
RUNS = "run,a,value,note\n1,10,5,\n2,20,9,\n3,60,7,\n"
EXPECTED = [([10], 5), ([20], 9), ([60], 7)]


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


@pytest.mark.parametrize("form", ["{},26.5,2,", ",26.5,2,{}", "4,26.5,2,{}", ",{},2,", "{},,#DIV/0!,"])
@pytest.mark.parametrize(
    "label",
    ["Total", "TOTAL:", "Mean (n=3)", "Std dev", "Std. Dev.", "STDEV.S", "Average of all runs", "Summe"],
)
def test_a_labelled_summary_is_left_out_and_named(label, form):
    said = add(taken := campaign(VARIABLES), table(RUNS + form.format(label)))
    assert held(taken) == EXPECTED and "left out as a summary (row 3)" in said


def test_the_label_may_be_in_the_index_or_among_the_choices():
    runs = table(RUNS)[["a", "value"]].astype(float)
    said = add(taken := campaign(VARIABLES), pd.concat([runs, runs.describe()]))
    assert held(taken) == EXPECTED and "8 rows left out as a summary" in said
    said = add(taken := campaign({"b": Choice("x", "y")}), table("b,value\nx,1\ny,2\nTotal,3"))
    assert len(held(taken)) == 2 and "summary" in said


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (",30,7,Mean\n4,5,6,", "row 3 is labelled 'Mean'"),
        ("Średnia,30,7,", "row 3 holds the mean"),
        (",90,21,", "row 3 holds the sum"),
        ("4,26.46,2,", "row 3 holds the standard deviation"),
    ],
)
def test_a_row_that_may_be_either_is_named_as_the_cause(rows, message):
    with pytest.raises(UsageError, match=message):
        campaign(VARIABLES, data=table(RUNS + rows))


@pytest.mark.parametrize(
    "row", ["4,35,1,best", "4,35,1,total mess", "4,35,1,mean of two", "4,30,7,", "4b,35,1,"]
)
def test_a_run_with_a_note_is_an_evaluation(row):
    assert add(taken := campaign(VARIABLES), table(RUNS + row)) == "" and len(held(taken)) == 4


@pytest.mark.parametrize(
    ("more", "rows"),
    [
        ({"pool": Choice("mean", "none")}, "a,pool,value\n1,none,1\n2,mean,2"),
        ({}, "a,pool,value\n1,sum,1\n2,mean,2"),
        ({}, "a,pool,value,State\n1,none,1,finished\n2,mean,2,finished"),
    ],
)
def test_a_setting_is_no_label(more, rows):
    assert add(taken := campaign(VARIABLES | more), table(rows)) == "" and len(held(taken)) == 2
