"""`lowbudget ask` and `lowbudget tell`."""

import csv
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import lowbudget
from lowbudget.main import main
from tests.sweeping import snapshot, start, write

COATING = "ask problem=manual problem.name=coating problem.variables={minutes:[5,60],primer:choice(a,b)}"
QUICK = f"{COATING} optimizer=random budget=6"
OUTPUTS = f"{QUICK} problem.objective=gain problem.maximize=true problem.constraints=[power<=5]"


def rows(name="round.csv"):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines()))


def fill(*changes, name="round.csv", **dialect):
    """Each change goes to one row, and any beyond them make new rows."""
    old = rows(name)
    new = [row | change for row, change in zip(old + [{}] * 9, [*changes, *[{}] * len(old)], strict=False)]
    pd.DataFrame([row for row in new if row], dtype=object).to_csv(name, index=False, **dialect)


def told():
    (run_id,) = lowbudget.load().run_id
    return lowbudget.trace(run_id)


def test_points_asked_one_by_one_differ_and_get_their_own_values(said):
    said(f"{COATING} budget=4")
    for _ in range(4):
        said("ask n=1")
    assert "No new point. The budget is spent." in said("ask n=1 out=round.csv")
    asked = [(float(row["minutes"]), row["primer"]) for row in rows()]
    assert len({(round(minutes), primer) for minutes, primer in asked}) == len(asked) == 4
    for number in (4, 3, 2, 1):
        said(f"tell id={number} value={number}0")
    assert list(map(tuple, told().x)) == asked and told().value.tolist() == [10, 20, 30, 40]


def test_commands_at_the_same_time_hand_out_no_more_than_the_budget(said, tmp_path):
    said(QUICK)
    assert [each.wait() for each in [start(tmp_path, "ask", "n=4") for _ in range(2)]] == [0, 0]
    said("ask out=round.csv")
    assert len({row["minutes"] for row in rows()}) == len(rows()) == 6


def test_a_sheet_has_values_blanks_failures_edits_and_rows_of_ones_own(said):
    said(f"{QUICK} n=4 out=round.csv")
    rounded, asked = f"{float(rows()[0]['minutes']):.9g}", float(rows()[0]["minutes"])
    own = {"minutes": 7, "primer": "B", "value": 9}
    fill(
        {"value": "61,2", "minutes": rounded},
        {},
        {"value": "Failed"},
        {"value": 3, "minutes": 25},
        own,
        sep=";",
    )
    shown = said("tell file=round.csv")
    assert "Trial 4 is recorded as it was run, with minutes=25 in place" in shown and "Trial 1" not in shown
    assert "3 of 6 evaluations told, 1 more from earlier data, 1 pending (id 2)" in shown
    first = told()
    assert first.value.fillna(-1).tolist() == [61.2, -1, 3, 9]
    assert first["x.minutes"][[0, 2, 3]].tolist() == [asked, 25, 7]
    assert "Told 0 results; 4 had been told before" in said("tell file=round.csv")
    pd.testing.assert_frame_equal(told(), first)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"value": "6l.2"}, "row 3: '6l.2' for value is not a number"),
        ({"value": "1,234"}, "may mean 1.234 or 1234"),
        ({"value": 2, "id": 9}, "no trial has the id 9"),
        ({"value": 2, "id": 1}, "the id 1 is also in row 2"),
        ({"value": 2, "id": "", "minutes": ""}, "no id and no minutes"),
        ({"value": 2, "minutes": "long"}, "'long' for minutes"),
    ],
)
def test_a_sheet_is_told_whole_or_not_at_all(said, tmp_path, change, message):
    said(f"{QUICK} n=2 out=round.csv")
    fill({"value": 1}, change)
    before = snapshot(tmp_path)
    assert message in said("tell file=round.csv", 2)
    assert "left as it is" in said("ask n=1 out=round.csv", 2) and snapshot(tmp_path) == before


def test_a_replicate_that_is_added_later_counts_once_even_if_it_is_equal(said):
    said(f"{QUICK} problem.noisy=true n=1 out=round.csv")
    fill({"value": 1})
    said("tell file=round.csv")
    fill({}, rows()[0] | {"id": ""})
    assert "as id 2" in said("tell file=round.csv")
    said("tell file=round.csv")
    assert told().value.tolist() == [1, 1]


def unmark(name="round.csv"):
    pd.DataFrame(rows(name)).drop(columns="lowbudget_campaign").to_csv(name, index=False)


@pytest.mark.parametrize("other", ["problem.name=glue", "seed=1", "store=other"])
def test_another_campaigns_sheet_is_refused_even_with_the_same_points(said, tmp_path, other):
    said(f"{QUICK} n=2 out=round.csv")
    said(f"{QUICK.replace(' problem.name=coating', '') if 'name' in other else QUICK} n=2 {other}")
    fill({"value": 1}, {"value": 2, "minutes": 25})
    before = snapshot(tmp_path)
    assert "another campaign, 'coating #" in said(f"tell file=round.csv {other}", 2)
    assert snapshot(tmp_path) == before
    assert "Told 2 results" in said("tell file=round.csv problem.name=coating seed=0")


