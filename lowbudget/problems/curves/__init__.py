"""Models that report their loss after each step of their training, and so can be stopped early."""

from lowbudget.components.suites import members_of
from lowbudget.core.suite import Advising, Suite

_MEMBERS = members_of("curves")
_BY_GRADIENTS = ("curves/adam_", "curves/momentum_", "curves/linear_", "curves/factors_")

SUITE = Suite(
    "curves",
    "Learning curves",
    members=_MEMBERS,
    scoring="wins",
    about="Models that are really trained, and report their loss after each step. The budget counts whole "
    "trainings, so a trial that is stopped early pays only for its steps.",
    loss_words="A run's loss is the least validation loss of a finished training, less the best known one.",
    groups={
        "epochs": tuple(name for name in _MEMBERS if name.startswith(_BY_GRADIENTS)),
        "trees or rows": tuple(name for name in _MEMBERS if not name.startswith(_BY_GRADIENTS)),
    },
    group_words="A step is an epoch of gradient descent, or else adds a tree or some rows of data.",
    held_out=(
        "curves/adam_clusters",
        "curves/boosting_diabetes",
        "curves/kernel_digits",
        "curves/momentum_impedance",
    ),
    tuned=("scout",),
    advising=Advising(
        "stopping", "Training that can stop early", ("early stopping", "choices", "integers"), size="suite"
    ),
)
