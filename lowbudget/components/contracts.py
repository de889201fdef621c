"""The contracts of optimizers and problems.

Each is a frozen dataclass whose fields are its options. Its module is imported to plan a sweep,
so it imports heavy libraries inside its methods only, and names them in `libraries`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lowbudget.components.concealment import concealing
from lowbudget.components.library import Library
from lowbudget.components.options import Component
from lowbudget.core.goal import Goal
from lowbudget.core.objective import Objective, View
from lowbudget.core.region import Region
from lowbudget.core.space import Array, Space
from lowbudget.core.suite import OWN
from lowbudget.core.trial import Trial

KEEPS_IDS = "keeps_ids"
"""A key of a field's `metadata`: at its default, this option is no part of an optimizer's identity.

It lets an optimizer gain an option, whose default changes no point, without outdating its stored runs.
"""


class Abilities(NamedTuple):
    """What an optimizer handles itself. lowbudget makes up for the rest, or refuses before anything runs."""

    types: bool = False
    """It knows which variables are whole numbers, and which are choices."""
    constraints: bool = False
    """It reads the value of each constraint, and not a penalty."""
    noise: bool = False
    batches: bool = False
    """It gives new points while others have no value yet."""
    earlier_data: bool = False
    """It learns from trials that it did not ask for."""
    conditions: bool = False
    """It knows which variables are off, and spends no point on changing only those."""
    equalities: bool = False
    """It sees every variable of an equality, and keeps that itself."""
    residuals: bool = False
    """It reads the residuals of a fit, and not only their sum of squares."""
    stopping: bool = False
    """It stops trials that are not worth finishing, by `should_stop`."""
    objectives: bool = False
    """It searches for the front of several objectives, whose values `history.losses` gives."""

    def __str__(self) -> str:
        return ", ".join(name.replace("_", " ") for name, has in self._asdict().items() if has)


class Proposal(NamedTuple):
    point: Array
    memo: Any = None
    """A little JSON that is kept with the trial, such as the last fit. It may only ever save time."""


@dataclass(frozen=True)
class Optimizer(Component):
    """Frozen options, plus `propose`, `minimize` or both. `__post_init__` refuses bad options."""

    config_group: ClassVar[str] = "optimizer"
    revision: ClassVar[int] = 1
    """Raised by hand whenever a change of our code changes the points."""
    box_only: ClassVar[bool] = False
    """If true, an unbounded problem is shown as a box, through the tangent map."""
    uses_python_random: ClassVar[bool] = False
    """If true, the `random` module is seeded and kept private, as NumPy's global generator always is."""
    self_contained: ClassVar[bool] = False
    """If true, it touches no global generator and gives no warning, so none are swapped for it."""
    needs_residuals: ClassVar[bool] = False
    """If true, it refuses a problem that is no fit."""
    explores: ClassVar[bool] = True
    """If false, a run on a user's problem ends once it asks only for known points."""

    @property
    def abilities(self) -> Abilities:
        """What it handles itself. Most optimizers set it as a plain attribute of their class."""
        return Abilities()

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

    def region(self, space: Space, goal: Goal) -> Region:
        """The points that it may ask for, in its coordinates."""
        return Region.of(space, goal.on_variables, self.box_only, not self.abilities.equalities)

    def prepare(self) -> None:
        """Import or compile what `libraries` does not cover, before the clock starts."""

    def propose(self, view: View, rng: np.random.Generator) -> Proposal:
        """The next point for any history, pending trials included. Declare it in `abilities`."""
        raise NotImplementedError

    @property
    def proposes(self) -> bool:
        return type(self).propose is not Optimizer.propose

    @property
    def submits(self) -> bool:
        """Whether it takes batches in its own loop, by `Objective.submit`."""
        return self.abilities.batches and not self.proposes

    @property
    def takes_any_trial(self) -> bool:
        """Whether that loop also takes trials that it did not ask for. It then never starts from the best."""
        return self.submits and self.abilities.earlier_data

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        """Spend the budget. After an early return or an exception, it is called again with a new `rng`."""
        raise NotImplementedError

    def should_stop(self, view: View, trial: Trial, step: int) -> bool:
        """Whether a pending trial, which has just reported this step, is not worth finishing.

        For an optimizer that `submits`, the view is the `Objective` of its loop.
        """
        return False

    @property
    def promotes(self) -> bool:
        """Whether it may ask again for the point of a stopped trial, to take that further."""
        return False

    def recommend(self, view: View) -> Trial | None:
        """Under noise, the feasible trial that it takes to be the best. `None` leaves that to lowbudget."""
        return None

    @property
    def has_loop(self) -> bool:
        """Whether `minimize` makes the points for as long as it can, or `propose` makes all of them."""
        return type(self).minimize is not Optimizer.minimize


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
class Problem(Component):
    """Frozen options plus `open`. `__post_init__` refuses bad options with a `UsageError`."""

    config_group: ClassVar[str] = "problem"
    revision: ClassVar[int] = 1
    """Raised by hand whenever a change of our code changes the values."""
    suite: ClassVar[str] = OWN.name
    """The name of the `Suite` in which it is ranked."""
    expensive: ClassVar[bool] = False
    """If true, it is a user's own: each evaluation is journalled, and no point is paid for twice."""
    runs_in_python: ClassVar[bool] = True
    """If false, an evaluation only waits for a program, so threads can keep several in flight."""
    shows_references: ClassVar[bool] = False
    """If true, its label and variant are made with `shown`, so no value need be looked for in them."""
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
        return ", ".join(f"{name}={self.shown(name)}" for name in options)

    @property
    def columns(self) -> Mapping[str, Any]:
        """Values for the columns that only some problems fill, such as `protocol`."""
        return {}

    @property
    def goal(self) -> Goal:
        return Goal(benchmark=not self.expensive)

    @property
    def needs_points(self) -> bool:
        """Whether a run keeps all its points, however many they are."""
        return self.expensive

    @property
    def by_position(self) -> bool:
        """Whether the order of its variables decides which is which."""
        return not self.space.by_name

    @property
    def earlier_data(self) -> str | None:
        """A file of evaluations that were made elsewhere."""
        return None

    @property
    def libraries(self) -> tuple[Library, ...]:
        """The libraries whose versions are stored with a run."""
        return ()

    @property
    def sources(self) -> tuple[Path, ...]:
        """The user's files whose contents decide the values."""
        return ()

    @property
    def code(self) -> tuple[Path, ...]:
        """Those, and any other programs and modules that it is known to run."""
        return self.sources

    @property
    def watched(self) -> tuple[Path, ...]:
        """The files on which the user has said that its values depend."""
        return ()

    @property
    def python_function(self) -> Callable[..., Any] | None:
        """The user's Python function, whose globals decide the values too."""
        return None

    def instance_number(self, seed: int) -> int | None:
        """The `instance` column."""
        return None

    def check(self) -> None:
        """Raise a `UsageError` if it is broken from the start. Called once, before anything runs."""

    def open(self, seed: int) -> Instance:
        """Import, compile and build all that evaluating needs, before the clock starts."""
        raise NotImplementedError

    def open_apart(self, seed: int, folder: Path, apart: bool) -> Instance:
        """The same with a `folder` for its evaluations' files. If `apart`, others run at the same time."""
        return self.discreet(self.open(seed))

    def discreet(self, instance: Instance) -> Instance:
        """The instance, with a reference wherever an output or an error echoes a text that has one."""
        return replace(instance, evaluate=concealing(instance.evaluate, str(self.goal.described())))
