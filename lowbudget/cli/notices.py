"""What a plan must tell before anything is paid for: what goes on, and what is passed over."""

import math
from collections.abc import Iterator, Sequence

from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.journals import Journals, data_key
from lowbudget.benchmark.sweep.plan import Plan
from lowbudget.cli.grid import owners_of
from lowbudget.cli.request import Request
from lowbudget.components.spec import RunSpec
from lowbudget.core.record import StoredRun
from lowbudget.core.wording import MAX_NAMES, counted, duration, listed, spent_text
from lowbudget.problems.user import UserProblem
from lowbudget.store.index import Index
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Contents
from lowbudget.store.snapshots import Snapshot
from lowbudget.store.sweeps import Sweep, displaced

_DIFFERENCES = {
    "version": "the function",
    "budget": "the budget",
    "time_limit": "the time limit",
    "optimizer": "the optimizer",
    "seed": "the seed",
}
_PARTS_OF_A_SPACE = {
    "variables": "the bounds or choices",
    "names": "the variables",
    "x0": "problem.x0",
    "further_starts": "problem.x0",
}


def on_the_plan(plan: Plan, specs: Sequence[RunSpec], settings: RunSettings) -> Iterator[str]:
    if specs[0].is_campaign:
        yield _on_the_campaign(specs[0], is_stored=not plan.missing)
        return
    missing = len(plan.missing)
    workers = min(settings.workers_for(specs), missing)
    text = f"{counted(plan.total, 'run')}: {plan.total - missing:,} already stored, {missing:,} to run"
    text += f" ({plan.retried:,} again, after a failure)" if plan.retried else ""
    text += f" on {counted(workers, 'worker')}." if missing and not settings.launcher else "."
    if timed := [cost.seconds for cost in plan.costs if cost.measured]:
        subject = "They" if len(timed) == missing else f"{len(timed):,} of them"
        if settings.launcher:
            estimate = f"{duration(sum(timed))} of one core"
        else:
            estimate = duration(max(sum(timed) / workers, *timed))
        text += f" {subject} should take about {estimate}, going by stored timings."
    yield text if missing else f"{text} force=true runs what is stored again."
    is_by_default = settings.workers is None and not settings.launcher
    if missing > workers == 1 and is_by_default and plan.missing[0].journal:
        yield "They share the working folder, so they take turns. To run them side by side, add workers=N."


def on_idle_workers(spec: RunSpec, settings: RunSettings) -> Iterator[str]:
    if (workers := settings.workers or 1) == 1:
        return
    if spec.is_campaign and spec.parallel == 1:
        yield f"workers has no effect on one campaign. To evaluate side by side, add parallel={workers}."
    elif settings.launcher and settings.launcher.cluster == "slurm":
        yield "workers has no effect on SLURM. For the workers of a task, set hydra.launcher.cpus_per_task."


def _on_the_campaign(spec: RunSpec, is_stored: bool) -> str:
    problem, optimizer, budget = spec.problem.name, spec.optimizer.name, _budget_of(spec)
    if is_stored:
        return f"The result of {optimizer} on {problem}, with a budget of {budget}, is already stored."
    goal = spec.problem.component.goal
    verb = (
        "Looking for the front of"
        if goal.further_targets
        else "Maximizing"
        if goal.maximize
        else "Minimizing"
    )
    verb += " the sum of squares of" * goal.residuals
    return f"{verb} {problem} with {optimizer}, in {budget}."


def _budget_of(spec: RunSpec) -> str:
    evaluations = spec.stated_budget and counted(spec.stated_budget, "evaluation")
    return " or ".join(
        filter(None, [evaluations or "", duration(spec.time_limit) if spec.time_limit else ""])
    )


def on_added_keys(spec: RunSpec, plan: Plan) -> Iterator[str]:
    if spec.added:
        keys = ", ".join(f"{key}={value}" for key, value in spec.added.items())
        kept = " The stored runs stay as they are." if len(plan.missing) < plan.total else ""
        yield f"Each new run is stored with your own keys: {keys}.{kept}"


def on_shared_options(request: Request) -> Iterator[str]:
    for key in request.values:
        if key.startswith("optimizer.") and len(owners := owners_of(request, key)) > 1:
            yield f"{key} goes to every optimizer that takes it: {listed([each.name for each in owners])}."


def on_hidden_runs(sweep: Sweep, index: Index) -> Iterator[str]:
    if hidden := displaced(sweep, index):
        runs = counted(hidden.total(), "earlier run")
        yield (
            f"Tables will hide {runs} of {listed(sorted(hidden))}, made with other options or code under "
            "the same name. To see both, give this version a new optimizer.name or problem.name."
        )


