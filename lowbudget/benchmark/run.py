"""Carrying out one `RunSpec`."""

import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from lowbudget.benchmark.cluster.job import Mailboxes
from lowbudget.benchmark.evaluation import dependencies_of, evaluator_for, has_jobs, opened_for
from lowbudget.benchmark.result import Measures, result_of
from lowbudget.benchmark.settings import Observer, RunSettings
from lowbudget.campaign.edits import Edits
from lowbudget.campaign.engine import Engine
from lowbudget.campaign.loop import Loop
from lowbudget.campaign.resume import ON_THE_COMMAND_LINE, forgetting_failures
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.spec import RunSpec
from lowbudget.core.errors import LowBudgetError, StoreError, describe
from lowbudget.core.history import History
from lowbudget.core.record import Ending, StoredRun
from lowbudget.core.trial import Trial
from lowbudget.problems.programs import folders
from lowbudget.store import versions
from lowbudget.store.journal import Journal
from lowbudget.tables import earlier_data
from lowbudget.usercode.monitor import Monitor


def run(spec: RunSpec, settings: RunSettings | None = None, observer: Observer | None = None) -> StoredRun:
    """Any error is a failed run, except that nothing more can be stored."""
    settings, observer, problem = settings or RunSettings(), observer or Observer(), spec.problem.component
    engine, measures = None, Measures()
    with ExitStack() as stack:
        try:
            journal = Journal(spec.journal, observer.warn, locked=False) if spec.journal else None
            if journal:
                stack.enter_context(journal.held())
            engine = _engine_for(spec, settings, journal)
            search = engine.search  # which imports the optimizer's libraries before the clock starts
            spec.optimizer.require_unchanged()
            opened = opened_for(spec, settings, spec.journal.stem if spec.journal else spec.run_id)
            instance = opened.open()
            observe = observer.told if spec.with_points else _forgetting(engine.history, observer)
            with evaluator_for(spec, settings, observer, opened) as evaluator:
                loop = Loop(
                    engine, evaluator, settings.max_errors, observe, _edits(spec, settings, engine, observer)
                )
                measures.optimum = instance.optimum
                engine.start_clock()
                observer.started(engine, measures.optimum)
                try:
                    ending = loop.run()
                finally:
                    measures.optimizer_seconds = search.seconds
            if not problem.runs_in_python:
                _point_to_best(spec, engine.history, opened.folder, observer)
            if instance.assess and (best := engine.history.best):
                measures.assessment = instance.assess(best.x, best.value)
        except StoreError:
            raise
        except (Exception, SystemExit) as error:
            message = str(error) if isinstance(error, LowBudgetError) else describe(error)
            ending = Ending("failed", message, traceback.format_exc())
        if engine is None:
            return result_of(spec, History(problem.space, problem.goal), ending, measures)
        measures.restarts = engine.restarts
        measures.inherited = len(journal.snapshot.inherited(spec.own_id)) if journal else 0
        if ending.status == "done" and engine.spec.budget.left(engine.history):
            advice = " To go on, raise time_limit." * (not engine.remaining)
            measures.remark = engine.why_none_is_left() + advice
        return result_of(spec, engine.history, ending, measures)


def _engine_for(spec: RunSpec, settings: RunSettings, journal: Journal | None) -> Engine:
    """The sweep has chosen the journal, and has checked the function."""
    campaign, problem = CampaignSpec.of_run(spec), spec.problem.component
    if journal:
        journal.news()
        before = journal.snapshot.settings
        is_other = settings.reuse or (
            before and not before.is_of_function(problem.label, spec.problem.version)
        )
        journal.append_under(campaign.settings, forgetting_failures(journal.snapshot) if is_other else [])
    engine = Engine(campaign, journal)
    if problem.earlier_data:
        engine.take_over(earlier_data.read(problem.earlier_data, problem.space, problem.goal))
    if journal and settings.store and not has_jobs(spec, settings):
        mailboxes = Mailboxes(spec, settings.store)
        for trial in list(
            engine.history.pending.values()
        ):  # What an earlier command's jobs made is paid for.
            if made := mailboxes.of(trial).result():
                engine.record(trial, made)
    return engine


def _edits(spec: RunSpec, settings: RunSettings, engine: Engine, observer: Observer) -> Edits | None:
    problem, store = spec.problem, settings.store
    if not (store and problem.component.expensive):
        return None
    label, function = problem.component.label, dependencies_of(problem, settings)
    hints = versions.read(store, label).get(problem.source) or function.hints()
    monitor = Monitor(function, hints, lambda news: versions.save(store, label, problem.source, news))
    return Edits(engine, monitor, settings.reuse, ON_THE_COMMAND_LINE, observer.say)


def _forgetting(history: History, observer: Observer) -> Callable[[Trial], None]:
    """A long run in many dimensions keeps only its best point, unless its optimizer needs them all."""
    nowhere = np.empty(0)

    def told(trial: Trial) -> None:
        observer.told(trial)
        for each in (
            (trial, *history.improvements[-2:-1]) if trial.origin == "loop" and not history.pending else ()
        ):
            if each is not history.best:
                each.x = nowhere

    return told


def _point_to_best(spec: RunSpec, history: History, folder: Path, observer: Observer) -> None:
    if (own := folders.link_best(folder, history.best.params if history.best else None)) and spec.is_campaign:
        observer.say(f"The files of the best evaluation are in {own}")
