"""All that decides a campaign's points, checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer
from lowbudget.components.spec import RunSpec, check_run, digest, shipped_optimizer
from lowbudget.core import limits
from lowbudget.core.completion import with_whole_starts
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from lowbudget.optimizers.custom import Plain
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.watching.hashing import value_digest
from lowbudget.watching.reach import code_digest

DEFAULT_OPTIMIZER = "scout"


@dataclass(frozen=True)
class CampaignSpec:
    space: Space
    goal: Goal
    optimizer: Optimizer
    name: str
    """The optimizer's."""
    budget: int | None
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
    ) -> Self:
        space = with_whole_starts(space, goal.on_variables)
        evaluations = None if budget is None else limits.evaluations(budget, space.dim)
        seed = limits.whole_number("seed", seed, 0, limits.MAX_SEED)
        parallel = limits.whole_number("parallel", parallel, 1, limits.MAX_PARALLEL)
        if not isinstance(options, Mapping | None):
            raise UsageError(f"options must be a dict of the optimizer's options, not {options!r:.80}.")
        if callable(optimizer):
            chosen: Optimizer = Plain(optimizer, options or {})
            name = getattr(optimizer, "__qualname__", type(optimizer).__qualname__)
            recipe, config = digest([code_digest(optimizer), value_digest(dict(options or {}), [])]), None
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
        )
        return cls(space, goal, chosen, name, evaluations, seed, parallel, embedded=True, settings=settings)

    @classmethod
    def of_run(cls, run: RunSpec) -> Self:
        problem = run.problem.component
        return cls(
            problem.space,
            problem.goal,
            run.optimizer.component,
            run.optimizer.name,
            run.budget,
            run.seed,
            run.parallel,
            settings=SettingsLine.of_run(run) if problem.expensive else None,
        )
