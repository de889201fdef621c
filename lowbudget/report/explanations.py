"""A study's terms in a sentence each, for a reader who knows neither COCO nor the paper."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from lowbudget.analysis import Study
from lowbudget.core import catalog
from lowbudget.core.suite import BBOB, GYM, Suite


class _Words(NamedTuple):
    about: str = ""
    groups: str = ""
    settings: Mapping[str, str | Mapping[str, str]] = {}
    """For each of the suite's settings, a sentence on it, or one on each of its values."""


_SUITES = {
    BBOB: _Words(
        "BBOB is a standard set of 24 test functions whose minima are known, from the COCO platform.",
        groups="Separable functions can be solved one variable at a time. Moderate ones are somewhat "
        "steeper in some directions than in others, and ill-conditioned ones far steeper. Multimodal ones "
        "have many local minima, and with weak structure those give little hint of where the best is.",
    ),
    GYM: _Words(
        "Gym is a set of control tasks. The optimizer tunes the weights of a small neural network, "
        "an evaluation plays one episode with it, and the loss is minus the reward.",
        settings={
            "protocol": {
                "paired": "Paired means that every evaluation of a run plays the same episode, "
                "and the run's result is the lowest loss that it saw.",
                "noisy": "Noisy means that every evaluation plays a new episode, "
                "and the run's result is the mean loss of its best network on 23 further ones.",
            },
            "neural_factor": "The neural factor is the network's size, in hidden units for each input.",
            "scale": "The scale multiplies all weights that the optimizer proposes.",
        },
    ),
}
_TARGETS = (
    "A run's regret is how far its best value lies above the minimum. The score is the share of 51 targets "
    "for the regret that a run reaches, from 100 down to 0.00000001, so ten points more is about a tenth of "
    "the regret."
)
_WINS = (
    "The score is the share of duels won. A duel sets a run against another optimizer's on the same problem "
    "and seed, and the better result wins, so 50% is average."
)
_RETESTED = (
    "The values within a run are the lowest seen, which are partly luck. The results, which the ranking and "
    "the chart against the budget use, come from testing the best point again, and are usually worse."
)


def of_study(study: Study) -> dict[str, str]:
    """The text for each place of the page that depends on the study."""
    score, tested = _TARGETS if study.by_targets else _WINS, study.runs.dropna(subset="test_loss")
    retested = len(tested) and (tested["loss"] == tested["test_loss"]).all()
    loss = (
        "The regret is how far a value lies above the minimum."
        if study.by_targets
        else "The loss is the value that is minimized."
    )
    return {
        "study": " ".join([*_of_suite(study), *_of_budget(study), score]),
        "score": score,
        "groups": _SUITES.get(study.declaration, _Words()).groups,
        "loss": f"{loss} {_RETESTED}" if retested else loss,
    }


def of_suites(studies: Iterable[Study]) -> list[str]:
    """A paragraph on each declared suite, with all of its settings that occur."""
    found: dict[str, dict[str, None]] = {}
    for study in studies:
        found.setdefault(study.declaration.name, {}).update(dict.fromkeys(_of_suite(study)))
    return [" ".join(sentences) for sentences in found.values() if sentences]


def problem_words(problem: str, suite: Suite) -> str:
    """`bbob/f15: Rastrigin`. A user's problem has only its name."""
    if problem in suite.members and (catalog.CONF / "problem" / f"{problem}.yaml").is_file():
        return f"{problem}: {catalog.read('problem', problem)['about']['summary']}"
    return problem


def _of_suite(study: Study) -> Iterator[str]:
    words, run = _SUITES.get(study.declaration, _Words()), study.runs.iloc[0]
    if words.about:
        yield words.about
    for column, meaning in words.settings.items():
        if sentence := meaning if isinstance(meaning, str) else meaning.get(run[column]):
            yield sentence
    if run["parallel"] > 1:
        yield "In rounds, an optimizer proposes several points before it learns the value of any."


def _of_budget(study: Study) -> Iterator[str]:
    if study.level is None:
        yield "The runs of all budgets are taken together."
    elif study.level.per_dim:
        yield f"D is the number of variables. A run may make {study.level.amount:,g} evaluations for each."
