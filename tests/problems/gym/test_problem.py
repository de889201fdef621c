"""The paper's problems: their sizes, the protocols, the scale and what identifies a run."""

import subprocess
import sys
from statistics import fmean

import numpy as np
import pytest

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components import catalog, library
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.errors import UsageError
from lowbudget.problems.gym import environments
from lowbudget.problems.gym.episode import held_out_episode
from lowbudget.problems.gym.problem import PaperTask
from lowbudget.problems.gym.suite import TASKS
from lowbudget.store.runs import Store

DIMS = {
    "mountaincarcontinuous-v0": (8, 24),
    "mountaincar-v0": (12, 36),
    "pendulum-v0": (15, 45),
    "blackjack-v0": (18, 54),
    "guessinggame-v0": (24, 72),
    "hottercolder-v0": (24, 72),
    "cartpole-v0": (28, 84),
    "cartpole-v1": (28, 84),
    "nchain-v0": (40, 120),
    "acrobot-v1": (60, 180),
    "lunarlandercontinuous-v2": (88, 264),
}
HAS_BOX2D = library.installed_version("box2d") is not None
RUNNABLE = [task for task in DIMS if HAS_BOX2D or TASKS[task].dynamics]


def search(optimizer="random", task="pendulum-v0", budget=10, seed=0, **options):
    return run(RunSpec(shipped_optimizer(optimizer), shipped_problem(f"gym/{task}", **options), budget, seed))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


def test_the_configs_are_the_papers_problems():
    assert {name for name in catalog.names("problem") if "gym/" in name} == {f"gym/{task}" for task in DIMS}


@pytest.mark.parametrize("task", RUNNABLE)
def test_dimensions(task):
    problems = [shipped_problem(f"gym/{task}", neural_factor=factor) for factor in (1, 3)]
    assert tuple(problem.component.space.dim for problem in problems) == DIMS[task]
    assert problems[0].name == f"gym/{task}"
    assert environments.survey(TASKS[task].environment).shape == TASKS[task].shape


def test_no_environment_remembers_an_episode():
    values = []
    for task in RUNNABLE:
        evaluate, a = PaperTask(task=task).open(0).evaluate, np.sin(np.arange(DIMS[task][0]))
        first, _, again = evaluate(a, 0), evaluate(-3 * a, 1), evaluate(a, 2)
        assert first == again, task
        values.append(first)
    elsewhere = python(
        "import numpy as np; from lowbudget.problems.gym.problem import PaperTask\n"
        f"problems = [PaperTask(task=task) for task in {RUNNABLE}]\n"
        "print([each.open(0).evaluate(np.sin(np.arange(each.space.dim)), 0) for each in problems])"
    )
    assert elsewhere.strip() == str(values)


@pytest.mark.parametrize("protocol", ["paired", "noisy"])
def test_episodes_depend_on_the_seed_and_not_on_the_optimizer(protocol):
    for optimizer in ("random", "cauchy"):
        result = search(optimizer, "nchain-v0", protocol=protocol)
        for seed in (0, 1):
            evaluate = PaperTask(task="nchain-v0", protocol=protocol).open(seed).evaluate
            values = [evaluate(x, index) for index, x in enumerate(result.points)]
            assert (values == result.values.tolist()) == (seed == 0)


@pytest.mark.parametrize(("protocol", "distinct"), [("paired", 1), ("noisy", 10)])
def test_the_losses_of_each_protocol(protocol, distinct):
    result = search("centre", protocol=protocol)
    record, engine = result.record, PaperTask(task="pendulum-v0", compiled=False).engine()
    tests = [engine(held_out_episode(0, number))(np.zeros(15)) for number in range(1, 24)]
    assert len(set(result.values)) == distinct
    assert len({*tests, *result.values}) == 23 + distinct
    assert (record.evaluations, record.best, record.test_loss) == (10, min(result.values), fmean(tests))
    assert record.loss == (record.best if protocol == "paired" else record.test_loss)


def test_the_latest_of_equal_policies_is_kept():
    result = search(task="mountaincar-v0")
    assert set(result.values) == {200}
    assert result.record.x == result.points[-1].tolist()


@pytest.mark.parametrize(("optimizer", "mapping"), [("random", "none"), ("cauchy", "tangent")])
def test_scale_multiplies_the_weights(optimizer, mapping):
    plain, scaled = search(optimizer), search(optimizer, scale=8)
    np.testing.assert_array_equal(scaled.points, 8 * plain.points)
    assert scaled.record.mapping == mapping
    assert scaled.values[0] == PaperTask(task="pendulum-v0").open(0).evaluate(scaled.points[0], 0)


@pytest.mark.parametrize(
    ("optimizer", "scale", "mean", "error"),
    [("random", 1, -32.8, 1.4), ("random", 10, -161, 12), ("cauchy", 1, -223, 12)],
)
def test_random_search_on_cartpole_agrees_with_a_separate_implementation(optimizer, scale, mean, error):
    """Its mean loss and standard error over 100 runs. Two such means differ by sqrt(2) errors."""
    runs = [search(optimizer, "cartpole-v1", 100, seed, protocol="noisy", scale=scale) for seed in range(100)]
    assert fmean(each.record.loss for each in runs) == pytest.approx(mean, abs=3 * 2**0.5 * error)


