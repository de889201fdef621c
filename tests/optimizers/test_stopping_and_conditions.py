"""With steps or conditions, a library makes the same trials through its adapter as in a direct call."""

import math

import numpy as np
import pytest

import lowbudget
from lowbudget import Campaign, Choice, Float, Int
from lowbudget.core.seeds import Stream, generator
from tests.optimizers.kinds import PLANE, bowl, points_of
from tests.optimizers.shipped import VARIANTS, budget_for, component, every_optimizer

SEED, STEPS = 7, 9
TREE = {
    "kind": Choice(0, 1, 2),
    "shared": Float(-5, 5),
    "count": Int(0, 3, when={"kind": [1, 2]}),
    "own": Float(-5, 5, when={"kind": 2}),
    "deep": Float(-5, 5, when={"count": [2, 3], "kind": 1}),
}
STOPPING = [name for name in VARIANTS if component(name).abilities.stopping]


def tree(kind, shared, count=0, own=0.0, deep=0.0):
    return (shared - 1) ** 2 + abs(kind - 1) + abs(count - 2) + abs(own - 2) + abs(deep + 1)


def curve(a, b):
    """Those with a large `a` start badly, so the curves cross."""
    return [bowl(a, b) + 6 * (a + 5) / step for step in range(1, STEPS + 1)]


def train(a, b, sign=1):
    for loss in curve(a, b):
        lowbudget.progress(sign * loss)
    return sign * loss


def trials_of(name, budget, function=train, **keys):
    result = lowbudget.minimize(function, variables=PLANE, optimizer=name, steps=STEPS, budget=budget, **keys)
    assert result.restarts == 0
    return made_in(result)


def made_in(result):
    return np.column_stack([result.xs, result.evaluations["steps"].to_numpy(float)])


def as_rows(rows):
    return np.array(rows, float)  # What is off becomes NaN.


@pytest.fixture
def seeded(monkeypatch):
    for module in ("optuna", "smac"):
        monkeypatch.setattr(f"lowbudget.optimizers.{module}.library_seed", lambda rng: SEED)


def optunas_trials(study, budget, point=None, min_steps=1):
    import optuna

    made = []

    def objective(trial):
        x = point(trial.number) if point else [trial.suggest_float(f"x{at}", -5, 5) for at in range(2)]
        made.append([*x, 0])
        for step, loss in enumerate(curve(*x), 1):
            made[-1][-1] = step
            trial.report(loss, step)
            if min_steps <= step < STEPS and trial.should_prune():
                raise optuna.TrialPruned
        return loss

    while sum(steps for *_, steps in made) <= (budget - 1) * STEPS:
        study.optimize(objective, 1)
    assert len({steps for *_, steps in made}) > 1
    return made


@every_optimizer(
    names=["optuna_median", "optuna_halving", "optuna_hyperband"], costly_too=True, variants_too=True
)
@pytest.mark.parametrize("min_steps", [1, 2])
def test_optuna_with_its_pruners(name, min_steps, seeded):
    from optuna import create_study, pruners, samplers

    pruner = {
        "optuna_median": pruners.MedianPruner(),
        "optuna_halving": pruners.SuccessiveHalvingPruner(min_steps),
        "optuna_hyperband": pruners.HyperbandPruner(min_steps, STEPS),
    }[name]
    study = create_study(
        sampler=samplers.TPESampler(seed=SEED, multivariate=True), pruner=pruner, study_name="7"
    )
    direct = optunas_trials(study, 22, min_steps=min_steps)
    np.testing.assert_allclose(trials_of(name, 22, min_steps=min_steps), direct)


@every_optimizer(names=["optuna_gp_median"])
def test_optunas_process_with_the_median_pruner(name, seeded):
    from optuna import create_study, samplers

    direct = optunas_trials(create_study(sampler=samplers.GPSampler(seed=SEED)), 14)
    np.testing.assert_allclose(trials_of(name, 14), direct, atol=1e-4)


