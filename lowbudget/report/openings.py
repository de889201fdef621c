"""Which optimizers spent their whole budget on their opening design, so that their method never ran."""

import math
from collections.abc import Callable

import pandas as pd

from lowbudget.core.wording import listed


def _generation(dim: int) -> int:
    """That of CMA-ES."""
    return 4 + int(3 * math.log(dim))


_LENGTHS: dict[str, Callable[[int], int]] = {
    "ax": lambda _: 5,
    "bads": lambda dim: 1 + dim,
    "optuna optuna_grouped optuna_plane optuna_gp optuna_gp_flat optuna_gp_plane": lambda _: 10,
    "hyperopt turbo": lambda _: 20,
    "de geneticde rotatedtwopointsde": lambda _: 30,
    "lamcts lamcts_turbo pso turbo20": lambda _: 40,
    "dfols least_squares slsqp": lambda dim: dim + 1,
    "bobyqa cobyqa newuoa": lambda dim: 2 * dim + 1,
    "catcma cma cmafmin2 defaultcma diagonalcma metamodel sdiagonalcma": _generation,
    "ngopt16rl": lambda dim: 3 * _generation(dim) - 2,
    "specialrl": lambda dim: min(3 * _generation(dim) - 2, 4 * dim),
}
"""At least so many points come before the first that depends on a value, with the default options."""
_OPENINGS = {name: length for names, length in _LENGTHS.items() for name in names.split()}


def unfinished_openings(runs: pd.DataFrame) -> list[str]:
    """A sentence on them, if there are any."""
    sizes = runs.loc[runs["source"] != "imported", ["optimizer", "dim", "budget"]].drop_duplicates()
    found = []
    for name, own in sizes[sizes["optimizer"].isin(_OPENINGS)].groupby("optimizer"):
        is_short = own["budget"] <= own["dim"].map(_OPENINGS[str(name)])
        if is_short.any():
            budgets = sorted(own["budget"][is_short].unique())
            in_part = own["budget"][~is_short].isin(budgets).any()
            where = " in some dimensions" * bool(in_part)
            found.append(f"{name} at budget {listed([str(each) for each in budgets])}{where}")
    opening = "These did not get past their opening design, whose points ignore the values"
    return [f"{opening}: {'; '.join(found)}."] * bool(found)
