"""A run that is ready to be carried out, and the identity of its result."""

import dataclasses
import hashlib
import inspect
import json
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from lowbudget.components import catalog
from lowbudget.components.contracts import KEEPS_IDS, Optimizer, Problem
from lowbudget.components.environment import Salt, filled, hashes, in_texts, references
from lowbudget.components.library import installed_version
from lowbudget.components.options import CATCH_ALL, REQUIRED, build, options_of, with_open_values
from lowbudget.core import limits
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.record import Record
from lowbudget.core.space import Space
from lowbudget.usercode.digests import file_digest
from lowbudget.usercode.imports import with_imports

C = TypeVar("C", Optimizer, Problem)


@dataclass(frozen=True, eq=False)
class Configured(Generic[C]):
    """An optimizer or a problem with all its options, as tables name it."""

    component: C
    name: str
    base_name: str
    """The name without the options."""
    config: dict[str, Any]
    """The resolved config, for the record. A text from the environment is in it only as its reference."""
    identity: tuple[object, ...]
    """All but the name and the version that decides its part in a result."""
    libraries: tuple[str, ...]
    """Those whose versions are a part of its own."""
    source: str
    """Stands for the user's code in it. A store keeps it the same for as long as the code is."""
    code: dict[str, Path]
    """The user's files that it runs, by name."""
    digests: dict[str, str]
    """Their hashes when it was chosen."""
    variant: str = ""
    """What tells a problem from others under its name."""
    formula: str = ""
    """A hash of an optimizer's unresolved options, if they follow the run, as `${problem.dim}` does."""
    environment: dict[str, str] = field(default_factory=dict)
    """For each reference in `config`, such as `${oc.env:TOKEN}`, a hash of its value with the store's salt.

    It is no part of the id of a user's function or program, whose values are checked instead.
    """

    @cached_property
    def version(self) -> str:
        details = ", ".join([*self.libraries, f"source {self.source}"] if self.source else self.libraries)
        return f"{self.component.revision} ({details})" if details else str(self.component.revision)

    @cached_property
    def digest(self) -> str:
        return digest([*self.identity, self.version])

    @property
    def pooled_id(self) -> str:
        """Equal for all runs that tables may pool under an optimizer's name."""
        return digest([self.formula, self.version]) if self.formula else self.digest

    @property
    def recipe(self) -> str:
        """A hash of what the user has decided: the options and their own code, but no library's version."""
        return digest([*self.identity, self.source])

    def require_unchanged(self) -> None:
        """A file that was edited after the sweep was planned would give results under the wrong id."""
        for name, path in self.code.items():
            if file_digest(path) != self.digests[name]:
                raise LowBudgetError(
                    f"{name} changed while the command was running. Undo that, or repeat the command."
                )


@dataclass(frozen=True, eq=False, slots=True)
class RunSpec:
    """All that decides a result."""

    optimizer: Configured[Optimizer]
    problem: Configured[Problem]
    budget: int
    seed: int
    parallel: int = 1
    time_limit: float | None = None
    inheritance: str = ""
    """A hash of the evaluations that it takes over from other settings or from earlier data."""
    journal: Path | None = None
    is_campaign: bool = False
    added: dict[str, Any] | None = None
    """The user's own keys, such as `+note=pilot`. Like `number`, they are no part of its id."""
    number: int = 0
    """Its place in its sweep."""
    own_id: str = field(init=False)
    """The id that it would have if it inherited nothing."""
    run_id: str = field(init=False)

    def __post_init__(self) -> None:
        optimizer, problem = self.optimizer, self.problem
        parts = [optimizer.name, optimizer.digest + optimizer.formula, problem.name, problem.digest]
        rounds = [self.parallel] if self.parallel > 1 else []
        timed = [f"{self.time_limit} s"] if self.time_limit else []
        own = digest([*parts, self.instance, self.budget, self.seed, *rounds, *timed])
        object.__setattr__(self, "own_id", own)
        object.__setattr__(self, "run_id", digest([own, self.inheritance]) if self.inheritance else own)

    @property
    def dim(self) -> int:
        return self.problem.component.space.dim

    @property
    def stated_budget(self) -> int | None:
        """`None` if a time limit has lifted it."""
        return None if self.time_limit and self.budget == limits.MAX_BUDGET else self.budget

    @property
    def instance(self) -> int | None:
        return self.problem.component.instance_number(self.seed)

    @property
    def with_points(self) -> bool:
        """Whether every point is stored, or only the best."""
        return self.problem.component.needs_points or self.dim * self.budget <= limits.MAX_POINT_NUMBERS

    @property
    def libraries(self) -> dict[str, str | None]:
        used = (*self.optimizer.component.libraries, *self.problem.component.libraries)
        names = ("lowbudget", "numpy", "scipy", *(library.name for library in used))
        return {"python": platform.python_version()} | {name: installed_version(name) for name in names}

    def __str__(self) -> str:
        return describe_run(self.optimizer.name, self.problem.name, self.dim, self.stated_budget, self.seed)


