"""Problems with two or three objectives, whose best fronts are known or well searched."""

from lowbudget.components.suites import members_of
from lowbudget.core.suite import Advising, Suite
from lowbudget.problems.benchmark import TOLERANCE


def _labels(*names: str) -> tuple[str, ...]:
    return tuple(f"pareto/{name}" for name in names)


_MEMBERS = members_of("pareto")
_THREE = _labels("car_side", "cell_cifar10", "dtlz2", "penicillin", "vehicle_safety")

SUITE = Suite(
    "pareto",
    "Several objectives",
    members=_MEMBERS,
    scoring="wins",
    tolerance=TOLERANCE,
    about="Designs, trained networks and test functions with two or three objectives, which conflict.",
    loss_words=(
        "A run's loss is the share of the best known hypervolume that its front misses. "
        "A front that has no hypervolume yet gets 1, plus its distance from having any."
    ),
    groups={
        "two objectives": tuple(name for name in _MEMBERS if name not in _THREE),
        "three objectives": _THREE,
    },
    tuned=("scout",),
    held_out=_labels("biobj_f10", "biobj_f30", "net_protein", "penicillin", "welded_beam"),
    advising=Advising(
        "objectives",
        "Several objectives",
        features=("conflicting objectives", "constraints", "choices", "integers"),
        size="suite",
    ),
)
