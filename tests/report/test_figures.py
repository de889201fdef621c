import itertools

import pypdf
import pytest
from matplotlib.text import Text

from lowbudget import analysis
from lowbudget.report import figures
from lowbudget.report.content import analyse
from lowbudget.report.drawing import save
from lowbudget.report.layout import WIDTHS, Layout
from lowbudget.report.marks import looks
from lowbudget.report.tables import table_files
from tests.analysis.made_up import functions, noisy, record, table
from tests.report.drawing import drawn, labels_in_view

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


def legend(chart):
    return [text.get_text() for text in drawn(chart).legends[0].texts]


def test_the_ecdf_ends_at_the_tables_heights_and_names_every_optimizer(charts, runs):
    (axes,) = drawn(chart := charts["figures/ecdf-bbob-10d"]).axes
    ends = sorted(line.get_ydata()[-1] for line in axes.lines)
    assert ends == pytest.approx(sorted(analysis.shares(runs)["share"]))
    assert set(legend(chart)) == set(NAMES)
    assert "6 of 24 functions" in axes.get_title()


def test_every_kind_of_figure_is_drawn_by_several_processes(charts, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "_FIGURES_FOR_A_PROCESS", 1)
    kinds = ["ecdf-groups-bbob-10d-dim2", "convergence-mine-20", "loss-mine", "ranking-mine-40"]
    kinds += ["cost-bbob-10d", "winning-rates-mine-all-budgets-pooled"]
    list(figures.draw({kind: charts[f"figures/{kind}"] for kind in kinds}, tmp_path, workers=2))
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{n}.{end}" for n in kinds for end in ("pdf", "png")
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("losses", [(1e308, 1.0), (1e308, -1e308), (1e-320, 1.0), (7.0, 7.0), (None, None)])
def test_any_losses_get_an_axis(losses):
    runs = [record(name, loss, "mine") for name, loss in zip("ab", losses, strict=True)]
    (axes,) = drawn(figures.charts(analyse(table(*runs)))["figures/convergence-mine-20"]).axes
    low, high = axes.get_ylim()
    assert low < high and all(low <= loss <= high for loss in losses if loss and 1e-9 < loss < 1e9)


def test_a_pdf_has_its_words_as_text_in_any_alphabet(tmp_path):
    runs = table(*noisy("plain", 0, functions(1)), *noisy("é-Ωж", 1, functions(1)))
    save(figures.charts(analyse(runs), Layout(formats=("pdf",)))["figures/ranking-bbob-10d"], tmp_path / "it")
    text = pypdf.PdfReader(tmp_path / "it.pdf").pages[0].extract_text().replace(" ", "")
    assert "plain" in text and "é-Ωж" in text


@pytest.fixture(scope="module")
def crowded():
    names = ["turbo(batch_size=4,n_init=20,kernel=matern,noise=true)", *(f"other{n}" for n in range(23))]
    runs = [run for level, name in enumerate(names) for run in noisy(name, -level / 5, functions(2), 2)]
    mine = ["command(./simulate --mesh fine --solver implicit)", "guessinggame_modified", "mountaincar", "z"]
    runs += [run for name in names[:3] for run in noisy(name, 0, mine, 3, maximize=True)]
    return analyse(table(*runs))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [WIDTHS["column"], pytest.param(WIDTHS["page"], marks=pytest.mark.full)])
@pytest.mark.parametrize(
    "kind", ["convergence", "ecdf-functions", "ranking-bbob", "cost-bbob", "winning-rates-bbob"]
)
def test_a_figure_fits_its_width_in_readable_type_and_nothing_is_clipped_or_covered(crowded, kind, width):
    charts = figures.charts(crowded, Layout(width))
    figure = drawn(next(chart for name, chart in charts.items() if name.startswith(f"figures/{kind}")))
    figure.draw_without_rendering()
    words = [*figure.subfigs[0].texts, *figure.legends]
    for axes in figure.axes:
        words += [each for each in (axes.title, axes.xaxis.label, axes.yaxis.label) if each.get_text()]
        for axis in (axes.xaxis, axes.yaxis):
            words += labels_in_view(axis)
    boxes = {each: each.get_window_extent() for each in words if each.get_visible()}
    ink = figure.get_tightbbox()
    assert not [(a, b) for a, b in itertools.combinations(boxes, 2) if boxes[a].padded(-1).overlaps(boxes[b])]
    assert figure.get_figwidth() == width and figure.get_figheight() <= 8.5
    assert ink.x0 >= 0 and ink.y0 >= 0 and ink.x1 <= width and ink.y1 <= figure.get_figheight()
    assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= 6


def test_48_optimizers_differ_in_colour_and_also_without_it():
    found = looks(map(str, range(48))).values()
    assert len({look.colour for look in found}) == len({(look.dash, look.marker) for look in found}) == 48


def test_imported_and_incomplete_curves_are_marked():
    runs = table(*noisy("a", 0, functions(3)), *noisy("b", 1, functions(2), source="imported"))
    labels = legend(figures.charts(analyse(runs))["figures/ecdf-bbob-10d"])
    assert labels == ["a", "b*†", "* lacks some problems", "† imported, cut from longer runs"]


def test_a_line_from_fewer_seeds_is_marked():
    runs = [
        run
        for name, seeds in (("whole", 4), ("short", 2))
        for budget in (20, 40)
        for run in noisy(name, 0, ["mine"], seeds, budget=budget)
    ]
    charts = figures.charts(analyse(table(*runs)))
    for name in ("loss-mine", "convergence-mine-20"):
        labels = set(legend(charts[f"figures/{name}"]))
        assert labels == {"whole", "short*", "* lacks some seeds"}


def test_a_score_from_too_few_problems_for_a_rank_is_not_drawn_beside_the_others():
    runs = [*noisy("a", 0, functions(4)), *noisy("b", 1, functions(4)), *noisy("lucky", -5, functions(1))]
    charts = figures.charts(analyse(table(*runs)))
    assert [list(charts[f"figures/{name}-bbob-10d"].scores.looks) for name in ("ranking", "cost")] == [
        ["a", "b"]
    ] * 2
    assert "too few problems: lucky" in drawn(charts["figures/ranking-bbob-10d"]).axes[0].get_xlabel()


def test_a_suite_with_typical_regrets_gets_data_profiles_as_a_figure_and_as_tables():
    known = {"problem": "yabbob/sphere", "suite": "yabbob", "typical_regret": 100.0}
    content = analyse(table(*(record(name, r, regret=r, **known) for name, r in (("a", 0.5), ("b", 5.0)))))
    plots = drawn(figures.charts(content)["figures/data-profile-yabbob-10d"]).axes
    ends = [[line.get_ydata()[-1] for line in reversed(axes.lines)] for axes in plots]
    assert ends == [[1, 1], [1, 0], [0, 0], [0, 0]] and "10%" in plots[0].get_title()
    files = table_files(content)
    assert rb"b & 100.0\% & 0.0\% & 0.0\% & 0.0\%" in files["tables/data-profile-yabbob-10d.tex"]
    assert files["tables/data_profiles.csv"].startswith(b"study,part,tolerance,optimizer,gradients,share")