def describe_run(optimizer: str, problem: str, dim: int, budget: int | None, seed: int) -> str:
    return (
        f"{optimizer} on {problem} (dim {dim}, {f'budget {budget}' if budget else 'no budget'}, seed {seed})"
    )


def describe_record(run: Record) -> str:
    return describe_run(run.optimizer, run.problem, run.dim, run.budget, run.seed)


def digest(value: object) -> str:
    """64 bits of the hash of a value's JSON."""
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def check_run(
    optimizer: Optimizer, name: str, space: Space, budget: int, parallel: int = 1, goal: Goal | None = None
) -> None:
    """Refuse a run that the optimizer cannot make."""
    is_plain = space.is_plain and not (goal and goal.on_variables)
    dim = len(space.free) if is_plain else optimizer.region(space, goal or Goal()).encoding.dim
    if dim > limits.MAX_DIM:
        raise UsageError(
            f"With one for each choice, there are {dim:,} coordinates. The limit is {limits.MAX_DIM:,}."
        )
    if len(space.starts) > budget:
        raise UsageError(f"x0 has {len(space.starts):,} starts, but the budget is only {budget:,}.")
    if goal and goal.further_targets and not optimizer.abilities.objectives:
        raise UsageError(
            f"{name} can only take one objective. Use scout, optuna, optuna_gp, ax, nsga2 or random, which "
            "take several, or keep one objective and state the others as constraints."
        )
    if optimizer.needs_residuals and not (goal and goal.residuals):
        raise UsageError(
            f"{name} needs the residuals of a fit. Return them as a list and set residuals, which is "
            "problem.residuals=true on the command line, or use another optimizer."
        )
    optimizer.check(dim, space.bounded, budget)
    if parallel > 1:
        require_batches(optimizer, name)


def require_batches(optimizer: Optimizer, name: str, pending: Sequence[int] = ()) -> None:
    if not optimizer.abilities.batches:
        waiting = f"Tell or drop trial {pending[0]} first, or use" if pending else "Use"
        raise UsageError(
            f"{name} can only take one point at a time. {waiting} an optimizer that takes batches, "
            "such as scout, optuna, turbo or random. `lowbudget list` shows them all."
        )


def choose_optimizer(
    name: str, defaults: Mapping[str, Any], config: Mapping[str, Any], salt: Salt = bytes
) -> Configured[Optimizer]:
    """The optimizer for a resolved `config`. `defaults` is the file `name` before any override.

    It is named for the file, or for the value that the file leaves to the user, and for the
    options that differ from the file's: `turbo(n_init=10)`.
    """
    optimizer = build(Optimizer, "optimizer", config)
    for library in optimizer.libraries:
        library.require(f"The optimizer '{name}'")
    config, settings = with_open_values(type(optimizer), config), _settings(optimizer)
    environment = hashes(options_of(optimizer.typed), salt)
    required = {key: settings[key] for key, value in options_of(defaults).items() if value == REQUIRED}
    usual = _settings(build(Optimizer, "optimizer", {**defaults, **required}))
    changed = [f"{key}={_text(value)}" for key, value in settings.items() if usual.get(key, ...) != value]
    base = ",".join(map(str, required.values())) or name
    label = base + (f"({','.join(changed)})" if changed else "")
    return Configured(
        optimizer,
        _name(config, label),
        _name(config, base),
        {**config, **settings},
        (type(optimizer).__qualname__, repr(_identifying(optimizer)), *sorted(environment.items())),
        tuple(f"{library.name} {library.version}" for library in optimizer.libraries),
        *_own_code(optimizer, optimizer.sources),
        environment=environment,
    )


