"""How a run on a benchmark is scored."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from lowbudget.benchmark.result import Measures, result_of
from lowbudget.benchmark.run import run
from lowbudget.benchmark.sweep.mirror import Mirror, bytes_for
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.contracts import Abilities
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.budget import Budget
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement, measure
from lowbudget.core.record import Ending
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial
from lowbudget.optimizers.controls import RandomSearch
from lowbudget.store.traces import steps_table
from tests.optimizers.kinds import campaign_of


@dataclass(frozen=True)
class Stubborn(RandomSearch):
    abilities = Abilities(noise=True)

    trial: int = 1

    def recommend(self, view):
        return view.history[self.trial]


def spec_of(name, budget=40, seed=0, optimizer=None, **options):
    configured = shipped_optimizer("random")
    configured = replace(configured, component=optimizer or configured.component)
    return RunSpec(configured, shipped_problem(name, dim=2, **options), budget, seed)


@pytest.mark.parametrize("seed", range(3))
def test_under_noise_the_loss_is_the_true_value_of_the_recommendation(seed):
    spec = spec_of("noisy/additive_f1", seed=seed, noise=0.5)
    result, (value, optimum, _) = run(spec), spec.problem.component.exact(seed)
    record, steps = result.record, steps_table(result)
    assert record.best == value(np.array(record.x)) and record.best not in result.values
    assert record.loss == record.regret == record.improved_to[-1] == record.best - optimum
    assert result.values.min() < optimum < record.best  # the luckiest reading is too good to be true
    assert record.improved_at[0] == 1 and (np.diff(record.improved_to) < 0).all()
    assert steps["noise_free"].tolist() == list(map(value, result.points))
    assert steps["best"].iloc[-1] == record.best


def test_an_optimizer_may_recommend_for_itself_and_fails_the_run_if_it_cannot():
    result = run(spec_of("noisy/f101", optimizer=Stubborn()))
    assert result.record.x == result.points[0].tolist() != run(spec_of("noisy/f101")).record.x
    failed = run(spec_of("noisy/f101", optimizer=Stubborn(99))).record
    assert (failed.status, failed.evaluations) == ("failed", 40) and "recommendation" in failed.error


def test_a_campaign_confirms_the_optimizers_own_recommendation():
    campaign = campaign_of(
        CampaignSpec(Space.box(2, 5), Goal(noisy=True), Stubborn(3), "stubborn", Budget(20), 0)
    )
    for _ in range(20):
        trial = campaign.ask()
        campaign.tell(trial.id, trial.id)
    assert campaign.result().x.tolist() == campaign._engine.history[3].values


def test_a_long_noisy_run_keeps_its_points():
    assert spec_of("noisy/f101", budget=10**6).with_points


def test_only_feasible_points_count():
    result = run(spec_of("constrained/f2", budget=100))
    steps, optimum = steps_table(result), result.record.best - result.record.regret
    assert steps["value"].min() < optimum < steps["value"][steps["feasible"]].min() == result.record.best
    none = run(spec_of("constrained/f6", budget=1)).record
    assert (none.status, none.feasible, none.loss, none.improved_at) == ("done", False, None, [])


@pytest.mark.parametrize(("g", "by_benchmark", "by_user"), [(0, 1, 1), (1e-6, 1, 0), (1.1e-6, 0, 0)])
def test_only_a_benchmark_has_a_tolerance(g, by_benchmark, by_user):
    problem = spec_of("constrained/f1").problem.component
    for goal, kept in (
        (problem.goal, by_benchmark),
        (Goal.from_user(problem.space, "f", False, ["g1<=0"]), by_user),
    ):
        made = Measurement(outputs={"f": 1.0, "g1": g})
        History(problem.space, goal).put(
            trial := Trial(1, np.zeros(2), problem.space, state="done", measurement=made)
        )
        assert trial.feasible == kept


@pytest.mark.parametrize("name", ["constrained/f2", "noisy/f107"])
def test_a_run_that_is_killed_is_scored_as_one_that_ends(name):
    spec = spec_of(name, budget=60)
    whole, problem = run(spec), spec.problem.component
    mirror, history = (
        Mirror(spec, memoryview(bytearray(bytes_for(spec)))),
        History(problem.space, problem.goal),
    )
    mirror.begin(None)
    for index, x in enumerate(whole.points):
        made = measure(problem.open(0).evaluate, x, index)
        history.put(trial := Trial(index + 1, x, problem.space, state="done", measurement=made))
        mirror.append(trial, 0.0, trial is history.best)
    killed = result_of(spec, mirror.history({}), Ending("timeout"), Measures(problem.open(0).optimum)).record
    assert killed.improved_to == whole.record.improved_to != []
    assert (killed.x, killed.typical_regret) == (whole.record.x, whole.record.typical_regret)
