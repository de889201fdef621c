"""What a plan must tell before anything is paid for: what goes on, and what is passed over."""

from collections.abc import Iterator, Sequence

from lowbudget.cli.grid import owners_of
from lowbudget.cli.request import Request
from lowbudget.cli.settings import Settings
from lowbudget.core.record import Record
from lowbudget.core.spec import RunSpec
from lowbudget.core.wording import MAX_NAMES, counted, listed
from lowbudget.execution.sweep.plan import Plan
from lowbudget.store.journal import Progress, Subject, unfinished
from lowbudget.store.runs import Contents, Store
from lowbudget.store.sweeps import Sweep, displaced

_DIFFERENCES = {
    "problem_version": "the content of the problem's files",
    "dim": "the dimension",
    "budget": "the budget",
    "optimizer": "the optimizer",
    "optimizer_id": "the optimizer's options or version",
    "seed": "the seed",
}


def on_shared_options(request: Request) -> Iterator[str]:
    for key in request.values:
        if key.startswith("optimizer.") and len(owners := owners_of(request, key)) > 1:
            yield f"{key} goes to every optimizer that takes it: {listed([each.name for each in owners])}."


def on_hidden_runs(sweep: Sweep, store: Store, contents: Contents) -> Iterator[str]:
    if hidden := displaced(sweep, store, contents):
        runs = counted(sum(map(len, hidden.values())), "earlier run")
        yield (
            f"Tables will hide {runs} of {listed(sorted(hidden))}, made with other options or code under "
            "the same name. To see both, give this version a new optimizer.name or problem.name."
        )


def on_paid_work(
    specs: Sequence[RunSpec], plan: Plan, settings: Settings, contents: Contents
) -> Iterator[str]:
    to_pay = [spec for spec in plan.missing if spec.problem.component.expensive]
    if not to_pay:
        return
    journals = unfinished(settings.store.journals, contents.is_done)
    if begun := {spec: journals[spec.run_id].evaluations for spec in to_pay if spec.run_id in journals}:
        yield _on_resuming(begun, bool(settings.run.force))
    others = _other_runs({spec.run_id for spec in specs}, contents, journals)
    names = sorted(others.keys() & {spec.problem.name for spec in to_pay})
    for name in names[:MAX_NAMES]:
        asked = [Subject.of(spec) for spec in specs if spec.problem.name == name]
        paid = counted(sum(evaluations for _, evaluations in others[name]), "paid evaluation")
        causes = _differences([run for run, _ in others[name]], asked)
        yield f"Not reused: {paid} of {name} in the store. What differs: {'; '.join(causes)}."
    if len(names) > MAX_NAMES:
        yield f"The same goes for {counted(len(names) - MAX_NAMES, 'more problem')}."


def _on_resuming(begun: dict[RunSpec, int], force: bool) -> str:
    paid = sum(begun.values())
    if force:
        lost = counted(paid, "paid evaluation")
        return f"force=true sets aside {lost} of unfinished runs. Leave it out to go on from them."
    done = f"{paid:,} of {counted(sum(spec.budget for spec in begun), 'evaluation')}"
    return f"{counted(len(begun), 'interrupted run')} will go on from {done}, which are not paid for again."


def _other_runs(
    asked: set[str], contents: Contents, journals: dict[str, Progress]
) -> dict[str, list[tuple[Record | Subject, int]]]:
    """By problem, the runs with a valid value that the sweep does not ask for, and their evaluations."""
    runs: dict[str, tuple[Record | Subject, int]] = {
        run_id: (run, run.evaluations) for run_id, run in contents.records.items() if run.best is not None
    }
    runs |= {
        run_id: (each.run, each.evaluations) for run_id, each in journals.items() if each.run and each.best
    }
    found: dict[str, list[tuple[Record | Subject, int]]] = {}
    for run_id, (run, evaluations) in runs.items():
        if run_id not in asked:
            found.setdefault(run.problem, []).append((run, evaluations))
    return found


def _differences(stored: list[Record | Subject], asked: list[Subject]) -> list[str]:
    values = {column: {getattr(run, column) for run in asked} for column in (*_DIFFERENCES, "variant")}
    causes = set()
    for run in stored:
        columns = {column for column in _DIFFERENCES if getattr(run, column) not in values[column]}
        if "optimizer" in columns:
            columns.discard("optimizer_id")
        causes |= {_DIFFERENCES[column] for column in columns}
        causes |= min((_variant_differences(run.variant, other) for other in values["variant"]), key=len)
    return sorted(causes) or ["the combination of settings"]


def _variant_differences(one: str, other: str) -> set[str]:
    """A variant has `problem.timeout` in words, and the space and the sign only as one hash."""
    return {
        "problem.timeout"
        if part.startswith("timeout ")
        else "the bounds, x0 or sign"
        if part.startswith(("setup ", "maximized"))
        else "the problem's command, target or options"
        for part in set(one.split(", ")) ^ set(other.split(", "))
        if part
    }
