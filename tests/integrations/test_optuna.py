import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import optuna
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.testing import pytest_samplers
from optuna.trial import TrialState

import lowbudget
from lowbudget import Float, Int
from lowbudget.integrations.optuna import ScoutPruner, ScoutSampler, conditions
from lowbudget.integrations.optuna.notes import Proposed

BOX = {"b": FloatDistribution(-5, 5), "a": FloatDistribution(0, 3)}


class TestOptunasOwn(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: ScoutSampler(seed=0)


def bowl(b, a):
    return (b - 1.3) ** 2 + 3 * (a - 0.7) ** 2 + 0.3 * a * b


def objective(trial):
    return bowl(trial.suggest_float("b", -5, 5), trial.suggest_float("a", 0, 3))


def studied(function=objective, trials=20, direction="minimize", **keywords):
    study = optuna.create_study(direction=direction, sampler=ScoutSampler(seed=1, budget=trials))
    study.optimize(function, n_trials=trials, **keywords)
    return study


def points(study):
    return [list(trial.params.values()) for trial in study.trials]


def minimized(**keywords):
    return lowbudget.minimize(bowl, variables={"b": (-5, 5), "a": (0, 3)}, budget=20, seed=1, **keywords)


def by_scout(trial):
    return set(Proposed.read(trial).values)


def test_it_makes_the_points_of_minimize_in_either_direction():
    expected = minimized().xs.tolist()
    assert points(studied()) == expected
    assert points(studied(lambda trial: -objective(trial), direction="maximize")) == expected


def test_it_makes_the_points_of_minimize_with_integers_and_logarithms():
    def f(rate, n):
        return math.log(rate / 0.02) ** 2 + (n - 3) ** 2

    study = studied(lambda t: f(t.suggest_float("rate", 1e-4, 1, log=True), t.suggest_int("n", 1, 8)))
    variables = {"rate": Float(1e-4, 1, log=True), "n": Int(1, 8)}
    assert points(study) == lowbudget.minimize(f, variables=variables, budget=20, seed=1).xs.tolist()


def test_an_enqueued_first_trial_is_the_start():
    study = optuna.create_study(sampler=ScoutSampler(seed=1, budget=20))
    study.enqueue_trial({"b": 4.0, "a": 2.0})
    study.optimize(objective, n_trials=20)
    assert points(study) == minimized(x0=[4, 2]).xs.tolist()


def test_it_learns_from_enqueued_and_added_trials_as_they_really_were():
    study = studied(trials=4)
    study.enqueue_trial({"a": 0.123})
    study.enqueue_trial({"a": 7.0, "b": 0.0})
    study.add_trial(optuna.create_trial(params={"b": 1.0, "a": 1.0}, distributions=BOX, value=bowl(1, 1)))
    with pytest.warns(UserWarning, match="out of range"):
        study.optimize(objective, n_trials=4)
    seen = {trial.id - 1: trial.values for trial in study.sampler._mirror._engine.history}
    assert seen == {trial.number: [trial.params["b"], trial.params["a"]] for trial in study.trials}


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("is_enqueued", [False, True])
def test_a_study_that_is_loaded_for_each_trial_goes_on_as_if_it_were_not(tmp_path, seed, is_enqueued):
    storage = optuna.storages.RDBStorage(f"sqlite:///{tmp_path}/study.db")
    first = optuna.create_study(study_name="s", sampler=ScoutSampler(seed=seed, budget=12))
    for b in (1.0, 2.0) * is_enqueued:
        first.enqueue_trial({"b": b, "a": 1.0})
    first.optimize(objective, n_trials=7)
    optuna.create_study(study_name="s", storage=storage).add_trials(first.trials)
    first.optimize(objective, n_trials=5)
    for _ in range(5):
        study = optuna.load_study(study_name="s", storage=storage, sampler=ScoutSampler(seed=seed, budget=12))
        study.optimize(objective, n_trials=1)
    assert points(study) == points(first)


def test_a_pickled_study_goes_on_and_past_its_budget():
    study = studied(trials=10)
    copy = pickle.loads(pickle.dumps(study))
    for each in (study, copy):
        each.optimize(objective, n_trials=4)
    assert points(copy) == points(study) and by_scout(study.trials[-1]) == {"a", "b"}


def test_one_sampler_keeps_two_studies_apart():
    sampler = ScoutSampler(seed=1, budget=20)
    studies = [optuna.create_study(study_name="same", sampler=sampler) for _ in range(2)]
    studies[0].optimize(lambda trial: -objective(trial), n_trials=8)
    studies[1].optimize(objective, n_trials=20)
    assert points(studies[1]) == minimized().xs.tolist()


def test_threads_repeat_no_point():
    study = studied(trials=30, n_jobs=4)
    assert len(set(map(tuple, points(study)))) == 30 and study.best_value < minimized().fun + 0.1


def test_samplers_that_choose_at_the_same_moment_choose_different_points(monkeypatch):
    """As in two processes with one seed: neither sees what the other has chosen."""
    study = studied(trials=8)
    twins = [
        optuna.load_study(study_name=study.study_name, storage=study._storage, sampler=ScoutSampler(seed=1))
        for _ in range(2)
    ]
    monkeypatch.setattr(Proposed, "write", lambda *_: None)
    one, other = [twin.ask() for twin in twins]
    assert one.relative_params != other.relative_params and set(one.relative_params) == {"a", "b"}


def test_several_samplers_share_one_file(tmp_path):
    def storage():
        return optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(f"{tmp_path}/log"))

    def work(_):
        study = optuna.load_study(study_name="s", storage=storage(), sampler=ScoutSampler(seed=1, budget=30))
        study.optimize(objective, n_trials=10)

    study = optuna.create_study(study_name="s", storage=storage())
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert len(set(map(tuple, points(study)))) >= 28 and study.best_value < minimized().fun + 0.1


