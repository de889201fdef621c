"""All that a report shows, computed once."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lowbudget import analysis
from lowbudget.analysis import Study, Verdict
from lowbudget.analysis.cases import known_mean
from lowbudget.analysis.cost import times_of
from lowbudget.analysis.curves import with_flat_curves
from lowbudget.analysis.grouping import has_optimum, without_head_starts
from lowbudget.analysis.profiles import data_profile_of
from lowbudget.analysis.rankings import Contest
from lowbudget.analysis.rows import numbered
from lowbudget.analysis.runtimes import Runtimes, groups_of
from lowbudget.analysis.uncertainty import Flags
from lowbudget.analysis.verdicts import verdict_on
from lowbudget.core.space import Array
from lowbudget.core.suite import OWN, Suite
from lowbudget.report.marks import Look, looks
from lowbudget.report.openings import unfinished_openings
from lowbudget.store.folders import file_names

_MAX_PROBLEM_VIEWS = 24
_SCOPES = (None, "group", "problem")

Progress = Callable[[Sequence[Any]], Iterable[Any]]
"""It hands items out one by one, and may show how many are done."""


class ProblemScores(NamedTuple):
    """A row for each problem, whatever its dimension, and a column for each optimizer of a ranking."""

    problems: list[str]
    labels: list[str]
    """Of each problem's lowest dimension."""
    scores: Array
    complete: Flags
    """Whether it ran all the dimensions and budgets that any other did."""
    parts: list[Array]
    """For each problem, a row of scores for each of those."""


@dataclass(frozen=True, eq=False)
class Subset:
    """The comparison on all of a study's problems, on those of one dimension or group, or on one."""

    label: str
    dim: int | None
    problems: list[str]
    verdict: Verdict
    rates: dict[str, pd.DataFrame]
    """The winning rates per run and per problem."""
    by_problem: ProblemScores
    profile: pd.DataFrame | None
    """The data profile, if its problems have a typical regret."""

    @cached_property
    def optimizers(self) -> list[str]:
        """Best first."""
        return self.verdict.ranking["optimizer"].tolist()

    @property
    def profile_scope(self) -> str:
        """Which problems the data profile has, unless that is all of them."""
        count = 0 if self.profile is None else self.profile["problems"].max()
        if not 0 < count < len(self.problems):
            return ""
        return f"the {count} of {len(self.problems)} problems with a known optimum"


@dataclass(frozen=True, eq=False)
class TargetTables:
    """The tables of `analysis` for a study that is scored by targets."""

    suite: Suite
    targets: Array
    curves: dict[str | None, pd.DataFrame]
    """The ECDF of all functions, by `group` and by `problem`."""
    over_dims: dict[str | None, pd.DataFrame]
    """If the study mixes dimensions, the same with those taken together."""
    ert: pd.DataFrame
    sensitivity: pd.DataFrame
    sensitivity_by_function: pd.DataFrame

    @property
    def ecdf(self) -> pd.DataFrame:
        return self.curves[None]


@dataclass(frozen=True, eq=False)
class StudySection:
    """One study. Its first view is of all its problems."""

    study: Study
    slug: str
    views: list[Subset]
    convergence: pd.DataFrame
    times: pd.DataFrame
    targets: TargetTables | None

    @cached_property
    def has_optima(self) -> Flags:
        """For each run, whether its loss is a regret."""
        return has_optimum(self.study.runs).to_numpy()

    @property
    def verdict(self) -> Verdict:
        return self.views[0].verdict

    @property
    def title(self) -> str:
        """It spells the dimensions out, since a figure's reader cannot know what all of them are."""
        dims = [str(view.dim) for view in self.views[1:] if view.dim and not self.study.mixes_dims]
        return f"{self.study.title}, {', '.join(dims) + '-D' if dims else self.views[0].label}"

    @property
    def pooled(self) -> bool:
        return self.study.level is None


@dataclass(frozen=True, eq=False)
class Chapter:
    """The studies of one suite."""

    name: str
    slug: str
    sections: list[StudySection]
    losses: pd.DataFrame


@dataclass(frozen=True, eq=False)
class ReportContent:
    runs: pd.DataFrame
    notes: Sequence[str]
    suites: list[Chapter]
    claims: pd.DataFrame

    @property
    def sections(self) -> list[StudySection]:
        return [section for suite in self.suites for section in suite.sections]

    @property
    def main(self) -> StudySection | None:
        """The study with the most runs, with which the page opens."""
        single = (section for section in self.sections if not section.pooled)
        return max(single, key=lambda section: len(section.study.runs), default=None)

    @property
    def looks(self) -> dict[str, Look]:
        """Given out in the order of the main ranking, so that its leaders differ in colour.

        The user's own optimizers come before the shipped ones.
        """
        sections = filter(None, [self.main, *self.sections])
        names = [name for section in sections for name in section.views[0].optimizers]
        imported, shipped = (optimizers_from(self.runs, source) for source in ("imported", "shipped"))
        return looks(sorted(names, key=lambda name: name in shipped), imported, shipped)


