"""Finding the suites. Each folder `conf/problem/NAME/` is one, and `lowbudget.problems.NAME` declares it."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lowbudget.components import catalog
from lowbudget.core.suite import OWN, Suite

if TYPE_CHECKING:
    import pandas as pd


@cache
def suites() -> dict[str, Suite]:
    """The declared suites, by name."""
    names = shipped_suites()
    return {name: import_module(f"lowbudget.problems.{name}").SUITE for name in names} | {OWN.name: OWN}


@cache
def shipped_suites() -> list[str]:
    """Their names, for which no suite is imported."""
    return sorted(path.name for path in (catalog.CONF / "problem").iterdir() if path.is_dir())


def members_of(name: str) -> tuple[str, ...]:
    """The problems in a suite's folder of configs."""
    return tuple(f"{name}/{member}" for member in catalog.names(f"problem/{name}"))


def suite_named(name: str) -> Suite:
    """A declared suite, or else a user's of that name."""
    return suites().get(name) or Suite(name, name)


def with_suites(runs: "pd.DataFrame") -> "pd.DataFrame":
    """A run that was stored without its suite is in the one that declares its problem or its settings."""
    names = runs["suite"]
    if not names.hasnans:
        return runs
    for suite in suites().values():
        # A problem that was given another name has its own as its variant.
        member = runs["problem"].isin(suite.members) | runs["variant"].isin(suite.members)
        names = names.mask(
            names.isna() & (member | runs[list(suite.settings)].notna().any(axis=1)), suite.name
        )
    return runs.assign(suite=names.fillna(OWN.name))
