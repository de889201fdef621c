import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from lowbudget import analysis
from lowbudget.analysis.claims import gym, paper
from lowbudget.core.errors import UsageError
from lowbudget.report import claims
from tests.analysis import worlds
from tests.analysis.made_up import functions, noisy, series, table

ROOT = Path(__file__).parents[2]
PARTS = "1a 1b 2a 2b 2c 3a 3b 3c 3d 4a 4b 5a 5b 6a 6b 6c 6d 7a 7b 7c 7d 7e 8a 8b 9 10 11".split()  # noqa: SIM905
TINY = {"protocol": "paired", "neural_factor": 1, "scale": 1.0}
design = cache(worlds.design)


@cache
def world(name):
    if name == "thin":
        return world("true").query("problem not in ('bbob/f7', 'gym/nchain-v0')")
    return getattr(worlds, f"{name}_world")(design())


def judged(runs):
    found = analysis.check_claims(runs)
    return found.set_index(found["claim"].astype(str) + found["part"].astype(str))


@cache
def findings(name):
    return judged(world(name))


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize(
    ("name", "answer"),
    [("true", "held"), ("false", "not held"), ("noisy", "undecided"), ("thin", "undecided")],
)
def test_each_part_can_give_each_answer(part, name, answer):
    rows = findings(name).loc[[part]]
    if name == "false":  # Reversed places are kept too, but there no run reaches the finer targets.
        answer = {"5a": "held", "5b": "undecided"}.get(part, answer)
    assert set(rows["answer"]) == {answer}
    assert ((rows["low"] <= rows["figure"]) & (rows["figure"] <= rows["high"])).all()
    assert ((rows["covered"] == rows["comparisons"]) == (name != "thin")).all()
    assert ((rows["shown"] == rows["comparisons"]) == (rows["answer"] == "held")).all()
    assert ((rows["contradicted"] > 0) == (rows["answer"] == "not held")).all()


def test_times_are_set_one_against_one():
    assert findings("true")["figure"]["6a"] == pytest.approx(1_969 / 100)
    assert findings("true")["figure"]["6c"] == pytest.approx(23_274 / 11_535)
    runs = world("true").query("budget == 100 and dim == 10")
    quick = runs.assign(optimizer_seconds=runs["optimizer_seconds"].mask(runs["optimizer"] == "turbo", 55))
    found = judged(quick).loc["6b"]
    assert (found["answer"], found["comparison"]) == ("not held", "the time of turbo over defaultcma in 10-D")


def test_a_lead_is_that_of_the_ranking():
    runs = world("noisy").query("optimizer in ('smac2', 'cmafmin2') and budget == 10 * dim and dim <= 10")
    found, shares = judged(runs), analysis.shares(runs).set_index(["optimizer", "dim"])["share"]
    pair = analysis.comparisons(runs).query("optimizer == 'smac2'").iloc[0]
    assert found.loc["2b", ["figure", "low", "high"]].tolist() == pytest.approx(
        pair[["difference", "low", "high"]].tolist()
    )
    leads = shares["smac2"] - shares["cmafmin2"]
    assert found["figure"]["2c"] == pytest.approx(leads[10] - leads[2])


def test_a_change_between_benchmarks_is_the_difference_of_two_rates_whose_variances_add():
    runs = world("noisy").query("optimizer in ('cobyla', 'pso') and budget == 50 and neural_factor != 3")
    on_bbob, on_gym = (
        analysis.winning_rates(study.runs)["pso"]["cobyla"] for study in analysis.studies(runs)
    )
    found = judged(runs).loc["10"].iloc[0]
    assert found["figure"] == pytest.approx(on_gym - on_bbob)
    assert found["high"] - found["figure"] == pytest.approx(2 * np.sqrt(0.25 / 27 + 0.25 / 72), rel=0.3)


def changed(runs, query, decades):
    """With the losses of some runs set to a power of ten."""
    new = np.where(runs.eval(query), decades, np.log10(runs["loss"]))
    return worlds.with_results(runs, new, runs["optimizer_seconds"])


@pytest.mark.parametrize(
    ("decades", "answer", "words"),
    [(-2, "not held", "Contradicted: cobyla over ax in 5-D;"), (-0.11, "undecided", "Too close to call: ")],
)
def test_one_comparison_does_not_hide_behind_all_that_held(decades, answer, words):
    runs = changed(world("true").query("budget == 10 * dim"), "optimizer == 'ax' and dim == 5", decades)
    found = judged(runs)
    assert found.loc["1b", ["answer", "shown", "comparison"]].tolist() == [
        answer,
        30,
        "cobyla over ax in 5-D",
    ]
    assert words in found["reason"]["1b"]
    line = claims.rows(found)[0]
    assert line.answer == answer and line.finding.startswith("The runs show that both beat CMA")
    assert "Ax, BO and SMAC (" in line.finding and "cobyla over ax in 5-D" in line.finding