@pytest.mark.parametrize("way", ["set_constraint", "constraints_func"])
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_it_follows_a_constraint_to_its_edge(way):
    def constrained(trial):
        value = objective(trial)
        if way == "set_constraint":
            trial.set_constraint("b `<= 0`", trial.params["b"] + 1)
        return value

    function = (lambda trial: [trial.params["b"] + 1]) if way == "constraints_func" else None
    study = optuna.create_study(sampler=ScoutSampler(seed=1, budget=40, constraints_func=function))
    study.optimize(constrained, n_trials=40)
    assert -1.2 < study.best_params["b"] <= -1


@pytest.mark.parametrize("ending", [ValueError, optuna.TrialPruned, math.nan, math.inf])
@pytest.mark.filterwarnings("ignore:The value nan")
def test_it_leaves_a_region_where_trials_end_early(ending):
    def fragile(trial):
        if (b := trial.suggest_float("b", -5, 5)) > 0.5:
            trial.report(-100.0, 0)
            if isinstance(ending, type):
                raise ending
            return ending + trial.suggest_float("a", 0, 3)
        return bowl(b, trial.suggest_float("a", 0, 3))

    study = studied(fragile, trials=40, catch=ValueError)
    assert study.best_value < 2 and by_scout(study.trials[-1]) == {"a", "b"}
    assert study.sampler._mirror._engine.history.spent == 40


def test_hyperband_hides_no_trial():
    def reporting(trial):
        trial.report(value := objective(trial), 1)
        trial.should_prune()
        return value

    study = optuna.create_study(
        sampler=ScoutSampler(seed=1, budget=20), pruner=optuna.pruners.HyperbandPruner(1, 9)
    )
    study.optimize(reporting, n_trials=20)
    assert points(study) == minimized().xs.tolist()


def test_it_makes_the_points_of_minimize_with_two_objectives():
    def pair(b, a):
        return {"cost": bowl(b, a), "gain": b - a}

    study = optuna.create_study(directions=["minimize", "maximize"], sampler=ScoutSampler(seed=1, budget=12))
    for _ in range(12):
        trial = study.ask(BOX)
        study.tell(trial, list(pair(**trial.params).values()))
    targets = {"cost": "min", "gain": "max"}
    result = lowbudget.minimize(
        pair, variables={"b": (-5, 5), "a": (0, 3)}, objective=targets, budget=12, seed=1
    )
    assert points(study) == result.xs.tolist()


