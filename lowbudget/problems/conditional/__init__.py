"""Problems in which a choice decides which other variables there are."""

from lowbudget.components.suites import members_of
from lowbudget.core.suite import Advising, Suite

_MEMBERS = members_of("conditional")
_TREES = tuple(name for name in _MEMBERS if name.startswith("conditional/tree_"))

SUITE = Suite(
    "conditional",
    "Conditions",
    members=_MEMBERS,
    scoring="wins",
    about="Choices among scikit-learn's models and pipelines, each with settings of its own, and formulas "
    "of the same shape.",
    loss_words="A run's loss is its least value, less the best known one.",
    groups={"models": tuple(name for name in _MEMBERS if name not in _TREES), "formulas": _TREES},
    held_out=tuple(
        f"conditional/{name}"
        for name in ("classifiers_clusters", "pipeline_digits", "regressors_impedance", "tree_stages")
    ),
    tuned=("scout",),
    advising=Advising(
        "conditions", "Settings that depend on choices", ("conditions", "choices", "integers"), size="suite"
    ),
)
