"""What W&B is spared, pages and exports are spared too. All secrets here are made up."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lowbudget
from lowbudget.store.privacy import Names, public_text, public_value
from lowbudget.store.runs import Contents
from tests.leaks import holding
from tests.sweeping import write

KEY = "0123456789abcdef" * 2
PROGRAM = f"""
    #!/bin/sh
    case $1 in 0.[0-2]*) echo "login failed for /srv/goldfinch/db, password=hunter2" >&2; exit 1;; esac
    echo "db_password = hunter2"; echo "log = /srv/goldfinch/run.log"; echo "licence = {KEY}"
    echo "state = not converged"; echo "loss = $1"
"""
METHOD = """
    def search(objective, rng, token):
        while objective.remaining:
            objective(rng.uniform(objective.lower, objective.upper))
"""


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("no /home/Jane Doe/sim/a.msh here", "no …/a.msh here"),
        (r"cannot open C:\Users\me\a.msh", "cannot open …/a.msh"),
        ("File '~/lab/a.py', line 3", "File '…/a.py', line 3"),
        ("db_password = hunter2, n = 3", "db_password = (hidden), n = 3"),
        ("['sim', '--token', 'abc']", "['sim', '--token', (hidden)]"),
        ('{"apiKey": "a b"}', '{"apiKey": (hidden)}'),
        ("sim --password 4711 -v", "sim --password (hidden) -v"),
        ("bad token abc123", "bad token (hidden)"),
        ("at postgres://me:pw@db.invalid/x for me@example.invalid", "at (hidden) for (hidden)"),
        (f"bad licence {KEY}.", "bad licence (hidden)."),
        ("the token has expired; token: ${oc.env:TOKEN}", None),
        ("KeyError: 'width' at 3 m/s, in mesh/a.msh, </b> and 1 / 2", None),
        ("time_per_token = 0.000000000000000000012e5, learning_rate_of_layer_1_in_the_encoder", None),
    ],
)
def test_a_sentence_loses_its_private_words(text, shown):
    assert public_text(text) == (shown or text)


@given(
    st.lists(
        st.from_regex(r"/[a-z]{1,3}/[a-z]{1,3}/mesh", fullmatch=True), min_size=2, max_size=2, unique=True
    )
)
def test_hidden_choices_stay_distinct(paths):
    first, second = (public_value("mesh", path) for path in paths)
    assert first != second and first.startswith("…/mesh")


def test_pages_and_exports_hold_no_path_argument_or_secret(cli, tmp_path):
    program, method = write(tmp_path, "bin/sim", PROGRAM), write(tmp_path, "method.py", METHOD)
    problem = [
        "problem=command",
        f"problem.command={program} {{a}} {{mesh}} goldfinch",
        "problem.objective=loss",
    ]
    problem += ["problem.variables={a:[0,1],mesh:choice(/srv/goldfinch/1/m,/srv/goldfinch/2/m)}", "budget=10"]
    custom = ["optimizer=custom", f"optimizer.target={method}:search", "optimizer.token=goldfinch1"]
    cli(*problem, "optimizer=random", "wandb=off")
    cli(*problem, *custom, "seed=0,1", "wandb=off")
    cli("report", "out=shared/report", "figures=false")
    (journal,) = tmp_path.glob("outputs/journals/campaign*.jsonl")
    cli("report", f"journal={journal}", "out=shared/journal")
    for table, ending in (("runs", "parquet"), ("evaluations", "csv")):
        cli("export", f"table={table}", f"out=shared/{table}.{ending}")
    assert holding(tmp_path / "shared", "goldfinch", "hunter2", KEY, tmp_path.name) == []
    assert "journal/index.html" in holding(tmp_path / "shared", "login failed for …/db")
    table = pd.read_csv(tmp_path / "shared/evaluations.csv")
    assert (table["x.mesh"].nunique(), set(table["y.state"].dropna().str.strip('"'))) == (
        2,
        {"not converged"},
    )
    assert set(lowbudget.load(tmp_path / "outputs")["y.db_password"]) == {"hunter2"}  # the store is private


@pytest.mark.parametrize(
    "program", [r"C:\Users\ann\sim.exe", r'"\\lab\ann b\sim.exe"', r"/home/ann\ b/sim.exe"]
)
def test_a_commands_name_keeps_no_folder_of_any_system(program):
    shown = Names([], Contents(), [name := f"command({program} {{a}})"]).public(name)
    assert shown.startswith("command(") and "ann" not in shown