@pytest.mark.parametrize("task", RUNNABLE)
def test_huge_weights_give_a_finite_loss(task):
    evaluate, signs = PaperTask(task=task).open(0).evaluate, np.sign(np.cos(np.arange(DIMS[task][0])))
    assert np.isfinite([evaluate(size * signs, 0) for size in (1e16, -1.633e16, 1.7e308)]).all()


def test_settings_are_columns_and_set_runs_apart(tmp_path):
    changes = [{}, {"neural_factor": 3}, {"protocol": "noisy"}, {"scale": 1.0000001}, {"compiled": False}]
    Store(tmp_path).add(search(budget=1, **change) for change in changes)
    runs = lowbudget.load(tmp_path)
    assert runs.run_id.nunique() == runs.variant.nunique() == len(changes)
    assert set(zip(runs.neural_factor, runs.protocol, runs.scale, strict=True)) == {
        (1, "paired", 1),
        (3, "paired", 1),
        (1, "noisy", 1),
        (1, "paired", 1.0000001),
    }
    assert shipped_problem("gym/nchain-v0", scale=1).digest == shipped_problem("gym/nchain-v0").digest


def test_gymnasiums_version_is_part_of_a_problem_that_steps_it(monkeypatch):
    def digests():
        paper = [shipped_problem("gym/cartpole-v1", compiled=flag) for flag in (True, False)]
        return [choice.digest for choice in (*paper, shipped_problem("gymnasium", env_id="CartPole-v1"))]

    before = digests()
    monkeypatch.setattr(library, "installed_version", lambda name: "99")
    assert [old == new for old, new in zip(before, digests(), strict=True)] == [True, False, False]


@pytest.mark.parametrize(
    ("name", "options"), [("gym/lunarlandercontinuous-v2", {}), ("gymnasium", {"env_id": "LunarLander-v3"})]
)
def test_a_missing_box2d_is_refused_with_the_command(monkeypatch, name, options):
    monkeypatch.setattr(library, "installed_version", lambda name: None if name == "box2d" else "1")
    with pytest.raises(UsageError, match=r"pip install '\.\[box2d\]'"):
        shipped_problem(name, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neural_factor": 0}, "neural_factor must be at least 1"),
        ({"neural_factor": 1.5}, "neural_factor=1.5 is not valid"),
        ({"neural_factor": 400}, "11,200 weights"),
        ({"protocol": "pared"}, "paired, noisy"),
        ({"scale": 0}, "scale must be a number above zero"),
        ({"scale": float("inf")}, "scale must be a number above zero"),
        ({"task": "cartpole"}, "Did you mean 'cartpole-v"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        shipped_problem("gym/cartpole-v1", **options)


@pytest.mark.skipif(not HAS_BOX2D, reason="Box2D is not installed")
def test_box2d_loads_when_warnings_are_errors():
    printed = python(
        "import warnings; warnings.simplefilter('error')\n"
        "from lowbudget.problems.gym import environments, suite\n"
        "print(environments.make(suite.TASKS['lunarlandercontinuous-v2'].environment).spec.id)"
    )
    assert printed == "LunarLanderContinuous-v3\n"


def test_only_what_is_needed_is_imported():
    printed = python(
        "import sys; from lowbudget.components.spec import *; from lowbudget.benchmark.run import run\n"
        "def show(name): \n"
        "    run(RunSpec(shipped_optimizer('random'), shipped_problem(name), 2, 0))\n"
        "    print([module for module in ('numba', 'gymnasium') if module in sys.modules])\n"
        f"[shipped_problem('gym/' + task) for task in {RUNNABLE}]; show('bbob/f1'); show('gym/cartpole-v1')"
    )
    assert printed.splitlines() == ["[]", "['numba']"]


RECORDED = {
    1: {
        "mountaincarcontinuous-v0": (7.92896441, 7.93030473, 7.92475964),
        "pendulum-v0": (1600.48421, 1703.92791, 1657.75901),
        "blackjack-v0": (-1.0, 1.0, 0.652173913),
        "hottercolder-v0": (-110.05367, -119.232554, -121.742904),
        "cartpole-v1": (-36.0, -20.0, -26.4347826),
        "nchain-v0": (-1294.0, -1234.0, -1355.04348),
        "acrobot-v1": (500.0, 500.0, 500.0),
    }
}


def test_values_change_only_with_the_revision():
    """If this fails, stored runs are no longer the answer: raise `revision`, and record the new values."""
    found = {}
    for task in RECORDED[PaperTask.revision]:
        x = np.sin(np.arange(DIMS[task][0]))
        paired, noisy = (PaperTask(task=task, protocol=name).open(0) for name in ("paired", "noisy"))
        found[task] = pytest.approx((paired.evaluate(x, 0), noisy.evaluate(x, 0), noisy.assess(x, 0).loss))
    assert found == RECORDED[PaperTask.revision]