def training(trial, sign=1):
    final = objective(trial)
    for epoch in range(9):
        trial.report(sign * (final + 8 - epoch), 100 * epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return sign * final


@pytest.mark.parametrize(
    "pruner", [ScoutPruner(), optuna.pruners.HyperbandPruner(100, 800), optuna.pruners.PercentilePruner(1, 2)]
)
def test_pruned_trials_are_stopped_ones_in_either_direction(pruner):
    found = []
    for sign, direction in {1: "minimize", -1: "maximize"}.items():
        sampler = ScoutSampler(seed=1, budget=20)
        study = optuna.create_study(study_name="s", direction=direction, sampler=sampler, pruner=pruner)
        study.optimize(partial(training, sign=sign), n_trials=20)
        history, pruned = sampler._mirror._engine.history, study.get_trials(states=[TrialState.PRUNED])
        assert {
            trial.id - 1: list(trial.reports.values()) for trial in history if trial.state == "stopped"
        } == {trial.number: list(trial.intermediate_values.values()) for trial in pruned if trial.number < 19}
        assert pruned and history.spent == 20 and sign * study.best_value < 1
        found.append(points(study))
    assert found[0] == found[1]


def is_pruned(finished, reports, is_enqueued=False, excess=0, **keywords):
    study = optuna.create_study(pruner=ScoutPruner(**keywords))
    for curve in finished:
        trial = study.ask()
        trial.set_constraint("size", excess)
        for step, report in enumerate(curve):
            trial.report(report, step)
        study.tell(trial, curve[-1])
    if is_enqueued:
        study.enqueue_trial({"a": 1.0})
    trial = study.ask()
    for step, report in enumerate(reports):
        trial.report(report, step)
    return trial.should_prune()


def test_the_pruner_stops_only_what_lags_and_could_be_spared():
    parallel = [[level + 2, level + 1, level] for level in range(6)]
    assert is_pruned(parallel, [9, 8]) and is_pruned(parallel, [9, 8], min_steps=2)
    assert not is_pruned(parallel, [2, 1]) and not is_pruned(parallel, [])
    assert not is_pruned(parallel, [9, 8], min_steps=3) and not is_pruned(parallel, [9, 9, 9])
    assert not is_pruned(parallel, [9, 8], is_enqueued=True) and not is_pruned(parallel, [9, 8], excess=1)


def test_the_pruner_learns_that_early_ranks_mislead():
    assert not is_pruned([[12 - level, 9 - level, level] for level in range(6)], [13, 13])


def learnt(study):
    return conditions.conditions_in(study.trials, conditions.searched(study.trials))


def models(trial):
    model = trial.suggest_categorical("model", ["svm", "mean", "forest"])
    if model == "mean":
        return 0.5
    if model == "forest":
        return 0.3 + sum((trial.suggest_int(name, 1, 20) / 20 - 0.3) ** 2 for name in ("trees", "depth"))
    loss = (trial.suggest_float("C", 0, 1) - 0.7) ** 2
    is_linear = trial.suggest_categorical("kernel", ["linear", "rbf", "poly"]) == "linear"
    return loss + (0.2 if is_linear else trial.suggest_float("gamma", 0, 1) ** 2)


def layers(trial):
    sizes = [trial.suggest_int(f"units{at}", 1, 64) for at in range(trial.suggest_int("layers", 1, 4))]
    return (len(sizes) - 3) ** 2 + sum((size - 20) ** 2 for size in sizes) / 1000


def test_scout_chooses_conditional_parameters_and_repeats_nothing(caplog):
    study = studied(models, trials=30)
    assert len({frozenset(trial.params.items()) for trial in study.trials}) == 30
    assert all(by_scout(trial) == set(trial.params) for trial in study.trials[-3:])
    assert [trial.params["model"] for trial in study.trials].count("mean") == 1
    assert "TPE" not in caplog.text


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (
            models,
            {name: {"model": [2]} for name in ("trees", "depth")}
            | {"C": {"model": [0]}, "kernel": {"model": [0]}, "gamma": {"kernel": [1, 2]}},
        ),
        (layers, {f"units{at}": {"layers": list(range(at + 1, 5))} for at in (1, 2, 3)}),
        (
            lambda t: t.suggest_int("p", 0, 1) * t.suggest_int("q", 0, 1) and t.suggest_float("both", 0, 1),
            {"both": {"p": [1], "q": [1]}},
        ),
        (lambda t: t.suggest_float("x", 0, 1) > 0.5 and t.suggest_float("y", 0, 1), {}),
    ],
)
def test_the_conditions_are_those_of_the_function(function, expected):
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(function, n_trials=60)
    assert learnt(study) == expected


@settings(max_examples=25)
@given(st.lists(st.dictionaries(st.sampled_from("pqrs"), st.integers(0, 2)), min_size=1, max_size=8))
def test_a_condition_fits_every_trial_whatever_they_have(rows):
    kinds = dict(zip("pqrs", [IntDistribution(0, 2), CategoricalDistribution([0, 1, 2])] * 2, strict=True))
    study = optuna.create_study(sampler=ScoutSampler(seed=0))
    for row in rows:
        own = {name: kinds[name] for name in row}
        study.add_trial(optuna.create_trial(params=row, distributions=own, value=sum(row.values())))
    for name, when in learnt(study).items():
        assert all((name in row) == all(row.get(each) in when[each] for each in when) for row in rows)
    assert set(study.ask(kinds).params.values()) <= {0, 1, 2}


def test_a_parameter_that_no_condition_explains_causes_no_repeats():
    def either(trial):
        is_used = trial.suggest_int("p", 0, 1) + trial.suggest_int("q", 0, 1)
        return trial.suggest_float("x", 0, 1) + 1 if is_used else 0

    study = studied(either, trials=20)
    assert not learnt(study) and len(set(map(tuple, points(study)))) == 20