@pytest.mark.parametrize("part", ["5a", "5b"])
def test_a_lead_that_changes_its_sign_changes_the_picture(part):
    runs = world("true").query("budget == 10 * dim")
    only_on_the_slope = np.where(runs["problem"] == "bbob/f5", -8, 0.1)
    found = judged(changed(runs, "optimizer == 'bo'", only_on_the_slope)).loc[part].iloc[0]
    assert found["answer"] == "not held" and found["comparison"].startswith("bo over cobyla in 2-D to 10-D")


def test_to_win_most_duels_is_not_to_lead():
    runs = world("true").query("neural_factor == 1 and budget <= 100 and scale == 1")
    runs = changed(
        changed(runs, "optimizer == 'pso'", 0.5),
        "optimizer in @gym.VERSIONS",
        np.linspace(0.3, 0.4, len(runs)),
    )
    assert judged(runs)["answer"][["7c", "7d"]].tolist() == ["held", "not held"]


def test_leads_in_different_dimensions_do_not_cancel():
    runs = world("true").query("optimizer in ('defaultcma', 'cmafmin2') and budget == 10 * dim")
    runs = changed(runs, "optimizer == 'cmafmin2'", np.where(runs["dim"] < 10, -0.1, 1.9))
    assert judged(runs)["answer"]["4a"] == "not held"


def test_tasks_that_prefer_opposite_scales_do_not_cancel():
    runs = world("true").query("neural_factor == 1 and budget == 100")
    taste = np.where(runs["problem"].isin(paper.TASKS[1][:4]), 1, -1)
    found = judged(changed(runs, "dim > 0", taste * np.log10(runs["scale"]))).loc["11"]
    assert (found["answer"], found["figure"]) == ("held", pytest.approx(1))


@settings(max_examples=5, deadline=None)
@given(st.integers(0, 1000))
def test_choosing_the_scales_gives_chance_no_advantage(seed):
    cell = world("true").query("neural_factor == 1 and budget == 100 and optimizer in @gym.SCALED")
    runs = pd.concat(cell.assign(seed=cell["seed"] + 8 * n, run_id=f"{n}" + cell["run_id"]) for n in range(3))
    found = judged(changed(runs, "dim > 0", np.random.default_rng(seed).normal(size=len(runs)))).loc["11"]
    assert found["figure"] == pytest.approx(0.5, abs=0.08) and found["answer"] != "held"


@pytest.mark.parametrize(("absent", "answer"), [(2, "held"), (8, "undecided")])
def test_an_answer_stands_only_whatever_the_absent_rivals_would_do(absent, answer):
    runs = world("true").query(f"neural_factor == 1 and optimizer not in {list(gym.ON_GYM[9 : 9 + absent])}")
    runs = changed(runs, "optimizer in ('cma', 'de', 'diagonalcma')", np.linspace(8, 9, len(runs)))
    found = judged(runs).loc["9"].iloc[0]
    assert found["answer"] == answer and found["high"] > (3 + absent) / 20


@pytest.mark.parametrize(
    ("decades", "count", "seeds", "answer"),
    [(-2, 24, 3, "undecided"), (2, 24, 3, "not held"), (2, 23, 3, "undecided"), (2, 24, 1, "not held")],
)
def test_one_covered_comparison_can_refute_a_claim_but_not_uphold_it(decades, count, seeds, answer):
    runs = table(
        *noisy("cobyla", decades, functions(count), seeds), *noisy("pso", 0, functions(count), seeds)
    )
    found = judged(runs).loc["1a"]
    assert (found["answer"], found["seeds"], found["covered"]) == (answer, "own", count == 24)
    assert "Runs are missing: cobyla over cmafmin2 in 2-D" in found["reason"]


def test_seeds_on_one_instance_are_one_run():
    runs = world("false").query("optimizer in ('cobyla', 'pso') and budget == 20")
    assert judged(runs.assign(instance=1))["evidence"]["1a"] == "Runs on each problem: 1."


def with_a_copy(runs, name, copy):
    own = runs[runs["optimizer"] == name]
    return pd.concat(
        [runs[runs["optimizer"] != copy], own.assign(optimizer=copy, run_id="c" + own["run_id"])]
    )


def test_one_algorithm_under_two_names_counts_once_and_does_not_lead_itself():
    found = judged(with_a_copy(world("true"), "cobyla", "ngopt16"))
    assert 2 * found["comparisons"]["1a"] == findings("true")["comparisons"]["1a"]
    assert (found["answer"]["1a"], found["answer"]["3c"]) == ("held", "not held")
    assert "Contradicted: ngopt16 over cobyla in 2-D" in found["reason"]["3c"]
    found = judged(with_a_copy(world("true"), "cma", "metamodel"))
    assert found["comparisons"]["7a"] == 3 * 15


