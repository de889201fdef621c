"""A study's terms in a sentence each, for a reader who knows neither COCO nor the paper."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from lowbudget.analysis import Study
from lowbudget.components import catalog
from lowbudget.core.space import Array
from lowbudget.core.suite import ANY_VALUE, Suite
from lowbudget.report.content import StudySection

_REGRET = "The regret is how far a value is from the best possible one."
_LOSS = "The loss is the value that is minimized."
_WINS = (
    "The score is the share of duels won. A duel sets a run against another optimizer's on the same problem "
    "and seed, and the better result wins, so 50% is average."
)
_RETESTED = (
    "The values within a run are the lowest seen, which are partly luck. The results, which the ranking and "
    "the chart against the budget use, come from testing the best point again, and are usually worse."
)
_FEASIBLE = "A point is feasible if it keeps every constraint."
_UNFINISHED = (
    "Within a run, a line starts once most runs have a feasible point. "
    "Against the budget, a run without one counts as the worst on its problem."
)


def of_study(section: StudySection) -> dict[str, str]:
    """The text for each place of the page that depends on the study."""
    study, suite = section.study, section.study.declaration
    score = _WINS if study.targets is None else _of_targets(study.targets)
    tested = study.runs["test_loss"].count()
    retested = bool(tested and tested == (study.runs["loss"] == study.runs["test_loss"]).sum())
    constrained = bool(study.runs["feasible"].count())
    loss = [
        _REGRET * bool(study.by_targets or section.has_optima.any()),
        _LOSS * (not study.by_targets and not section.has_optima.all()),
        suite.loss_words,
        _RETESTED * retested,
        _UNFINISHED * constrained,
    ]
    opening = [*_of_suite(study), *_of_budget(study), _FEASIBLE * constrained, suite.loss_words, score]
    return {
        "study": " ".join(filter(None, opening)),
        "score": score,
        "groups": suite.group_words,
        "loss": " ".join(filter(None, loss)),
    }


def of_suites(studies: Iterable[Study]) -> list[str]:
    """A paragraph on each declared suite, with all of its settings that occur."""
    found: dict[str, dict[str, None]] = {}
    for study in studies:
        found.setdefault(study.declaration.name, {}).update(dict.fromkeys(_of_suite(study)))
    return [" ".join(sentences) for sentences in found.values() if sentences]


@cache
def problem_words(problem: str, suite: Suite) -> str:
    """`bbob/f15: Rastrigin`. A user's problem has only its name."""
    if problem in suite.members and (catalog.CONF / "problem" / f"{problem}.yaml").is_file():
        return f"{problem}: {catalog.read('problem', problem)['about']['summary']}"
    return problem


def _of_targets(targets: Array) -> str:
    regrets = targets[targets < ANY_VALUE]
    easiest, hardest = (
        np.format_float_positional(each, 3, fractional=False, trim="-") for each in regrets[[0, -1]]
    )
    feasible = "any feasible point, and then " * (len(regrets) < len(targets))
    words = (
        f"The score is the share of {len(targets)} targets that a run reaches: {feasible}regrets from "
        f"{easiest} down to {hardest}. {_REGRET}"
    )
    if len(regrets) < 2:
        return words
    points = 100 * (len(regrets) - 1) / len(targets) / np.log10(regrets[0] / regrets[-1])
    return f"{words} A regret ten times smaller scores about {points:.0f} points more."


def _of_suite(study: Study) -> Iterator[str]:
    suite, run = study.declaration, study.runs.iloc[0]
    if suite.about:
        yield suite.about
    for column, meaning in suite.setting_words.items():
        if sentence := meaning if isinstance(meaning, str) else meaning.get(run[column]):
            yield sentence
    if run["parallel"] > 1:
        yield "In rounds, an optimizer proposes several points before it learns the value of any."


def _of_budget(study: Study) -> Iterator[str]:
    if study.level is None:
        yield "The runs of all budgets are taken together."
    elif study.level.per_dim:
        yield f"D is the number of variables. A run may make {study.level.amount:,g} evaluations for each."
