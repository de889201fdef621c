"""One campaign on a Hydra application."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from hydra.core.utils import env_override
from hydra.errors import CompactHydraException
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

from lowbudget.campaign.campaign import Campaign
from lowbudget.campaign.continuing import Words, open_journal, watcher_for
from lowbudget.campaign.evaluating import Evaluator
from lowbudget.campaign.result import Result
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.environment import carried, references
from lowbudget.core.errors import LowBudgetError
from lowbudget.core.goal import Goal
from lowbudget.core.history import Trial
from lowbudget.core.space import Space
from lowbudget.core.wording import counted, evaluation_line
from lowbudget.integrations.hydra.jobs import TrialJobs
from lowbudget.integrations.hydra.overrides import Overrides
from lowbudget.tables import earlier_data
from lowbudget.watching.watcher import Watcher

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
    goal = Goal.from_user(space, maximize=maximize, noisy=noisy)
    spec = CampaignSpec.from_user(space, goal, optimizer, None, budget, seed, parallel)
    rows = earlier_data.read(data, space, goal)
    folder = Path(config.hydra.sweep.dir).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    OmegaConf.save(config, folder / "multirun.yaml")
    with open_journal(journal, spec, _with_its_config(task, config, overrides), reuse, _WORDS) as opened:
        campaign = Campaign.of(spec, opened)
        for remark in campaign.take_over(rows):
            log.warning(remark)
        if paid := len(campaign.history.told):
            log.info(f"Going on from {counted(paid, 'evaluation')}, which are not paid for again.")
        receipts = opened.path.with_name(f".{opened.path.name}.jobs") if opened else folder / ".jobs"
        watcher = watcher_for(opened, reuse, _WORDS) if opened else None
        try:
            _spend(campaign, TrialJobs(sweeper, task, overrides, campaign.history, receipts), watcher)
        finally:
            _save(campaign.result(), folder)
            with suppress(OSError):  # It stays while it holds a value.
                receipts.rmdir()


def _with_its_config(task: Callable[..., Any], config: DictConfig, overrides: Overrides) -> partial[Any]:
    """Never called. A journal holds the values of this function, under these settings of all other keys."""
    left_out = {"hydra", *(key.lstrip("+") for key in overrides.variables)}

    def others(node: Any, prefix: str) -> Any:
        if not isinstance(node, dict):
            return node
        paths = {key: f"{prefix}{key}" for key in node}
        return {key: others(node[key], f"{path}.") for key, path in paths.items() if path not in left_out}

    return partial(task, config=others(OmegaConf.to_container(config), ""), overrides=overrides.fixed)


def _spend(campaign: Campaign, jobs: TrialJobs, watcher: Watcher | None) -> None:
    def observe(trial: Trial) -> None:
        jobs.forget(trial)
        level = logging.WARNING if trial.error else logging.INFO
        log.log(level, evaluation_line(trial, campaign.spec.budget or 0, campaign.spec.goal.constraints))
        if trial.measurement and trial.measurement.traceback:
            log.warning(trial.measurement.traceback)

    evaluator = Evaluator(campaign, jobs.measurement, watcher=watcher, observe=observe, launch=jobs.launch)
    ending = evaluator.run()
    result = campaign.result(ending)
    campaign.conclude(ending, evaluator.refunds)
    if not result.success:
        raise LowBudgetError(result.message)
    log.info(result.message)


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
