import json
import shutil
import threading
import time

import msgspec
import pytest
from plotly import graph_objects

import lowbudget
from lowbudget.cli.commands import sync
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.store.runs import Store
from tests.sweeping import processes_in, start, until, write
from tests.tracking.recorded import SMALL, log, stored, stored_sweep
from tests.tracking.server import KEY


@pytest.fixture
def store(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Store(tmp_path / "outputs")


def synced(*keys):
    assert sync.run(["wandb.project=p", *keys]) == 0


def assert_one_whole_copy(server, store, comparisons=1):
    runs = lowbudget.load(store.root).set_index("run_id")
    assert sorted(run.config["run_id"] for run in server.of_type("run")) == sorted(runs.index)
    for copy in server.of_type("run"):
        run = runs.loc[copy.config["run_id"]]
        assert [row["evaluations"] for row in copy.history] == list(range(1, run["evaluations"] + 1))
        assert copy.exit_code == int(run["status"] != "done")
        assert copy.summary["optimizer_seconds"] == run["optimizer_seconds"]
    assert len(server.of_type("comparison")) == comparisons
    assert max(len(each.table("runs")) for each in server.of_type("comparison")) == len(runs)
    assert len(server.reports) == 1


def grids(server):
    """The Report's panels, each with the runs that its filter chooses."""
    (report,) = server.reports.values()
    for block in json.loads(report["spec"])["blocks"]:
        if block["type"] == "panel-grid":
            (runs,) = block["metadata"]["runSets"]
            choice = runs["filters"]
            while "filters" in choice:  # older releases nest it deeper
                (choice,) = choice["filters"]
            assert (choice["key"], choice["op"]) == ({"section": "run", "name": "name"}, "IN")
            for panel in block["metadata"]["panelBankSectionConfig"]["panels"]:
                yield panel, [server.runs[run_id] for run_id in choice["value"]]


def test_an_online_sweep_reaches_a_self_hosted_server_with_a_saved_login(cli, monkeypatch, server, store):
    monkeypatch.delenv("WANDB_API_KEY")
    write(store.root.parent, "HOME/.netrc", f"machine {server.url[7:]}\nlogin user\npassword {KEY}\n")
    labels = ["wandb.entity=team", "wandb.group=g", "wandb.tags=a,b"]
    done = cli(*SMALL, "seed=0,1", "wandb.project=p", *labels)
    assert done.stderr == ""
    assert f"W&B Report: {server.url}/team/p/reports/" in done.stdout
    assert_one_whole_copy(server, store)
    for run in server.runs.values():
        assert [run.fields[key] for key in ("entity", "project", "groupName", "tags")] == [
            "team",
            "p",
            "g",
            ["a", "b"],
        ]
    until(lambda: not processes_in(store.root.parent), seconds=10)


@pytest.mark.full
def test_a_launchers_tasks_never_connect(cli, server, store):
    stored_by_then = set()
    server.trouble = lambda _: stored_by_then.add(len(store.read().records))
    cli(*SMALL, "seed=range(3)", "hydra/launcher=submitit_local", "wandb.project=p", "wandb.refresh=null")
    assert stored_by_then == {3}
    assert_one_whole_copy(server, store)


def test_every_name_in_the_report_is_one_that_the_runs_log(server, store):
    stored_sweep(store.root, budgets=(6, 12))
    synced()
    kinds = set()
    for panel, runs in grids(server):
        config = panel["config"]
        kinds.add(panel["viewType"])
        for run in runs:
            match panel["viewType"]:
                case "Run History Line Plot":
                    assert {config["xAxis"], *config["metrics"]} <= run.history[-1].keys()
                    assert config["groupBy"] == "optimizer.value"
                    assert run.config["optimizer"] in ("random", "centre")
                case "Vega2":
                    (query,) = config["userQuery"]["queryFields"]
                    (key,) = (field["args"][0]["value"] for field in query["fields"] if field.get("args"))
                    assert set(config["fieldSettings"].values()) <= run.table(key)[0].keys()
                    own = run.config["_wandb"]["visualize"][key.removesuffix("_table")]["panel_config"]
                    assert own["panelDefId"] == config["panelDefId"]
                case "Media Browser":
                    (key,) = config["mediaKeys"]
                    assert run.summary[key]["_type"] == "plotly-file"
                    assert graph_objects.Figure(run.media(key)).data
                case _:
                    assert run.table(config["panel2Config"]["exp"]["fromOp"]["inputs"]["key"]["val"])
    assert kinds == {"Run History Line Plot", "Vega2", "Media Browser", "Weave"}
    (report,) = server.reports.values()
    assert "No verdict yet" in report["spec"]


def test_long_and_odd_names_stay_within_the_limits_and_apart(server, store, tmp_path):
    write(tmp_path, "model.py", "def f(**p):\n    return sum(p.values())")
    variables = {"α": [0, 1], "β": [0, 1], "a-b": [0, 1]}  # noqa: RUF001
    problem = shipped_problem("function", target="model.py:f", variables=variables, name="long " * 40)
    for seed in (0, 1):
        stored(store.root, [RunSpec(shipped_optimizer("random"), problem, 1, seed)])
    synced()
    names = {run.fields["displayName"] for run in server.of_type("run")}
    groups = {run.fields["groupName"] for run in server.of_type("evaluation")}
    assert len(names) == len(groups) == 2 and max(map(len, names | groups)) <= 128
    assert {name[-6:] for name in names} == {"seed 0", "seed 1"} and max(map(len, server.runs)) <= 64
    keys = [key for key in server.of_type("evaluation")[0].config if key.startswith("x_")]
    assert len(keys) == 3 and all(key.isascii() and key.isidentifier() for key in keys)


@pytest.mark.full
def test_repeating_sync_duplicates_nothing_even_without_its_notes(capsys, server, store):
    log(stored_sweep(store.root), store.root, group="first", tags=["t"])
    synced()
    assert {(run.fields["groupName"], *run.fields["tags"]) for run in server.runs.values()} == {
        ("first", "t")
    }
    server.operations.clear()
    synced()
    assert "5 already in me/p, 0 to send" in capsys.readouterr().out
    assert "UpsertBucket" not in server.operations
    assert "upsertView" in server.operations
    shutil.rmtree(store.root / "wandb")
    synced()
    assert_one_whole_copy(server, store)


def test_later_results_supersede_earlier_ones(server, store):
    stored_sweep(store.root, optimizers=["random"])
    first, second = map(store.read().result, store.read().records)
    shutil.rmtree(store.root / "runs")
    store.add(
        [
            msgspec.structs.replace(first, record=msgspec.structs.replace(first.record, status="failed")),
            second,
        ]
    )
    synced()
    assert_one_whole_copy(server, store)
    stored_sweep(store.root, optimizers=["random"])  # one run is retried, and one forced
    synced()
    assert_one_whole_copy(server, store)
    assert len(server.deleted) == 2  # the failed run and the comparison


@pytest.mark.full
def test_force_sends_deleted_runs_under_new_ids(server, store):
    stored_sweep(store.root, optimizers=["random"], seeds=[0])
    synced()
    server.deleted |= server.runs.keys()
    server.runs.clear()
    server.reports.clear()
    synced("force=true")
    assert_one_whole_copy(server, store)


@pytest.mark.full
def test_the_ids_of_deleted_runs_are_passed_over_without_force(server, store):
    stored_sweep(store.root, optimizers=["random"])
    for _ in range(2):
        synced()
        server.deleted |= server.runs.keys()
        server.runs.clear()
        shutil.rmtree(store.root / "wandb")
    synced()
    assert_one_whole_copy(server, store)
    assert all(run_id.endswith("-3") for run_id in server.runs)


@pytest.mark.parametrize(
    "limited",
    ["stream", *(pytest.param(each, marks=pytest.mark.full) for each in ("UpsertBucket", "upsertView"))],
)
def test_the_wait_that_a_rate_limit_asks_for_is_kept(capfd, server, store, limited):
    asked = []

    def limit_once(operation):
        if operation == limited:
            asked.append(time.monotonic())
        return 429 if operation == limited and len(asked) == 1 else None

    server.trouble, server.retry_after = limit_once, 7
    log(stored_sweep(store.root, optimizers=["random"]), store.root, project="p", timeout=5)
    out, err = capfd.readouterr()
    assert "rate limit asks for a wait" in out and not err
    assert asked[-1] - asked[0] >= 7
    assert_one_whole_copy(server, store)


@pytest.mark.full
def test_a_store_whose_path_is_too_long_for_a_socket_works(server, tmp_path):
    store = Store(tmp_path / ("long" * 30))
    log(stored_sweep(store.root), store.root, project="p")
    assert_one_whole_copy(server, store)
    assert not list(store.root.glob("wandb/.*"))


def test_the_service_wait_reaches_the_client(capfd, monkeypatch, store):
    monkeypatch.setenv("WANDB__SERVICE_WAIT", "1e-9")
    log(stored_sweep(store.root), store.root, project="p")
    assert "1e-09 seconds" in capfd.readouterr().err


def test_a_sweep_sends_no_other_results_and_the_report_covers_all_that_were_sent(server, store):
    stored_sweep(store.root, functions=[24])
    log(stored_sweep(store.root, optimizers=["random"]), store.root, project="p")
    log(stored_sweep(store.root, optimizers=["centre"]), store.root, project="p", max_runs=1)
    assert b"bbob/f24" not in b"".join(server.received)
    assert len(server.of_type("run")) == 2
    ((comparison_id,),) = {tuple(run.id for run in runs) for _, runs in grids(server)}
    assert {row["optimizer"] for row in server.runs[comparison_id].table("ranking")} == {"random", "centre"}


@pytest.mark.full
def test_sync_goes_on_after_a_kill(server, store):
    stored_sweep(store.root, seeds=range(5))
    arrived, killed = threading.Event(), threading.Event()

    def stall(operation):
        if operation == "upload" and server.operations.count("upload") > 12:
            arrived.set()
            killed.wait()
            return 503
        return None

    server.trouble = stall
    process = start(store.root.parent, "sync", "wandb.project=p")
    until(arrived.is_set)
    process.kill()
    process.communicate()
    until(lambda: not processes_in(store.root.parent), seconds=30)
    assert not any(KEY.encode() in path.read_bytes() for path in store.root.rglob("*") if path.is_file())
    killed.set()
    server.trouble = lambda _: None
    synced()
    assert_one_whole_copy(server, store)


@pytest.mark.parametrize(
    ("refused", "status"),
    [
        ("upload", 403),
        pytest.param("stream", 429, marks=pytest.mark.full),
        pytest.param("stream", 400, marks=pytest.mark.full),
        pytest.param("Runs", 400, marks=pytest.mark.full),
        pytest.param("Viewer", 500, marks=pytest.mark.full),
        pytest.param("UpsertBucket", 429, marks=pytest.mark.full),
        pytest.param("CreateRunFiles", 400, marks=pytest.mark.full),
        pytest.param("upsertView", 500, marks=pytest.mark.full),
    ],
)
def test_a_failing_server_costs_one_warning_and_sync_mends_it(capfd, server, store, refused, status):
    server.trouble = lambda operation: status if operation == refused else None
    log(stored_sweep(store.root, optimizers=["random"]), store.root, project="p", timeout=6, max_wait=1)
    (warning,) = capfd.readouterr().err.splitlines()
    assert "lowbudget sync wandb.project=p" in warning
    assert refused in server.operations
    server.trouble = lambda _: None
    synced()
    assert_one_whole_copy(server, store)


def test_a_refused_update_of_a_finished_run_does_not_pass_for_sent(server, store):
    stored_sweep(store.root, optimizers=["random"], seeds=[0])
    synced()
    stored_sweep(store.root, optimizers=["random"], seeds=[0])  # the same history, with other times
    server.trouble = lambda operation: 400 if operation == "stream" else None
    with pytest.raises(LowBudgetError, match="lacks a part of 1 run"):
        synced("wandb.timeout=6")


def test_a_server_that_is_down_leaves_a_sweep_done_and_fails_sync(cli, server, store):
    server.stop()
    (warning,) = cli(*SMALL, "wandb.project=p", "wandb.timeout=2").stderr.splitlines()
    assert "The store is complete" in warning
    with pytest.raises(LowBudgetError, match="Repeat the command"):
        synced("wandb.timeout=1")
    until(lambda: not processes_in(store.root.parent), seconds=10)


@pytest.mark.full
def test_a_slow_server_cannot_hold_a_sweep_up(capfd, server, store):
    server.trouble = lambda operation: time.sleep(60 * (operation == "UpsertBucket"))
    log(stored_sweep(store.root), store.root, project="p", timeout=2)
    assert "wandb.timeout=2 seconds" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "wandb.project is missing"),
        (["wandb.project=a/b"], "not allow '/'"),
        (["wandb.project=p"], "no store"),
    ],
)
def test_a_wrong_sync_is_refused(server, store, keys, message):
    with pytest.raises(UsageError, match=message):
        sync.run(keys)
    assert not server.operations
