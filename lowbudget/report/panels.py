"""The long tables of `analysis` as panels of lines."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lowbudget.analysis.cases import Cases
from lowbudget.analysis.curves import Curves, count_reached
from lowbudget.analysis.runtimes import UNGROUPED, evaluations_at, groups_of
from lowbudget.analysis.uncertainty import Means, share_of
from lowbudget.core.space import Array
from lowbudget.report.content import Chapter, StudySection, TargetTables, labelled, natural
from lowbudget.report.marks import Panel

ALL_FUNCTIONS = "all functions"

Columns = dict[str, Any]


def ecdf_panels(targets: TargetTables, runs: pd.DataFrame | None = None) -> dict[str, dict[int, Panel]]:
    """For all functions, each group and each function: a panel for each dimension. `runs` add bands.

    A study that mixes dimensions has one panel for all of them, under the key 0.
    """
    panels: dict[str, dict[int, Panel]] = {}
    members = {ALL_FUNCTIONS: targets.suite.members, **targets.suite.groups, UNGROUPED: ()}
    places = {scope: place for place, scope in enumerate(members)}
    for by, table in (targets.over_dims or targets.curves).items():
        if by == "group" and not targets.suite.groups:
            continue
        missing = {"dim": 0} if targets.over_dims else {"per_dim": table["evaluations"] / table["dim"]}
        table = table.assign(scope=table[by] if by else ALL_FUNCTIONS, **missing)
        parts = _parts(table, ["scope", "dim"], ["per_dim", "share", "functions", "complete"])
        for (scope, dim), part in sorted(
            parts, key=lambda item: (places.get(item[0][0], 0), natural(item[0][0]), item[0][1])
        ):
            x, names, (y,) = _wide(part, "per_dim", ["share"])
            found, size = part["functions"].max(), len(members.get(scope, ()))
            lacking = f"{found} of {size} functions" * bool(found < size)
            words = [f"{dim}-D" * bool(dim), scope * bool(by or not lacking), lacking]
            title, band = ", ".join(filter(None, words)), None
            if runs is not None:
                scopes = runs.assign(group=groups_of(runs["problem"], targets.suite))[by] if by else scope
                own = runs[((runs["dim"] == dim) | (dim == 0)) & (scopes == scope)]
                band = _band(own, targets.targets, x, names, y)
            panel = Panel(title, x, names, y, band, partial=_named(part, ~part["complete"]), shares=True)
            panels.setdefault(scope, {})[int(dim)] = panel
    return panels


def _band(
    runs: pd.DataFrame, targets: Array, per_dim: Array, names: list[str], shares: Array
) -> tuple[Array, Array]:
    """At each point, the interval that the ranking would give if the runs had ended there."""
    cases, unit = Cases.of(runs), share_of(len(targets))
    best = Curves(runs).best_after(evaluations_at(per_dim, runs[["dim"]].to_numpy()))
    reached = count_reached(best, targets) / len(targets)
    rows = (cases.row[:, cases.optimizers.index(name), None] for name in names)
    columns = (np.where(own >= 0, reached[own[:, 0]], np.nan) for own in rows)
    half = np.array([Means.of(cases, values, unit).half_width() for values in columns])
    return np.maximum(shares - half, 0), np.minimum(shares + half, 1)


def profile_panels(profile: pd.DataFrame | None) -> list[Panel]:
    """One for each tolerance, from the loosest."""
    if profile is None:
        return []
    panels = []
    for tolerance, part in _parts(profile, ["tolerance"], ["gradients", "share", "complete"]):
        x, names, (y,) = _wide(part, "gradients", ["share"])
        title = f"down to {100 * tolerance:g}% of a random point's regret"
        panels.append(Panel(title, x, names, y, partial=_named(part, ~part["complete"]), shares=True))
    return panels[::-1]


def convergence_panels(section: StudySection) -> dict[str, Panel]:
    return _by_problem(section.convergence, "evaluations", "median", section)


def loss_panels(suite: Chapter) -> dict[str, Panel]:
    """None for a suite with one budget, where there is no line to draw."""
    return _by_problem(suite.losses, "budget", "loss", suite.sections[0]) if len(suite.sections) > 1 else {}


def loss_name(section: StudySection) -> str:
    if section.targets or section.has_optima.all():
        return "regret"
    if "hypervolume" in section.study.runs and section.study.runs["hypervolume"].count():
        return "loss (a hypervolume is negated)"
    negated = section.study.runs["maximize"][~section.has_optima].any()
    return (
        "regret or " * bool(section.has_optima.any())
        + "loss"
        + " (the value, negated if maximized)" * bool(negated)
    )


def _by_problem(table: pd.DataFrame, x_column: str, y_column: str, section: StudySection) -> dict[str, Panel]:
    panels = {}
    for label, part in _parts(labelled(table), ["label"], [x_column, y_column, "low", "high", "runs"]):
        x, names, (y, low, high, runs) = _wide(part, x_column, [y_column, "low", "high", "runs"])
        finite = y[np.isfinite(y)]
        wide = len(finite) and finite.min() > 0 and finite.max() / 10 > finite.min()
        # Seeds differ in luck, so a line from fewer of them is not comparable point by point.
        partial = tuple(compress(names, (runs < np.nanmax(runs, axis=0)).any(axis=1)))
        panels[label] = Panel(label, x, names, y, (low, high), bool(section.targets or wide), partial)
    return {label: panels[label] for label in sorted(panels, key=natural)}


def _parts(table: pd.DataFrame, keys: list[str], columns: list[str]) -> Iterator[tuple[Any, Columns]]:
    """The groups of a table, as arrays of these columns and `optimizer`. A table for each would be slow."""
    codes, names = pd.factorize(table["optimizer"])
    arrays = {name: table[name].to_numpy() for name in columns} | {"optimizer": names.to_numpy()[codes]}
    for key, rows in table.groupby(keys if len(keys) > 1 else keys[0]).indices.items():
        yield key, {name: array[rows] for name, array in arrays.items()}


def _named(part: Columns, chosen: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part["optimizer"][chosen]))


def _wide(part: Columns, x_column: str, columns: list[str]) -> tuple[Any, list[str], Any]:
    """The x values, the optimizers, and for each column a matrix of optimizers by x values."""
    row, names = pd.factorize(part["optimizer"])
    x, place = np.unique(part[x_column], return_inverse=True)
    values = np.full((len(columns), len(names), len(x)), np.nan)
    values[:, row, place] = [part[column] for column in columns]
    return x, list(names), values
