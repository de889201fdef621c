import math
import os
import re
import runpy
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest

from examples import train_network
from lowbudget.components.catalog import CONF
from tests.sweeping import results

EXAMPLES = CONF.parent / "examples"


@pytest.fixture(autouse=True)
def _copied(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")


def test_the_example_optimizers_beat_random_search_on_a_sphere(cli, tmp_path):
    sweep = ["problem.dim=3", "budget=100", "seed=range(5)", "wandb=off"]
    cli("optimizer=custom", "optimizer.target=examples/ask_and_tell.py:search", *sweep)
    cli("--config-dir", "examples/conf", "optimizer=my_method,random", *sweep)
    medians = results(tmp_path / "outputs").groupby("optimizer").loss.median()
    assert len(medians) == 3 and (medians.drop("random") < medians["random"] / 2).all()


def test_the_spring_is_fitted_through_its_command(cli, tmp_path):
    cli("--config-dir", "examples/conf", "problem=spring", "budget=40", "wandb=off")
    assert results(tmp_path / "outputs").x[0] == pytest.approx([4, 0.3], abs=0.02)


def test_drag_makes_the_best_throw_flatter_than_45_degrees(cli, tmp_path):
    problem = ["problem=function", "problem.target=examples/model.py:distance", "problem.maximize=true"]
    cli(*problem, "problem.bounds={angle:[5,85],height:[0,2]}", "budget=30", "wandb=off")
    angle, height = results(tmp_path / "outputs").x[0]
    assert 35 < angle < 43 and height > 1


def test_the_boosted_model_is_tuned_within_its_limit(tmp_path):
    shown = subprocess.check_output([sys.executable, "examples/tune_boosting.py"], cwd=tmp_path, text=True)
    leaves, *_, score = shown.splitlines()[-1].split()
    assert int(leaves) <= 100 and float(score) > 0.4


def test_a_model_is_chosen_with_only_its_own_settings(tmp_path):
    shown = subprocess.check_output([sys.executable, "examples/choose_model.py"], cwd=tmp_path, text=True)
    assert all(f"model={name}, " in shown for name in ("ridge", "neighbours", "svm", "forest"))
    assert not re.search(r"model=ridge, alpha=\S+,", shown) and float(shown.split()[-1]) < 60


def test_a_network_is_tuned_within_a_time_limit(capsys):
    train_network.main(time_limit=2)
    shown = capsys.readouterr().out
    assert "The time limit is reached." in shown and float(shown.split()[-1]) < 0.5


@pytest.mark.skipif(not shutil.which("ngspice") and not os.environ.get("CI"), reason="needs ngspice")
def test_the_amplifier_keeps_its_constraints_and_its_best_netlist_gives_its_gain(cli, tmp_path):
    keys = ["problem=amplifier", "parallel=4", "budget=40", "wandb=off"]
    cli("--config-dir", "examples/conf", *keys)
    run = results(tmp_path / "outputs").iloc[0]
    assert run.best > 30 and run["y.power"] <= 0.01 and run["y.bandwidth"] >= 5e5 and run["y.headroom"] >= 2
    (best,) = tmp_path.glob("outputs/evaluations/*/best")
    shown = subprocess.check_output(["ngspice", "-b", "examples/amplifier/amp.cir"], cwd=best, text=True)
    assert f"{run.best:.6e}" in shown


@pytest.mark.skipif(not shutil.which("ngspice") and not os.environ.get("CI"), reason="needs ngspice")
def test_the_amplifier_pays_for_more_gain_with_more_power(cli, tmp_path):
    cli("--config-dir", "examples/conf", "problem=amplifier_front", "budget=20", "wandb=off")
    front = [each["y"] for each in results(tmp_path / "outputs").front[0]]
    assert len(front) > 1 and all(each["gain"] >= 10 and each["bandwidth"] >= 5e5 for each in front)
    assert all(
        one["gain"] > other["gain"] and one["power"] > other["power"] for one, other in pairwise(front)
    )


@pytest.mark.skipif(not shutil.which("cc") and not os.environ.get("CI"), reason="needs a C compiler")
def test_the_compiler_gets_each_flag_or_none_and_its_program_is_timed(cli, tmp_path):
    cli("--config-dir", "examples/conf", "problem=flags", "budget=6", "wandb=off")
    run = results(tmp_path / "outputs").iloc[0]
    assert (run.evaluations, run.failed_evaluations) == (6, 0) and run.best == run["y.seconds"] > 0


def last_line(tmp_path, *command):
    return (
        subprocess.check_output([sys.executable, *command], cwd=tmp_path, text=True).splitlines()[-1].split()
    )


def test_the_optuna_study_finds_an_accurate_classifier(tmp_path):
    assert float(last_line(tmp_path, "examples/optuna_study.py")[-1]) > 0.95


def test_scipy_finds_the_can_that_lies_on_both_constraints(tmp_path):
    radius, height, _ = map(float, last_line(tmp_path, "examples/scipy_minimize.py"))
    best = (330 / (3 * math.pi)) ** (1 / 3)
    assert (radius, height) == pytest.approx((best, 3 * best), rel=0.03)


def test_tuning_the_hydra_application_beats_its_defaults(tmp_path):
    tuning = ["examples/hydra_app/train.py", "-m", "--config-name", "tuning"]
    untuned = last_line(tmp_path, *tuning, "rate=0.01", "degree=3", "hydra.sweeper.budget=2")
    assert float(last_line(tmp_path, *tuning)[-1]) < float(untuned[-1]) / 4


def test_the_rates_of_an_ode_are_found_in_five_simulations_each(tmp_path):
    result = runpy.run_path(str(tmp_path / "examples/fit_ode.py"))["result"]
    assert result.nfev == 20 and list(result.x) == pytest.approx([0.55, 0.028, 0.8, 0.024], rel=0.1)
