"""Which runs may be ranked together, and the refusal to pool the others silently."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lowbudget.analysis.rows import numbered
from lowbudget.components.suites import suite_named, suites
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Array
from lowbudget.core.suite import ANY_VALUE, OWN, Suite
from lowbudget.core.wording import counted, listed

PROBLEM = ["problem", "variant", "dim", "parallel"]
"""The columns that identify a problem. In rounds of several evaluations it is another problem."""
CASE = [*PROBLEM, "budget", "instance", "seed"]


class Allowance(NamedTuple):
    """A number of evaluations, in all or for each dimension."""

    amount: float
    per_dim: bool

    @property
    def short(self) -> str:
        """For the name of a file or of a solver."""
        return f"{self.amount:.10g}" + "·D" * self.per_dim

    def __str__(self) -> str:
        return f"{self.amount:,.10g}{'·D' * self.per_dim} evaluations"


@dataclass(frozen=True, eq=False)
class Study:
    """The runs of one suite of problems at one budget.

    Attributes:
        suite: Its name and settings, as in `BBOB` or `Gym (paired, neural factor 1, scale 1)`.
        level: The budget, as an `amount` in all or `per_dim`. None if several budgets were pooled.
        runs: Its rows of the table.

    Example:
        >>> (study,) = analysis.studies(runs)
        >>> study.suite, study.budget, len(study.runs)
        ('BBOB', '10·D evaluations', 1080)
    """

    suite: str
    level: Allowance | None
    runs: pd.DataFrame

    @property
    def budget(self) -> str:
        """In words, as in `10·D evaluations` or `200 evaluations`."""
        return str(self.level or "all budgets pooled")

    @property
    def title(self) -> str:
        return f"{self.suite}, {self.budget}"

    @property
    def declaration(self) -> Suite:
        return suite_named(self.runs["suite"].iloc[0])

    @cached_property
    def targets(self) -> Array | None:
        """The regrets by which a run is scored. None if it is scored by its wins against other runs."""
        return targets_of(self.runs)

    @property
    def by_targets(self) -> bool:
        """Whether runs are scored by targets, so that ECDFs apply."""
        return self.targets is not None

    @cached_property
    def mixes_dims(self) -> bool:
        """Whether each problem has a dimension of its own, so that those make no parts of the study."""
        return bool(self.runs.groupby("problem")["dim"].nunique().max() == 1 < self.runs["dim"].nunique())


def studies(runs: pd.DataFrame) -> list[Study]:
    """The parts of a table that may be ranked: those with targets first, and each suite by rising budget.

    Args:
        runs: A table of runs, as from `lowbudget.load`.

    Example:
        >>> [study.title for study in analysis.studies(runs)]
        ['BBOB, 10·D evaluations']
    """
    found = [
        Study(title, level, part) for title, suite in by_suite(runs) for level, part in _by_budget(suite)
    ]
    return sorted(found, key=lambda study: not study.by_targets)


def by_suite(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The `comparable` runs of each suite, with the title of its studies' suite."""
    runs = comparable(runs)
    titles = suite_titles(runs)
    for title in sorted(titles.unique()):
        yield title, runs[titles == title]


def one_study(runs: pd.DataFrame, pool: bool) -> pd.DataFrame:
    """The runs, if they may be ranked together."""
    runs = comparable(runs)
    if runs.empty:
        raise UsageError("The table has no runs to compare.")
    if not pool and len(found := studies(runs)) > 1:
        raise UsageError(
            f"The table mixes {len(found)} studies, such as '{found[0].title}' and '{found[1].title}'. "
            "Take them one by one from lowbudget.analysis.studies, or pass pool=True."
        )
    return runs


def comparable(runs: pd.DataFrame) -> pd.DataFrame:
    """What every comparison starts from: each run once, and none with a head start, of which it warns."""
    runs, notes = without_head_starts(runs)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return _one_version(runs)


