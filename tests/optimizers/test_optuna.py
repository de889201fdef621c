"""Optuna makes the same points through the adapter as when it is called directly."""

import pytest

from lowbudget.optimizers import optuna as adapter
from tests.optimizers.kinds import IN_A_DISC, MIXED, PLANE, bowl, bowl_in_a_disc, mixed, points_of, table_of
from tests.optimizers.shipped import every_optimizer

optuna = pytest.importorskip("optuna")

both_samplers = every_optimizer(names=["optuna", "optuna_gp"], costly_too=True)


@pytest.fixture
def study(name, monkeypatch):
    monkeypatch.setattr(adapter, "library_seed", lambda rng: 7)
    sampler = optuna.samplers.TPESampler if name == "optuna" else optuna.samplers.GPSampler
    return optuna.create_study(sampler=sampler(seed=7, n_startup_trials=4))


def ours(name, function, size=1, **keys):
    return points_of(name, function, 7, size, options={"n_init": 4}, **keys)


def assert_same(points, study):
    def close(value):
        return pytest.approx(value, rel=1e-3) if isinstance(value, float) else value

    assert points == [list(map(close, trial.params.values())) for trial in study.trials]


def plane(trial):
    return trial.suggest_float("a", -5, 5), trial.suggest_float("b", -5, 5)


@both_samplers
def test_types(name, study):
    def objective(trial):
        return mixed(
            trial.suggest_float("a", -2, 3),
            trial.suggest_int("b", 2, 9),
            trial.suggest_categorical("c", ["u", None, "w"]),
            trial.suggest_float("d", 1e-4, 1, log=True),
            trial.suggest_int("e", 1, 200, log=True),
            trial.suggest_float("f", 0, 1, step=0.25),
        )

    study.optimize(objective, 7)
    assert_same(ours(name, mixed, variables=MIXED), study)


@both_samplers
def test_constraints(name, study):
    def objective(trial):
        outputs = bowl_in_a_disc(*plane(trial))
        trial.set_constraint("g", outputs["g"])
        return outputs["y"]

    study.optimize(objective, 7)
    assert_same(ours(name, bowl_in_a_disc, **IN_A_DISC), study)


@both_samplers
def test_rounds(name, study):
    for size in (4, 3):
        asked = [(trial := study.ask(), plane(trial)) for _ in range(size)]
        for trial, point in asked:
            study.tell(trial, bowl(*point))
    assert_same(ours(name, bowl, 4, variables=PLANE), study)


@both_samplers
def test_earlier_data(name, study):
    rows = [{"a": a, "b": b} for a, b in [(1.0, 1.0), (-4.0, 2.5), (3.5, -3.0), (0.0, 4.0)]]
    space = dict.fromkeys("ab", optuna.distributions.FloatDistribution(-5, 5))
    for row in rows:
        study.add_trial(optuna.trial.create_trial(params=row, distributions=space, value=bowl(**row)))
    study.optimize(lambda trial: bowl(*plane(trial)), 7)
    data = table_of(row.values() for row in rows)
    assert_same(ours(name, bowl, variables=PLANE, data=data), study)


@every_optimizer(names=["optuna", "optuna_gp", "nsga2"], costly_too=True)
def test_two_objectives_under_a_constraint(name, monkeypatch):
    def outputs(a, b):
        return bowl_in_a_disc(a, b) | {"z": a + b / 2}

    def objective(trial):
        made = outputs(*plane(trial))
        trial.set_constraint("g", made["g"])
        return made["y"], made["z"]

    monkeypatch.setattr(adapter, "library_seed", lambda rng: 7)
    samplers = optuna.samplers
    if name == "nsga2":
        sampler = samplers.NSGAIISampler(
            seed=7, population_size=4, crossover=samplers.nsgaii.BLXAlphaCrossover()
        )
    else:
        sampler = (samplers.TPESampler if name == "optuna" else samplers.GPSampler)(
            seed=7, n_startup_trials=4
        )
    study = optuna.create_study(sampler=sampler, directions=["minimize", "maximize"])
    study.optimize(objective, 7)
    assert_same(ours(name, outputs, **IN_A_DISC | {"objective": {"y": "min", "z": "max"}}), study)
