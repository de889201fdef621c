"""Which runs may be ranked together, and the refusal to pool the others silently."""

import re
from dataclasses import dataclass

import pandas as pd

from lowbudget.core.errors import UsageError

PROBLEM = ["problem", "variant", "dim"]
"""The columns that identify a problem."""
CASE = [*PROBLEM, "budget", "instance", "seed"]

_GYM_SETTINGS = {"protocol": "{}", "neural_factor": "neural factor {:g}", "scale": "scale {:g}"}


@dataclass(frozen=True, eq=False)
class Study:
    """The runs of one suite of problems at one budget."""

    suite: str
    budget: str
    """In words: `10·D evaluations` or `200 evaluations`."""
    runs: pd.DataFrame

    @property
    def title(self) -> str:
        return f"{self.suite}, {self.budget}"

    @property
    def bbob(self) -> bool:
        """Whether the optimum is known, so that targets and ECDFs apply."""
        return bool(is_bbob(self.runs).all())


def studies(runs: pd.DataFrame) -> list[Study]:
    """The parts of a table that may be ranked: BBOB first, and each suite by rising budget."""
    if runs.empty:
        return []
    runs = one_version(runs)
    found = []
    for suite, part in runs.groupby(_suites(runs)):
        levels = _budget_levels(part)
        # Beside absolute budgets, 10·D is a level in each dimension. Its words make it one study.
        words = {level: _budget_in_words(same) for level, same in part.groupby(levels)}
        budgets = levels.map(words)
        found += [Study(str(suite), each, part[budgets == each]) for each in dict.fromkeys(words.values())]
    return sorted(found, key=lambda study: not study.bbob)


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


def one_study(runs: pd.DataFrame, pool: bool) -> pd.DataFrame:
    """The runs, if they may be ranked together."""
    if runs.empty:
        raise UsageError("The table has no runs to compare.")
    if not pool and len(found := studies(runs)) > 1:
        raise UsageError(
            f"The table mixes {len(found)} studies, such as '{found[0].title}' and '{found[1].title}'. "
            "Take them one by one from lowbudget.analysis.studies, or pass pool=True."
        )
    return one_version(runs)


def is_bbob(runs: pd.DataFrame) -> "pd.Series[bool]":
    """Which runs are on a problem with a known optimum. A run that failed at once has no regret to tell."""
    named = [name for name in runs["problem"].unique() if bbob_function(name)]
    return runs["problem"].isin([*named, *runs["problem"][runs["regret"].notna()].unique()])


def is_ours(optimizer: str) -> bool:
    """Whether a name stands for `scout`, which was tuned on BBOB and Gym."""
    return optimizer.partition("(")[0].strip() == "scout"


def bbob_function(problem: str) -> int | None:
    """The number of a BBOB function that has kept its name."""
    match = re.fullmatch(r"bbob/f(\d+)", problem)
    return int(match[1]) if match else None


def _suites(runs: pd.DataFrame) -> "pd.Series[str]":
    """A name for each run's suite. No suite holds two variants of a problem."""
    keys = ["problem", "variant", *_GYM_SETTINGS]
    problems = runs[keys].assign(bbob=is_bbob(runs)).drop_duplicates(keys)
    problems["suite"] = [_family(problem) for _, problem in problems.iterrows()]
    rivals = problems.duplicated(["suite", "problem"], keep=False)
    own = ~problems["bbob"] & problems["protocol"].isna()
    alone = own & (rivals | ((own & ~rivals).sum() == 1))
    problems["suite"] = problems["suite"].mask(alone, problems["problem"])
    told_apart = problems["suite"] + " (" + problems["variant"] + ")"
    problems["suite"] = problems["suite"].mask(rivals & (problems["variant"] != ""), told_apart)
    return runs[keys].merge(problems, on=keys, how="left")["suite"]


def _family(problem: "pd.Series[str]") -> str:
    if problem["bbob"]:
        return "BBOB"
    settings = [words.format(problem[key]) for key, words in _GYM_SETTINGS.items() if pd.notna(problem[key])]
    return f"Gym ({', '.join(settings)})" if settings else "Your problems"


def _budget_levels(runs: pd.DataFrame) -> "pd.Series[float]":
    """A record does not say if its budget was asked for as `10d` or `100`: take what makes fewer studies."""
    per_dim = runs["budget"] / runs["dim"]
    return per_dim if per_dim.nunique() < runs["budget"].nunique() + is_bbob(runs).all() else runs["budget"]


def _budget_in_words(runs: pd.DataFrame) -> str:
    per_dim = (runs["budget"] / runs["dim"]).unique()
    usual = len(per_dim) == 1 and per_dim[0].is_integer() and is_bbob(runs).all()
    if usual or runs["budget"].nunique() > 1:
        return f"{per_dim[0]:,.10g}·D evaluations"
    return f"{runs['budget'].iloc[0]:,} evaluations"