def without_head_starts(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The runs that inherited no evaluations, and a sentence on the others if there are any."""
    inherited = runs["inherited"] > 0
    if not inherited.any():
        return runs, []
    count, names = counted(int(inherited.sum()), "run"), listed(list(runs["optimizer"][inherited].unique()))
    return runs[~inherited], [
        f"Left out of every comparison: {count} that inherited evaluations from other settings or earlier "
        f"data, by {names}."
    ]


def _one_version(runs: pd.DataFrame) -> pd.DataFrame:
    """Each run once. A name that stands for two versions is refused."""
    for name, version in ((["optimizer"], "optimizer_id"), (["problem", "variant"], "problem_version")):
        if runs[version].nunique() < 2:
            continue
        versions = runs[[*name, version]].drop_duplicates()
        if len(twice := versions[versions.duplicated(name)]):
            raise UsageError(
                f"The table has several versions of '{twice[name[0]].iloc[0]}'. Keep one {version}, "
                f"or give each its own name in the column {name[0]}."
            )
    return (runs if runs["run_id"].is_unique else runs.drop_duplicates("run_id")).reset_index(drop=True)


def has_targets(runs: pd.DataFrame) -> "pd.Series[bool]":
    """Which runs are scored by targets."""
    scoring = {name: suite_named(name).scoring for name in runs["suite"].unique()}
    found = runs["suite"].isin([name for name in scoring if scoring[name] == "targets"])
    if either := [name for name in scoring if scoring[name] not in ("targets", "wins")]:
        found |= runs["suite"].isin(either) & has_optimum(runs)
    return found


def has_optimum(runs: pd.DataFrame) -> "pd.Series[bool]":
    """Which runs have a regret as their loss. One without any result goes by its problem."""
    known = runs["regret"].notna() | runs["typical_regret"].notna()
    if known.all() or not known.any():
        return known
    return known.groupby(numbered(runs["suite"], runs["problem"], runs["variant"])).transform("any")


def targets_of(runs: pd.DataFrame) -> Array | None:
    """The targets by which all the runs are scored, if they have the same.

    Under constraints the first is `ANY_VALUE`, so that any feasible result scores above an infeasible one.
    """
    declared = {suite_named(name).targets for name in runs["suite"].unique()}
    if len(declared) != 1 or not has_targets(runs).all():
        return None
    targets = declared.pop()
    return np.array([ANY_VALUE] * bool(ANY_VALUE not in targets and runs["feasible"].count()) + list(targets))


def suite_titles(runs: pd.DataFrame) -> "pd.Series[str]":
    """For each run, the `suite` of its study. No suite holds two variants of a problem."""
    settings = dict.fromkeys(column for suite in suites().values() for column in suite.settings)
    keys = ["suite", "problem", "variant", "parallel", *settings]
    problem = numbered(*(runs[key] for key in keys))
    first = np.unique(problem, return_index=True)[1]
    problems = runs[keys].assign(targets=has_targets(runs)).iloc[first]
    mixed = problems.groupby("suite")["targets"].transform("nunique") > 1
    titles = pd.Series([_title(row) for row in problems.to_dict("records")], problems.index, dtype="str")
    titles = titles.mask(mixed & problems["targets"], titles + " with a known optimum")
    families = problems.assign(title=titles)
    rivals = families.duplicated(["title", "parallel", "problem"], keep=False)
    only = (~rivals).groupby([titles, problems["parallel"]]).transform("sum") == 1
    titles = titles.mask((problems["suite"] == OWN.name) & (rivals | only), problems["problem"])
    titles = titles.mask(rivals & (problems["variant"] != ""), titles + " (" + problems["variant"] + ")")
    rounds = problems["parallel"]
    titles = titles.mask(rounds > 1, titles + " in rounds of " + rounds.astype(str))
    return titles.iloc[problem].set_axis(runs.index)


def _title(problem: dict[Any, Any]) -> str:
    suite = suite_named(problem["suite"])
    settings = [words.format(problem[key]) for key, words in suite.settings.items() if pd.notna(problem[key])]
    return f"{suite.title} ({', '.join(settings)})" if settings else suite.title


def _by_budget(runs: pd.DataFrame) -> list[tuple[Allowance, pd.DataFrame]]:
    """In 10-D, `10d` and `100` ask for the very same run. So take the reading that makes fewer studies."""
    usual = suite_named(runs["suite"].iloc[0]).budget_per_dim
    per_dim = runs["budget"] / runs["dim"]
    levels = per_dim if per_dim.nunique() < runs["budget"].nunique() + usual else runs["budget"]
    # Beside absolute budgets, 10·D is a level in each dimension, and those make one study.
    parts: dict[Allowance, list[Any]] = {}
    for level, same in runs[["budget", "dim"]].groupby(levels):
        each = (same["budget"] / same["dim"]).unique()
        scaled = same["budget"].nunique() > 1 or (usual and len(each) == 1 and each[0].is_integer())
        amount = float(each[0] if scaled else same["budget"].iloc[0])
        parts.setdefault(Allowance(amount, scaled), []).append(level)
    return [(budget, runs[levels.isin(found)]) for budget, found in parts.items()]