def choose_problem(config: Mapping[str, Any], salt: Salt = bytes) -> Configured[Problem]:
    """The problem for a resolved `config`."""
    problem = build(Problem, "problem", config)
    for library in problem.libraries:
        library.require(f"The problem '{problem.label}'")
    problem.check()
    pinned = [f"{library.name} {library.version}" for library in problem.libraries if problem.pins_libraries]
    config, environment = with_open_values(type(problem), config), hashes(options_of(problem.typed), salt)
    label, variant = problem.label, problem.variant
    if not type(problem).shows_references:
        label, variant = _with_references(problem, label), _with_references(problem, variant)
    name = _name(config, label)
    unchecked = (
        f"environment {digest(sorted(environment.items()))}" if environment and not problem.expensive else ""
    )
    variant = ", ".join(filter(None, [label if name != label else "", variant, unchecked]))
    settings, identity = {**config, **_settings(problem)}, (variant, problem.space.dim)
    own_code = _own_code(problem, problem.code)
    return Configured(
        problem, name, name, settings, identity, tuple(pinned), *own_code, variant, environment=environment
    )


def shipped_optimizer(name: str, /, **options: Any) -> Configured[Optimizer]:
    """An optimizer of `conf/optimizer/`, without Hydra."""
    defaults = catalog.read("optimizer", name)
    return choose_optimizer(name, defaults, defaults | options)


def shipped_problem(name: str, /, **options: Any) -> Configured[Problem]:
    """A problem of `conf/problem/`, without Hydra."""
    return choose_problem(catalog.read("problem", name) | options)


def source_digest(paths: Iterable[Path]) -> str:
    """A short hash of the files' contents, wherever they lie."""
    try:
        return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])[:8]
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from error


def checked_name(text: str) -> str:
    """A name for tables."""
    name = text.strip()
    if not name or not name.isprintable():
        raise UsageError(f"A name must be one line of text, not {name!r}.")
    return name


def _name(config: Mapping[str, Any], label: str) -> str:
    return checked_name(label if config.get("name") is None else str(config["name"]))


def _own_code(
    component: Optimizer | Problem, files: tuple[Path, ...]
) -> tuple[str, dict[str, Path], dict[str, str]]:
    """`source`, `code` and `digests`. A class of the user's own is a part of them too."""
    cls = type(component)
    own_class = () if cls.__module__.startswith("lowbudget.") else (Path(inspect.getfile(cls)),)
    sources, code = component.sources + own_class, with_imports(files + own_class)
    digests = {name: file_digest(path) for name, path in code.items()}
    return source_digest(sources) if sources else "", code, digests


def _settings(component: Optimizer | Problem) -> dict[str, Any]:
    settings = {item.name: getattr(component, item.name) for item in dataclasses.fields(component)}
    rest = settings.pop(CATCH_ALL, {})
    referring = {key: value for key, value in options_of(component.typed).items() if references(value)}
    return settings | dict(sorted(rest.items())) | referring


def _with_references(problem: Problem, text: str) -> str:
    """A label or a variant, which a problem of the user's own class may have made of its options' values."""
    parts: list[str] = []
    in_texts(parts.append, options_of(problem.typed))
    for part in filter(references, parts):
        if part not in text and (value := filled(part)):
            text = part.join(re.split(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text))
    return text


def _identifying(optimizer: Optimizer) -> list[tuple[str, Any]]:
    silent = [
        (item.name, item.default) for item in dataclasses.fields(optimizer) if KEEPS_IDS in item.metadata
    ]
    return sorted(setting for setting in _settings(optimizer).items() if setting not in silent)


def _text(value: object) -> str:
    return (
        value
        if isinstance(value, str)
        else json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
    )
