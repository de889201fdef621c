from statistics import fmean

import pytest

import lowbudget
from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.store.runs import Store


def stored(folder, problem, **options):
    result = run(RunSpec(shipped_optimizer("cauchy"), shipped_problem(problem, **options), 20, 3))
    Store(folder).add([result])
    return result


def loss_of(policy):
    env = policy.make_env()
    observation, _ = env.reset(seed=policy.env_seed)
    loss, over = 0.0, False
    while not over:
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        loss, over = loss - reward, terminated or truncated
    return loss


@pytest.mark.parametrize("task", ["cartpole-v1", "pendulum-v0", "blackjack-v0", "hottercolder-v0"])
def test_a_policy_earns_the_stored_losses(tmp_path, task):
    record = stored(tmp_path, f"gym/{task}", scale=3, neural_factor=2).record
    assert loss_of(lowbudget.policy(record.run_id, tmp_path)) == record.loss
    tests = [loss_of(lowbudget.policy(record.run_id, tmp_path, episode=n)) for n in range(1, 24)]
    assert fmean(tests) == record.test_loss


def test_a_noisy_runs_policy_plays_the_first_test_episode(tmp_path):
    run_id = stored(tmp_path, "gym/pendulum-v0", protocol="noisy").record.run_id
    default, first = (lowbudget.policy(run_id, tmp_path, episode=episode) for episode in (None, 1))
    assert loss_of(default) == loss_of(first)


def test_a_run_without_a_policy_is_refused(tmp_path):
    with pytest.raises(lowbudget.UsageError, match="not a Gym run"):
        lowbudget.policy(stored(tmp_path, "bbob/f1").record.run_id, tmp_path)
    with pytest.raises(lowbudget.UsageError, match="no run 'abc'"):
        lowbudget.policy("abc", tmp_path)


def test_a_changed_environment_is_pointed_out(tmp_path):
    result = stored(tmp_path, "gymnasium", env_id="CartPole-v1")
    result.record.problem_version = "1 (gymnasium 0.9)"
    result.record.finished += 1
    Store(tmp_path).add([result])
    with pytest.warns(UserWarning, match="gymnasium 0.9"):
        lowbudget.policy(result.record.run_id, tmp_path)
    result.record.x.append(0.0)
    result.record.finished += 1
    Store(tmp_path).add([result])
    with pytest.raises(lowbudget.UsageError, match="no longer fit"):
        lowbudget.policy(result.record.run_id, tmp_path)