def analyse(
    runs: pd.DataFrame,
    notes: Sequence[str] = (),
    progress: Progress = iter,
    claims: pd.DataFrame | None = None,
) -> ReportContent:
    """`notes` are sentences on what the table leaves out.

    `claims` stands in for what these runs answer to the paper.
    """
    runs, left_out = without_head_starts(with_flat_curves(runs))
    grouped = groupby(analysis.studies(runs), lambda study: study.suite)
    by_suite = {name: _with_pooled(list(found)) for name, found in grouped}
    stems = {name: stem.lower() for name, stem in file_names(by_suite).items()}
    slugs = {
        study: f"{stems[name]}-{budget}"
        for name, found in by_suite.items()
        for study, budget in zip(found, _budget_names(found), strict=True)
    }
    sections = {study: _section(study, slugs[study]) for study in progress(list(slugs))}
    suites = [
        Chapter(name, stems[name], [sections[study] for study in found], _losses(found))
        for name, found in by_suite.items()
    ]
    notes = [*notes, *left_out, *unfinished_openings(runs)]
    return ReportContent(runs, notes, suites, analysis.check_claims(runs) if claims is None else claims)


def optimizers_from(runs: pd.DataFrame, source: str) -> set[str]:
    return set(runs["optimizer"][runs["source"] == source].unique())


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """A table of one suite with a `label` for each problem. The suite's name tells its variant."""
    problem = numbered(table["problem"], table["dim"])
    first = table[["problem", "dim"]].iloc[np.unique(problem, return_index=True)[1]].to_numpy()
    return table.assign(
        label=pd.Series([f"{name}, {dim}-D" for name, dim in first], dtype="str").array[problem]
    )


def natural(label: str) -> list[Any]:
    """A sorting key with f2 before f10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", label))]


def _with_pooled(studies: list[Study]) -> list[Study]:
    """A suite that is scored by wins is also ranked over all its budgets together, as in the paper."""
    if len(studies) == 1 or studies[0].by_targets:
        return studies
    return [*studies, Study(studies[0].suite, None, pd.concat([study.runs for study in studies]))]


def _budget_names(studies: list[Study]) -> Iterable[str]:
    return file_names(study.level.short if study.level else study.budget for study in studies).values()


def _losses(studies: list[Study]) -> pd.DataFrame:
    return analysis.loss_by_budget(pd.concat([study.runs for study in studies if study.level]))


def _section(study: Study, slug: str) -> StudySection:
    runs = labelled(study.runs)
    whole, parts = _parts(study, runs)
    dim = None
    if len(parts) == 1:
        whole, dim, _ = parts.pop()
    views = [_view(whole, dim, Contest(runs, targets=study.targets))]
    if study.level is None:
        return StudySection(
            study, slug, views, analysis.convergence(runs[:0]), analysis.times(runs[:0]), None
        )
    views += [
        _view(label, dim, Contest(runs.iloc[rows], targets=study.targets)) for label, dim, rows in parts
    ]
    return StudySection(
        study, slug, views, analysis.convergence(runs), times_of(study), _target_tables(study)
    )


def _parts(study: Study, runs: pd.DataFrame) -> tuple[str, list[tuple[str, int | None, Any]]]:
    """The label of the whole study, and the label, dimension and rows of each part that is ranked too."""
    suite, names, labels = study.declaration, runs["problem"].nunique(), runs["label"].nunique()
    alone = suite is OWN and names == 1  # then the title names it
    has_dims = not study.mixes_dims if study.by_targets else suite.budget_per_dim and labels > names
    if has_dims or alone or (labels > _MAX_PROBLEM_VIEWS and not suite.groups):
        dims: Any = runs.groupby("dim").indices
        whole = "all problems" if study.mixes_dims else "all dimensions"
        return whole, [(f"{dim}-D", int(dim), rows) for dim, rows in dims.items()]
    keys = groups_of(runs["problem"], suite) if suite.groups and names > 1 else runs["label"]
    return "all problems", [
        (str(key), None, rows) for key, rows in runs.groupby(pd.Index(keys)).indices.items()
    ]


def _view(label: str, dim: int | None, contest: Contest) -> Subset:
    runs, verdict = contest.runs, verdict_on(contest)
    return Subset(
        label=label,
        dim=dim,
        problems=sorted(runs["label"].unique(), key=natural),
        verdict=verdict,
        rates={"run": contest.winning_rates("run"), "problem": contest.winning_rates("problem")},
        by_problem=_by_problem(contest, contest.names.get_indexer(pd.Index(verdict.ranking["optimizer"]))),
        profile=data_profile_of(runs, contest.cases, contest.curves)
        if runs["typical_regret"].count()
        else None,
    )


def _by_problem(contest: Contest, order: Any) -> ProblemScores:
    """Dimensions and budgets weigh the same, as in the ranking."""
    cases = contest.cases
    names, labels = (
        contest.runs[key].array[cases.any_run[cases.problem_starts]] for key in ("problem", "label")
    )
    problems, starts = np.unique(np.asarray(names), return_index=True)
    parts = np.split(cases.problem_means(contest.case_scores)[:, order], starts[1:])
    counts = np.array([(~np.isnan(part)).sum(axis=0) for part in parts])
    scores = np.round([known_mean(part) for part in parts], 12)  # so that the order of a sum breaks no tie
    complete = (counts == counts.max(axis=1, keepdims=True)) & (counts > 0)
    return ProblemScores(problems.tolist(), list(labels[starts]), scores, complete, parts)


def _target_tables(study: Study) -> TargetTables | None:
    if study.targets is None:
        return None
    found, name = Runtimes(study.runs, study.targets), study.suite
    return TargetTables(
        suite=study.declaration,
        targets=study.targets,
        curves={by: found.ecdf(by).assign(suite=name) for by in _SCOPES},
        over_dims={by: found.ecdf_over_dims(by) for by in _SCOPES if study.mixes_dims},
        ert=found.ert().assign(suite=name),
        sensitivity=found.sensitivity().assign(suite=name),
        sensitivity_by_function=labelled(found.sensitivity("problem")),
    )
