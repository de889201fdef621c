"""The problems with several objectives, against the libraries that define them, and their scores."""

import re
from pathlib import Path

import moocore
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import UsageError
from lowbudget.core.fronts import BestFront, with_hypervolumes
from lowbudget.problems.pareto import SUITE
from lowbudget.problems.pareto.formulas import FORMULAS


def designs(task, count=30):
    """Random points, with the objectives and the constraints at each."""
    formula = FORMULAS[task]
    low, high = np.array([(each.low, each.high) for each in formula.variables], float).T
    points = np.random.default_rng(0).uniform(low, high, (count, len(low)))
    rows = np.array([formula.outputs(*x) for x in points.tolist()])
    return points, *np.hsplit(rows, [len(formula.objectives)])


@pytest.mark.parametrize(
    "task", ["branin_currin", "disc_brake", "penicillin", "vehicle_safety", "welded_beam"]
)
def test_a_design_has_the_values_of_botorch(task):
    library, torch = pytest.importorskip("botorch.test_functions"), pytest.importorskip("torch")
    source = getattr(library.multi_objective, task.title().replace("_", ""))()
    points, objectives, limits = designs(task)
    assert objectives == pytest.approx(source.evaluate_true(torch.tensor(points)).numpy(), rel=1e-6)
    if limits.size:
        slack = source.evaluate_slack_true(torch.tensor(points)).numpy()
        if task == "disc_brake":
            assert limits == pytest.approx(-slack[:, :3]) and slack[:, 3].min() > 0
        else:  # BoTorch 0.18 gives the beam's excess as its slack.
            assert limits == pytest.approx(slack)


def test_the_other_designs_have_the_values_of_pymoo():
    problems = pytest.importorskip("pymoo.problems")
    for task, name, unit in [("two_bar_truss", "truss2d", 1e5), ("car_side", "carside", 1)]:
        points, objectives, limits = designs(task, 300)
        theirs, excess = problems.get_problem(name).evaluate(points)
        assert objectives == pytest.approx(theirs) and limits[:, 0] == pytest.approx(
            excess.max(axis=1) / unit
        )
    points, objectives, _ = designs("dtlz2")
    moved = points - [0, 0, -0.35, -0.25, 0.2, 0.3]
    assert objectives == pytest.approx(problems.get_problem("dtlz2", n_var=6, n_obj=3).evaluate(moved))


@pytest.mark.parametrize(("function", "instance"), [(2, 1), (10, 9), (30, 15), (38, 4)])
def test_the_values_and_the_missing_hypervolume_are_cocos(function, instance, tmp_path, monkeypatch):
    cocoex = pytest.importorskip("cocoex")
    monkeypatch.chdir(tmp_path)
    problem = shipped_problem(f"pareto/biobj_f{function}").component
    dim, best, outputs = problem.space.dim, problem.best_front(instance - 1), problem.outputs(instance)
    chosen = f"dimensions:{dim} function_indices:{function}"
    source = cocoex.Suite("bbob-biobj", f"instances:{instance}", chosen)[0]
    source.observe_with(cocoex.Observer("bbob-biobj", ""))
    points = np.random.default_rng(0).uniform(-5, 5, (200, dim)) * np.linspace(1, 0.3, 200)[:, None]
    losses = np.array([source(x) for x in points])
    source.free()
    assert losses == pytest.approx(np.array([outputs(x) for x in points]))
    logged = re.findall(r"^(\d+)\t(\S+)", next(Path().rglob("*_hyp.dat")).read_text(), re.MULTILINE)
    regrets, share = best.regrets(losses), best.volume / np.subtract(best.reference, best.ideal).prod()
    in_cocos_units = np.where(regrets > 1, regrets - 1 + share, regrets * share)
    assert len(logged) > 1
    assert [in_cocos_units[int(at) - 1] for at, _ in logged] == pytest.approx([float(v) for _, v in logged])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(arrays(float, st.tuples(st.integers(1, 12), st.integers(2, 3)), elements=st.integers(-1, 6)))
def test_the_regret_is_the_share_of_moocores_hypervolume_that_is_missing(losses):
    """The rows can pass the best front, which is one point at zero."""
    reference = [4.0] * losses.shape[1]
    best = BestFront([0.0] * len(reference), reference, np.prod(reference))
    volumes = np.array([moocore.hypervolume(losses[: at + 1], ref=reference) for at in range(len(losses))])
    regrets = best.regrets(losses)
    assert best.volumes(losses) == pytest.approx(volumes)
    assert regrets.clip(max=1) == pytest.approx((1 - volumes / best.volume).clip(0))
    assert (np.diff(regrets) <= 0).all()


@pytest.mark.parametrize("member", SUITE.members)
def test_a_run_is_scored_against_a_front_that_neither_it_nor_the_centre_reaches(member):
    problem = shipped_problem(member)
    for library in problem.component.libraries:
        pytest.importorskip(library.modules[0])
    record = run(RunSpec(shipped_optimizer("random"), problem, 60, 1)).record
    best = problem.component.best_front(1)
    front = np.array([[each.y[name] for name in record.objectives] for each in record.front])
    assert record.hypervolume == pytest.approx(moocore.hypervolume(front, ref=best.reference))
    assert min(record.regret, 1) == pytest.approx(1 - record.hypervolume / best.volume)
    assert 0.01 < record.loss == record.regret == record.improved_to[-1] and (front >= best.ideal).all()
    assert with_hypervolumes([record]) == [record]
    encoding = Encoding(problem.component.space, box_only=False)
    centre = problem.component.outputs(2)(encoding.to_problem(encoding.x0))[: front.shape[1]]
    assert best.regrets(np.array([centre]))[0] > 0.2


def test_a_run_without_a_feasible_point_has_no_loss():
    record = run(RunSpec(shipped_optimizer("random"), shipped_problem("pareto/car_side"), 1, 0)).record
    assert (record.status, record.feasible, record.loss, record.improved_at) == ("done", False, None, [])


def test_an_instance_that_coco_has_no_best_front_for_is_refused():
    with pytest.raises(UsageError, match="15"):
        shipped_problem("pareto/biobj_f2", instance=16)
