"""Carrying out one `RunSpec`."""

import traceback
from contextlib import ExitStack
from pathlib import Path

from lowbudget.benchmark.evaluation import evaluator_for, opened_for
from lowbudget.benchmark.result import Measures, result_of
from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.campaign.campaign import Campaign
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, StoreError, describe
from lowbudget.core.history import History
from lowbudget.core.record import Ending, StoredRun
from lowbudget.problems import folders
from lowbudget.store.journal import Journal
from lowbudget.tables import earlier_data


def run(spec: RunSpec, settings: RunSettings | None = None, observer: Observer | None = None) -> StoredRun:
    """Any error is a failed run, except that nothing more can be stored."""
    settings, observer, problem = settings or RunSettings(), observer or Observer(), spec.problem.component
    campaign, evaluator, measures = None, None, Measures()
    with ExitStack() as stack:
        try:
            journal = Journal(spec.journal, observer.warn, locked=False) if spec.journal else None
            if journal:
                stack.enter_context(journal.held())
            campaign = Campaign.of(CampaignSpec.of_run(spec), journal)
            campaign.take_over(earlier_data.read(problem.earlier_data, problem.space, problem.goal))
            spec.optimizer.require_unchanged()
            opened = opened_for(spec, settings, spec.journal.stem if spec.journal else spec.run_id)
            evaluator = stack.enter_context(evaluator_for(spec, settings, observer, campaign, opened))
            measures.optimum = opened.open().optimum
            observer.started(campaign, measures.optimum)
            ending = evaluator.run()
            if not problem.runs_in_python:
                _point_to_best(spec, campaign.history, opened.folder, observer)
            if (assess := opened.open().assess) and (best := campaign.history.best):
                measures.assessment = assess(best.x, best.value)
        except StoreError:
            raise
        except (Exception, SystemExit) as error:
            message = str(error) if isinstance(error, LowBudgetError) else describe(error)
            ending = Ending("failed", message, traceback.format_exc())
        if campaign is None:
            return result_of(spec, History(problem.space, problem.goal), ending, measures)
        measures.optimizer_seconds, measures.restarts = campaign.thinking_seconds, campaign.restarts
        measures.inherited = len(journal.kept.inherited(spec.own_id)) if journal else 0
        measures.remark = (
            campaign.why_none_is_left() if campaign.remaining and ending.status == "done" else ""
        )
        result = result_of(spec, campaign.history, ending, measures)
        campaign.conclude(ending, evaluator.refunds if evaluator else [])
        return result


def _point_to_best(spec: RunSpec, history: History, folder: Path, observer: Observer) -> None:
    if (own := folders.link_best(folder, history.best.params if history.best else None)) and spec.is_campaign:
        observer.say(f"The files of the best evaluation are in {own}")
