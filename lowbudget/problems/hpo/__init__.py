"""Tuning machine-learning models, whose variables are logarithmic, whole numbers and choices."""

from lowbudget.components.suites import members_of
from lowbudget.core.suite import Advising, Suite

_MEMBERS = members_of("hpo")
_TABLES = tuple(name for name in _MEMBERS if name.startswith(("hpo/net_", "hpo/cell_")))

SUITE = Suite(
    "hpo",
    "Model tuning",
    members=_MEMBERS,
    scoring="wins",
    about="Settings of learning models: tables of trained networks, and quick models of scikit-learn.",
    loss_words="A run's loss is its least validation error, less the best of the table if there is one.",
    groups={"tables": _TABLES, "models": tuple(name for name in _MEMBERS if name not in _TABLES)},
    held_out=(
        *("hpo/cell_cifar100", "hpo/net_naval", "hpo/net_slice"),
        *("hpo/adam_friedman", "hpo/histogram_impedance", "hpo/nystroem_digits", "hpo/splines_friedman"),
    ),
    advising=Advising(
        "tuning", "Settings of a model, with choices", features=("choices", "integers"), size="suite"
    ),
)
