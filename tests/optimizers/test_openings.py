"""At the smallest shipped budget, an optimizer gets past its opening design, or the report says so."""

import numpy as np
import pytest

from lowbudget.benchmark.contract.probe import watch
from lowbudget.components import catalog
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.report.content import analyse
from lowbudget.report.openings import unfinished_openings
from lowbudget.store.shipped import read_pieces
from tests.analysis.made_up import series, table
from tests.optimizers.shipped import NAMES, component, every_optimizer

BUDGET = 20
NO_SEARCH = ("control", "one-shot", "any")
SEARCHERS = [name for name in NAMES if catalog.read("optimizer", name)["about"]["family"] not in NO_SEARCH]


def follows_the_values(name, dim, budget, noisy):
    """Whether its points in a bowl differ from those on a hill."""
    space, goal = Space.box(dim, 5.0), Goal(noisy=noisy, deterministic=not noisy)
    centre = np.linspace(-3, 2, dim)

    def points(sign):
        return watch(
            component(name), lambda x, _: sign * np.sum((x - centre) ** 2), space, budget, 0, goal=goal
        ).points

    return not np.allclose(points(1), points(-1))


def test_only_fits_and_curves_have_smaller_budgets_and_the_report_says_who_is_still_opening_there():
    runs = read_pieces(columns=["optimizer", "dim", "budget", "source"])
    small = runs[runs["budget"] < BUDGET]
    assert set(small["suite"]) == {"fit", "curves"}
    assert all("optuna at budget" in unfinished_openings(own)[0] for _, own in small.groupby("suite"))


@every_optimizer(names=SEARCHERS)
@pytest.mark.parametrize(("dim", "noisy"), [(2, False), (10, False), (5, True)])
def test_it_gets_past_its_opening_or_the_report_says_that_it_did_not(name, dim, noisy):
    notes = unfinished_openings(table(*series(name, [1], dim=dim, budget=BUDGET)))
    assert follows_the_values(name, dim, BUDGET, noisy) == (not notes)


@every_optimizer(names=["bads"])
@pytest.mark.parametrize("budget", [20, 40])
def test_bads_searches_under_noise_for_most_of_a_small_budget(name, budget):
    def points(sign):
        slope = lambda x, _: sign * np.sum(x)  # noqa: E731
        return watch(component(name), slope, Space.box(5, 5.0), budget, 0, goal=Goal(noisy=True)).points

    made = points(1)
    assert (made != points(-1)).any(axis=1).mean() > 0.6
    assert len(np.unique(made[-5:], axis=0)) > 1


def test_the_report_names_the_budgets():
    sizes = [(2, 20), (10, 20), (10, 40)]
    runs = [
        run
        for name in ("bobyqa", "cobyla", "pso")
        for dim, budget in sizes
        for run in series(name, [1, 2], dim=dim, budget=budget)
    ]
    (note,) = analyse(table(*runs)).notes
    assert note.endswith(": bobyqa at budget 20 in some dimensions; pso at budget 20 and 40.")
