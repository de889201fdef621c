"""The long tables of `analysis` as panels of lines."""

from typing import Any

import numpy as np
import pandas as pd

from lowbudget.analysis.curves import Curves
from lowbudget.analysis.pairing import Cases
from lowbudget.analysis.runtimes import UNGROUPED
from lowbudget.analysis.uncertainty import TARGET_SHARE, Means
from lowbudget.core.space import Array
from lowbudget.core.targets import TARGETS
from lowbudget.report.content import Chapter, Section, TargetTables, labelled, natural
from lowbudget.report.marks import Panel

ALL_FUNCTIONS = "all functions"


def ecdf_panels(targets: TargetTables, runs: pd.DataFrame | None = None) -> dict[str, dict[int, Panel]]:
    """For all functions, each group and each function: a panel for each dimension. `runs` add bands."""
    panels: dict[str, dict[int, Panel]] = {}
    members = {ALL_FUNCTIONS: targets.suite.members, **targets.suite.groups, UNGROUPED: ()}
    places = {scope: place for place, scope in enumerate(members)}
    for table, key in (
        (targets.ecdf.assign(all=ALL_FUNCTIONS), "all"),
        (targets.by_group if targets.suite.groups else targets.by_group[:0], "group"),
        (targets.by_function, "problem"),
    ):
        groups: Any = table.groupby([key, "dim"])
        for (scope, dim), part in sorted(
            groups, key=lambda item: (places.get(item[0][0], 0), natural(item[0][0]), item[0][1])
        ):
            x, names, (y,) = _wide(part, "evaluations", ["share"])
            found, size = part["functions"].max(), len(members.get(scope, ()))
            title = f"{dim}-D, {scope}"
            if found < size:
                title = f"{dim}-D" if key == "all" else title
                title += f", {found} of {size} functions"
            partial = tuple(part["optimizer"][~part["complete"]].unique())
            band = None
            if runs is not None:
                band = _band(runs[(runs["dim"] == dim) & _within(runs, key, scope, targets)], x, names, y)
            panel = Panel(title, x / dim, names, y, band, partial=partial, shares=True)
            panels.setdefault(scope, {})[int(dim)] = panel
    return panels


def _within(runs: pd.DataFrame, key: str, scope: str, targets: TargetTables) -> "pd.Series[bool]":
    groups = {member: group for group, members in targets.suite.groups.items() for member in members}
    scopes = runs.assign(all=ALL_FUNCTIONS, group=[groups.get(name, UNGROUPED) for name in runs["problem"]])
    return scopes[key] == scope


def _band(runs: pd.DataFrame, evaluations: Any, names: list[str], shares: Array) -> tuple[Array, Array]:
    """At each point, the interval that the ranking would give if the runs had ended there."""
    cases, best = Cases.of(runs), Curves(runs).best_after(evaluations)
    reached = np.stack([cases.spread((column[:, None] <= TARGETS).mean(axis=1)) for column in best.T], axis=2)
    columns = (reached[:, cases.optimizers.index(name)] for name in names)
    half = np.array([Means.of(cases, values, TARGET_SHARE).half_width() for values in columns])
    return np.maximum(shares - half, 0), np.minimum(shares + half, 1)


def convergence_panels(section: Section) -> dict[str, Panel]:
    return _by_problem(section.convergence, "evaluations", "median", section)


def loss_panels(suite: Chapter) -> dict[str, Panel]:
    """None for a suite with one budget, where there is no line to draw."""
    return _by_problem(suite.losses, "budget", "loss", suite.sections[0]) if len(suite.sections) > 1 else {}


def loss_name(section: Section) -> str:
    if section.targets:
        return "regret"
    return "loss (the value, negated if maximized)" if section.study.runs["maximize"].any() else "loss"


def _by_problem(table: pd.DataFrame, x_column: str, y_column: str, section: Section) -> dict[str, Panel]:
    panels = {}
    for label, part in labelled(table).groupby("label") if len(table) else ():
        x, names, (y, low, high) = _wide(part, x_column, [y_column, "low", "high"])
        finite = y[np.isfinite(y)]
        wide = len(finite) and finite.min() > 0 and finite.max() / 100 > finite.min()
        # Seeds differ in luck, so a line from fewer of them is not comparable point by point.
        fewer = part["runs"] < part.groupby(x_column)["runs"].transform("max")
        partial = tuple(part["optimizer"][fewer].unique())
        panels[str(label)] = Panel(
            str(label), x, names, y, (low, high), bool(section.targets or wide), partial
        )
    return {label: panels[label] for label in sorted(panels, key=natural)}


def _wide(table: pd.DataFrame, x_column: str, columns: list[str]) -> tuple[Any, list[str], Any]:
    """The x values, the optimizers, and for each column a matrix of optimizers by x values."""
    row, names = pd.factorize(table["optimizer"])
    x, place = np.unique(table[x_column].to_numpy(), return_inverse=True)
    values = np.full((len(columns), len(names), len(x)), np.nan)
    values[:, row, place] = [table[column].to_numpy() for column in columns]
    return x, list(names), values
