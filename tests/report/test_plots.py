import pytest
from matplotlib.figure import Figure

from lowbudget import UsageError, analysis
from lowbudget.report import plots
from tests.analysis.made_up import functions, noisy, table

NAMES = [r"$\bad{$", "_b", "c"]


@pytest.fixture(scope="module")
def runs():
    return table(
        *(
            run
            for level, name in enumerate(NAMES)
            for budget in (20, 40)
            for run in noisy(name, -level, functions(2), 4, budget=budget)
        )
    )


def test_every_plot_draws_on_the_axes_that_it_is_given(runs):
    figure, study = Figure(), runs.query("budget == 20")
    chosen = {
        plots.ecdf: study,
        plots.convergence: study.query("problem == 'bbob/f1'"),
        plots.loss: runs.query("problem == 'bbob/f1'"),
        plots.ranking: study,
        plots.cost: study,
        plots.winning_rates: study,
    }
    for axes, (plot, rows) in zip(figure.subplots(2, 3).flat, chosen.items(), strict=True):
        assert plot(rows, axes, title="$5 or $6") is axes
        names = axes.get_legend().texts if axes.get_legend() else axes.get_yticklabels()
        assert {name.get_text() for name in names} == set(NAMES) and axes.get_title() == "$5 or $6"
    figure.draw_without_rendering()  # fails if a name is read as a formula


def test_the_ecdfs_band_ends_at_the_rankings_interval(runs):
    study = runs.query("budget == 20")
    assert not plots.ecdf(study, Figure().subplots()).collections
    bands = [
        each.get_paths()[0].vertices
        for each in plots.ecdf(study, Figure().subplots(), bands=True).collections
    ]
    ends = sorted(y for band in bands for y in set(band[band[:, 0] == 10, 1]))
    assert ends == pytest.approx(sorted(analysis.ranking(study)[["low", "high"]].to_numpy().ravel()))


def test_one_optimizer_stands_out_and_an_order_keeps_the_colours(runs):
    def legend(rows, **options):
        found = plots.ecdf(rows.query("budget == 20"), Figure().subplots(), **options).get_legend()
        return {text.get_text(): line for text, line in zip(found.texts, found.legend_handles, strict=True)}

    lines = legend(runs, highlight="_b")
    assert lines["_b"].get_linewidth() > lines["c"].get_linewidth() and lines["c"].get_alpha() < 1
    assert legend(runs.query("optimizer == 'c'"), order=NAMES)["c"].get_color() == lines["c"].get_color()


@pytest.mark.parametrize(
    ("plot", "rows", "options", "words"),
    [
        (plots.ecdf, "budget > 0", {}, "mixes studies"),
        (plots.ecdf, "budget == 0", {}, "no runs"),
        (plots.convergence, "budget == 20", {}, "rows of one problem"),
        (plots.loss, "budget == 20", {}, "several budgets"),
        (plots.ranking, "budget == 20 and optimizer == 'c'", {}, "nothing to rank"),
        (plots.ecdf, "budget == 20", {"highlight": "d"}, "highlight 'd'"),
        (plots.ecdf, "budget == 20", {"band": True}, "bands"),
    ],
)
def test_what_one_axes_cannot_show_is_refused(runs, plot, rows, options, words):
    with pytest.raises(UsageError, match=words):
        plot(runs.query(rows), Figure().subplots(), **options)
