"""A library makes the same points through its adapter as when it is called directly."""

import subprocess
import sys

import numpy as np
import pytest

import lowbudget
from lowbudget import Choice, Float, Int
from lowbudget.optimizers.bridge import MARGIN
from tests.optimizers.kinds import (
    IN_A_DISC,
    LEAST_IN_THE_DISC,
    PLANE,
    bowl,
    bowl_in_a_disc,
    points_of,
    table_of,
)
from tests.optimizers.shipped import every_optimizer

SEED = 7
TYPED = {"a": Float(-5, 5), "b": Int(0, 9), "c": Choice(0, 1, 2)}
EARLIER = [(1.0, 1.0), (-4.0, 2.5), (3.5, -3.0), (0.0, 4.0), (2.0, 2.5)]


def typed(a, b, c):
    return bowl(a, b) + 3 * (c != 1)


@pytest.fixture
def seeded(monkeypatch):
    return lambda module: monkeypatch.setattr(f"lowbudget.optimizers.{module}.library_seed", lambda rng: SEED)


class Paid(list):
    """The distinct points at which a solver has asked for anything."""

    def outputs(self, x):
        if not any(np.allclose(x, point, rtol=0, atol=1e-11) for point in self):
            self.append(list(x))
        return bowl_in_a_disc(*x)

    def loss(self, x, *_):
        return self.outputs(x)["y"]

    def excess(self, x, *_):
        return self.outputs(x)["g"] + MARGIN


@pytest.mark.parametrize(
    ("name", "options"), [("cobyqa", {"initial_tr_radius": 2.0}), ("slsqp", {"ftol": 1e-11})]
)
def test_scipy_with_constraints(name, options):
    from scipy.optimize import NonlinearConstraint, minimize

    paid = Paid()
    constraint = NonlinearConstraint(paid.excess, -np.inf, 0)
    minimize(paid.loss, [0, 0], method=name, bounds=[(-5, 5)] * 2, constraints=constraint, options=options)
    np.testing.assert_allclose(points_of(name, bowl_in_a_disc, 18, **IN_A_DISC), paid[:18], atol=1e-6)


def test_nlopt_with_constraints():
    import nlopt

    paid, solver = Paid(), nlopt.opt(nlopt.LN_COBYLA, 2)
    solver.set_min_objective(paid.loss)
    solver.add_inequality_constraint(paid.excess)
    solver.set_lower_bounds(-5)
    solver.set_upper_bounds(5)
    solver.set_initial_step(2)
    solver.set_maxeval(30)
    solver.optimize([0, 0])
    assert points_of("nlopt_cobyla", bowl_in_a_disc, 30, **IN_A_DISC) == paid


@pytest.mark.parametrize("name", ["cobyqa", "nlopt_cobyla", "slsqp"])
def test_a_solver_ends_on_the_feasible_side_of_a_constraint(name):
    result = lowbudget.minimize(bowl_in_a_disc, optimizer=name, budget=80, **IN_A_DISC)
    assert result.fun == pytest.approx(LEAST_IN_THE_DISC, abs=1e-5)


@every_optimizer(names=["catcma"])
@pytest.mark.parametrize(("size", "population"), [(1, None), (8, 8)])
def test_catcma_with_types_and_in_rounds(name, size, population, seeded):
    from cmaes import CatCMAwM

    seeded("cmaes")
    strategy, direct = CatCMAwM([[-5, 5]], [range(10)], [3], population_size=population, seed=SEED), []
    for _ in range(4):
        generation = [strategy.ask() for _ in range(strategy.population_size)]
        points = [(each.x[0], each.z[0], each.c[0].argmax()) for each in generation]
        strategy.tell([(each, typed(*point)) for each, point in zip(generation, points, strict=True)])
        direct += points
    np.testing.assert_allclose(points_of(name, typed, len(direct), size, variables=TYPED), direct)


NOMAD = """
import PyNomad

def evaluate(point):
    a, b = point.get_coord(0), point.get_coord(1)
    print(a, b)
    point.setBBO(f"{(a - 3) ** 2 + 2 * (b - 2) ** 2} {(a - 2) ** 2 + (b + 1) ** 2 - 2.5 + 1e-9}".encode())
    return 1

settings = ["BB_OUTPUT_TYPE OBJ PB", "BB_INPUT_TYPE (R I)", "SEED 8", "MAX_BB_EVAL 12", "DISPLAY_DEGREE 0"]
PyNomad.optimize(evaluate, [1, 3], [-5, 0], [5, 9], settings)
"""


@every_optimizer(names=["nomad"])
def test_nomad_with_types_and_constraints(name, seeded):
    seeded("nomad")
    direct = np.loadtxt(subprocess.check_output([sys.executable, "-c", NOMAD], text=True).splitlines())
    keys = IN_A_DISC | {"variables": {"a": (-5, 5), "b": Int(0, 9)}, "x0": {"a": 1, "b": 3}}
    np.testing.assert_allclose(points_of(name, bowl_in_a_disc, 12, **keys), direct)


@every_optimizer(names=["bads"])
def test_bads_with_earlier_data_and_a_constraint_on_the_variables(name, seeded):
    from pybads import BADS

    seeded("pybads")
    direct = []
    BADS(
        lambda x: direct.append(x.tolist()) or bowl(*x),
        np.array(EARLIER[-1]),
        *np.multiply.outer([-5, 5, -4, 4], [1.0, 1.0]),
        non_box_cons=lambda x: x.sum(axis=1) > 4.6,
        precomputed_evaluations=(np.array(EARLIER), np.array([bowl(*x) for x in EARLIER])),
        options={"max_fun_evals": 14, "random_seed": SEED, "display": "off", "show_tips": False},
    ).optimize()
    unknown = [list(x) for x in dict.fromkeys(map(tuple, direct)) if x not in EARLIER]
    keys = {"variables": PLANE, "constraints": ["a + b <= 4.6"], "data": table_of(EARLIER)}
    np.testing.assert_allclose(points_of(name, bowl, 14, **keys)[5 : 5 + len(unknown)], unknown)


@every_optimizer(names=["smac2"], costly_too=True)
def test_smac_with_types_in_rounds(name, seeded, tmp_path, monkeypatch):
    import smac
    from ConfigSpace import ConfigurationSpace
    from smac.acquisition.maximizer import local_search
    from smac.runhistory import TrialValue

    from lowbudget.optimizers.smac import _OrderedSet

    seeded("smac")
    monkeypatch.setattr(local_search, "set", _OrderedSet, raising=False)
    space = ConfigurationSpace({"x0": (-5.0, 5.0), "x1": (0, 9), "x2": [0, 1, 2]})
    scenario, facade = (
        smac.Scenario(space, None, tmp_path, n_trials=6, seed=SEED),
        smac.HyperparameterOptimizationFacade,
    )
    direct = []
    run = facade(
        scenario,
        intensifier=facade.get_intensifier(scenario, max_config_calls=1),
        config_selector=facade.get_config_selector(scenario, retrain_after=1),
        logging_level=False,
    )
    for _ in range(2):
        for trial in [run.ask() for _ in range(3)]:
            direct.append(list(trial.config.values()))
            run.tell(trial, TrialValue(typed(*direct[-1])))
    np.testing.assert_allclose(points_of(name, typed, 6, 3, variables=TYPED), direct)
