"""All that decides a campaign's points, checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self, cast

from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer
from lowbudget.components.spec import RunSpec, check_run, choose_optimizer, digest, shipped_optimizer
from lowbudget.core import limits
from lowbudget.core.budget import Budget
from lowbudget.core.completion import with_whole_starts
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.optimizers.custom import Plain
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.usercode.digests import value_digest
from lowbudget.usercode.reach import Reach

DEFAULT_OPTIMIZER = "scout"
DEFAULT_BUDGET = "10d"


class _Unset:
    def __repr__(self) -> str:
        return repr(DEFAULT_BUDGET)


UNSET: Any = _Unset()
"""The default budget, which a time limit lifts."""


@dataclass(frozen=True)
class _Missing(Optimizer):
    name: str

    def prepare(self) -> None:
        raise UsageError(
            f"The journal does not hold the optimizer {self.name}. To ask for points, open the campaign as "
            "you first did, with its variables and its optimizer."
        )


@dataclass(frozen=True)
class CampaignSpec:
    space: Space
    goal: Goal
    optimizer: Optimizer
    name: str
    """The optimizer's."""
    budget: Budget
    seed: int
    parallel: int = 1
    embedded: bool = False
    """Whether it runs in the user's own process."""
    settings: SettingsLine | None = None
    """What a journal says of it."""

    @classmethod
    def from_user(
        cls,
        space: Space,
        goal: Goal,
        optimizer: str | Callable[..., object],
        options: Mapping[str, Any] | None,
        budget: object,
        seed: object,
        parallel: object = 1,
        time_limit: object = None,
    ) -> Self:
        space = with_whole_starts(space, goal.on_variables)
        seconds = None if time_limit is None else limits.seconds("time_limit", time_limit)
        budget = (None if seconds else DEFAULT_BUDGET) if budget is UNSET else budget
        evaluations = None if budget is None else limits.evaluations(budget, space.dim)
        seed = limits.whole_number("seed", seed, 0, limits.MAX_SEED)
        parallel = limits.whole_number("parallel", parallel, 1, limits.MAX_PARALLEL)
        if not isinstance(options, Mapping | None):
            raise UsageError(f"options must be a dict of the optimizer's options, not {options!r:.80}.")
        if callable(optimizer):
            chosen: Optimizer = Plain(optimizer, options or {})
            name = getattr(optimizer, "__qualname__", type(optimizer).__qualname__)
            recipe, config = (
                f"code {digest([_code_of(optimizer), value_digest(dict(options or {}), [])])}",
                None,
            )
        else:
            name = catalog.find("optimizer", str(optimizer), catalog.names("optimizer"))
            configured = shipped_optimizer(name, **(options or {}))
            chosen, recipe, config = configured.component, configured.recipe, configured.config
        check_run(chosen, name, space, evaluations or limits.MAX_BUDGET, parallel, goal)
        settings = SettingsLine(
            space=space.described(),
            goal=goal.described(),
            optimizer=name,
            recipe=recipe,
            config=config,
            budget=evaluations,
            seed=seed,
            by_position=not space.by_name,
            time_limit=seconds,
        )
        spending = Budget(evaluations, seconds)
        return cls(space, goal, chosen, name, spending, seed, parallel, embedded=True, settings=settings)

    @classmethod
    def of_settings(cls, settings: SettingsLine) -> Self:
        """As a journal has it. A user's own optimizer cannot be built from that."""
        (space, goal), config = settings.space_and_goal(), settings.config
        name, optimizer = settings.optimizer, cast(Optimizer, _Missing(settings.optimizer))
        if config is None and name in catalog.names("optimizer") and settings.run_id:
            config = (
                shipped.config if (shipped := shipped_optimizer(name)).recipe == settings.recipe else None
            )
        if config is not None:
            optimizer = choose_optimizer(name, config, config).component
        budget = Budget(settings.budget, settings.time_limit)
        return cls(space, goal, optimizer, name, budget, settings.seed, embedded=True, settings=settings)

    @classmethod
    def of_run(cls, run: RunSpec) -> Self:
        problem = run.problem.component
        return cls(
            problem.space,
            problem.goal,
            run.optimizer.component,
            run.optimizer.name,
            Budget(run.stated_budget, run.time_limit),
            run.seed,
            run.parallel,
            settings=SettingsLine.of_run(run) if problem.expensive else None,
        )


def _code_of(search: Callable[..., object]) -> list[str]:
    """A user's optimizer goes by its code alone, and not by the values that it may change as it runs."""
    reach = Reach(search)
    return [reach.identity, *sorted(reach.code.values())]