@pytest.mark.parametrize("minutes", ["[5,60]", "int(5,60)"])
def test_a_sheet_without_marks_is_known_by_its_points(said, minutes):
    for seed in (1, 0):
        said(f"{QUICK.replace('[5,60]', minutes)} seed={seed} n=6 out={seed}.csv")
        unmark(f"{seed}.csv")
        rounded = [{"value": 1, "minutes": round(float(row["minutes"]))} for row in rows(f"{seed}.csv")]
        fill({"value": 1, "minutes": 59, "primer": "b"}, *rounded[1 : 6 - 5 * seed], name=f"{seed}.csv")
    assert "Is it another campaign's?" in said("tell file=1.csv seed=0", 2)
    assert "Told 6 results" in said("tell file=0.csv seed=0")


def test_a_marked_sheet_may_be_edited_throughout_and_the_store_may_move(said):
    said(f"{QUICK} n=4 out=round.csv")
    fill(*({"value": 1, "minutes": 5 + at / 7} for at in range(4)))
    Path("outputs").rename("moved")
    assert said("tell file=round.csv store=moved").count("recorded as it was run") == 4


def test_a_note_typed_over_the_mark_is_no_other_campaign(said):
    said(f"{QUICK} n=2 out=round.csv")
    fill({"value": 1, "lowbudget_campaign": "smelt odd"}, {"value": 2})
    assert "Told 2 results" in said("tell file=round.csv")
    assert "does not keep: the notes" in said("ask n=1 out=round.csv", 2)


def test_summaries_notes_and_rows_to_do_are_not_told(said):
    said(f"{QUICK} n=3 out=round.csv")
    mean = {"minutes": 20, "primer": "a", "value": 1.5, "note": "Mean"}
    fill({"value": 1}, {"value": 2}, {"value": "todo"}, mean, {"id": "Oven 2"}, {"id": "Total", "value": 3})
    shown = said("tell file=round.csv")
    assert told().value.tolist() == [1, 2] and "1 pending" in shown and shown.count("no experiment") == 3


def test_rows_sorted_without_their_ids_are_noticed(said):
    said(f"{QUICK} n=2 out=round.csv")
    fill({"id": 2, "value": 1}, {"id": 1, "value": 2})
    assert "gives trial 2 the settings of trial 1" in said("tell file=round.csv", 2)


@pytest.mark.parametrize(
    "typed", [{"gain": 1, "power": 2}, {"gain": 1}, {"minutes": 6}, {"note": "smelt odd"}, {"gain": "failed"}]
)
def test_nothing_typed_is_overwritten(said, tmp_path, typed):
    said(f"{OUTPUTS} n=2 out=round.csv")
    fill(typed)
    before = snapshot(tmp_path)
    assert "another file with out=" in said("ask n=1 out=round.csv", 2) and snapshot(tmp_path) == before


def test_a_told_sheet_is_replaced_and_its_blank_rows_stay(said):
    said(f"{QUICK} n=2 out=round.csv")
    said("ask n=1")
    fill({"value": 1})
    said("tell file=round.csv")
    said("ask n=2 out=round.csv")
    assert [row["id"] for row in rows()] == ["2", "4", "5"]


def test_a_value_is_replaced_only_with_correct(said):
    said(f"{OUTPUTS} n=3")
    said("tell id=1 gain=31 power=4.2 colour=blue")
    said("tell id=2 gain=99 power=6")
    assert "was told as gain=31.0, power=4.2" in said("tell id=1 gain=13 power=4.2", 2)
    assert "Best value so far: 13.0" in said("tell id=1 gain=13 correct=true")
    assert "add correct=true" in said("tell id=1 value=failed", 2)
    assert "needs its result: gain=... power=..." in said("tell id=3 gain=1", 2)
    assert "Did you mean 'power'" in said("tell id=3 gain=1 powr=2", 2)
    said("tell id=1 minutes=20 correct=true")
    run = lowbudget.load().iloc[0]
    assert (run["x.minutes"], run.outputs) == (20, {"gain": 13, "power": 4.2, "colour": "blue"})
    assert "Best value so far: 13.0" in said("status")


def test_a_dropped_trial_gives_its_budget_back(said):
    said(f"{QUICK} n=6")
    said("tell id=1 value=1")
    assert "1 is none" in said("tell id=2,1 drop=true", 2)
    said("tell id=2,3 drop=true")
    assert "Only 2 new points" in said("ask n=3")
    assert "was dropped" in said("tell id=2 value=0", 2)
    said("tell id=2 value=0 correct=true")
    assert told().value.tolist() == [1, 0]


