import math
import shutil

import numpy as np
import pytest

import lowbudget
from lowbudget import Campaign, Choice, Float, Int, UsageError
from lowbudget.benchmark.cluster.job import Mailbox
from lowbudget.campaign.check import Check
from lowbudget.core.goal import Goal
from lowbudget.core.measurement import understood
from lowbudget.core.residuals import Residuals

HOURS = np.linspace(0, 4, 12)
RANGES = {"dose": Float(1, 20), "rate": Float(0.01, 5, log=True)}


def decay(dose, rate, hours=HOURS):
    return dose * np.exp(-rate * hours) - 7 * np.exp(-0.8 * hours)


def fit(f=decay, **keys):
    return lowbudget.minimize(f, **{"variables": RANGES, "residuals": True, "budget": 20} | keys)


def campaign(**keys):
    return Campaign(**{"variables": RANGES, "residuals": True, "budget": 20} | keys)


def test_the_result_has_the_vector_and_its_sum_of_squares():
    result = fit()
    assert result.params == pytest.approx({"dose": 7, "rate": 0.8}, rel=1e-4) and not result.restarts
    assert result.residuals.tolist() == decay(**result.params).tolist()
    assert result.fun == pytest.approx(result.residuals @ result.residuals)
    table = result.evaluations
    assert table.residuals.map(lambda row: np.square(row).sum()).tolist() == table.value.tolist()


def test_other_optimizers_get_the_sum_of_squares():
    plain = fit(lambda **p: np.square(decay(**p)).sum(), optimizer="cobyla", residuals=False)
    assert fit(optimizer="cobyla").xs.tolist() == plain.xs.tolist() and plain.residuals is None


def test_a_users_optimizer_reads_them():
    seen = []

    @lowbudget.handles("residuals")
    def search(objective, rng):
        while objective.remaining:
            seen.append(objective.residuals(objective.submit(rng.uniform(objective.lower, objective.upper))))

    result = fit(optimizer=search, budget=4)
    assert np.array_equal(seen[:3], [decay(*x) for x in result.xs[:3]])


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"maximize": True}, "maximize"),
        ({"steps": 5}, "steps"),
        ({"objective": {"a": "min", "b": "min"}}, "several"),
    ],
)
def test_what_does_not_go_with_them_is_refused(keys, named):
    with pytest.raises(UsageError, match=f"residuals does not go with {named}"):
        fit(lambda **_: pytest.fail("It was evaluated."), **keys)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [(2.5, "not their sum of squares"), ([1j], "real numbers"), (np.zeros(1_000_001), "limit of 1,000,000")],
)
def test_what_is_no_vector_stops_the_run_at_once(returned, cause):
    result = fit(lambda **_: returned)
    assert result.nfev == 1 and not result.success and cause in result.message


def test_nan_and_another_length_are_failures_whichever_is_told_first(tmp_path):
    own = campaign(journal=tmp_path / "fit.jsonl")
    first, second, third = own.ask(3)
    own.tell(second, [0.0])
    own.tell(first, [3, 4])
    own.tell(third, [0, math.nan])
    for each in (own, Campaign.open(tmp_path / "fit.jsonl")):
        result = each.result()
        assert result.fun == 25 and result.evaluations.failed.tolist() == [False, True, True]
        assert "first evaluation has 2" in result.evaluations.error[1]
        assert result.evaluations.error[2] == "residual 2 of 2 is nan"
    own.tell(first, [5], correct=True)
    assert own.result().residuals.tolist() == [0]


def test_a_reused_array_does_not_change_earlier_trials():
    shared = np.empty(len(HOURS))
    assert (
        fit(lambda **p: np.add(decay(**p), 0, out=shared), budget=8).xs.tolist() == fit(budget=8).xs.tolist()
    )


def test_an_evaluation_is_kept_until_its_vector_is_named(tmp_path):
    def f(dose, rate):
        return {"misfit": decay(dose, rate), "peak": dose}

    keys = {"journal": tmp_path / "fit.jsonl", "constraints": ["peak <= 6"]}
    assert "Set objective" in (wrong := fit(f, **keys)).message and wrong.nfev == 1
    result = fit(f, objective="misfit", **keys)
    assert not result.evaluations.failed.any() and 5.9 < result.params["dose"] <= 6
    assert result.outputs["misfit"].tolist() == result.residuals.tolist()


@pytest.mark.parametrize("count", [12, 400_000])
def test_a_campaign_that_is_opened_again_makes_the_same_points(tmp_path, count):
    hours, noise = np.linspace(0, 4, count), np.random.default_rng(0).normal(0, 0.5, count)

    def f(dose, rate):
        return decay(dose, rate, hours) + noise

    campaign(journal=(path := tmp_path / "fit.jsonl"), budget=14)
    for _ in range(14):
        trial = (opened := Campaign.open(path)).ask()
        opened.tell(trial, f(**trial.params))
    result = Campaign.open(path).result()
    assert result.xs.tolist() == fit(f, budget=14).xs.tolist()
    assert np.array_equal(result.residuals, f(**result.params)) and result.fun < 1.001 * (noise @ noise)
    assert path.stat().st_size < 200_000 and len(list(tmp_path.glob(".*.residuals/*"))) <= 6


