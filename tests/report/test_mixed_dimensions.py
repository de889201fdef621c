"""A suite such as `fit/`, in which each problem has a dimension of its own."""

import numpy as np
import pytest

from lowbudget import analysis
from lowbudget.report import figures, summaries
from lowbudget.report.content import analyse
from lowbudget.report.layout import Layout
from tests.analysis.made_up import record, table

DIMS = {"mw_bard": 3, "nist_rat42": 3, "ode_gas_oil": 3, "mw_rosenbrock": 2, "ode_cascade": 10}


@pytest.fixture(scope="module")
def content():
    def run(name, task, dim, seed):
        curve = {at: 10 ** (-at * (seed + len(name)) / dim**2) for at in range(1, 4 * dim, 2)}
        return record(name, curve, f"fit/{task}", seed, dim, 4 * dim, regret=min(curve.values()))

    return analyse(
        table(*(run(name, *each, seed) for name in ("a", "bb") for each in DIMS.items() for seed in (0, 1)))
    )


def test_it_has_three_ecdfs_and_is_ranked_by_group(content):
    names = [name.removeprefix("figures/") for name in figures.charts(content) if "ecdf" in name]
    assert names == ["ecdf-fits-4d", "ecdf-groups-fits-4d", "ecdf-functions-fits-4d"]
    assert content.main.title == "Fits, 4·D evaluations, all problems"
    assert {view.label for view in content.main.views[1:]} == set(content.main.study.declaration.groups)


def test_its_ecdf_is_the_mean_of_its_problems_and_ends_at_the_ranking(content):
    (panel,) = figures.charts(content, Layout(bands=True))["figures/ecdf-fits-4d"].panels
    ranking = content.main.verdict.ranking.set_index("optimizer").loc[panel.optimizers]
    assert panel.y[:, -1] == pytest.approx(ranking["score"].to_numpy())
    assert panel.band[1][:, -1] == pytest.approx(ranking["high"].to_numpy())
    each = [
        analysis.ecdf(own, at=[int(panel.x[70] * own["dim"].iloc[0])])["share"]
        for _, own in content.runs.groupby("problem")
    ]
    assert panel.y[:, 70] == pytest.approx(np.mean(each, axis=0))


def test_the_standard_way_of_scoring_gives_the_rankings_scores(content):
    for view in content.main.views:
        rows = summaries.sensitivity(content.main.targets, view).rows
        assert [row[1].split()[0] for row in rows] == [
            f"{each:.1%}" for each in view.verdict.ranking["score"]
        ]