def test_settings_change_on_a_later_ask_and_the_results_stay(said, tmp_path):
    said(f"{QUICK} n=6 problem.maximize=true")
    said("tell id=1 value=9 minutes=50")
    said("tell id=2 value=5 minutes=10")
    write(tmp_path, "old.csv", "minutes,primer,value\n12,a,6\n")
    shown = said("ask budget=8 problem.variables={minutes:[5,20],primer:choice(a,b)} problem.data=old.csv")
    assert "adds 1 evaluation" in shown and "never recommended: id 1" in shown
    (tmp_path / "old.csv").unlink()
    said("ask n=5 budget=9 out=round.csv")
    assert [float(row["minutes"]) <= 20 for row in rows()] == [True] * 3
    said("export out=runs.csv")
    assert pd.read_csv("runs.csv")[["best", "budget", "inherited"]].to_numpy().tolist() == [[6, 9, 1]]


def test_other_variables_need_force_and_old_sheets_do_not_fit_then(said, tmp_path):
    said(f"{QUICK} n=2 out=round.csv")
    said("tell id=1 value=1")
    before = snapshot(tmp_path)
    assert "force=true" in said("ask problem.variables={minutes:[5,60]}", 2) and snapshot(tmp_path) == before
    shown = said("ask problem.variables={minutes:[5,60]} force=true n=1")
    assert ".old" in shown and "gives up 1 pending trial" in shown
    fill({"value": 1})
    assert "no trial has the id 1" in said("tell file=round.csv", 2)
    said("tell id=3 value=2")
    assert sorted(lowbudget.load().best) == [1, 2]


def test_a_name_picks_one_of_several_campaigns(said):
    assert "no campaign to evaluate by hand" in said("tell id=1 value=1", 2)
    said(f"{QUICK} n=1")
    assert "value=... problem.name=glue" in said(f"{QUICK.replace('coating', 'glue')} n=1")
    for call in ("tell id=1 value=1", "ask", "ask budget=9", "ask problem.name=gleu"):
        assert "problem.name=coating; or problem.name=glue" in said(call, 2)
    said("tell id=1 value=1 problem.name=glue")
    shown = said("ask problem.name=glue seed=1")
    said(f"ask problem.name=glue seed=1 {next(w for w in shown.split() if w.startswith('problem.data='))}")
    runs = lowbudget.load()[["problem", "optimizer", "seed", "best"]]
    assert runs.to_numpy().tolist() == [["glue", "random", 0, 1], ["glue", "random", 1, 1]]


def test_a_problems_file_is_remembered(said, tmp_path):
    text = "defaults: [manual]\nname: glue\nvariables:\n  grams: int(1,{})\n"
    write(tmp_path, "conf/problem/glue.yaml", text.format(2))
    assert "Only 2 new points" in said("ask --config-dir conf problem=glue optimizer=random n=3")
    write(tmp_path, "conf/problem/glue.yaml", text.format(3))
    assert "3 pending" in said("ask problem=glue n=3")


@pytest.mark.parametrize("name", ["round.csv", "round.xlsx"])
def test_text_stays_text_in_a_spreadsheet(said, name):
    choices = ["=1+1", "007", "1-2", "größe", "a, b", None, True, 7]
    variables = "{id:choice('=1+1','007','1-2',größe,'a, b',null,true,7),value:int(1,1)}"
    said(
        ["ask", "problem=manual", f"problem.variables={variables}", "optimizer=random", "n=8", f"out={name}"]
    )
    if name.endswith("csv"):
        assert {"'=1+1", "'007", "'1-2", "größe"} < {row["x.id"] for row in rows()}
        fill(*[{"value": 1}] * 8)
    else:
        book = openpyxl.load_workbook(name)
        assert {cell.data_type for cell in book.active["B"]} == {"s", "b", "n"}
        for cell in book.active["D"][1:]:
            cell.value = 1
        book.save(name)
    assert "as it was run" not in said(f"tell file={name}")
    assert sorted(map(repr, told()["x.id"])) == sorted(map(repr, choices))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("problem=manual", "lowbudget ask"),
        (QUICK.removeprefix("ask "), "with `lowbudget ask`"),
        ("ask problem=bbob/f1", "ask is for problem=manual"),
        (f"{QUICK} seed=0,1", "one campaign"),
        (f"{QUICK} workers=2", "Unknown key 'workers'"),
        (f"{QUICK} n=0", "n must be at least 1"),
        (f"{QUICK} out=notes.docx", "must name a .csv"),
        (f"{QUICK} problem.constraints=[power<=5]", "problem.objective"),
        (f"{QUICK} problem.data=absent.csv", "Cannot read absent.csv"),
        (f"{COATING} optimizer=bobyqa n=2", "one point at a time"),
        ("tell value=1", "id=3 value=61.2"),
        ("tell id=1 value=1 drop=true", "does not go with drop=true"),
    ],
)
def test_a_wrong_call_is_refused_and_starts_nothing(said, tmp_path, call, message):
    assert message in said(call, 2) and not snapshot(tmp_path)