def test_a_journal_without_its_long_vectors_says_so(tmp_path):
    before = fit(lambda **p: decay(**p, hours=np.arange(2000)), journal=tmp_path / "fit.jsonl", budget=3)
    shutil.rmtree(tmp_path / ".fit.jsonl.residuals")
    result = Campaign.open(tmp_path / "fit.jsonl").result()
    assert result.fun == before.fun and result.residuals is None and "not at hand" in result.message


@pytest.mark.parametrize("seed", range(5))
def test_a_sketch_keeps_the_sum_of_squares_and_nearly_the_distances(seed):
    rng = np.random.default_rng(seed)
    one, other = rng.normal(size=(2, rng.integers(1001, 20_000))).cumsum(axis=1)
    assert np.square(Residuals.of(one).short).sum() == pytest.approx(one @ one)
    assert Residuals.of(one).distance(Residuals.of(other)) == pytest.approx(math.dist(one, other), rel=0.2)


def test_the_check_forgives_rounding_but_not_another_sign():
    own = campaign()
    for _ in range(20):
        trial = own.ask()
        own.tell(trial, decay(**trial.params))
    history = own._engine.history
    best, first = history.best, history[1]

    def verdict(trial, change):
        check = Check(lambda each: understood(change(decay(**each.params)), goal=history.goal), print)
        return check.of(history, [trial], {}, [], 1).verdict

    assert verdict(best, lambda residuals: residuals + 1e-10) == "same"
    assert verdict(best, lambda residuals: residuals + 1e-3) == "other"
    assert verdict(first, np.negative) == verdict(first, lambda residuals: [*residuals, 0]) == "other"


def test_a_wild_start_does_not_make_the_check_lenient():
    own = campaign(x0={"dose": 20, "rate": 5})

    def f(trial, shift=0):
        return decay(**trial.params) + shift + (1e15 if trial.id < 4 else 0.1 * np.cos(9 * HOURS))

    for _ in range(20):
        own.tell(trial := own.ask(), f(trial))
    history = own._engine.history
    check = Check(lambda _: understood(f(history.best, 0.01), goal=history.goal), print)
    assert check.of(history, [history.best], {}, [], 1).verdict == "other"


def test_whole_numbers_choices_and_rounds():
    def f(dose, rate, form):
        return decay(dose, rate) + {"flat": 0, "raised": 0.5, "sloped": HOURS / 2}[form]

    own = campaign(
        variables=RANGES | {"dose": Int(1, 20), "form": Choice("raised", "sloped", "flat")}, budget=48
    )
    while trials := own.ask(3):
        for trial in trials:
            own.tell(trial, f(**trial.params))
    result = own.result()
    assert result.params == {"dose": 7, "rate": pytest.approx(0.8, rel=0.01), "form": "flat"}
    assert not result.restarts and len({repr(x) for x in result.xs.tolist()}) == 48


def test_under_noise_they_are_the_mean_of_the_repeats():
    rng = np.random.default_rng(0)
    result = fit(lambda **p: decay(**p) + rng.normal(0, 0.05, 12), noisy=True, budget=30)
    repeats = result.evaluations.residuals[(result.xs == result.x).all(axis=1)].tolist()
    assert result.residuals == pytest.approx(np.mean(repeats, axis=0)) and not result.restarts
    assert result.params == pytest.approx({"dose": 7, "rate": 0.8}, rel=0.1)


def test_earlier_data_has_lists_or_columns_or_sums(tmp_path):
    (path := tmp_path / "runs.csv").write_text(
        "dose,rate,residuals,residual_2,residual_1,value\n"
        '2,1,"[3, 4]",,,\n3,1,,1,2,\n4,1,,,,9\n5,1,failed,,,\n'
    )
    with pytest.warns(UserWarning, match="sum of squares"):
        result = campaign(data=path).result()
    assert result.ys[:3].tolist() == [25, 5, 9] and result.evaluations.failed[3]
    assert result.residuals.tolist() == [2, 1]
    with pytest.raises(UsageError, match="is one number"):
        campaign(data=[{"dose": 2, "rate": 1, "residuals": 3}])


@pytest.mark.parametrize("name", [None, "misfit", "residuals"])
def test_a_fit_goes_on_from_its_own_table(tmp_path, name):
    def f(**params):
        return {name: decay(**params)} if name else decay(**params)

    first = fit(f, objective=name, budget=6)
    table = first.report(tmp_path).parent / "tables/evaluations.csv"
    assert campaign(objective=name, data=table).result().residuals.tolist() == first.residuals.tolist()
    assert fit(f, objective=name, data=table, budget=6).fun < first.fun / 100


def test_the_page_draws_the_largest_of_very_many(tmp_path):
    own = campaign()
    own.tell(own.ask(), np.where(np.arange(20_000) == 12_344, -9.0, 0.1))
    page = own.result().report(tmp_path).read_text()
    assert '"Residual 12,345: -9"' in page and page.count('"Residual ') <= 1000
    assert len((tmp_path / "tables/residuals.csv").read_text().splitlines()) == 20_001


def test_a_job_sends_them_back(tmp_path):
    vector = np.arange(5000.0)
    Mailbox(tmp_path).put_result(sent := understood(vector, goal=Goal(residuals=True)))
    made = Mailbox(tmp_path).result()
    assert made.value == sent.value and np.array_equal(made.residuals.vector, vector)