@pytest.mark.parametrize("min_steps", [1, 2])
def test_random_halving_stops_where_optunas_pruner_would(min_steps):
    optuna = pytest.importorskip("optuna")
    ours = trials_of("random_halving", 15, min_steps=min_steps)
    study = optuna.create_study(pruner=optuna.pruners.SuccessiveHalvingPruner(min_steps, 3))
    np.testing.assert_allclose(ours, optunas_trials(study, 15, lambda at: ours[at, :2], min_steps))


def test_random_halving_has_its_rungs_among_the_steps_that_are_kept():
    def long(a, b):
        for _ in range(200):
            lowbudget.progress(a)
        return a

    keys = {"variables": PLANE, "steps": 200, "min_steps": 81, "budget": 8}
    assert set(lowbudget.minimize(long, optimizer="random_halving", **keys).evaluations["steps"]) == {82, 200}


@every_optimizer(names=["optuna_hyperband", "random_halving"], variants_too=True)
def test_maximizing_the_opposite_stops_the_same_trials(name):
    opposite = trials_of(name, 12, lambda a, b: train(a, b, -1), maximize=True)
    np.testing.assert_array_equal(opposite, trials_of(name, 12))


@every_optimizer(names=["optuna_halving"], variants_too=True)
def test_a_campaign_that_is_opened_for_each_step_stops_the_same_trials(name, tmp_path):
    journal = tmp_path / "run.jsonl"
    campaign = Campaign(variables=PLANE, optimizer=name, steps=STEPS, budget=4, journal=journal)
    while campaign.remaining:
        trial = campaign.ask()
        if all(Campaign.open(journal).progress(trial.id, loss) for loss in curve(**trial.params)):
            campaign.tell(trial, curve(**trial.params)[-1])
        campaign = Campaign.open(journal)
    made = made_in(campaign.result())
    assert made[:, 2].min() < STEPS and made.tolist() == trials_of(name, 4).tolist()


@every_optimizer(names=STOPPING)
def test_failures_a_start_and_a_constraint_do_not_upset_what_stops_trials(name):
    def unreliable(a, b):
        for step, loss in enumerate(curve(a, b)):
            lowbudget.progress({"y": math.nan if b > 4 else loss / (a > -4 or step < 2)})
        return {"y": loss, "g": a - 2}

    keys = {"objective": "y", "constraints": ["g <= 0"], "x0": {"a": 0, "b": 0}, "max_errors": None}
    result = lowbudget.minimize(unreliable, variables=PLANE, optimizer=name, steps=STEPS, budget=14, **keys)
    assert result.restarts == 0 and "stopped" in set(result.evaluations["state"])
    assert result.fun == curve(**result.params)[-1]


@every_optimizer(names=[name for name in VARIANTS if name != "smac_hyperband"])
def test_a_variant_makes_the_points_of_its_base_on_a_plain_problem(name):
    own, base = (
        points_of(each, bowl, budget_for(name, 14), variables=PLANE) for each in (name, VARIANTS[name])
    )
    assert own == base


@every_optimizer(names=["optuna", "optuna_grouped", "optuna_gp"], variants_too=True)
def test_optuna_with_conditions(name, seeded):
    from optuna import create_study, samplers

    def objective(trial):
        kind, shared = trial.suggest_categorical("x0", [0, 1, 2]), trial.suggest_float("x1", -5, 5)
        count = trial.suggest_int("x2", 0, 3) if kind else None
        own = trial.suggest_float("x3", -5, 5) if kind == 2 else None
        deep = trial.suggest_float("x4", -5, 5) if kind == 1 and count >= 2 else None
        direct.append([kind, shared, count, own, deep])
        return tree(*(each or 0 for each in direct[-1]))

    direct, budget = [], budget_for(name, 25)
    tpe = samplers.TPESampler(seed=SEED, multivariate=True, group=name == "optuna_grouped")
    create_study(sampler=samplers.GPSampler(seed=SEED) if name == "optuna_gp" else tpe).optimize(
        objective, budget
    )
    np.testing.assert_allclose(
        as_rows(points_of(name, tree, budget, variables=TREE)), as_rows(direct), atol=1e-4
    )


