"""What the plan, the end of a sweep and `status` tell of the work in a store."""

import pytest

import lowbudget
from tests.sweeping import lines, snapshot, start, until, write

SIMULATOR = """
    #!/bin/sh
    echo "$1" >> calls
    if [ "$(wc -l < calls)" -eq 6 ] && [ -e fragile ]; then sleep 500; fi
    echo "$1"
"""
CALL = {
    "problem": "command",
    "problem.command": "./simulate",
    "problem.bounds": "{k:[0,1]}",
    "problem.maximize": "true",
    "optimizer": "random",
    "budget": "8",
    "wandb": "off",
}


def keys(changes=""):
    changed = CALL | dict(word.split("=") for word in changes.split())
    return [f"{key}={value}" for key, value in changed.items()]


@pytest.fixture(autouse=True)
def _simulator(tmp_path):
    write(tmp_path, "simulate", SIMULATOR)


@pytest.fixture
def killed(said, tmp_path):
    """The five values of a run that was killed in its sixth evaluation."""
    (tmp_path / "fragile").touch()
    process = start(tmp_path, *keys())
    until(lambda: len(lines(tmp_path / "calls")) == 6)
    process.kill()
    process.communicate()
    return [float(line) for line in lines(tmp_path / "calls")[:5]]


def test_an_interrupted_run_is_shown_and_planned_from_where_it_was(said, killed, tmp_path):
    shown = said("status")
    assert "1 interrupted, 0 missing" in shown and "was interrupted at 5 of 8 evaluations" in shown
    assert f"value so far: {max(killed)}" in shown and f"point so far: k={max(killed)}" in shown
    before = snapshot(tmp_path / "outputs")
    plan = said(keys("dry_run=true"))
    assert "will go on from 5 of 8 evaluations" in plan and "Not reused" not in plan
    assert "sets aside 5 paid evaluations" in said(keys("dry_run=true force=true"))
    assert "go on from 5 of 9 evaluations" in said(keys("dry_run=true budget=9"))
    assert "Not reused: 5 paid evaluations of command(./simulate)" in said(keys("dry_run=true budget=9,10"))
    assert snapshot(tmp_path / "outputs") == before
    said(keys())
    assert " interrupted" not in said("status")


def test_a_journal_whose_settings_are_damaged_is_counted_and_goes_on(said, killed, tmp_path):
    (journal,) = tmp_path.rglob("*.jsonl")
    journal.write_text(journal.read_text().replace('"settings"', '"sett') + '{"line')
    assert "5 evaluations of unfinished runs" in said("status")
    assert "will go on from 5 of 8" in said(keys()) and len(lines(tmp_path / "calls")) == 9 + 1


def test_the_plan_says_why_paid_evaluations_are_not_reused(said, tmp_path):
    assert "Not reused" not in said(keys()) + said(keys("seed=0,1 dry_run=true"))
    for change, cause in {
        "problem.timeout=5,6": "the problem's command or timeout",
        "budget=9,10": "the budget",
        "problem.x0=[0.5],[0.6]": "problem.x0",
        "optimizer=centre seed=1": "the optimizer; the seed",
    }.items():
        expected = f"8 paid evaluations of command(./simulate) in the store. What differs: {cause}."
        assert expected in said(keys(f"{change} dry_run=true"))
    write(tmp_path, "simulate", "#!/bin/sh\necho 1")
    plan = said(keys("dry_run=true"))
    assert "has changed. What differs: simulate." in plan
    assert "hide 1 earlier run of command(" in plan


def test_status_has_the_best_point_of_each_own_problem_and_none_of_a_benchmark(said):
    said(keys("seed=0,1,2 workers=1"))
    best = lowbudget.load().best.max()
    said("optimizer=random budget=2 wandb=off")
    shown = said("status")
    assert "the best of 3 runs" in shown and shown.count("Best value") == 1
    assert f"Best value: {best}\n  Best point: k={best}" in shown


def test_the_plan_names_the_optimizers_that_share_an_option(said, tmp_path):
    write(tmp_path, "m.py", "def search(objective, rng, step=1): pass")
    plan = said("optimizer=custom,bobyqa,random optimizer.target=m.py:search optimizer.step=1,2 dry_run=true")
    assert plan.splitlines()[1:-1] == [
        "optimizer.step goes to every optimizer that takes it: custom and bobyqa."
    ]


def test_the_plan_says_when_a_new_version_hides_earlier_runs(said):
    call = "optimizer=bobyqa optimizer.name=mine budget=2 wandb=off optimizer.step="
    assert "hide" not in said(f"{call}1")
    assert "Tables will hide 1 earlier run of mine" in said(f"{call}2")
    assert "hide" not in said(f"{call}2")


def test_a_program_that_never_prints_a_number_must_be_mended_first(said, tmp_path):
    write(tmp_path, "simulate", '#!/bin/sh\necho "drag $1 at 12:30"')
    shown = said(keys(), status=1)
    assert "alone on its last line" in shown and "Repeat the command" not in shown


def test_a_reference_sweep_ends_with_its_report_and_no_word_of_offline_wandb(said):
    narrowed = "optimizer=random problem=bbob/f1 problem.dim=2 budget=10d seed=0,1 workers=1 wandb.max_runs=1"
    shown = said(f"experiment=reference_bbob {narrowed}")
    assert shown.endswith("lowbudget report reference=true\n") and "W&B" not in shown


def test_workers_that_would_have_no_effect_are_pointed_out(said, tmp_path):
    (tmp_path / "model.py").write_text("def f(x):\n    return x[0]\n")
    keys = "problem=function problem.target=model.py:f problem.dim=1 dry_run=true"
    assert "add parallel=4" in said(f"{keys} workers=4")
    assert "parallel=" not in said(f"{keys} workers=4 seed=0,1") + said(f"{keys} workers=1")
    assert "cpus_per_task" in said("seed=0,1 workers=4 hydra/launcher=submitit_slurm dry_run=true")
