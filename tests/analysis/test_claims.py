import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from omegaconf import OmegaConf

from lowbudget import analysis
from lowbudget.analysis.claims import gym, paper
from lowbudget.core.errors import UsageError
from tests.analysis import worlds
from tests.analysis.made_up import functions, noisy, series, table

ROOT = Path(__file__).parents[2]
PARTS = ["1", "2a", "2b", "3a", "3b", "3c", "4", "5a", "5b", "6a", "6b", "7"]
PARTS += ["8a", "8b", "9", "10", "11a", "11b"]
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
    assert set(rows["answer"]) == {answer}
    assert ((rows["low"] <= rows["figure"]) & (rows["figure"] <= rows["high"])).all()
    assert ((rows["covered"] == rows["comparisons"]) == (name != "thin")).all()


def test_the_time_ratio_of_the_papers_own_table():
    slow = np.prod([291_845.0, 11_535, 23_274, 1_733, 47_218, 66_733, 1_969]) ** (1 / 7)
    assert findings("true")["figure"]["6a"] == pytest.approx(slow / (38 * 51 * 70) ** (1 / 3))
    assert findings("true")["figure"]["6b"] == pytest.approx(23_274 / 11_535)


def test_a_lead_is_that_of_the_ranking():
    runs = world("noisy").query("optimizer in ('smac2', 'cmafmin2') and budget == 10 * dim and dim <= 10")
    found, shares = judged(runs), analysis.shares(runs).set_index(["optimizer", "dim"])["share"]
    pair = analysis.comparisons(runs).query("optimizer == 'smac2'").iloc[0]
    assert found.loc["2a", ["figure", "low", "high"]].tolist() == pytest.approx(
        pair[["difference", "low", "high"]].tolist(), abs=0.01
    )
    leads = shares["smac2"] - shares["cmafmin2"]
    assert found["figure"][["2a", "2b"]].tolist() == pytest.approx([leads.mean(), leads[2] - leads[10]])


def test_a_change_between_benchmarks_is_the_difference_of_two_winning_rates():
    runs = world("noisy").query("optimizer in ('cobyla', 'pso') and budget == 50 and neural_factor != 3")
    on_bbob, on_gym = (
        analysis.winning_rates(study.runs)["pso"]["cobyla"] for study in analysis.studies(runs)
    )
    assert judged(runs).loc["10", "figure"].iloc[0] == pytest.approx(on_gym - on_bbob)


def test_rates_against_other_opponents_are_not_subtracted():
    runs = world("true").query("optimizer == 'cobyla' or optimizer == 'pso' and dim == 2")
    assert "10" not in judged(pd.concat([runs, world("true").query("optimizer == 'bo' and dim == 8")])).index


@pytest.mark.parametrize(
    ("decades", "count", "seeds", "answer"),
    [(-2, 24, 3, "undecided"), (2, 24, 3, "not held"), (2, 23, 3, "undecided"), (2, 24, 2, "undecided")],
)
def test_one_covered_comparison_can_refute_a_claim_but_not_uphold_it(decades, count, seeds, answer):
    runs = table(
        *noisy("cobyla", decades, functions(count), seeds), *noisy("pso", 0, functions(count), seeds)
    )
    found = judged(runs).loc["1"]
    assert found["answer"] == answer
    assert (
        f"{2 * count * seeds} runs of cobyla and pso, at 2-D, on {count} of 24 problems" in found["evidence"]
    )
    assert "No runs at 3-D, 5-D, 10-D, 20-D and 40-D." in found["evidence"]


def test_seeds_on_one_instance_are_one_run():
    runs = world("false").query("optimizer in ('cobyla', 'pso') and budget == 20")
    assert [judged(each)["answer"]["1"] for each in (runs, runs.assign(instance=1))] == [
        "not held",
        "undecided",
    ]


def test_a_copy_of_an_optimizer_does_not_lead_it():
    cobyla = world("noisy").query("optimizer == 'cobyla' and budget == 100 * dim")
    found = judged(pd.concat([cobyla, cobyla.assign(optimizer="ngopt16", run_id="copy" + cobyla["run_id"])]))
    assert found["answer"][["3a", "3b", "3c"]].tolist() == ["undecided", "not held", "undecided"]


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
    assert found.loc["9", "figure"].iloc[0] == 0
    cell = {"dim": 10, "budget": 100}
    runs = table(*series("ax", [1, 1], status="timeout", **cell), *series("pso", [1, 1], **cell))
    assert "6a" not in judged(runs).index


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("random", {}),
        ("pso(popsize=5)", {}),
        ("pso", {"source": "imported"}),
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
    text, found = (ROOT / "docs" / "claims.md").read_text(), findings("true")
    wanted = [*found["statement"], *found["criterion"], *(f"`{column}`" for column in found)]
    assert [each for each in wanted if each not in text] == []
