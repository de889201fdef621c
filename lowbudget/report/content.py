"""All that a report shows, computed once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from lowbudget import analysis
from lowbudget.analysis import Study, Verdict
from lowbudget.analysis.comparing import Contest
from lowbudget.analysis.grouping import without_head_starts
from lowbudget.analysis.verdicts import verdict_on
from lowbudget.core.suite import OWN, Suite
from lowbudget.report.marks import Look, looks
from lowbudget.store.folders import file_names

_MAX_PROBLEM_VIEWS = 24


@dataclass(frozen=True, eq=False)
class View:
    """The comparison on all of a study's problems, on those of one dimension, or on one."""

    label: str
    dim: int | None
    problems: list[str]
    verdict: Verdict
    rates: dict[str, pd.DataFrame]
    """The winning rates per run and per problem."""
    by_problem: pd.DataFrame
    """Each optimizer's `score` on each problem, whatever its dimension, and whether it is `complete`."""


@dataclass(frozen=True, eq=False)
class TargetTables:
    """The tables of `analysis` that need a known optimum."""

    suite: Suite
    ecdf: pd.DataFrame
    by_group: pd.DataFrame
    by_function: pd.DataFrame
    ert: pd.DataFrame
    sensitivity: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Section:
    """One study. Its first view is of all its problems."""

    study: Study
    slug: str
    views: list[View]
    convergence: pd.DataFrame
    times: pd.DataFrame
    targets: TargetTables | None

    @property
    def verdict(self) -> Verdict:
        return self.views[0].verdict

    @property
    def title(self) -> str:
        """It spells the dimensions out, since a figure's reader cannot know what all of them are."""
        dims = [str(view.dim) for view in self.views[1:] if view.dim]
        return f"{self.study.title}, {', '.join(dims) + '-D' if dims else self.views[0].label}"

    @property
    def pooled(self) -> bool:
        return self.study.level is None


@dataclass(frozen=True, eq=False)
class Chapter:
    """The studies of one suite."""

    name: str
    slug: str
    sections: list[Section]
    losses: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Content:
    runs: pd.DataFrame
    notes: Sequence[str]
    suites: list[Chapter]
    claims: pd.DataFrame

    @property
    def sections(self) -> list[Section]:
        return [section for suite in self.suites for section in suite.sections]

    @property
    def main(self) -> Section | None:
        """The study with the most runs, with which the page opens."""
        single = (section for section in self.sections if not section.pooled)
        return max(single, key=lambda section: len(section.study.runs), default=None)

    @property
    def looks(self) -> dict[str, Look]:
        """Given out in the order of the main ranking, so that its leaders differ in colour.

        The user's own optimizers come before the shipped ones.
        """
        sections = filter(None, [self.main, *self.sections])
        names = [name for section in sections for name in section.verdict.ranking["optimizer"]]
        imported, shipped = (
            set(self.runs["optimizer"][self.runs["source"] == source]) for source in ("imported", "shipped")
        )
        return looks(sorted(names, key=lambda name: name in shipped), imported, shipped)


def analyse(runs: pd.DataFrame, notes: Sequence[str] = ()) -> Content:
    """`notes` are sentences on what the table leaves out."""
    runs, left_out = without_head_starts(runs)
    by_suite = [(name, list(found)) for name, found in groupby(analysis.studies(runs), lambda s: s.suite)]
    slugs = file_names(name for name, _ in by_suite)
    suites = [_chapter(name, slugs[name].lower(), found) for name, found in by_suite]
    return Content(runs, [*notes, *left_out], suites, analysis.check_claims(runs))


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """A table of one suite with a `label` for each problem. The suite's name tells its variant."""
    return table.assign(label=table["problem"] + ", " + table["dim"].astype(str) + "-D")


def natural(label: str) -> list[Any]:
    """A sorting key with f2 before f10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", label))]


def _chapter(name: str, slug: str, studies: list[Study]) -> Chapter:
    runs = pd.concat([study.runs for study in studies])
    if len(studies) > 1 and not studies[0].by_targets:
        studies = [*studies, Study(name, None, runs)]
    budgets = file_names(study.level.short if study.level else study.budget for study in studies)
    sections = [
        _section(study, f"{slug}-{budget}") for study, budget in zip(studies, budgets.values(), strict=True)
    ]
    return Chapter(name, slug, sections, analysis.loss_by_budget(runs))


def _section(study: Study, slug: str) -> Section:
    runs = labelled(study.runs)
    alone = study.declaration is OWN and runs["problem"].nunique() == 1  # then the title names it
    by_dim = study.by_targets or alone or runs["label"].nunique() > _MAX_PROBLEM_VIEWS
    parts: list[tuple[str, int | None, pd.DataFrame]] = [
        (f"{key}-D", int(str(key)), part) if by_dim else (str(key), None, part)
        for key, part in runs.groupby("dim" if by_dim else "label")
    ]
    if len(parts) > 1:
        whole = ("all dimensions" if by_dim else "all problems", None, runs)
        parts = [whole] if study.level is None else [whole, *parts]
    curves = runs[:0] if study.level is None else runs
    views = [_view(*part) for part in parts]
    targets = _target_tables(study) if study.by_targets else None
    return Section(study, slug, views, analysis.convergence(curves), analysis.times(curves), targets)


def _view(label: str, dim: int | None, runs: pd.DataFrame) -> View:
    contest = Contest(runs.reset_index(drop=True))
    rates = {"run": contest.winning_rates("run"), "problem": contest.winning_rates("problem")}
    problems = sorted(runs["label"].unique(), key=natural)
    return View(label, dim, problems, verdict_on(contest), rates, _by_problem(contest))


def _by_problem(contest: Contest) -> pd.DataFrame:
    """Dimensions and budgets weigh the same, as in the ranking. `label` is that of the lowest dimension."""
    cases = contest.cases
    places = contest.runs[["problem", "label"]].iloc[cases.row.max(axis=1)].reset_index(drop=True)
    scores = pd.DataFrame(contest.case_scores, columns=pd.Index(cases.optimizers, name="optimizer"))
    parts = scores.groupby([places["problem"], cases.problem]).mean().groupby("problem")
    table = pd.DataFrame({"score": parts.mean().stack(), "parts": parts.count().stack()}).reset_index()
    return table.assign(
        score=table["score"].round(12),  # so that the order of a sum breaks no tie
        complete=table["parts"] == table.groupby("problem")["parts"].transform("max"),
        label=table["problem"].map(places.groupby("problem")["label"].first()),
    )[table["parts"] > 0].drop(columns="parts")


def _target_tables(study: Study) -> TargetTables:
    runs = study.runs
    curves = analysis.ecdf(runs), analysis.ecdf(runs, "group"), analysis.ecdf(runs, "problem")
    tables = (*curves, analysis.ert(runs), analysis.sensitivity(runs))
    return TargetTables(study.declaration, *(table.assign(suite=study.suite) for table in tables))
