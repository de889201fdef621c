"""`problem=gymnasium`: gymnasium's other environments, and users' own."""

import random
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from gymnasium import spaces

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.errors import UsageError
from lowbudget.problems.gym.problem import AnyEnvironment
from tests.problems.gym import own_envs

OWN = own_envs.__name__


def own(name, **options):
    return shipped_problem("gymnasium", env_id=f"{OWN}:{name}-v0", **options)


def search(problem):
    return run(RunSpec(shipped_optimizer("random"), problem, 5, 0))


def fixed(**kwargs):
    return AnyEnvironment(env_id=f"{OWN}:Fixed-v0", env_kwargs=kwargs)


def test_an_environment_of_the_paper_gives_the_papers_problem():
    general = search(shipped_problem("gymnasium", env_id="CartPole-v1"))
    paper = search(shipped_problem("gym/cartpole-v1"))
    assert general.record.problem == "gymnasium(CartPole-v1)"
    assert (general.values.tolist(), general.record.test_loss) == (
        paper.values.tolist(),
        paper.record.test_loss,
    )


@pytest.mark.parametrize(
    ("name", "kwargs"),
    [("Remembers", None), ("UsesGlobalGenerators", None), ("SpoilsItsArgument", {"starts": [1.0, 2.0]})],
)
def test_an_environment_with_state_cannot_remember_an_episode(name, kwargs):
    evaluate = own(name, env_kwargs=kwargs).component.open(0).evaluate
    first, other, again = (evaluate(np.full(3, weight), 0) for weight in (1.0, 0.2, 1.0))
    assert first == again != other


def test_a_warning_is_not_repeated_in_every_episode(monkeypatch):
    evaluate = own("Slide").component.open(0).evaluate
    monkeypatch.setattr(own_envs.Slide, "start", lambda _: warnings.warn("careful", stacklevel=1) or 0.0)
    with warnings.catch_warnings(record=True, action="default") as shown:
        evaluate(np.ones(3), 0)
        evaluate(np.ones(3), 1)
    assert len(shown) == 1


def test_the_global_generators_are_left_as_they_were():
    before = random.getstate(), np.random.get_state()[1].tolist()
    search(own("UsesGlobalGenerators"))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_an_environment_that_cannot_repeat_is_never_called_paired():
    with pytest.raises(UsageError, match=r"problem\.protocol=noisy"):
        own("CountsGlobally")
    assert search(own("CountsGlobally", protocol="noisy")).record.status == "done"


def test_a_run_fails_if_its_best_episode_does_not_repeat(monkeypatch):
    problem = own("Slide")
    monkeypatch.setattr(own_envs.Slide, "start", own_envs.CountsGlobally.start)
    record = search(problem).record
    assert record.status == "failed"
    assert "cannot be paired" in record.error


def test_a_run_fails_if_a_test_episode_has_no_loss():
    instance = own("Fixed", env_kwargs={"reward": np.nan}, protocol="noisy").component.open(0)
    with pytest.raises(lowbudget.LowBudgetError, match="nan in a test episode"):
        instance.assess(np.zeros(3), 0)


@pytest.mark.parametrize(
    ("observations", "actions", "shape"),
    [
        (spaces.Box(0, 255, (2, 3), np.uint8), spaces.Box(0, 5, (2, 2)), (6, 4)),
        (spaces.Box(0, 1, ()), spaces.Box(0, 1, ()), (1, 1)),
        (spaces.Discrete(4, start=2), spaces.Discrete(3, start=-1), (4, 3)),
        (spaces.Tuple([spaces.Discrete(9), spaces.Discrete(5)]), spaces.Discrete(2), (2, 2)),
        (spaces.Dict(a=spaces.MultiBinary(2), b=spaces.MultiDiscrete([2, 3])), own_envs.UNIT, (7, 1)),
    ],
)
def test_supported_spaces(observations, actions, shape):
    problem = fixed(observations=observations, actions=actions)
    problem.check()
    assert problem.shape == shape
    assert problem.open(0).evaluate(np.ones(problem.space.dim), 0) == -5


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"observations": spaces.Text(5)}, "observation space Text"),
        ({"observations": spaces.Tuple([spaces.Sequence(own_envs.UNIT)])}, "observation space Tuple"),
        ({"observations": spaces.Box(0, 1, (96, 96))}, "The limit is 10,000"),
        ({"actions": spaces.Box(0, np.inf, (1,))}, "finite bounds"),
        ({"actions": spaces.Box(0, 9, (1,), int)}, "Box of floats"),
        ({"actions": spaces.MultiDiscrete([2, 2])}, "action space MultiDiscrete"),
        ({"colour": "red"}, "does not run: TypeError.*colour"),
        ({"shown": [0.0, 0.0]}, "has 2 numbers, but its space has 1"),
    ],
)
def test_what_no_controller_can_run_on_is_refused(kwargs, message):
    with pytest.raises(UsageError, match=message):
        fixed(**kwargs).check()


@pytest.mark.parametrize(
    ("env_id", "message"),
    [
        ("Cartpole-v1", "Did you mean: `CartPole`"),
        ("no_such_module:Env-v0", "cannot be imported.*'no_such_module'"),
        ("", "my_env:Name-v0"),
        (f"{OWN}:Endless-v0", r"no step limit.*problem\.max_steps"),
    ],
)
def test_bad_ids_are_refused(env_id, message):
    with pytest.raises(UsageError, match=message):
        shipped_problem("gymnasium", env_id=env_id)


def test_a_reward_may_be_an_array_of_one_number():
    assert fixed(reward=np.float32([2])).open(0).evaluate(np.ones(3), 0) == -10


def test_a_crash_is_refused_with_its_place():
    with pytest.raises(UsageError, match=r"IndexError.*\nRaised in .*own_envs\.py, line \d+"):
        own("SpoilsItsArgument", env_kwargs={"starts": []})


def test_a_step_limit_and_arguments_are_used_and_set_runs_apart():
    problem = own("Fixed", max_steps=7, env_kwargs={"shown": [0], "reward": 2})
    assert search(problem).record.loss == -14
    assert problem.variant == "factor 1, paired, scale 1, 7 steps, reward=2, shown=[0]"
    assert search(own("Endless", max_steps=3)).record.status == "done"


def test_the_sources_are_the_users_files():
    assert own("Slide").component.sources == (Path(own_envs.__file__),)
    assert shipped_problem("gymnasium", env_id="CartPole-v1").component.sources == ()


def test_a_users_module_runs_in_workers_and_an_edit_makes_a_new_run(cli, tmp_path):
    module = Path(shutil.copy(own_envs.__file__, tmp_path / "my_envs.py"))
    call = [
        "optimizer=random",
        "problem=gymnasium",
        "problem.env_id=my_envs:Slide-v0",
        "budget=5",
        "wandb=off",
    ]
    cli(*call)
    module.write_text(module.read_text().replace("-abs(self.position)", "100 - abs(self.position)"))
    cli(*call)
    before, after = lowbudget.load(tmp_path / "outputs", all_versions=True).sort_values("finished").loss
    assert before == search(own("Slide")).record.loss
    assert lowbudget.load(tmp_path / "outputs").loss.tolist() == [after] == [pytest.approx(before - 500)]
