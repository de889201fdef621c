"""One campaign on a Hydra application."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from hydra.core.utils import env_override
from hydra.errors import CompactHydraException
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

from lowbudget.campaign.engine import Engine
from lowbudget.campaign.front import front_of
from lowbudget.campaign.result import Result
from lowbudget.campaign.resume import Words
from lowbudget.campaign.running import Audience, Memory, run_campaign
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.environment import carried, hashes, references
from lowbudget.core.errors import LowBudgetError, UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.history import History
from lowbudget.core.space import Space
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted, evaluation_line
from lowbudget.integrations.hydra.jobs import TrialJobs
from lowbudget.integrations.hydra.overrides import Overrides
from lowbudget.store.runs import Store
from lowbudget.store.salt import salt_of
from lowbudget.tables import earlier_data
from lowbudget.usercode.digests import text_digest
from lowbudget.usercode.hints import Dependencies

log = logging.getLogger("lowbudget")

_WORDS = Words("add hydra.sweeper.reuse=true", "name another hydra.sweeper.journal", "hydra.sweeper.data={}")


def sweep(sweeper: Sweeper, task: TaskFunction, arguments: list[str], **keys: Any) -> None:
    try:
        config = OmegaConf.to_container(sweeper.config)
        with env_override(carried(references([config, arguments]).values())):
            _sweep(sweeper, task, arguments, **keys)
    except LowBudgetError as error:
        raise CompactHydraException(str(error)) from None  # Hydra shows it without a traceback.


def _sweep(
    sweeper: Sweeper,
    task: TaskFunction,
    arguments: list[str],
    *,
    params: Mapping[str, str] | None,
    budget: int | str,
    maximize: bool,
    direction: object,
    noisy: bool,
    parallel: int,
    optimizer: str,
    seed: int,
    journal: str | None,
    reuse: bool,
    data: str | None,
) -> None:
    config, context = cast(DictConfig, sweeper.config), cast(HydraContext, sweeper.hydra_context)
    lines = [*(f"{key}={value}" for key, value in (params or {}).items()), *arguments]
    overrides = Overrides(lines, context.config_loader)
    space = Space.from_user(variables=overrides.variables)
    goal = _goal(space, direction, maximize, noisy)
    spec = CampaignSpec.from_user(space, goal, optimizer, None, budget, seed, parallel)
    rows = earlier_data.read(data, space, goal)
    folder = Path(config.hydra.sweep.dir).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(config, folder / "multirun.yaml")
    kept_in = Path(journal).expanduser().absolute() if journal else None
    receipts = kept_in.with_name(f".{kept_in.name}.jobs") if kept_in else folder / ".jobs"
    own = OmegaConf.to_container(
        OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    )
    salt = partial(salt_of, Store(receipts.with_suffix(".keys")), True)
    environment = hashes([own, arguments], salt) if journal else {}
    function = Dependencies(task, {}, _other_settings(own, overrides), environment, ours=[folder, receipts])
    jobs, audience = (
        TrialJobs(sweeper, task, overrides, spec.parallel, receipts, list(goal.directions or ())),
        _HydraLog(folder),
    )
    try:
        result = run_campaign(spec, jobs, audience, Memory(rows, journal, reuse, function, _WORDS))
    finally:
        with suppress(OSError):  # It stays while it holds a value.
            receipts.rmdir()
    if not result.success:
        raise LowBudgetError(result.message)


def _goal(space: Space, direction: object, maximize: bool, noisy: bool) -> Goal:
    """Several objectives have the names that Optuna's tables give them."""
    if direction is None:
        return Goal.from_user(space, maximize=maximize, noisy=noisy)
    if maximize:
        raise UsageError("Give either hydra.sweeper.direction or hydra.sweeper.maximize, and not both.")
    ways = (
        [direction] if isinstance(direction, str) or not isinstance(direction, Sequence) else list(direction)
    )
    if not ways or any(way not in ("minimize", "maximize") for way in ways):
        raise UsageError(
            f"hydra.sweeper.direction must be minimize, maximize or a list of those, not {direction!r:.80}."
        )
    if len(ways) == 1:
        return Goal.from_user(space, maximize=ways == ["maximize"], noisy=noisy)
    return Goal.from_user(space, {f"values_{at}": way for at, way in enumerate(ways)}, noisy=noisy)


def _other_settings(config: Any, overrides: Overrides) -> dict[str, str]:
    """A journal holds the values of the application under these settings of all keys that are not swept."""
    left_out = {key.lstrip("+") for key in overrides.variables}

    def digests(node: Any, path: str) -> Iterator[tuple[str, str]]:
        if path not in left_out and isinstance(node, dict):
            for key, inner in node.items():
                yield from digests(inner, f"{path}.{key}".removeprefix("."))
        elif path not in left_out:
            yield path, text_digest(repr((path, node)))

    fixed = text_digest(repr(overrides.fixed))
    return {**dict(digests(config, "")), "the overrides": fixed}


class _HydraLog(Audience):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def warn(self, text: str) -> None:
        log.warning(text)

    def started(self, engine: Engine) -> None:
        self._engine = engine
        if paid := len(engine.history.told):
            log.info(f"Going on from {counted(paid, 'evaluation')}, which are not paid for again.")

    def told(self, trial: Trial) -> None:
        spec, level = self._engine.spec, logging.WARNING if trial.error else logging.INFO
        log.log(level, evaluation_line(trial, spec.budget.evaluations or 0, spec.goal.constraints))
        if trial.measurement and trial.measurement.traceback:
            log.warning(trial.measurement.traceback)

    def ended(self) -> None:
        if (result := self._engine.result()).success and result.message:
            log.info(result.message)
        if self._engine.spec.goal.further_targets:
            _save_front(self._engine.history, self._folder)
        else:
            _save(result, self._folder)


def _save_front(history: History, folder: Path) -> None:
    names, solutions = history.goal.directions or {}, []
    for design in front_of(history):
        solution = {"params": design.trial.params, "values": [design.outputs[name] for name in names]}
        if design.output_errors:
            solution["standard_errors"] = [design.output_errors.get(name, 0.0) for name in names]
        log.info(f"On the front: {solution['values']} at {solution['params']}")
        solutions.append(solution)
    if solutions:
        OmegaConf.save({"name": "lowbudget", "solutions": solutions}, folder / "optimization_results.yaml")


def _save(result: Result, folder: Path) -> None:
    if result.params is not None:
        found = {"name": "lowbudget", "best_params": result.params, "best_value": result.fun}
        if result.error is not None:
            found["standard_error"] = result.error
        OmegaConf.save(found, folder / "optimization_results.yaml")
        log.info(f"Best parameters: {result.params}")
        estimate = (
            "" if result.error is None else f" (an estimate, with a standard error of {result.error:.2g})"
        )
        log.info(f"Best value: {result.fun}{estimate}")
