"""From a request to its checked runs."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from omegaconf import OmegaConf

from lowbudget.cli.arguments import TEXT_KEYS
from lowbudget.cli.composer import explained, plain
from lowbudget.cli.exclusions import is_excluded
from lowbudget.cli.request import Option, Request
from lowbudget.core import limits, usercode
from lowbudget.core.component import Optimizer, Problem
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.options import accepts, options_of
from lowbudget.core.spec import Choice, RunSpec, checked_budget, choose_optimizer, choose_problem, digest


class Setup:
    """An optimizer's or a problem's file, with one value for each of its swept options."""

    def __init__(self, group: str, option: Option, given: dict[str, Any]) -> None:
        self._group, self._defaults, self.name = group, option.defaults, option.name
        self._texts = {key: value for key, value in given.items() if f"{group}.{key}" in TEXT_KEYS}
        self.config = _with(option.config, given)
        self.interpolated = "${" in repr(
            [value for key, value in self.config.items() if key not in self._texts]
        )
        self._choices: dict[str, Any] = {}

    def choose(self, run: dict[str, Any]) -> Any:
        """The checked choice. `run` is the config in which to resolve interpolations, if there are any."""
        defaults, config = self._defaults, self.config
        if self.interpolated:
            defaults, config = self._resolved(defaults, run), self._resolved(config, run) | self._texts
        key = repr(config) if self.interpolated else ""
        if key not in self._choices:
            self._choices[key] = self._build(defaults, config)
        return self._choices[key]

    def _resolved(self, config: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
        with explained():
            return plain(OmegaConf.create({**run, self._group: config})[self._group], resolve=True)

    def _build(self, defaults: dict[str, Any], config: dict[str, Any]) -> Choice[Optimizer] | Choice[Problem]:
        try:
            if self._group == "problem":
                return choose_problem(config)
            options = repr(sorted(options_of(self.config).items()))
            # What a resolver such as `${oc.env:...}` gives is not decided by the run.
            follows_run = self.interpolated and not re.search(r"\$\{[\w.]+:", options)
            formula = digest(options) if follows_run else ""
            return replace(choose_optimizer(self.name, defaults, config), formula=formula)
        except UsageError as error:
            if str(error).startswith("Unknown option"):
                raise UsageError(f"{self.name}: {error}") from error
            raise


def setups_of(request: Request, group: str) -> list[Setup]:
    """An option goes to those of the sweep that have it. If none has, it goes to all, which refuse it."""
    base, options = Optimizer if group == "optimizer" else Problem, request.options[group]
    given: dict[str, dict[str, list[Any]]] = {option.name: {} for option in options}
    for key, values in request.values.items():
        if key.startswith(f"{group}."):
            path = key.partition(".")[2]
            owners = [
                option for option in options if accepts(base, group, option.config, path.partition(".")[0])
            ]
            for option in owners or options:
                given[option.name][path] = values
    return [
        Setup(group, option, dict(zip(given[option.name], values, strict=True)))
        for option in options
        for values in product(*given[option.name].values())
    ]


def first_run(request: Request) -> dict[str, Any]:
    """The config of the first run, with its interpolations not resolved."""
    configs = {group: setups_of(request, group)[0].config for group in request.options}
    return configs | {key: request.values[key][0] for key in ("budget", "seed")}


@usercode.scope()
def specs_of(request: Request) -> list[RunSpec]:
    """Every run once, however often the call spells it."""
    size = math.prod(map(len, (*request.options.values(), *request.values.values())))
    if size > limits.MAX_RUNS:
        raise UsageError(f"The sweep has {size:,} runs, which is past the limit of {limits.MAX_RUNS:,}.")
    seeds = [limits.whole_number("seed", seed, 0, limits.MAX_SEED) for seed in request.values["seed"]]
    grid = product(setups_of(request, "problem"), request.values["budget"], setups_of(request, "optimizer"))
    specs = {
        spec.run_id: spec
        for problem, budget, optimizer in grid
        for spec in _runs(seeds, problem, budget, optimizer)
        if not is_excluded(spec, optimizer.name, problem.name, request.exclusions)
    }
    if not specs:
        raise UsageError("All of these runs are excluded, so the sweep has none. 'exclude=[]' lifts that.")
    _check_names({spec.optimizer for spec in specs.values()})
    return list(specs.values())


def _runs(seeds: list[int], problem: Setup, budget: object, optimizer: Setup) -> Iterator[RunSpec]:
    alike = [[seed] for seed in seeds] if optimizer.interpolated or problem.interpolated else [seeds]
    for group in alike:
        run = {"optimizer": optimizer.config, "problem": problem.config, "budget": budget, "seed": group[0]}
        solver, task = optimizer.choose(run), problem.choose(run)
        evaluations = checked_budget(solver.component, task.component, budget)
        for seed in group:
            yield RunSpec(solver, task, evaluations, seed)


def _check_names(optimizers: set[Choice[Optimizer]]) -> None:
    editions: dict[str, str] = {}
    for optimizer in optimizers:
        if editions.setdefault(optimizer.name, optimizer.edition) != optimizer.edition:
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
        if key == "bounds" and rest and isinstance(inner, dict) and rest not in inner:
            raise unknown("variable", rest, map(str, inner))
        changed[key] = _with(inner if isinstance(inner, dict) else {}, {rest: value}) if rest else value
    return changed