@every_optimizer(names=["hyperopt"])
def test_hyperopt_with_nested_choices(name):
    from hyperopt import fmin, hp, tpe

    def nested(kind, first=None, second=None):
        return kind + abs((first or 0) - 1) + abs((second or 0) + 2)

    variables = {
        "kind": Choice(0, 1),
        "first": Float(-5, 5, when={"kind": 0}),
        "second": Float(-5, 5, when={"kind": 1}),
    }
    space = hp.choice("x0", [(0, hp.uniform("x1", -5, 5), None), (1, None, hp.uniform("x2", -5, 5))])
    direct, rng = [], generator(0, Stream.OPTIMIZER, 0)
    fmin(lambda x: direct.append(x) or nested(*x), space, tpe.suggest, 28, rstate=rng, verbose=False)
    np.testing.assert_allclose(as_rows(points_of(name, nested, 28, variables=variables)), as_rows(direct))


@every_optimizer(names=["hyperopt", "optuna", "smac2"])
def test_a_library_takes_a_start_whose_variables_are_declared_before_their_parents(name):
    keys = {"variables": dict(reversed(TREE.items())), "x0": {"kind": 1, "count": 3, "deep": 1, "shared": 0}}
    assert len(points_of(name, tree, budget_for(name, 24), **keys)) == budget_for(name, 24)


@pytest.fixture
def smac(monkeypatch, seeded):
    import smac
    from smac.acquisition.maximizer import local_search

    from lowbudget.optimizers.smac import _OrderedSet

    monkeypatch.setattr(local_search, "set", _OrderedSet, raising=False)
    return smac


@every_optimizer(names=["smac2"])
def test_smac_with_conditions(name, smac, tmp_path):
    from ConfigSpace import AndConjunction, ConfigurationSpace, EqualsCondition, InCondition

    space = ConfigurationSpace(
        {"x0": [0, 1, 2], "x2": (0, 3)} | dict.fromkeys(["x1", "x3", "x4"], (-5.0, 5.0))
    )
    kind, _, count, own, deep = (space[f"x{at}"] for at in range(5))
    space.add(InCondition(count, kind, [1, 2]), EqualsCondition(own, kind, 2))
    space.add(AndConjunction(InCondition(deep, count, [2, 3]), EqualsCondition(deep, kind, 1)))
    scenario, facade = (
        smac.Scenario(space, None, tmp_path, n_trials=8, seed=SEED),
        smac.HyperparameterOptimizationFacade,
    )
    run = facade(
        scenario,
        intensifier=facade.get_intensifier(scenario, max_config_calls=1),
        config_selector=facade.get_config_selector(scenario, retrain_after=1),
        logging_level=False,
    )
    direct = []
    for trial in (run.ask() for _ in range(8)):
        direct.append([trial.config.get(f"x{at}") for at in range(5)])
        run.tell(trial, smac.runhistory.TrialValue(tree(*(each or 0 for each in direct[-1]))))
    np.testing.assert_allclose(as_rows(points_of(name, tree, 8, variables=TREE)), as_rows(direct))


@every_optimizer(names=["smac_hyperband"])
def test_smacs_hyperband_gives_each_trial_the_steps_that_it_plans(name, smac, tmp_path):
    from ConfigSpace import ConfigurationSpace

    space, facade = ConfigurationSpace(dict.fromkeys(["x0", "x1"], (-5.0, 5.0))), smac.MultiFidelityFacade
    # Six whole trainings are the first bracket's 13 trials, and 6 of the second's.
    scenario = smac.Scenario(space, None, tmp_path, n_trials=19, seed=SEED, min_budget=1, max_budget=STEPS)
    run = facade(
        scenario, config_selector=facade.get_config_selector(scenario, retrain_after=1), logging_level=False
    )
    direct = []
    while sum(steps for *_, steps in direct) <= 5 * STEPS:
        direct.append([*(trial := run.ask()).config.values(), round(trial.budget)])
        run.tell(trial, smac.runhistory.TrialValue(curve(*direct[-1][:2])[direct[-1][2] - 1]))
    assert {steps for *_, steps in direct} == {1, 3, 9}
    np.testing.assert_allclose(trials_of(name, 6), direct)
