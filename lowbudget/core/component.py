"""The contracts of optimizers and problems.

Each is a frozen dataclass whose fields are its options. Its module is imported to plan a sweep,
so it imports heavy libraries inside its methods only, and names them in `libraries`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lowbudget.core.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.space import Array, Space

KEEPS_IDS = "keeps_ids"
"""A key of a field's `metadata`: at its default, this option is no part of an optimizer's identity.

It lets an optimizer gain an option, whose default changes no point, without outdating its stored runs.
"""


@dataclass(frozen=True)
class Optimizer:
    """Frozen options plus `minimize`. `__post_init__` refuses bad options with a `UsageError`."""

    revision: ClassVar[int] = 1
    """Raised by hand whenever a change of our code changes the points."""
    box_only: ClassVar[bool] = False
    """If true, an unbounded problem is shown as a box, through the tangent map."""
    uses_python_random: ClassVar[bool] = False
    """If true, the `random` module is seeded and kept private, as NumPy's global generator always is."""

    @property
    def libraries(self) -> tuple[Library, ...]:
        """The libraries whose versions decide the points."""
        return ()

    @property
    def sources(self) -> tuple[Path, ...]:
        """The user's files whose contents decide the points."""
        return ()

    def check(self, dim: int, bounded: bool, budget: int) -> None:
        """Raise a `UsageError` that says why, if such a run is impossible."""

    def prepare(self) -> None:
        """Import or compile what `libraries` does not cover, before the clock starts."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        """Spend the budget. After an early return or an exception, it is called again with a new `rng`."""
        raise NotImplementedError


class Assessment(NamedTuple):
    """What a problem makes of a run's best point, outside the budget."""

    loss: float
    test_loss: float


@dataclass(frozen=True)
class Instance:
    """A problem made ready for one seed."""

    evaluate: Callable[[Array, int], object]
    """Takes a point, and the number of evaluations before it."""
    optimum: float | None = None
    assess: Callable[[Array, float], Assessment] | None = None
    """Takes the best point and its value. Without it, the loss is that value less the optimum."""


@dataclass(frozen=True)
class Problem:
    """Frozen options plus `open`. `__post_init__` refuses bad options with a `UsageError`."""

    revision: ClassVar[int] = 1
    """Raised by hand whenever a change of our code changes the values."""
    expensive: ClassVar[bool] = False
    """If true, each evaluation is journalled and all points are stored."""
    latest_tie_wins: ClassVar[bool] = False
    pins_libraries: ClassVar[bool] = False
    """If true, another version of one of its `libraries` makes it another version of the problem."""

    @property
    def label(self) -> str:
        """The name in tables, unless `problem.name` is set."""
        raise NotImplementedError

    @property
    def space(self) -> Space:
        raise NotImplementedError

    @property
    def variant(self) -> str:
        """All that sets its values apart from others' of the same label, dimension and instance.

        It is part of a run's id, and variants are never pooled.
        """
        options = [item.name for item in fields(self) if item.name not in ("dim", "instance")]
        return ", ".join(f"{name}={getattr(self, name)}" for name in options)

    @property
    def columns(self) -> Mapping[str, Any]:
        """Values for the columns that only some problems fill, such as `protocol`."""
        return {}

    @property
    def maximizes(self) -> bool:
        return False

    @property
    def noisy(self) -> bool:
        """If true, the best value seen is luck, and only an assessment gives a loss."""
        return False

    @property
    def deterministic(self) -> bool:
        """True only if a point is known to give the same value every time."""
        return False

    @property
    def libraries(self) -> tuple[Library, ...]:
        """The libraries whose versions are stored with a run."""
        return ()

    @property
    def sources(self) -> tuple[Path, ...]:
        """The user's files whose contents decide the values."""
        return ()

    @property
    def live_sources(self) -> bool:
        """Whether evaluating reads `sources` again, so that an edit would change the values in mid-run."""
        return False

    def instance_number(self, seed: int) -> int | None:
        """The `instance` column."""
        return None

    def check(self) -> None:
        """Raise a `UsageError` if it is broken from the start. Called once, before anything runs."""

    def open(self, seed: int) -> Instance:
        """Import, compile and build all that evaluating needs, before the clock starts."""
        raise NotImplementedError
