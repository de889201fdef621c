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
from lowbudget.analysis.claims import FIRST_FRESH_SEED, gym, paper
from lowbudget.core.errors import UsageError
from lowbudget.report import claims
from tests.analysis import worlds
from tests.analysis.made_up import functions, noisy, series, table

ROOT = Path(__file__).parents[2]
PARTS = ["1", "2a", "2b", "3a", "3b", "3c", "4", "5a", "5b", "6a", "6b", "7"]
PARTS += ["8a", "8b", "9", "10", "11"]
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
    other_algorithm = answer == "not held" and part in ("3b", "9")
    assert set(rows["answer"]) == {"does not carry over" if other_algorithm else answer}
    assert ((rows["low"] <= rows["figure"]) & (rows["figure"] <= rows["high"])).all()
    assert ((rows["covered"] == rows["comparisons"]) == (name != "thin")).all()
    assert ((rows["shown"] == rows["comparisons"]) == (name == "true")).all()


def test_the_time_ratios_of_the_papers_own_table():
    assert findings("true")["figure"]["6a"] == pytest.approx(1_733 / (38 * 51 * 70) ** (1 / 3))
    assert findings("true")["figure"]["6b"] == pytest.approx(23_274 / 11_535)


def test_a_lead_is_that_of_the_ranking():
    runs = world("noisy").query("optimizer in ('smac2', 'cmafmin2') and budget == 10 * dim and dim <= 5")
    found, shares = judged(runs), analysis.shares(runs).set_index(["optimizer", "dim"])["share"]
    pair = analysis.comparisons(runs).query("optimizer == 'smac2'").iloc[0]
    assert found.loc["2a", ["figure", "low", "high"]].tolist() == pytest.approx(
        pair[["difference", "low", "high"]].tolist()
    )
    leads = shares["smac2"] - shares["cmafmin2"]
    assert found["figure"]["2b"] == pytest.approx(leads[2] - leads[5])


def test_a_change_between_benchmarks_is_the_difference_of_two_rates_whose_variances_add():
    runs = world("noisy").query("optimizer in ('cobyla', 'pso') and budget == 50 and neural_factor != 3")
    on_bbob, on_gym = (
        analysis.winning_rates(study.runs)["pso"]["cobyla"] for study in analysis.studies(runs)
    )
    found = judged(runs).loc["10"]
    assert found["figure"] == pytest.approx(on_gym - on_bbob)
    assert found["high"] - found["figure"] == pytest.approx(2 * np.sqrt(0.25 / 27 + 0.25 / 72), rel=0.3)


def changed(runs, query, decades):
    """With the losses of some runs set to a power of ten."""
    new = np.where(runs.eval(query), decades, np.log10(runs["loss"]))
    return worlds.with_results(runs, new, runs["optimizer_seconds"])


@pytest.mark.parametrize(
    ("decades", "words"),
    [(-2, "Contradicted: cobyla over ax in 5-D;"), (-0.1, "Level: cobyla over ax in 5-D;")],
)
def test_a_claim_that_holds_in_part_names_where_it_does_not(decades, words):
    runs = changed(world("true").query("budget == 10 * dim"), "optimizer == 'ax' and dim == 5", decades)
    found = judged(runs).loc["1"]
    assert (found["answer"], found["shown"], found["comparison"]) == (
        "held in part",
        122,
        "cobyla over ax in 5-D",
    )
    assert words in found["reason"]


def test_optimizers_that_are_shown_to_be_close_are_level():
    runs = world("true").query("optimizer in ('smac2', 'cmafmin2') and budget == 10 * dim")
    assert judged(changed(runs, "dim > 0", 0))["answer"][["2a", "2b"]].tolist() == ["level", "level"]


def test_leads_in_different_dimensions_do_not_cancel():
    runs = world("true").query("optimizer in ('defaultcma', 'cmafmin2') and budget == 10 * dim")
    runs = changed(runs, "optimizer == 'cmafmin2'", np.where(runs["dim"] < 10, -0.1, 1.9))
    assert judged(runs)["answer"]["4"] == "held in part"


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


@pytest.mark.parametrize(("absent", "answer"), [(2, "held"), (10, "undecided")])
def test_an_answer_stands_only_whatever_the_absent_rivals_would_do(absent, answer):
    runs = world("true").query("neural_factor == 1 and optimizer not in @gym.ON_GYM[9:9 + @absent]")
    found = judged(runs).loc["9"]
    assert (found["answer"], found["figure"]) == (answer, 0) and found["high"] > absent / 20