def test_protocols_and_scales_are_judged_apart():
    true = world("true").query("neural_factor == 1")
    false = worlds.false_world(worlds.design("noisy").query("neural_factor == 1"))
    found = judged(pd.concat([true, false])).loc["7d"].set_index("setting")["answer"]
    assert found.to_dict() == {
        "Gym (paired, neural factor 1)": "held",
        "Gym (noisy, neural factor 1)": "not held",
    }
    assert judged(true.assign(scale=3.0)).empty


def test_a_failed_run_loses_and_has_no_time():
    names = {"cobyla": [None] * 3, "pso": [5] * 3}
    lost = [run for n, ends in names.items() for run in series(n, ends, "gym/nchain-v0", budget=25, **TINY)]
    won = [*series("cobyla", [1, 1]), *series("pso", [2, 2])]
    assert judged(table(*lost, *won))["figure"]["10"].iloc[0] == -1
    cell = {"dim": 10, "budget": 100}
    for status, timed in (("done", True), ("timeout", False)):
        runs = table(*series("ax", [1, 1], status=status, **cell), *series("turbo", [1, 1], **cell))
        assert ("6c" in judged(runs).index) == timed


@pytest.mark.parametrize(
    ("worlds", "answer", "verbs"),
    [
        (["true", "true"], "held", ["show"]),
        (["noisy", "true"], "undecided", ["show", "cannot tell"]),
        (["true", "false"], "not held", ["show", "contradict"]),
        (["noisy", "false"], "not held", ["contradict", "cannot tell"]),
    ],
)
def test_a_claim_has_the_answer_and_the_figure_of_its_worst_part(worlds, answer, verbs):
    (line,) = claims.rows(pd.concat(findings(w).loc[[p]] for w, p in zip(worlds, ["1a", "1b"], strict=True)))
    assert (line.answer, re.findall("show|contradict|cannot tell", line.finding)) == (answer, verbs)
    assert any(line.finding.endswith(part.finding) for part in line.parts if part.answer == answer)


def test_a_part_without_any_runs_keeps_its_claim_from_holding():
    found = judged(world("true").query("optimizer in ('cmafmin2', 'defaultcma') and budget == 10 * dim"))
    (line,) = claims.rows(found)
    assert (line.answer, [part.answer for part in line.parts]) == ("undecided", ["held", "undecided"])
    assert line.finding.endswith("at 100·D (not run).")


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("random", {}),
        ("pso(popsize=5)", {}),
        ("pso", {"source": "imported"}),
        ("pso", {"parallel": 4}),
        ("pso", {"budget": 30}),
        ("pso", {"dim": 4, "budget": 40}),
        ("pso", {"problem": "mine"}),
    ],
)
def test_runs_outside_the_design_bear_on_nothing(name, columns):
    shared = {key: value for key, value in columns.items() if key != "source"}
    assert judged(table(*series("cobyla", [1, 2], **shared), *series(name, [3, 4], **columns))).empty


def test_two_versions_under_one_name_are_refused():
    with pytest.raises(UsageError, match="several versions of 'pso'"):
        analysis.check_claims(table(*series("pso", [1]), *series("pso", [2], optimizer_id="newer")))


def swept(experiment, key):
    config = OmegaConf.load(ROOT / "conf" / "experiment" / f"{experiment}.yaml")
    return set(re.split(r",\s*", str(config.hydra.sweeper.params[key])))


def test_the_experiments_make_the_runs_that_the_claims_need():
    for per_dim, ran in paper.ON_BBOB.items():
        assert swept(f"paper_bbob_{per_dim}d", "optimizer") == set(ran)
        assert swept(f"paper_bbob_{per_dim}d", "problem.dim") == set(map(str, paper.DIMS[per_dim]))
    for size in ("tiny", "big"):
        assert swept(f"paper_gym_{size}", "optimizer") == set(paper.ON_GYM)
        assert swept(f"paper_gym_{size}", "budget") == set(map(str, paper.GYM_BUDGETS))
    assert swept("gym_scale", "optimizer") & set(paper.ON_GYM) == set(gym.SCALED)
    assert swept("gym_scale", "problem.scale") == set(map(str, gym.SCALES))
    assert {f"gym/{path.stem}" for path in ROOT.glob("conf/problem/gym/*.yaml")} == set(paper.TASKS[3])


def test_the_docs_state_each_criterion_and_column():
    text = (ROOT / "docs" / "reproduction.md").read_text() + analysis.check_claims.__doc__
    found = findings("true")
    wanted = [*found["criterion"], *(f"`{column}`" for column in found)]
    assert [each for each in wanted if each not in text] == []
