"""What a sweep or a campaign prints at its end. Any ranking in it is the report's."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from lowbudget.cli import recommendation, terminal
from lowbudget.components.spec import describe_record
from lowbudget.components.suites import suite_named
from lowbudget.core.fronts import with_hypervolumes
from lowbudget.core.record import Record, StoredRun
from lowbudget.core.wording import counted, design_text, duration
from lowbudget.store.runs import Contents

K = TypeVar("K", bound=Hashable)

_SCREEN_ROWS = 30
_HEAD_ROWS = 5  # around the rows of a table
_SHOWN_CAUSES = 10
_RISING = ("best", "hypervolume")
_MEANINGS = {
    "regret": "The regret is the distance from the best possible value, so lower is better.",
    "loss": "A lower loss is better.",
    "best": "Higher is better.",
    "hypervolume": "The hypervolume is the volume that a front beats, so higher is better.",
    "missing share": "A front misses that share of the best known hypervolume, so lower is better.",
}


def show_results(records: Sequence[Record]) -> None:
    """A table for each problem if they fit a screen. Or else each study's verdict, or one row a problem."""
    records = with_hypervolumes(records)
    cells = _grouped(records, lambda run: (run.problem, run.variant, run.dim, run.parallel, run.budget))
    rows = sum(len({run.optimizer for run in runs}) + _HEAD_ROWS for runs in cells.values())
    if len(cells) == 1 or rows <= _SCREEN_ROWS + 2 * _HEAD_ROWS:
        for runs in cells.values():
            terminal.say(f"\n{_title(runs[0], records)}", "bold")
            _show_problem(runs)
    elif not _show_verdicts(records):
        for own in _grouped(records, lambda run: run.optimizer).values():
            _show_alone(own)


def _title(run: Record, others: Sequence[Record]) -> str:
    has_namesake = any(other.problem == run.problem and other.variant != run.variant for other in others)
    variant = f" ({run.variant})" if run.variant and (has_namesake or run.protocol) else ""
    rounds = f", in rounds of {run.parallel}" * (run.parallel > 1)
    return f"{run.problem}{variant}, dim {run.dim}, budget {run.budget}{rounds}"


def _show_problem(runs: list[Record]) -> None:
    by_optimizer, sentences = _grouped(runs, lambda run: run.optimizer), []
    if len({run.optimizer for run in _without_head_starts(runs)}) > 1:
        from lowbudget.analysis import verdict  # and pandas with it, which one optimizer can do without
        from lowbudget.store.tables import runs_table

        found = verdict(runs_table(_without_head_starts(runs)), pool=True)
        by_optimizer = {name: by_optimizer[name] for name in [*found.ranking["optimizer"], *by_optimizer]}
        sentences.append(found.headline)
    if any(run.feasible is not None for run in runs):
        sentences.append(suite_named(runs[0].suite or "").tolerance_words)
    if limits := next((run.limits for run in runs if run.front), None):
        sentences.insert(0, f"It is measured from {design_text(limits, 6)}.")
    measure, rows = _measure(runs), []
    for optimizer, own in by_optimizer.items():
        levels = (0.75, 0.5, 0.25) if measure in _RISING else (0.25, 0.5, 0.75)
        low, median, high = (_quantile(own, level, measure) for level in levels)
        rows.append([optimizer, str(len(own)), median, f"{low} to {high}", *_costs(own)])
    terminal.show_table(["optimizer", "runs", f"median {measure}", "quartiles", "failed", "time a run"], rows)
    terminal.say(" ".join(filter(None, [_MEANINGS[measure], *sentences])))


def _show_verdicts(records: Sequence[Record]) -> bool:
    """Returns false, and shows nothing, if the runs have no score: that takes targets or a rival."""
    from lowbudget import analysis
    from lowbudget.cli import rankings
    from lowbudget.store.tables import runs_table

    fresh = _without_head_starts(records)
    studies = analysis.studies(runs_table(fresh))
    has_rivals = len({run.optimizer for run in fresh}) > 1
    if not studies or not (has_rivals or all(study.by_targets for study in studies)):
        return False
    terminal.say()
    largest = max(studies, key=lambda study: len(study.runs))
    rankings.show({study.title: analysis.verdict(study.runs, pool=True) for study in studies}, largest.title)
    return True


