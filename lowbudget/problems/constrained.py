"""COCO's `bbob-constrained`: nine objectives, each with six numbers of constraints."""

from dataclasses import dataclass

from lowbudget.components.library import Library
from lowbudget.components.suites import members_of
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import whole_number
from lowbudget.core.suite import ANY_VALUE, Advising, Suite, targets_between
from lowbudget.problems import coco_random
from lowbudget.problems.bbob import CocoFunction
from lowbudget.problems.benchmark import TOLERANCE, Exact

_MEMBERS = members_of("constrained")
_DIMS = (2, 3, 5, 10, 20, 40)

SUITE = Suite(
    "constrained",
    "Constrained",
    members=_MEMBERS,
    scoring="targets",
    targets=(ANY_VALUE, *targets_between(4, -6)),
    tolerance=TOLERANCE,
    about="COCO's bbob-constrained: nine objectives, each under six numbers of inequality constraints.",
    loss_words="A run's loss is its least value at a feasible point, less the optimum.",
    budget_per_dim=True,
    groups={
        "1 constraint": _MEMBERS[0::6],
        "3 constraints": _MEMBERS[1::6],
        "9 constraints": _MEMBERS[2::6],
        "more constraints": tuple(name for at, name in enumerate(_MEMBERS) if at % 6 > 2),
    },
    # Every third, shifted for each objective so that all six numbers of constraints are among them.
    held_out=tuple(name for at, name in enumerate(_MEMBERS) if (at + at // 6) % 3 == 2),
    advising=Advising("constrained", "Constraints", features=("constraints",)),
)


@dataclass(frozen=True, kw_only=True)
class Constrained(CocoFunction):
    """COCO's feasible starting point lies near the optimum, so no optimizer is given it."""

    suite = SUITE.name
    libraries = (Library("coco-experiment", ("cocoex",), "coco"),)

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("problem.function", self.function, 1, 54)
        if self.dim not in _DIMS:
            raise UsageError(f"problem.dim={self.dim} is not valid: constrained has only {_DIMS}.")

    @property
    def constraint_count(self) -> int:
        """Two thirds of them are active at the optimum."""
        active = (1, 2, 6, 6 + self.dim // 2, 6 + self.dim, 6 + 3 * self.dim)[(self.function - 1) % 6]
        return active + active // 2

    def make(self, instance: int) -> Exact:
        import cocoex

        chosen = f"dimensions:{self.dim} function_indices:{self.function}"
        function = cocoex.Suite("bbob-constrained", f"instances:{instance}", chosen)[0]
        best = coco_random.shift(coco_random.seed_of(self.function, instance), self.dim)
        return Exact(lambda x: float(function(x)), float(function(best)), function.constraint)
