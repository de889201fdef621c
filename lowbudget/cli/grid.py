"""From a request to its checked runs."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, Self

from omegaconf import OmegaConf

from lowbudget.cli.arguments import TEXT_KEYS
from lowbudget.cli.composer import explained, leaves, literal, plain
from lowbudget.cli.environment import deferred, with_references
from lowbudget.cli.exclusions import Exclusion, kept_seeds
from lowbudget.cli.request import OWN_CODE, ConfigFile, Request
from lowbudget.cli.variables import spelled_out
from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer, Problem
from lowbudget.components.environment import Salt, in_texts
from lowbudget.components.options import UnknownOptionError, accepts, build, options_of
from lowbudget.components.spec import Configured, RunSpec, check_run, choose_optimizer, choose_problem, digest
from lowbudget.core import limits
from lowbudget.core.errors import UsageError, unknown
from lowbudget.usercode import loading

_SPAN = r"\d+(-|:|\.\.)\d+"


class Setup:
    """An optimizer's or a problem's file, with one value for each of its swept options."""

    def __init__(self, group: str, option: ConfigFile, given: dict[str, Any], added: dict[str, Any]) -> None:
        self._added = added
        self._group, self._defaults, self.name = group, option.defaults, option.name
        self._texts = {
            key: in_texts(partial(with_references, f"{group}.{key}"), value)
            for key, value in given.items()
            if f"{group}.{key}" in TEXT_KEYS
        }
        self.config = _with(option.config, given | literal(self._texts))
        """As OmegaConf takes it."""
        self.interpolated = "${" in repr(
            [value for key, value in self.config.items() if key not in self._texts]
        )
        self._choices: dict[str, Any] = {}
        self._drafts: dict[str, Problem] = {}

    @classmethod
    def each(
        cls, group: str, option: ConfigFile, swept: dict[str, list[Any]], added: dict[str, Any]
    ) -> list[Self]:
        """One for each combination of the swept options' values."""
        return [
            cls(group, option, dict(zip(swept, values, strict=True)), added)
            for values in product(*swept.values())
        ]

    def draft(self, run: dict[str, Any]) -> Problem:
        """The problem, not yet checked: one whose runs are all excluded needs no library."""
        config = (self._resolved(self.config, run) if self.interpolated else self.config) | self._texts
        key = repr(config) if self.interpolated else ""
        if key not in self._drafts:
            with self._explaining_options():
                self._drafts[key] = build(Problem, "problem", spelled_out(config))
        return self._drafts[key]

    def choose(self, run: dict[str, Any], salt: Salt = bytes) -> Any:
        """The checked choice. `run` is the config in which to resolve interpolations, if there are any."""
        defaults, config = self._defaults, self.config | self._texts
        if self.interpolated:
            defaults, config = self._resolved(defaults, run), self._resolved(self.config, run) | self._texts
        key = repr(config) if self.interpolated else ""
        if key not in self._choices:
            self._choices[key] = self._build(defaults, config, salt)
        return self._choices[key]

    def _resolved(self, config: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
        with explained():
            whole = OmegaConf.create({**literal(self._added), **deferred({**run, self._group: config})})
            return plain(whole[self._group], resolve=True)

    def _build(
        self, defaults: dict[str, Any], config: dict[str, Any], salt: Salt
    ) -> Configured[Optimizer] | Configured[Problem]:
        with self._explaining_options():
            if self._group == "problem":
                return choose_problem(spelled_out(config), salt)
            options = repr(sorted(options_of(self.config).items()))
            # What a resolver such as `${oc.env:...}` gives is not decided by the run, nor is an added key.
            referred = set(re.findall(r"\$\{\s*\.*([\w-]+)", options))
            follows_run = (
                self.interpolated
                and not re.search(r"\$\{[\w.]+:", options)
                and referred.isdisjoint(self._added)
            )
            formula = digest(options) if follows_run else ""
            return replace(choose_optimizer(self.name, defaults, config, salt), formula=formula)

    @contextmanager
    def _explaining_options(self) -> Iterator[None]:
        try:
            yield
        except UnknownOptionError as error:
            raise UsageError(self._forgotten_choice() or f"{self.name}: {error}") from error

    def _forgotten_choice(self) -> str:
        """What to add, if the stray options are those of a user's own function, program or optimizer."""
        group, strays = self._group, options_of(self.config).keys() - {*self._defaults, "dim"}
        known = {name: sorted(strays & catalog.read(group, name).keys()) for name in OWN_CODE[group]}
        most = max(known.values(), key=len)
        choices = " or ".join(f"{group}={name}" for name, keys in known.items() if len(keys) == len(most))
        return f"{self.name} has no option {group}.{most[-1]}. Add {choices} to the call." if most else ""


def owners_of(request: Request, key: str) -> list[ConfigFile]:
    """The optimizers or problems of the sweep that have an option, such as `optimizer.step`."""
    group, name, *_ = key.split(".")
    base = Optimizer if group == "optimizer" else Problem
    return [option for option in request.options[group] if accepts(base, group, option.config, name)]


def setups_of(request: Request, group: str) -> list[Setup]:
    """An option goes to those of the sweep that have it. If none has, it goes to all, which refuse it."""
    options = request.options[group]
    given: dict[str, dict[str, list[Any]]] = {option.name: {} for option in options}
    for key, values in request.values.items():
        if key.startswith(f"{group}."):
            for option in owners_of(request, key) or options:
                given[option.name][key.partition(".")[2]] = values
    return [
        each for option in options for each in Setup.each(group, option, given[option.name], request.added)
    ]


def first_run(request: Request) -> dict[str, Any]:
    """The config of the first run, with its interpolations not resolved."""
    configs = {group: setups_of(request, group)[0].config for group in request.options}
    return configs | {key: request.values[key][0] for key in ("budget", "seed")}


@loading.scope()
def specs_of(
    request: Request, parallel: int = 1, salt: Salt = bytes, time_limit: float | None = None
) -> list[RunSpec]:
    """Every run once, however often the call spells it."""
    size = math.prod(map(len, (*request.options.values(), *request.values.values())))
    if size > limits.MAX_RUNS:
        raise UsageError(f"The sweep has {size:,} runs, which is past the limit of {limits.MAX_RUNS:,}.")
    if span := next((each for each in request.values["seed"] if re.fullmatch(_SPAN, str(each))), None):
        raise UsageError(f"seed={span} is not a number. For the seeds from 0 to 4, write 'seed=range(5)'.")
    seeds = [limits.whole_number("seed", seed, 0, limits.MAX_SEED) for seed in request.values["seed"]]
    budgets = [limits.MAX_BUDGET] if time_limit and not request.states_budget else request.values["budget"]
    grid = product(setups_of(request, "problem"), budgets, setups_of(request, "optimizer"))
    added, specs = dict(leaves(request.added)), dict[str, RunSpec]()
    for problem, budget, optimizer in grid:
        for run in _runs(seeds, problem, budget, optimizer, request.exclusions, parallel, salt):
            spec = RunSpec(*run, parallel, time_limit, added=added, number=len(specs))
            specs.setdefault(spec.run_id, spec)
    if not specs:
        raise UsageError("All of these runs are excluded, so the sweep has none. 'exclude=[]' lifts that.")
    if time_limit and (len(specs) > 1 or not spec.problem.component.expensive):
        raise UsageError(
            "time_limit is for one campaign on your own function or program. Runs are compared at equal "
            "budgets, which it would cut short. To end a run that takes too long, use timeout."
        )
    _check_names({spec.optimizer for spec in specs.values()})
    return list(specs.values())


def _runs(
    seeds: list[int],
    problem: Setup,
    budget: object,
    optimizer: Setup,
    rules: list[Exclusion],
    parallel: int,
    salt: Salt,
) -> Iterator[tuple[Configured[Optimizer], Configured[Problem], int, int]]:
    alike = [[seed] for seed in seeds] if optimizer.interpolated or problem.interpolated else [seeds]
    for group in alike:
        run = {"optimizer": optimizer.config, "problem": problem.config, "budget": budget, "seed": group[0]}
        kept = (
            kept_seeds(group, optimizer.name, problem.name, problem.draft(run), budget, rules)
            if rules
            else group
        )
        if not kept:
            continue
        solver, task = optimizer.choose(run, salt), problem.choose(run, salt)
        evaluations = limits.evaluations(budget, task.component.space.dim)
        check_run(
            solver.component, solver.name, task.component.space, evaluations, parallel, task.component.goal
        )
        for seed in kept:
            yield solver, task, evaluations, seed


def _check_names(optimizers: set[Configured[Optimizer]]) -> None:
    ids: dict[str, str] = {}
    for optimizer in optimizers:
        if ids.setdefault(optimizer.name, optimizer.pooled_id) != optimizer.pooled_id:
            raise UsageError(
                f"Several different optimizers would be named '{optimizer.name}', and tables could not tell "
                "them apart. Leave optimizer.name out, or run them one at a time under different names."
            )


def _with(config: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A copy of `config` with the values set. A key with dots reaches into a dict."""
    changed = dict(config)
    for path, value in given.items():
        key, _, rest = path.partition(".")
        inner = changed.get(key)
        if key in ("bounds", "variables") and rest and isinstance(inner, dict) and rest not in inner:
            raise unknown("variable", rest, map(str, inner))
        changed[key] = _with(inner if isinstance(inner, dict) else {}, {rest: value}) if rest else value
    return changed
