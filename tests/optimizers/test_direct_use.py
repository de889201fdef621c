"""A library makes the same points through its adapter as when it is called directly."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import lowbudget
from lowbudget import Choice, Float, Int
from lowbudget.campaign.isolation import Isolation
from lowbudget.core.seeds import Stream, generator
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
from tests.optimizers.shipped import component, every_optimizer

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


@pytest.mark.parametrize(("name", "options"), [("cobyqa", {"radius_init": 2.0}), ("slsqp", {"ftol": 1e-11})])
def test_scipy_with_constraints(name, options):
    import cobyqa
    from scipy.optimize import NonlinearConstraint, minimize

    paid = Paid()
    constraint = NonlinearConstraint(paid.excess, -np.inf, 0)
    solve = cobyqa.minimize if name == "cobyqa" else partial(minimize, method=name)
    solve(paid.loss, [0, 0], bounds=[(-5, 5)] * 2, constraints=constraint, options=options)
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


@every_optimizer(names=["smac2"])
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


def pycma_options():
    rng = generator(0, Stream.OPTIMIZER, 0)
    randn = lambda *shape: rng.standard_normal(shape)  # noqa: E731
    return {"seed": np.nan, "randn": randn, "verbose": -9, "bounds": [-5, 5], "maxfevals": 30}


@pytest.mark.parametrize(("size", "population"), [(1, 6), (8, 8)])
def test_pycma_with_whole_numbers_and_in_rounds(size, population):
    import cma

    direct, options = [], {"integer_variables": [1], "bounds": [[-5, 0], [5, 9]], "popsize": population}

    def noted(x):
        direct.append([x[0], round(x[1])])  # pycma 4.0 leaves that to the function
        return bowl(*direct[-1])

    with Isolation(component("cmafmin2"), 0, embedded=False):  # It rounds with NumPy's global generator.
        cma.fmin2(noted, [0, 4], 2, pycma_options() | options)
    ours = points_of("cmafmin2", bowl, 24, size, variables={"a": (-5, 5), "b": Int(0, 9)})
    np.testing.assert_allclose(ours, direct[:24])


@pytest.mark.parametrize("name", ["cmafmin2", "ngopt", "ngopt16"])
def test_a_treatment_of_noise_that_loses_at_low_budgets_is_left_off(name):
    noisy, exact = (points_of(name, bowl, 30, variables=PLANE, noisy=told) for told in (True, False))
    assert noisy[:24] == exact[:24]  # A noisy campaign ends by repeating its best points.


@every_optimizer(names=["hyperopt"])
def test_hyperopt_with_types(name):
    from hyperopt import fmin, hp, tpe

    direct, rng = [], generator(0, Stream.OPTIMIZER, 0)
    space = [hp.uniform("x0", -5, 5), hp.quniform("x1", -0.5, 9.5, 1), hp.choice("x2", [0, 1, 2])]
    fmin(lambda x: direct.append(x) or typed(*x), space, tpe.suggest, 26, rstate=rng, verbose=False)
    np.testing.assert_allclose(points_of(name, typed, 26, variables=TYPED), direct)


def test_nevergrad_with_types_in_rounds(seeded):
    import nevergrad as ng

    seeded("nevergrad.run")
    space = ng.p.Tuple(
        ng.p.Scalar(lower=-5, upper=5),
        ng.p.Scalar(4, lower=-0.499, upper=9.499).set_mutation(sigma=9.998 / 6).set_integer_casting(),
        ng.p.Choice(range(3), deterministic=True),
    )
    space.random_state = np.random.RandomState(SEED)
    optimizer, direct = ng.optimizers.OnePlusOne(space, budget=20, num_workers=4), []
    for _ in range(5):
        for candidate in [optimizer.ask() for _ in range(4)]:
            direct.append(candidate.value)
            optimizer.tell(candidate, typed(*candidate.value))
    np.testing.assert_allclose(points_of("oneplusone", typed, 20, 4, variables=TYPED), direct)


def test_a_wizard_chooses_again_when_it_is_asked_for_a_second_point():
    """For one point at a time it takes COBYLA, which cannot wait for a value."""
    campaign = lowbudget.Campaign(variables=PLANE, optimizer="ngopt", budget=20)
    assert len({tuple(trial.values) for trial in campaign.ask(4)}) == 4
    assert campaign.result().restarts == 0


@every_optimizer(names=["ax"])
def test_ax_with_types_and_constraints_in_rounds(name, seeded):
    from ax.api.client import Client
    from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig

    def outputs(a, b, c):
        return {"loss": typed(a, b, c), "g0": a + b - 4}

    seeded("ax")
    client, direct = Client(random_seed=SEED), []
    ranges = [RangeParameterConfig("x0", (-5.0, 5.0), "float"), RangeParameterConfig("x1", (0, 9), "int")]
    client.configure_experiment([*ranges, ChoiceParameterConfig("x2", [0, 1, 2], "int", is_ordered=False)])
    client.configure_optimization("-loss", ["g0 <= 0"])
    client.configure_generation_strategy(initialization_budget=5, initialization_random_seed=SEED)
    for size in (5, 1):
        for index, values in [client.get_next_trials(1).popitem() for _ in range(size)]:
            direct.append([values[key] for key in sorted(values)])
            client.complete_trial(index, outputs(*direct[-1]))
    ours = points_of(name, outputs, 6, 5, variables=TYPED, objective="loss", constraints=["g0 <= 0"])
    np.testing.assert_allclose(ours, direct, atol=1e-3)


@every_optimizer(names=["ax"])
def test_ax_with_two_objectives_and_a_threshold(name, seeded):
    from ax.api.client import Client
    from ax.api.configs import RangeParameterConfig

    def outputs(a, b):
        return {"near": bowl(a, b), "far": a + b / 2}

    seeded("ax")
    client, direct = Client(random_seed=SEED), []
    client.configure_experiment([RangeParameterConfig(key, (-5.0, 5.0), "float") for key in ("x0", "x1")])
    client.configure_optimization("-loss, -loss1", ["g0 <= 0", "loss1 <= 1"])
    client.configure_generation_strategy(initialization_budget=5, initialization_random_seed=SEED)
    for _ in range(7):
        index, values = client.get_next_trials(1).popitem()
        direct.append([values["x0"], values["x1"]])
        near, far = outputs(*direct[-1]).values()
        client.complete_trial(index, {"loss": near, "loss1": -far, "g0": -1 - far})
    goal = {"objective": {"near": "min", "far": "max"}, "constraints": ["far >= -1"]}
    np.testing.assert_allclose(points_of(name, outputs, 7, variables=PLANE, **goal), direct, atol=1e-3)
