"""The report's figures as functions that draw on a Matplotlib `Axes`, and return it.

Type sizes are those of your Matplotlib style.

Example:
    The examples of these functions share a figure, and the shipped runs of two optimizers.

    >>> import matplotlib.pyplot as plt
    >>> from lowbudget.report import plots
    >>> shipped = lowbudget.reference().query("optimizer in ['bobyqa', 'turbo'] and seed < 15")
    >>> runs = shipped.query("problem == 'bbob/f8' and dim == 5 and budget == 50 and parallel == 1")
    >>> figure, axes = plt.subplots(2, 3, figsize=(12, 7), layout="constrained")
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypedDict, Unpack

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes

from lowbudget import analysis
from lowbudget.analysis.grouping import comparable, one_study
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.wording import listed
from lowbudget.report import figures, panels
from lowbudget.report.charts import CostChart, FrontChart, LineChart, Matrix, Ranking, Scores
from lowbudget.report.content import StudySection, analyse, optimizers_from
from lowbudget.report.drawing import draw_on
from lowbudget.report.fronts import front_panels
from lowbudget.report.layout import Layout
from lowbudget.report.marks import Look, looks

__all__ = ["convergence", "cost", "data_profile", "ecdf", "fronts", "loss", "ranking", "winning_rates"]


class Options(TypedDict, total=False):
    """The keywords that the plots share.

    Attributes:
        title: In place of the usual one. An empty one leaves it out.
        bands: Whether to show uncertainty.
        highlight: The optimizer that stands out.
        order: Names in the order in which they get their colours, to keep those across plots.
    """

    title: str | None
    bands: bool
    highlight: str | None
    order: Sequence[str]


def ecdf(runs: pd.DataFrame, ax: Axes | None = None, **options: Unpack[Options]) -> Axes:
    """The share of targets reached over time, for one study in one dimension.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        options: The keywords of `Options`: `title`, `bands`, `highlight` and `order`.

    Example:
        >>> ax = plots.ecdf(runs, axes[0, 0], bands=True)
    """
    section, layout, own = _of_one_study(runs, options)
    if not section.targets:
        raise UsageError(
            f"{section.study.title} is not scored by targets, and so has no ECDF. Try convergence."
        )
    curves = panels.ecdf_panels(section.targets, section.study.runs if layout.bands else None)
    whole = list(curves[panels.ALL_FUNCTIONS].values())
    return _one_panel(LineChart(section.study.title, whole, *figures.ECDF_AXES, own, layout), ax, "dim")


def data_profile(
    runs: pd.DataFrame, ax: Axes | None = None, *, tolerance: float = 0.1, **options: Unpack[Options]
) -> Axes:
    """The share of problems solved over time, for one study.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        tolerance: A problem is solved at this share of a random point's regret.
        options: The keywords of `Options`: `title`, `highlight` and `order`.

    Example:
        >>> own = lowbudget.sweep(optimizer="bobyqa", problem="yabbob/sphere", problem__dim=2, wandb=False)
        1 run...
        >>> ax = plots.data_profile(own, plt.figure().subplots(), tolerance=0.001)
    """
    section, layout, own = _of_one_study(runs, options)
    if layout.bands:
        raise UsageError("A data profile has no bands. Leave out bands=True.")
    curves = panels.profile_panels(analysis.data_profile(section.study.runs, tolerances=[tolerance]))
    return _drawn(LineChart(section.title, curves, *figures.PROFILE_AXES, own, layout), ax)


def convergence(runs: pd.DataFrame, ax: Axes | None = None, **options: Unpack[Options]) -> Axes:
    """The best loss within a run, for one problem at one budget.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        options: The keywords of `Options`: `title`, `bands`, `highlight` and `order`.

    Example:
        >>> ax = plots.convergence(runs, axes[0, 1], title="Rosenbrock")
    """
    section, layout, own = _of_one_study(runs, options)
    curves, axes = list(panels.convergence_panels(section).values()), figures.convergence_axes(section)
    return _one_panel(LineChart(section.study.title, curves, *axes, own, layout), ax, "problem and dim")


def fronts(runs: pd.DataFrame, ax: Axes | None = None, **options: Unpack[Options]) -> Axes:
    """The front of each optimizer on one problem with two objectives, at one budget and the lowest seed.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        options: The keywords of `Options`: `title`, `highlight` and `order`.

    Example:
        >>> own = lowbudget.sweep(optimizer="random", problem="pareto/disc_brake", budget=20, wandb=False)
        1 run...
        >>> ax = plots.fronts(own, plt.figure().subplots())
    """
    section, layout, own = _of_one_study(runs, options)
    if layout.bands:
        raise UsageError("A front has no bands. Leave out bands=True.")
    if len(found := front_panels(section.study.runs)) != 1:
        raise UsageError("One axes takes the fronts of one problem with two objectives. A report draws any.")
    return _drawn(FrontChart(section.study.title, found, own, layout), ax)


def loss(runs: pd.DataFrame, ax: Axes | None = None, **options: Unpack[Options]) -> Axes:
    """The mean loss against the budget, for one problem.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        options: The keywords of `Options`: `title`, `bands`, `highlight` and `order`.

    Example:
        >>> cartpole = shipped.query("problem == 'gym/cartpole-v1' and neural_factor == 1 and scale == 1")
        >>> ax = plots.loss(cartpole.query("protocol == 'paired'"), axes[0, 2])
    """
    layout, own = _read(runs, options)
    suites = analyse(comparable(runs)).suites
    if len(suites) != 1 or not (curves := list(panels.loss_panels(suites[0]).values())):
        raise UsageError("The loss against the budget needs the runs of one suite at several budgets.")
    axes = figures.loss_axes(suites[0])
    return _one_panel(LineChart(suites[0].name, curves, *axes, own, layout), ax, "problem and dim")


def ranking(runs: pd.DataFrame, ax: Axes | None = None, **options: Unpack[Options]) -> Axes:
    """The scores of one study, best first.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        options: The keywords of `Options`: `title`, `bands`, `highlight` and `order`.

    Example:
        >>> ax = plots.ranking(runs, axes[1, 0], highlight="bobyqa")
    """
    section, layout, own = _of_one_study(runs, options)
    return _drawn(Ranking(section.title, _scores(section, own), layout), ax)


def cost(runs: pd.DataFrame, ax: Axes | None = None, **options: Unpack[Options]) -> Axes:
    """The scores of one study against the thinking time.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        options: The keywords of `Options`: `title`, `bands`, `highlight` and `order`.

    Example:
        >>> ax = plots.cost(runs, axes[1, 1])
    """
    section, layout, own = _of_one_study(runs, options)
    if not ((scores := _scores(section, own)).seconds > 0).any():
        raise UsageError("None of these runs was timed, so they have no cost to draw.")
    return _drawn(CostChart(section.title, scores, layout), ax)


def winning_rates(
    runs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    per: Literal["run", "problem"] = "run",
    title: str | None = None,
    highlight: str | None = None,
) -> Axes:
    """How often each optimizer of one study beats each other one.

    Args:
        runs: Rows of the table of `lowbudget.load`.
        ax: The axes to draw on, or else the current ones.
        per: `run` compares run with run. `problem` compares each problem's mean loss, as the paper does.
        title: In place of the usual one. An empty one leaves it out.
        highlight: The optimizer that stands out.

    Example:
        >>> ax = plots.winning_rates(runs, axes[1, 2])
    """
    section, layout, _ = _of_one_study(runs, {"title": title, "highlight": highlight})
    if per not in section.views[0].rates:
        raise unknown("per", per, section.views[0].rates)
    return _drawn(figures.matrix(section, per, layout), ax)


def _read(runs: pd.DataFrame, options: Options) -> tuple[Layout, dict[str, Look]]:
    for key in options.keys() - Options.__optional_keys__:
        raise unknown("keyword", key, Options.__optional_keys__)
    layout = Layout(
        title=options.get("title"), bands=options.get("bands"), highlight=options.get("highlight")
    )
    layout.check(runs["optimizer"].unique())
    names = sorted(runs["optimizer"][runs["inherited"] == 0].unique())
    imported, shipped = (optimizers_from(runs, each) for each in ("imported", "shipped"))
    found = looks([*options.get("order", ()), *names], imported, shipped)
    return layout, {name: look for name, look in found.items() if name in names}


def _of_one_study(runs: pd.DataFrame, options: Options) -> tuple[StudySection, Layout, dict[str, Look]]:
    layout, own = _read(runs, options)
    found = analyse(one_study(runs, pool=True)).sections
    if len(found) > 1:
        raise UsageError(
            f"The table mixes studies, such as '{found[0].study.title}' and '{found[1].study.title}'. "
            "Take them one by one from lowbudget.analysis.studies."
        )
    return found[0], layout, own


def _scores(section: StudySection, own: dict[str, Look]) -> Scores:
    if (scores := figures.scores(section, own)) is None:
        raise UsageError("There is nothing to rank: that takes two optimizers with a case in common.")
    return scores


def _one_panel(chart: LineChart, ax: Axes | None, columns: str) -> Axes:
    if len(chart.panels) > 1:
        titles = listed([f"'{panel.title}'" for panel in chart.panels])
        raise UsageError(f"These runs need an axes for each of {titles}. Select the rows of one {columns}.")
    return _drawn(chart, ax)


def _drawn(chart: LineChart | FrontChart | Ranking | CostChart | Matrix, ax: Axes | None) -> Axes:
    from matplotlib import pyplot

    axes = ax or pyplot.gca()
    width = axes.bbox.width / axes.figure.dpi + 1  # with the room for names beside it
    axes.title.set_parse_math(False)  # names are text, whatever is in them
    with rc_context({"text.parse_math": False}):
        draw_on(axes, replace(chart, layout=replace(chart.layout, width=width)))
    return axes
