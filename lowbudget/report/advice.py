"""`lowbudget.advise`: a short list of optimizers from the shipped runs, with its caveats and commands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from lowbudget.analysis.advice import COLUMNS, CURVES, Advice, advice, suite_for
from lowbudget.analysis.claims import without_fresh_seeds
from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer
from lowbudget.components.options import build
from lowbudget.components.spec import check_run
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.core.suite import Advising, Feature, Suite
from lowbudget.core.wording import listed
from lowbudget.report.question import Question, goal_keys, space_keys
from lowbudget.store.shipped import read_pieces

_NO_SEARCH = "centre"
_ABILITIES: dict[Feature, str] = {
    "conflicting objectives": "objectives",
    "residuals": "residuals",
    "early stopping": "stopping",
    "equalities": "equalities",
    "conditions": "conditions",
    "constraints": "constraints",
    "noise": "noise",
    "choices": "types",
    "integers": "types",
}


def advise(
    dim: int | None = None,
    budget: int | str | None = None,
    *,
    variables: Mapping[str, Any] | None = None,
    bounds: Any = None,
    x0: Any = None,
    objective: str | Mapping[str, str] | None = None,
    maximize: bool = False,
    constraints: Sequence[str] = (),
    noisy: bool = False,
    steps: int | None = None,
    min_steps: int | None = None,
    residuals: bool = False,
    parallel: int = 1,
    eval_seconds: float | str | None = None,
    kind: str | None = None,
    top: int = 5,
) -> pd.DataFrame:
    """The `top` optimizers for a problem and a budget, best first, going by the shipped runs.

    Each row has an `optimizer`, its `score` with a 95% interval from `low` to `high`, the number of `runs`
    behind that, the `seconds` that it thinks in one run, the `evaluations` that it has time for, and the
    `command` to run next. `ours` marks our own optimizer, and `outside` says that the question lies outside
    the evidence. The table's `attrs` hold the `kind`, and the `evidence` and the `caveats` as sentences.

    Args:
        dim: The number of variables. On its own, it stands for a box of real numbers.
        budget: The evaluations, as in `200`, or for each variable, as in `"10d"`.
        variables: The variables by name, as for `minimize`.
        bounds: In their place, a low and a high end for each number.
        x0: The start.
        objective: The output to optimize, or a direction for each of several, as for `minimize`.
        maximize: Whether the largest value is best.
        constraints: Inequalities and equalities, as for `minimize`.
        noisy: Whether a point gives another value each time.
        steps: How often a whole evaluation reports its progress, if it can be stopped early.
        min_steps: The first step at which it can be stopped.
        residuals: Whether the function returns a vector, whose sum of squares is to be small.
        parallel: The evaluations that are made at a time.
        eval_seconds: The time of one evaluation. With it, an optimizer pays for its thinking in evaluations.
        kind: The suite to answer from, such as `"policy"`, in place of the one most like the problem.
        top: The length of the list.

    Example:
        >>> len(lowbudget.advise(dim=8, budget=100, top=3))
        3
    """
    space = Space.from_user(bounds, dim, x0, variables)
    goal = Goal.from_user(space, objective, maximize, constraints, noisy, steps, min_steps, residuals)
    if variables is None and bounds is None and x0 is None:
        question = Question.of_dimension(space.dim, goal, goal_keys(goal), suite_for(kind)[1])
    else:
        question = Question.of_program(space, goal, [*space_keys(space), *goal_keys(goal)])
    return answer(question, budget, parallel, eval_seconds, kind, top)


def answer(
    question: Question, budget: object, parallel: object, eval_seconds: object, kind: object, top: object
) -> pd.DataFrame:
    """The table of `advise`. The other arguments are as the user gave them."""
    suite, advising = suite_for(kind, question.features)
    budget = limits.evaluations(budget, question.space.dim)
    parallel = limits.whole_number("parallel", parallel, 1, limits.MAX_PARALLEL)
    top = limits.whole_number("top", top, 1, limits.MAX_RUNS)
    seconds = None if eval_seconds is None else limits.seconds("eval_seconds", eval_seconds, or_zero=True)
    runs = without_fresh_seeds(read_pieces(suite.name, COLUMNS))
    runs = runs[runs["optimizer"] != _NO_SEARCH]
    curves, dim = cache(lambda: read_pieces(suite.name, CURVES)), len(question.space.free)
    found = advice(runs, advising.kind, dim, budget, seconds, parallel, lambda some: curves().loc[some.index])

    untested = [feature for feature in question.features if feature not in advising.features]
    needed = [feature for feature in untested if feature in _ABILITIES]
    names = [*found.table["optimizer"], *found.absent]
    usable = dict(_usable(names, question, budget, parallel, needed))
    found = replace(
        found,
        table=found.table[found.table["optimizer"].isin(usable)].reset_index(drop=True),
        outside=[f"the runs have no {feature}" for feature in untested] + found.outside,
        absent=[name for name in found.absent if name in usable],
    )
    if found.table.empty:
        raise UsageError(f"None of the optimizers that ran on {suite.title} can take such a problem.")
    table = found.table.head(top).assign(
        ours=found.table["optimizer"].isin(suite.tuned),
        outside=bool(found.outside),
        command=found.table["optimizer"][:top].map(
            lambda name: _after_install(usable[name], question.command(name, budget, parallel))
        ),
    )
    table.attrs = {
        "kind": advising.kind,
        "evidence": list(map(str, found.cells)),
        "caveats": list(_caveats(found, suite, advising, needed, top)),
    }
    return table


def _usable(
    names: list[str], question: Question, budget: int, parallel: int, needed: list[Feature]
) -> Iterator[tuple[str, Optimizer]]:
    """The optimizers that would not refuse such a run, and that handle the `needed` features themselves."""
    for name in names:
        optimizer = build(Optimizer, "optimizer", catalog.read("optimizer", name))
        if all(getattr(optimizer.abilities, _ABILITIES[feature]) for feature in needed):
            with suppress(UsageError):
                check_run(optimizer, name, question.space, budget, parallel, question.goal)
                yield name, optimizer


def _after_install(optimizer: Optimizer, command: str) -> str:
    installs = [library.install_command for library in optimizer.libraries if library.version is None]
    return " && ".join([*installs[:1], command])


def _caveats(
    found: Advice, suite: Suite, advising: Advising, needed: list[Feature], top: int
) -> Iterator[str]:
    first, *others = found.table["optimizer"]
    if found.outside:
        yield f"Your question lies outside the evidence, so this is a guess: {'; '.join(found.outside)}."
    if needed:
        yield f"The list has only optimizers that handle {listed(needed)} themselves."
    if found.cut:
        yield "The scores are from the first part of longer runs, which were not told so small a budget."
    rivals = found.table[1:]
    if close := rivals["optimizer"][rivals["high"] >= found.table["score"][0]].tolist():
        yield f"The lead of {first} may be luck: its score lies within the interval of {listed(close)}."
    if single := found.table.head(top).query("low.isna()")["optimizer"].tolist():
        yield f"With one run on most problems, there is no interval for {listed(single)}."
    if first in suite.tuned:
        yield (
            f"{first} is our own optimizer, and was tuned on these benchmarks, so its lead may be smaller "
            "on your problem."
        ) + "".join(f" Of the others compared, {name} scores highest." for name in others[:1])
    if found.absent:
        yield f"Not compared, since they were not run on all of this: {', '.join(found.absent)}."
    if advising.caveat:
        yield advising.caveat