@pytest.mark.parametrize(
    ("decades", "count", "seeds", "answer"),
    [(-2, 24, 3, "undecided"), (2, 24, 3, "not held"), (2, 23, 3, "undecided"), (2, 24, 1, "not held")],
)
def test_one_covered_comparison_can_refute_a_claim_but_not_uphold_it(decades, count, seeds, answer):
    runs = table(
        *noisy("cobyla", decades, functions(count), seeds), *noisy("pso", 0, functions(count), seeds)
    )
    found = judged(runs).loc["1"]
    assert (found["answer"], found["seeds"], found["covered"]) == (answer, "own", count == 24)
    assert "Runs are missing: cobyla over cmafmin2 in 2-D" in found["reason"]


def test_seeds_on_one_instance_are_one_run():
    runs = world("false").query("optimizer in ('cobyla', 'pso') and budget == 20")
    assert judged(runs.assign(instance=1))["evidence"]["1"] == "Runs on each problem: 1."


def test_fresh_seeds_alone_decide_what_they_cover_but_for_times():
    def fresh(query):
        new = world("false").query(query)
        later = {name: new[name] + FIRST_FRESH_SEED for name in ("seed", "instance")}
        runs = pd.concat([world("true"), new.assign(**later, run_id="fresh" + new["run_id"])])
        return judged(runs.query("budget == 10 * dim").assign(source="shipped"))[["answer", "seeds"]]

    assert fresh("dim > 0").loc[["1", "6a"]].to_numpy().tolist() == [["not held", "fresh"], ["held", "seen"]]
    assert fresh("dim == 2").loc["1"].tolist() == ["held in part", "partly fresh"]
    assert fresh("problem != 'bbob/f7'").loc["1"].tolist() == ["held", "seen"]


def test_a_copy_of_an_optimizer_does_not_lead_it():
    cobyla = world("noisy").query("optimizer == 'cobyla' and budget == 100 * dim")
    found = judged(pd.concat([cobyla, cobyla.assign(optimizer="ngopt16", run_id="copy" + cobyla["run_id"])]))
    assert found["answer"].to_dict() == {"3b": "does not carry over"}


def test_protocols_and_scales_are_judged_apart():
    true = world("true").query("neural_factor == 1")
    false = worlds.false_world(worlds.design("noisy").query("neural_factor == 1"))
    found = judged(pd.concat([true, false])).loc["7"].set_index("setting")["answer"]
    assert found.to_dict() == {
        "Gym (paired, neural factor 1)": "held",
        "Gym (noisy, neural factor 1)": "not held",
    }
    assert judged(true.assign(scale=3.0)).empty


def test_a_failed_run_loses_and_has_no_time():
    lost = series("lamcts_turbo", [None] * 3, "gym/nchain-v0", budget=25, **TINY)
    found = judged(table(*lost, *series("de", [5] * 3, "gym/nchain-v0", budget=25, **TINY)))
    assert found["figure"]["9"] == 0
    cell = {"dim": 10, "budget": 100}
    for status, timed in (("done", True), ("timeout", False)):
        runs = table(*series("ax", [1, 1], status=status, **cell), *series("turbo", [1, 1], **cell))
        assert ("6b" in judged(runs).index) == timed


@pytest.mark.parametrize(
    ("parts", "answer"),
    [
        (["held", "held"], "held"),
        (["undecided", "held"], "held in part"),
        (["not held", "held in part"], "held in part"),
        (["undecided", "not held"], "not held"),
        (["undecided", "undecided"], "undecided"),
    ],
)
def test_a_claims_line_combines_its_parts(parts, answer):
    (line,) = claims.rows(findings("true").loc[["2a", "2b"]].assign(answer=parts))
    assert (line.claim, line.answer, [part.answer for part in line.parts]) == ("2", answer, parts)
    assert line.figure == line.parts[parts[0] != parts[1]].figure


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
    text, found = (ROOT / "docs" / "claims.md").read_text() + analysis.check_claims.__doc__, findings("true")
    wanted = [*found["statement"], *found["criterion"], *(f"`{column}`" for column in found)]
    assert [each for each in wanted if each not in text] == []
