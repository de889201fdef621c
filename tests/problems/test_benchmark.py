"""What holds for every suite that is built on `Benchmark`, and for the manual's example of a new one."""

import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lowbudget
from lowbudget import analysis
from lowbudget.benchmark.run import run
from lowbudget.components import catalog
from lowbudget.components.options import build
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.components.suites import shipped_suites, suite_named, suites
from lowbudget.core.encoding import Encoding
from lowbudget.problems.benchmark import Benchmark

ROOT = Path(__file__).parents[2]
SUITES = {
    name: suite
    for name, suite in suites().items()
    if suite.members
    and issubclass(pkgutil.resolve_name(catalog.read("problem", suite.members[0])["_target_"]), Benchmark)
}


@pytest.mark.parametrize("name", SUITES)
def test_each_config_is_the_problem_of_its_name(name):
    for member in SUITES[name].members:
        problem = build(Benchmark, "problem", catalog.read("problem", member))
        assert (problem.label, problem.suite, problem.space.x0) == (member, name, None)


@pytest.mark.parametrize("name", SUITES)
def test_rounds_of_eight_repeat_exactly_and_another_seed_is_another_instance(name):
    member = SUITES[name].members[3 if name == "hpo" else 1]  # Only its tables have an optimum.
    for library in build(Benchmark, "problem", catalog.read("problem", member)).libraries:
        pytest.importorskip(library.modules[0])
    optimizer, problem = shipped_optimizer("random"), shipped_problem(member)
    first, other, again = (run(RunSpec(optimizer, problem, 12, seed, parallel=8)) for seed in (0, 1, 0))
    assert (first.record.status, first.record.failed_evaluations, first.record.parallel) == ("done", 0, 8)
    assert first.values.tolist() == again.values.tolist() and first.record.x == again.record.x
    assert first.values.tolist() != other.values.tolist()
    if name not in ("bbob", "fit"):  # One has no data profiles, and the other's begin at 1.
        assert 0 < first.record.typical_regret == again.record.typical_regret != other.record.typical_regret


def test_the_manuals_new_suite_needs_only_its_module_and_its_config(tmp_path):
    for folder in ("lowbudget", "conf"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.parquet"))
    page = (ROOT / "docs" / "adding-a-suite.md").read_text()
    for path, text in re.findall(r"```(?:py|yaml)\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    (command,) = re.findall(r"^\$ (lowbudget .*)", page, re.MULTILINE)
    title = "from lowbudget.components.suites import suite_named; print(suite_named('bowls').title)"
    printed = subprocess.check_output(
        f'{sys.executable} -m {command} wandb=off workers=1 && {sys.executable} -c "{title}"',
        shell=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    runs = lowbudget.load(tmp_path / "outputs")
    assert printed.endswith("Bowls\n") and set(runs["suite"]) == {"bowls"}
    assert analysis.ranking(runs)["optimizer"].tolist() == ["random", "centre"]
    assert (runs["typical_regret"] > 0).all()


@pytest.mark.parametrize("suite", ["mixint", "noisy", "yabbob"])
def test_the_centre_seldom_beats_twenty_random_points(suite):
    """It mostly does on BBOB's f9 and f19, whose instances do not move the optimum away from it."""
    rng = np.random.default_rng(0)
    for member in SUITES[suite].members:
        problem = shipped_problem(member, dim=5).component
        encoding, wins = Encoding(problem.space, box_only=False), 0
        for seed in range(15):
            others = rng.uniform(-5, 5, (20, 5)) if problem.space.bounded else rng.normal(size=(20, 5))
            values = [problem.exact(seed).value(encoding.to_problem(z)) for z in (encoding.x0, *others)]
            wins += values[0] < min(values[1:])
        assert wins < 8, member


@pytest.mark.parametrize("name", shipped_suites())
def test_a_third_of_each_suite_is_not_for_tuning(name):
    suite = suite_named(name)
    assert set(suite.held_out) < set(suite.members)
    assert len(set(suite.held_out)) == pytest.approx(len(suite.members) / 3, abs=1)
