import pytest
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.text import Text

from lowbudget import analysis
from lowbudget.report import figures
from lowbudget.report.content import analyse
from lowbudget.report.layout import WIDTHS, Layout
from lowbudget.report.marks import looks
from lowbudget.report.styling import STYLE
from tests.analysis.made_up import functions, noisy, table

NAMES = [r"$\bad{$", "_hidden"]


@pytest.fixture(scope="module")
def runs():
    designs = [(functions(6), 20), (["mine"], 20), (["mine"], 40)]
    return table(
        *(
            run
            for level, name in enumerate(NAMES)
            for problems, budget in designs
            for run in noisy(name, -level, problems, budget=budget)
        )
    )


@pytest.fixture(scope="module")
def charts(runs):
    return figures.charts(analyse(runs))


def test_the_ecdf_ends_at_the_tables_heights_and_names_every_optimizer(charts, runs):
    figure = Figure()
    charts["figures/ecdf-bbob-10d"].draw(figure)
    ends = sorted(line.get_ydata()[-1] for line in figure.axes[0].lines)
    assert ends == pytest.approx(sorted(analysis.shares(runs)["share"]))
    assert {text.get_text() for text in figure.legends[0].texts} == set(NAMES)
    assert "6 of 24 functions" in figure.axes[0].get_title()


def test_every_kind_of_figure_is_drawn_by_several_processes(charts, tmp_path):
    kinds = [
        "ecdf-groups-bbob-10d-dim2",
        "convergence-mine-20",
        "loss-mine",
        "ranking-mine-40",
        "cost-bbob-10d",
    ]
    chosen = {kind: charts[f"figures/{kind}"] for kind in (*kinds, "winning-rates-mine-all-budgets-pooled")}
    figures.draw(chosen, tmp_path, workers=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(figures.file_names(chosen))


@pytest.fixture(scope="module")
def crowded():
    names = ["turbo(batch_size=4,n_init=20,kernel=matern,noise=true)", *(f"other{n}" for n in range(23))]
    runs = [run for level, name in enumerate(names) for run in noisy(name, -level / 5, functions(2), 2)]
    mine = ["command(./simulate --mesh fine --solver implicit)", "guessinggame_modified", "mountaincar", "z"]
    runs += [run for name in names[:3] for run in noisy(name, 0, mine, 3, maximize=True)]
    return analyse(table(*runs))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", WIDTHS.values())
@pytest.mark.parametrize(
    "kind", ["convergence", "ecdf-functions", "ranking-bbob", "cost-bbob", "winning-rates-bbob"]
)
def test_a_figure_fits_its_width_in_readable_type_and_nothing_is_clipped(crowded, kind, width):
    charts = figures.charts(crowded, Layout(width))
    with style.context(["default", STYLE]):
        figure = Figure(layout="constrained")
        next(chart for name, chart in charts.items() if name.startswith(f"figures/{kind}")).draw(figure)
        figure.draw_without_rendering()
        ink = figure.get_tightbbox()
    assert figure.get_figwidth() == width and figure.get_figheight() <= 8.5
    assert ink.x0 >= 0 and ink.y0 >= 0 and ink.x1 <= width and ink.y1 <= figure.get_figheight()
    assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= 6


def test_48_optimizers_differ_in_colour_and_also_without_it():
    found = looks(map(str, range(48))).values()
    assert len({look.colour for look in found}) == len({(look.dash, look.marker) for look in found}) == 48


def test_imported_and_incomplete_curves_are_marked():
    runs = table(*noisy("a", 0, functions(3)), *noisy("b", 1, functions(2), source="imported"))
    figure = Figure()
    figures.charts(analyse(runs))["figures/ecdf-bbob-10d"].draw(figure)
    labels = [text.get_text() for text in figure.legends[0].texts]
    assert labels == ["a", "b*†", "* lacks some functions", "† imported, cut from longer runs"]


def test_a_line_from_fewer_seeds_is_marked():
    runs = [
        run
        for name, seeds in (("whole", 4), ("short", 2))
        for budget in (20, 40)
        for run in noisy(name, 0, ["mine"], seeds, budget=budget)
    ]
    charts = figures.charts(analyse(table(*runs)))
    for name in ("loss-mine", "convergence-mine-20"):
        charts[f"figures/{name}"].draw(figure := Figure())
        labels = {text.get_text() for text in figure.legends[0].get_texts()}
        assert labels == {"whole", "short*", "* lacks some seeds"}


def test_a_score_from_too_few_problems_for_a_rank_is_not_drawn_beside_the_others():
    runs = [*noisy("a", 0, functions(4)), *noisy("b", 1, functions(4)), *noisy("lucky", -5, functions(1))]
    charts = figures.charts(analyse(table(*runs)))
    assert [list(charts[f"figures/{name}-bbob-10d"].scores.looks) for name in ("ranking", "cost")] == [
        ["a", "b"]
    ] * 2
