"""A run that is ready to be carried out, and the identity of its result."""

import dataclasses
import hashlib
import inspect
import json
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from lowbudget.core import catalog, limits
from lowbudget.core.component import KEEPS_IDS, Optimizer, Problem
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.core.library import installed_version
from lowbudget.core.options import CATCH_ALL, REQUIRED, build, options_of
from lowbudget.core.record import Record
from lowbudget.core.trace import keeps_points

C = TypeVar("C", Optimizer, Problem)


@dataclass(frozen=True, eq=False)
class Configured(Generic[C]):
    """An optimizer or a problem with all its options, as tables name it."""

    component: C
    name: str
    version: str
    digest: str
    """A hash of all but the name that decides its part in a result."""
    config: dict[str, Any]
    """The resolved config, for the record."""
    sources: tuple[Path, ...]
    """The user's files that it depends on."""
    source_digest: str
    variant: str = ""
    """What tells a problem from others under its name."""
    formula: str = ""
    """A hash of an optimizer's unresolved options, if they follow the run, as `${problem.dim}` does."""

    @property
    def edition(self) -> str:
        """Equal for all runs that tables may pool under an optimizer's name."""
        return digest([self.formula, self.version]) if self.formula else self.digest

    def require_unchanged(self) -> None:
        """A file that was edited after the sweep was planned would give results under the wrong id."""
        if self.sources and self.source_digest != source_digest(self.sources):
            raise LowBudgetError(
                f"The source of {self.name} changed during the sweep. Repeat the command, or undo that."
            )


@dataclass(frozen=True, eq=False, slots=True)
class RunSpec:
    """All that decides a result."""

    optimizer: Configured[Optimizer]
    problem: Configured[Problem]
    budget: int
    seed: int
    run_id: str = field(init=False)

    def __post_init__(self) -> None:
        optimizer, problem = self.optimizer, self.problem
        parts = [
            optimizer.name,
            optimizer.digest + optimizer.formula,
            problem.name,
            problem.digest,
            self.instance,
        ]
        object.__setattr__(self, "run_id", digest([*parts, self.budget, self.seed]))

    @property
    def dim(self) -> int:
        return self.problem.component.space.dim

    @property
    def instance(self) -> int | None:
        return self.problem.component.instance_number(self.seed)

    @property
    def with_points(self) -> bool:
        """Whether every point is stored, or only the best."""
        return self.problem.component.expensive or keeps_points(self.dim, self.budget)

    @property
    def libraries(self) -> dict[str, str | None]:
        used = (*self.optimizer.component.libraries, *self.problem.component.libraries)
        names = ("lowbudget", "numpy", "scipy", *(library.name for library in used))
        return {"python": platform.python_version()} | {name: installed_version(name) for name in names}

    def __str__(self) -> str:
        return describe_run(self.optimizer.name, self.problem.name, self.dim, self.budget, self.seed)


def describe_run(optimizer: str, problem: str, dim: int, budget: int, seed: int) -> str:
    return f"{optimizer} on {problem} (dim {dim}, budget {budget}, seed {seed})"


def describe_record(run: Record) -> str:
    return describe_run(run.optimizer, run.problem, run.dim, run.budget, run.seed)


def digest(value: object) -> str:
    """64 bits of the hash of a value's JSON."""
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def checked_budget(optimizer: Optimizer, problem: Problem, budget: object) -> int:
    """The budget in evaluations, if the optimizer can make such a run."""
    space = problem.space
    evaluations = limits.evaluations(budget, space.dim)
    optimizer.check(len(space.free), space.bounded, evaluations)
    return evaluations


def choose_optimizer(
    name: str, defaults: Mapping[str, Any], config: Mapping[str, Any]
) -> Configured[Optimizer]:
    """The optimizer for a resolved `config`. `defaults` is the file `name` before any override.

    It is named for the file, or for the value that the file leaves to the user, and for the
    options that differ from the file's: `turbo(n_init=10)`.
    """
    optimizer = build(Optimizer, "optimizer", config)
    for library in optimizer.libraries:
        library.require(f"The optimizer '{name}'")
    settings = _settings(optimizer)
    required = {key: settings[key] for key, value in options_of(defaults).items() if value == REQUIRED}
    usual = _settings(build(Optimizer, "optimizer", {**defaults, **required}))
    changed = [f"{key}={_text(value)}" for key, value in settings.items() if usual.get(key, ...) != value]
    label = ",".join(map(str, required.values())) or name
    label += f"({','.join(changed)})" if changed else ""
    libraries = [f"{library.name} {library.version}" for library in optimizer.libraries]
    sources = _sources(optimizer)
    version, source = _version(optimizer, libraries, sources)
    identity = digest([type(optimizer).__qualname__, repr(_identifying(optimizer)), version])
    return Configured(
        optimizer, _name(config, label), version, identity, {**config, **settings}, sources, source
    )


def choose_problem(config: Mapping[str, Any]) -> Configured[Problem]:
    """The problem for a resolved `config`."""
    problem = build(Problem, "problem", config)
    for library in problem.libraries:
        library.require(f"The problem '{problem.label}'")
    problem.check()
    pinned = [f"{library.name} {library.version}" for library in problem.libraries if problem.pins_libraries]
    name, sources = _name(config, problem.label), _sources(problem)
    version, source = _version(problem, pinned, sources)
    variant = ", ".join(filter(None, [problem.label if name != problem.label else "", problem.variant]))
    identity = digest([variant, problem.space.dim, version])
    return Configured(
        problem, name, version, identity, {**config, **_settings(problem)}, sources, source, variant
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


def _version(
    component: Optimizer | Problem, libraries: list[str], sources: tuple[Path, ...]
) -> tuple[str, str]:
    """The version in words, and the hash of the user's files that is part of it."""
    source = source_digest(sources) if sources else ""
    details = ", ".join(libraries + ([f"source {source}"] if source else []))
    return f"{component.revision} ({details})" if details else str(component.revision), source


def _sources(component: Optimizer | Problem) -> tuple[Path, ...]:
    cls = type(component)
    return component.sources + (
        () if cls.__module__.startswith("lowbudget.") else (Path(inspect.getfile(cls)),)
    )


def _settings(component: Optimizer | Problem) -> dict[str, Any]:
    settings = {item.name: getattr(component, item.name) for item in dataclasses.fields(component)}
    rest = settings.pop(CATCH_ALL, {})
    return settings | dict(sorted(rest.items()))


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