def test_asking_again_and_telling_import_neither_hydra_nor_pandas(said):
    said(f"{QUICK} n=1 out=round.csv")
    fill({"value": 1})
    code = (
        "import sys; from lowbudget.main import main\n"
        "assert main(['tell', 'file=round.csv']) == main(['ask', 'n=2', 'out=round.csv']) == 0\n"
        "assert not {'hydra', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_sheet_is_empty_where_a_variable_is_off_and_can_turn_one_on(said):
    variables = "{coat:choice(one,two),dry:float(5,60,when={coat:two}),net:choice([1],[1,2])}"
    said(f"ask problem=manual problem.variables={variables} budget=6 n=4 out=round.csv")
    asked = rows()
    assert all((row["coat"] == "two") == bool(row["dry"]) and row["net"] in ("[1]", "[1,2]") for row in asked)
    first = next(at for at, row in enumerate(asked) if not row["dry"])
    fill(*({"value": 1} | ({"coat": "two"} if at == first else {}) for at in range(4)))
    assert "it needs a setting of dry" in said("tell file=round.csv", 2)
    fill(*({"value": 0, "dry": 7} if at == first else {} for at in range(4)))
    assert "with coat=two, dry=7 in place of coat=one" in said("tell file=round.csv")
    assert "Best point so far: coat=two, dry=7.0, net=[1" in said("status")
    said("tell file=round.csv")
    assert len(told()) == 4


def test_a_mixture_keeps_its_sum_in_a_sheet_and_after_a_spreadsheets_rounding(said):
    variables = ",".join(f"{name}:[0,1]" for name in "abc")
    shown = said(
        f"ask problem=manual problem.variables={{{variables}}} problem.constraints=a+b+c==1 n=4 out=round.csv"
    )
    printed = [
        line.split()[1:] for line in shown.splitlines() if line.split()[:1] in (["1"], ["2"], ["3"], ["4"])
    ]
    assert [
        sum(map(Decimal, row)) for row in printed + [[row[name] for name in "abc"] for row in rows()]
    ] == [1] * 8
    fill(*({name: f"{float(row[name]):.3f}" for name in "abc"} | {"value": 1} for row in rows()))
    said("tell file=round.csv")
    said("tell file=round.csv")
    assert told().feasible.tolist() == [True] * 4


def test_steps_are_told_one_by_one_and_a_stopped_trial_pays_only_for_its_own(said):
    Path("rule.py").write_text(
        "import lowbudget\n"
        "@lowbudget.handles('stopping', should_stop=lambda view, trial, step: trial.reports[step] > 5)\n"
        "def search(objective, rng):\n"
        "    while objective.remaining:\n"
        "        objective(rng.uniform(objective.lower, objective.upper))\n"
    )
    said(f"{COATING} optimizer=custom optimizer.target=rule.py:search problem.steps=4 budget=3 n=1")
    assert said("tell id=1 value=3 progress=true").startswith("Go on. Trial 1 is at step 1 of 4.")
    assert said("tell id=1 value=9 progress=true").startswith("Stop.")
    said("ask n=1")
    said("tell id=2 value=2 progress=true")
    said("tell id=2 value=1.5")
    assert told()[["state", "steps", "spent"]].to_numpy().tolist() == [["stopped", 2, 0.5], ["done", 1, 0.75]]
    assert lowbudget.load().best[0] == 1.5


@pytest.mark.parametrize(
    ("steps", "words", "message"),
    [
        ("null", "id=1 value=1", "needs the number of steps"),
        (3, "id=2 value=1", "Only a pending trial"),
        (3, "id=1 value=failed", "without progress=true"),
        (3, "id=1 value=1 minutes=5.5", "without progress=true"),
        (3, "id=1 drop=true", "takes only one pending trial"),
    ],
)
def test_a_step_that_cannot_be_taken_is_refused(said, capsys, steps, words, message):
    said(f"{QUICK} problem.steps={steps} n=2")
    said("tell id=2 value=1")
    assert main(["tell", "progress=true", *words.split()]) == 2 and message in capsys.readouterr().err


def test_an_output_that_is_named_like_a_switch_is_not_taken_for_it(said):
    hint = said("ask problem=manual problem.variables={a:[0,1]} problem.objective=drop optimizer=random n=1")
    assert "y.drop=" in said("tell id=1 drop=1", status=2)
    assert "tell id=1 y.drop=..." in hint
    assert "Best value so far: 1.0" in said("tell id=1 y.drop=1")