def _show_alone(records: Sequence[Record]) -> None:
    """One optimizer has no rank, so this gives its result on each problem."""
    problems = _grouped(records, lambda run: (run.problem, run.variant, run.dim, run.parallel))
    rows = []
    for (problem, variant, dim, parallel), runs in problems.items():
        budget = max(run.budget for run in runs)
        longest, measure = [run for run in runs if run.budget == budget], _measure(runs)
        name = f"{problem} {variant}".strip() + f", in rounds of {parallel}" * (parallel > 1)
        median = f"{measure} {_quantile(longest, 0.5, measure)}"
        rows.append([name, str(dim), str(budget), str(len(longest)), median, *_costs(longest)])
    terminal.say(f"\n{records[0].optimizer} on each problem, at its largest budget", "bold")
    terminal.show_table(
        ["problem", "dim", "budget", "runs", "median", "failed", "time a run"], rows[:_SCREEN_ROWS]
    )
    if len(rows) > _SCREEN_ROWS:
        terminal.say(f"And {counted(len(rows) - _SCREEN_ROWS, 'more row')}.")


def show_campaign(result: StoredRun, had_budget: bool) -> None:
    run = result.record
    terminal.say()
    recommendation.of_run(result)
    if run.failed_evaluations and (run.x or run.front):
        terminal.say(f"{run.failed_evaluations} of {counted(run.evaluations, 'evaluation')} failed.")
    if not had_budget:
        terminal.say("No budget is left. To go on, raise budget. To start anew, add force=true.")


def show_failures(records: Iterable[Record], contents: Contents, most: int | None = _SHOWN_CAUSES) -> None:
    """Each cause once, with the runs that it ended and the file with the details."""
    causes = _grouped(
        (run for run in records if run.status != "done"), lambda run: str(run.error).splitlines()[0]
    )
    for cause, runs in list(causes.items())[:most]:
        more = f" and {counted(len(runs) - 1, 'more run')}" if len(runs) > 1 else ""
        terminal.say(f"\n{runs[0].status}: {describe_record(runs[0])}{more}", "red")
        terminal.say(f"  {cause}\n  Details: {contents.places[runs[0].run_id].log}, under {runs[0].run_id}")
    if most is not None and len(causes) > most:
        terminal.say(f"\n`lowbudget status` lists {counted(len(causes) - most, 'more cause')}.")


def show_crashes(records: Sequence[Record], contents: Contents) -> None:
    """A restart keeps a run going, but must not hide a broken optimizer."""
    for optimizer, runs in _grouped(
        (run for run in records if run.restarts), lambda run: run.optimizer
    ).items():
        notes = contents.result(max(runs, key=lambda run: run.restarts).run_id).details.notes
        if crash := next((note for note in notes if note.kind == "restart" and note.traceback), None):
            restarts = counted(sum(run.restarts for run in runs), "restart")
            terminal.warn(f"{optimizer} had {restarts}, as after: {crash.text.splitlines()[0]}")


def _grouped(records: Iterable[Record], key: Callable[[Record], K]) -> dict[K, list[Record]]:
    groups: dict[K, list[Record]] = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups


def _without_head_starts(records: Sequence[Record]) -> list[Record]:
    return [run for run in records if not run.inherited]


def _measure(runs: Sequence[Record]) -> str:
    """What the losses on one problem are called. Those of a maximized one are shown in its own sign."""
    has_regret = any(run.regret is not None for run in runs)
    if runs[0].objectives:
        return "missing share" if has_regret else "hypervolume"
    return "regret" if has_regret else "best" if runs[0].maximize else "loss"


def _quantile(runs: Sequence[Record], level: float, measure: str) -> str:
    """Of the losses, as NumPy takes it. A run without one is the worst, and gives its cause as the figure."""
    ordered = sorted(runs, key=lambda run: (run.loss is None, run.loss or 0, run.status != "done"))
    position = level * (len(ordered) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    if low.loss is None or high.loss is None:
        return "infeasible" if high.status == "done" and high.feasible is False else "failed"
    loss = low.loss + (high.loss - low.loss) * (position % 1)
    return f"{-loss if measure in _RISING else loss:z.4g}"


def _costs(runs: Sequence[Record]) -> list[str]:
    seconds = fmean((run.optimizer_seconds or 0.0) + (run.objective_seconds or 0.0) for run in runs)
    return [str(sum(run.status != "done" for run in runs)), duration(seconds)]
