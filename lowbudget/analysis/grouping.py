"""Which runs may be ranked together, and the refusal to pool the others silently."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from lowbudget.core.errors import UsageError
from lowbudget.core.suite import OWN, Suite, suite_named, suites
from lowbudget.core.wording import counted, listed

PROBLEM = ["problem", "variant", "dim", "parallel"]
"""The columns that identify a problem. In rounds of several evaluations it is another problem."""
CASE = [*PROBLEM, "budget", "instance", "seed"]


class Budget(NamedTuple):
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

    Example:
        >>> (study,) = analysis.studies(runs)
        >>> study.suite, study.budget, len(study.runs)
        ('BBOB', '10·D evaluations', 1080)
    """

    suite: str
    """In words, with all that sets it apart: `BBOB` or `Gym (paired, neural factor 1, scale 1)`."""
    level: Budget | None
    """None if the runs of several budgets were pooled."""
    runs: pd.DataFrame

    @property
    def budget(self) -> str:
        """In words: `10·D evaluations` or `200 evaluations`."""
        return str(self.level or "all budgets pooled")

    @property
    def title(self) -> str:
        return f"{self.suite}, {self.budget}"

    @property
    def declaration(self) -> Suite:
        return suite_named(self.runs["suite"].iloc[0])

    @property
    def by_targets(self) -> bool:
        """Whether the optimum is known, so that targets and ECDFs apply."""
        return bool(has_targets(self.runs).all())


def studies(runs: pd.DataFrame) -> list[Study]:
    """The parts of a table that may be ranked: those with targets first, and each suite by rising budget.

    Example:
        >>> [study.title for study in analysis.studies(runs)]
        ['BBOB, 10·D evaluations']
    """
    runs = comparable(runs)
    found = [
        Study(str(title), level, part)
        for title, suite in runs.groupby(suite_titles(runs))
        for level, part in _by_budget(suite)
    ]
    return sorted(found, key=lambda study: not study.by_targets)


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
    return one_version(runs)


def without_head_starts(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The runs that inherited no evaluations, and a sentence on the others if there are any."""
    heirs = runs["inherited"] > 0
    if not heirs.any():
        return runs, []
    return runs[~heirs], [
        f"Left out of every comparison: {counted(int(heirs.sum()), 'run')} that inherited evaluations from "
        f"other settings or earlier data, by {listed(list(runs['optimizer'][heirs].unique()))}."
    ]


def one_version(runs: pd.DataFrame) -> pd.DataFrame:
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
    """Which runs are scored by targets. A run that failed at once has no regret, and goes by its problem."""
    scoring = {name: suite_named(name).scoring for name in runs["suite"].unique()}
    found = runs["suite"].isin([name for name in scoring if scoring[name] == "targets"])
    if either := [name for name in scoring if scoring[name] not in ("targets", "wins")]:
        known = runs["regret"].notna().groupby([runs[key] for key in ("suite", "problem", "variant")])
        found |= runs["suite"].isin(either) & known.transform("any")
    return found


def suite_titles(runs: pd.DataFrame) -> "pd.Series[str]":
    """For each run, the `suite` of its study. No suite holds two variants of a problem."""
    settings = dict.fromkeys(column for suite in suites().values() for column in suite.settings)
    keys = ["suite", "problem", "variant", "parallel", *settings]
    problems = runs[keys].assign(targets=has_targets(runs)).drop_duplicates(keys)
    mixed = problems.groupby("suite")["targets"].transform("nunique") > 1
    titles = pd.Series([_title(row) for row in problems.to_dict("records")], problems.index, dtype="str")
    titles = titles.mask(mixed & problems["targets"], titles + " with a known optimum")
    families = problems.assign(title=titles)
    rivals = families.duplicated(["title", "parallel", "problem"], keep=False)
    only = (~rivals).groupby([titles, problems["parallel"]]).transform("sum") == 1
    titles = titles.mask((problems["suite"] == OWN.name) & (rivals | only), problems["problem"])
    titles = titles.mask(rivals & (problems["variant"] != ""), titles + " (" + problems["variant"] + ")")
    titles = titles.mask(
        problems["parallel"] > 1, titles + " in rounds of " + problems["parallel"].astype(str)
    )
    return runs[keys].merge(problems.assign(title=titles), on=keys, how="left")["title"].set_axis(runs.index)


def _title(problem: dict[Any, Any]) -> str:
    suite = suite_named(problem["suite"])
    settings = [words.format(problem[key]) for key, words in suite.settings.items() if pd.notna(problem[key])]
    return f"{suite.title} ({', '.join(settings)})" if settings else suite.title


def _by_budget(runs: pd.DataFrame) -> list[tuple[Budget, pd.DataFrame]]:
    """In 10-D, `10d` and `100` ask for the very same run. So take the reading that makes fewer studies."""
    usual = suite_named(runs["suite"].iloc[0]).budget_per_dim
    per_dim = runs["budget"] / runs["dim"]
    levels = per_dim if per_dim.nunique() < runs["budget"].nunique() + usual else runs["budget"]
    # Beside absolute budgets, 10·D is a level in each dimension, and those make one study.
    parts: dict[Budget, list[Any]] = {}
    for level, same in runs.groupby(levels):
        each = (same["budget"] / same["dim"]).unique()
        scaled = same["budget"].nunique() > 1 or (usual and len(each) == 1 and each[0].is_integer())
        parts.setdefault(Budget(float(each[0] if scaled else same["budget"].iloc[0]), scaled), []).append(
            level
        )
    return [(budget, runs[levels.isin(found)]) for budget, found in parts.items()]