def test_a_parameter_may_be_added_and_another_removed():
    study = studied(trials=6)
    study.optimize(lambda t: bowl(t.suggest_float("b", -5, 5), t.suggest_float("new", 0, 3)), n_trials=8)
    assert by_scout(study.trials[7]) == {"a", "b", "new"} and by_scout(study.trials[-1]) == {"b", "new"}


@pytest.mark.parametrize("way", ["optimize", "tell", "heartbeat"])
def test_an_interrupted_trial_is_tried_again(way):
    def interrupted(trial):
        objective(trial)
        raise KeyboardInterrupt

    study = optuna.create_study(sampler=ScoutSampler(seed=1, budget=20))
    study.optimize(objective, n_trials=6)
    if way == "optimize":
        with pytest.raises(KeyboardInterrupt):
            study.optimize(interrupted, n_trials=1)
    else:
        try:
            interrupted(trial := study.ask())
        except KeyboardInterrupt:
            if way == "tell":
                study.tell(trial, state=TrialState.FAIL)
            else:
                study._storage.set_trial_state_values(trial._trial_id, TrialState.FAIL)
    study.optimize(objective, n_trials=14)
    found = points(study)
    assert found.pop(6) == found[6] and found == minimized().xs.tolist()


def test_a_noisy_study_is_searched_to_its_end():
    rng = np.random.default_rng(0)
    study = optuna.create_study(sampler=ScoutSampler(seed=1, budget=30, noisy=True))
    study.optimize(lambda trial: objective(trial) + rng.normal(0, 0.3), n_trials=30)
    assert study.sampler._mirror._engine.history.goal.noisy
    assert len(set(map(tuple, points(study)[-3:]))) == 3 and bowl(*points(study)[-1]) < 1


def test_a_range_that_was_changed_returns_to_scout():
    study = studied(trials=10)
    study.optimize(
        lambda trial: bowl(trial.suggest_float("b", 2, 9), trial.suggest_float("a", 0, 3)), n_trials=15
    )
    assert by_scout(study.trials[12]) == {"a"} and by_scout(study.trials[-1]) == {"a", "b"}
    assert 2 <= min(trial.params["b"] for trial in study.trials[10:]) < 2.2


def test_a_range_that_depends_on_another_parameter_goes_to_tpe_with_one_warning(caplog):
    study = studied(lambda trial: trial.suggest_float("y", 0, trial.suggest_float("x", 1, 2)), trials=12)
    assert by_scout(study.trials[-1]) == {"x"}
    assert caplog.text.count("TPE choose 'y', since its range has changed") == 1


def test_a_small_space_is_tried_whole_before_any_point_is_repeated(caplog):
    study = studied(lambda trial: trial.suggest_int("n", 1, 3) + trial.suggest_int("m", 0, 1), trials=9)
    assert len(set(map(tuple, points(study)[:6]))) == 6 and len(study.trials) == 9
    assert "all points have been tried" in caplog.text


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(
            [
                FloatDistribution(1e-300, 1e300, log=True),
                FloatDistribution(-0.3, 0.9, step=0.1),
                FloatDistribution(2, 2),
                IntDistribution(1, 10**6, log=True),
                IntDistribution(-9, 9, step=3),
                IntDistribution(0, 2**60),
                CategoricalDistribution([None, math.nan, math.inf, "a", 1, True]),
                CategoricalDistribution([(1, 2), len]),
                CategoricalDistribution(range(1500)),
            ]
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_distributions_give_values_that_they_contain(distributions):
    space = {f"naïve {at}": each for at, each in enumerate(distributions)}
    study, rng = optuna.create_study(sampler=ScoutSampler(seed=0)), np.random.default_rng(0)
    for _ in range(7):
        trial = study.ask(space)
        assert all(each._contains(each.to_internal_repr(trial.params[name])) for name, each in space.items())
        assert study.tell(trial, rng.random()).state == TrialState.COMPLETE


def test_a_long_note_is_split_to_fit_a_database():
    study, note = (
        optuna.create_study(),
        Proposed({f'"é{at}': at / 7 for at in range(300)}, "proposal", {"a": [1.0]}),
    )
    study.ask()
    note.write(study, study.trials[0])
    assert Proposed.read(study.trials[0]) == note and len(study.trials[0].system_attrs) > 4


def test_wrong_calls_are_refused_by_name():
    with pytest.raises(ValueError, match="budget must be at least 1"):
        lowbudget.integrations.optuna.ScoutSampler(budget=0)
    with pytest.raises(ValueError, match="min_steps must be at least 1"):
        ScoutPruner(min_steps=0)
    with pytest.raises(ValueError, match="noisy must be true or false"):
        ScoutSampler(noisy="no")
    study = optuna.create_study(directions=["minimize"] * 99, sampler=ScoutSampler())
    with pytest.raises(ValueError, match="objectives, but the study has 99"):
        study.optimize(objective, n_trials=1)
