"""The suites of problems, as data: their members, how a run is scored, and their words for the report.

The analysis, the report, the advice and the exports know a suite only through its declaration.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lowbudget.core.targets import TARGETS

ANY_VALUE = 1e30
"""A target that every feasible point reaches, so that a run without one loses to all that have one."""


Feature = Literal[
    "conflicting objectives",
    "residuals",
    "early stopping",
    "equalities",
    "conditions",
    "constraints",
    "noise",
    "choices",
    "integers",
    "open ends",
]
"""What a problem may have beyond real numbers in a box. The first matter most to the choice of optimizer."""


class Advising(NamedTuple):
    """How `advise` answers from a suite's shipped runs."""

    kind: str
    """The user's word for such problems."""
    problems: str
    """The same in a few words, for a table."""
    features: tuple[Feature, ...] = ()
    """What the members have. A question that has the first goes to the suite that is most like it."""
    on_request: bool = False
    """If true, only a question that names `kind` goes to it."""
    size: str = "dim"
    """The column that tells small problems from large ones. With `suite`, all count as one size."""
    noun: str = "variables"
    """What the dimension counts."""
    settings: Mapping[str, object] = {}
    """Only the runs with these values count."""
    example: str = ""
    """The keys of such a problem for a command, unless it is a user's program."""
    caveat: str = ""


@dataclass(frozen=True, eq=False)
class Suite:
    """Problems that are ranked together. `Suite(name, name)` is a user's own."""

    name: str
    """The value in the column `suite`."""
    title: str
    members: tuple[str, ...] = ()
    """The problems that ship with lowbudget, by name."""
    scoring: Literal["targets", "wins", "targets if there is a regret"] = "targets if there is a regret"
    """A run scores the share of the targets that its regret reaches, or its wins against other runs."""
    targets: tuple[float, ...] = tuple(TARGETS.tolist())
    """For the regret, from the easiest to the hardest."""
    tolerance: float | None = None
    """A member's constraint `g <= 0` counts as kept up to this value of g."""
    about: str = ""
    """What the problems are, in a sentence or two."""
    loss_words: str = ""
    """What the loss of a run is, and what its curve shows."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """Columns that only this suite fills, with their words. Each combination is a study of its own."""
    setting_words: Mapping[str, str | Mapping[str, str]] = field(default_factory=dict)
    """For each of the `settings`, a sentence on it, or one on each of its values."""
    budget_per_dim: bool = False
    """Whether budgets are usually given for each dimension, as in `10d`."""
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Members that are alike, and get an ECDF together."""
    group_words: str = ""
    """What the names of the groups mean, where they do not say so themselves."""
    easy: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Members that may decide a score alone. The report also gives the score without them."""
    tuned: tuple[str, ...] = ()
    """Our own optimizers that were tuned on the members, which a verdict must admit."""
    held_out: tuple[str, ...] = ()
    """A third of the members, which are not for tuning our own optimizers, so that they can judge them."""
    advising: Advising | None = None

    @property
    def tolerance_words(self) -> str:
        """Empty if constraints hold exactly as they are written."""
        if not self.tolerance:
            return ""
        return f"A point counts as feasible if it breaks no constraint by more than {self.tolerance:g}."


_FUNCTIONS = tuple(f"bbob/f{number}" for number in range(1, 25))
_TASKS = (
    *("acrobot-v1", "blackjack-v0", "cartpole-v0", "cartpole-v1", "guessinggame-v0", "hottercolder-v0"),
    *("lunarlandercontinuous-v2", "mountaincar-v0", "mountaincarcontinuous-v0", "nchain-v0", "pendulum-v0"),
)

BBOB = Suite(
    "bbob",
    "BBOB",
    members=_FUNCTIONS,  # in the order of COCO's numbers
    scoring="targets",
    about="BBOB is a standard set of 24 test functions whose minima are known, from the COCO platform.",
    budget_per_dim=True,
    groups={
        "separable (f1-f5)": _FUNCTIONS[:5],
        "moderate (f6-f9)": _FUNCTIONS[5:9],
        "ill-conditioned (f10-f14)": _FUNCTIONS[9:14],
        "multimodal (f15-f19)": _FUNCTIONS[14:19],
        "weak structure (f20-f24)": _FUNCTIONS[19:],
    },
    group_words="Separable functions can be solved one variable at a time. Moderate ones are somewhat "
    "steeper in some directions than in others, and ill-conditioned ones far steeper. Multimodal ones "
    "have many local minima, and with weak structure those give little hint of where the best is.",
    easy={"f5": ("bbob/f5",), "f1, f5": ("bbob/f1", "bbob/f5")},
    tuned=("scout",),
    held_out=_FUNCTIONS[2::3],
    advising=Advising("bounded", "Real numbers in a box"),
)
GYM = Suite(
    "gym",
    "Gym",
    members=tuple(f"gym/{task}" for task in _TASKS),
    scoring="wins",
    about="Gym is a set of control tasks. The optimizer tunes the weights of a small neural network, "
    "an evaluation plays one episode with it, and the loss is minus the reward.",
    settings={"protocol": "{}", "neural_factor": "neural factor {:g}", "scale": "scale {:g}"},
    setting_words={
        "protocol": {
            "paired": "Paired means that every evaluation of a run plays the same episode, "
            "and the run's result is the lowest loss that it saw.",
            "noisy": "Noisy means that every evaluation plays a new episode, "
            "and the run's result is the mean loss of its best network on 23 further ones.",
        },
        "neural_factor": "The neural factor is the network's size, in hidden units for each input.",
        "scale": "The scale multiplies all weights that the optimizer proposes.",
    },
    tuned=("scout",),
    held_out=tuple(f"gym/{task}" for task in _TASKS[1::3]),
    advising=Advising(
        kind="policy",
        problems="The weights of a controller",
        features=("open ends",),
        on_request=True,
        size="neural_factor",
        noun="weights",
        example="problem=gymnasium problem.env_id=CartPole-v1",
        settings={"protocol": "paired", "scale": 1},
        caveat="The size of the weights can matter more than the optimizer, so try problem.scale=10 too.",
    ),
)
OWN = Suite("own", "Your problems")
"""The problems that name no suite."""


def targets_between(easiest: int, hardest: int) -> tuple[float, ...]:
    """From one power of ten down to another, five to each factor of ten as COCO has them."""
    return tuple(10 ** (step / 5) for step in range(5 * easiest, 5 * hardest - 1, -1))