def on_paid_work(specs: Sequence[RunSpec], missing: Sequence[RunSpec], journals: Journals) -> Iterator[str]:
    to_pay = [spec for spec in missing if spec.journal]
    if not to_pay:
        return
    begun = {spec: journals.sources[spec.run_id] for spec in to_pay if spec.run_id in journals.sources}
    if begun and to_pay[0].is_campaign:
        yield _on_going_on(to_pay[0], begun[to_pay[0]])
    elif begun:
        paid, budgets = sum(kept.spent for kept in begun.values()), sum(spec.budget for spec in begun)
        done = f"{paid:,} of {counted(budgets, 'evaluation')}"
        runs = counted(len(begun), "interrupted run")
        yield f"{runs} will go on from {done}, which are not paid for again."
    yield from journals.remarks
    used = {kept.path for kept in (*journals.sources.values(), *journals.explained)}
    others: dict[str, list[Snapshot]] = {}
    for kept in journals.kept:
        if kept.settings and kept.path not in used and any(line.state == "done" for line in kept.told):
            others.setdefault(kept.settings.problem, []).append(kept)
    names = sorted(others.keys() & {spec.problem.name for spec in to_pay})
    for name in names[:MAX_NAMES]:
        yield _on_passing_over(others[name], [spec for spec in specs if spec.problem.name == name], journals)
    if len(names) > MAX_NAMES:
        yield f"The same goes for {counted(len(names) - MAX_NAMES, 'more problem')}."


def _on_going_on(spec: RunSpec, kept: Snapshot) -> str:
    changes = _differences(kept.settings, [SettingsLine.of_run(spec)]) if kept.settings else set()
    changed = f" What has changed: {'; '.join(sorted(changes))}." if changes else ""
    if kept.spent >= spec.budget:
        return f"The campaign keeps its {counted(kept.paid, 'evaluation')}, and evaluates nothing.{changed}"
    done = spent_text(kept.spent, spec.stated_budget)
    return f"The campaign will go on from {done}, which are not paid for again.{changed}"


def _on_passing_over(others: list[Snapshot], specs: list[RunSpec], journals: Journals) -> str:
    name, asked = specs[0].problem.name, list(map(SettingsLine.of_run, specs))
    paid = counted(sum(kept.paid for kept in others), "paid evaluation")
    if journals.settings.force:
        return f"force=true sets aside {paid} of {name}. Leave it out to go on from those that fit."
    causes = sorted(
        {cause for kept in others if kept.settings for cause in _differences(kept.settings, asked)}
    )
    text = (
        f"Not reused: {paid} of {name} in the store. What differs: {'; '.join(causes) or 'other settings'}."
    )
    if changes := journals.decisions[name].changes:
        return f"{text} It has changed in {listed(changes)}. If its values are the same, add reuse=true."
    same = [
        kept
        for kept in others
        if kept.settings and kept.settings.is_of_function(asked[0].function, asked[0].version)
    ]
    if specs[0].is_campaign and same and not specs[0].problem.component.earlier_data:
        most = max(same, key=lambda kept: kept.paid)
        text += f" To take over {most.paid:,} of them, add {data_key(most)}"
    return text


def _differences(old: SettingsLine, asked: list[SettingsLine]) -> set[str]:
    causes = {
        words
        for key, words in _DIFFERENCES.items()
        if all(getattr(old, key) != getattr(new, key) for new in asked)
    }
    if old.recipe and "the optimizer" not in causes and all(old.recipe != new.recipe for new in asked):
        causes.add("the optimizer's options or code")
    if all(old.variant != new.variant for new in asked):
        new = asked[0]
        parts = {
            words for key, words in _PARTS_OF_A_SPACE.items() if old.space.get(key) != new.space.get(key)
        }
        parts |= {f"problem.{key}" for key in old.goal | new.goal if old.goal.get(key) != new.goal.get(key)}
        causes |= parts or {"the problem's command or timeout"}
    return causes


def on_rescored(runs: Sequence[StoredRun]) -> Iterator[str]:
    if runs:
        stored = counted(len(runs), "stored run")
        yield f"This call's problem.suite and problem.optimum now hold for {stored}, with no new evaluation."


def on_beaten_optimum(specs: Sequence[RunSpec], contents: Contents) -> Iterator[str]:
    """Such runs would all tie, at a regret of 0."""
    beaten: dict[str, str] = {}
    for spec in specs:
        problem, run = spec.problem.component, contents.records.get(spec.run_id)
        if not (isinstance(problem, UserProblem) and run and run.regret == 0 and not problem.noisy):
            continue
        if (
            run.best is not None
            and problem.optimum is not None
            and not math.isclose(run.best, problem.optimum)
        ):
            beaten[run.problem] = (
                f"{run.optimizer} reached {run.best:.10g} on {run.problem}, which is better than "
                f"problem.optimum={problem.optimum:.10g}, and counts as a regret of 0. "
                "Repeat the command with the right optimum, which costs no evaluation."
            )
    yield from beaten.values()
