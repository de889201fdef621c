"""The tables at the end of a sweep. A run that did not end well counts as the worst."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from lowbudget.cli import terminal
from lowbudget.core.record import Record, StoredRun
from lowbudget.core.spec import describe_record
from lowbudget.core.targets import share_reached
from lowbudget.core.wording import counted, duration, point_text
from lowbudget.store.runs import Contents

K = TypeVar("K", bound=Hashable)

_SCREEN_ROWS = 30
_SHOWN_CAUSES = 10


def show_results(records: Sequence[Record]) -> None:
    cells = _grouped(records, lambda run: (run.problem, run.variant, run.dim, run.budget))
    several = {
        problem
        for problem, runs in _grouped(records, lambda run: run.problem).items()
        if len({run.variant for run in runs}) > 1
    }
    if (
        sum(len({run.optimizer for run in runs}) + 4 for runs in cells.values()) > _SCREEN_ROWS + 8
        and len(cells) > 1
    ):
        if len({run.optimizer for run in records}) == 1 and not _have_targets(records):
            _show_alone(records)
        else:
            _show_aggregate(records)
        return
    for (problem, variant, dim, budget), runs in cells.items():
        shown = f" ({variant})" if variant and (problem in several or runs[0].protocol) else ""
        terminal.say(f"\n{problem}{shown}, dim {dim}, budget {budget}", "bold")
        _show_cell(runs)


def _show_cell(runs: list[Record]) -> None:
    sign, measure = (-1, "best") if runs[0].maximize else (1, "loss")
    rows = []
    for optimizer, own in _grouped(runs, lambda run: run.optimizer).items():
        losses = sorted(map(_loss, own))
        median, quartiles = _quantile(losses, 0.5), [_quantile(losses, 0.25), _quantile(losses, 0.75)][::sign]
        figures = [f"{sign * loss:.4g}" if math.isfinite(loss) else "failed" for loss in (median, *quartiles)]
        rows.append((median, [optimizer, str(len(own)), figures[0], " to ".join(figures[1:]), *_costs(own)]))
    headers = ["optimizer", "runs", f"median {measure}", "quartiles", "failed", "time a run"]
    terminal.show_table(headers, [row for _, row in sorted(rows)])


def _show_alone(records: Sequence[Record]) -> None:
    """One optimizer has no rank, so this gives its result on each problem."""
    rows = []
    for (problem, variant, dim), runs in _grouped(
        records, lambda run: (run.problem, run.variant, run.dim)
    ).items():
        budget = max(run.budget for run in runs)
        longest = [run for run in runs if run.budget == budget]
        median = _quantile(sorted(map(_loss, longest)), 0.5)
        shown = f"{-median if runs[0].maximize else median:.4g}" if math.isfinite(median) else "failed"
        rows.append([problem, variant, str(dim), str(budget), str(len(longest)), shown, *_costs(longest)])
    measure = "best" if any(run.maximize for run in records) else "loss"
    terminal.say(f"\n{records[0].optimizer} on {_problems(records)}, each at its largest budget", "bold")
    headers = ["problem", "variant", "dim", "budget", "runs", f"median {measure}", "failed", "time a run"]
    terminal.show_table(headers, rows[:_SCREEN_ROWS], text_columns=2)
    if len(rows) > _SCREEN_ROWS:
        terminal.say(f"And {counted(len(rows) - _SCREEN_ROWS, 'more row')}.")


def _problems(records: Sequence[Record]) -> str:
    names = {run.problem for run in records}
    several = len({(run.problem, run.variant) for run in records}) > len(names)
    variants = f" in {len({run.variant for run in records}):,} variants" if several else ""
    return counted(len(names), "problem") + variants


def _have_targets(records: Sequence[Record]) -> bool:
    return all(run.regret is not None for run in records if run.status == "done")


def _show_aggregate(records: Sequence[Record]) -> None:
    """Losses on different problems have different units, so this gives ranks and targets."""
    ranks = _ranks(records)
    optimizers = len({run.optimizer for run in records})
    keys: list[tuple[list[str], Callable[[Record], tuple[int, ...]]]] = [
        (["dim", "budget"], lambda run: (run.dim, run.budget)),
        (["budget"], lambda run: (run.budget,)),
        ([], lambda run: ()),
    ]
    for headers, key in keys:  # noqa: B007 (the first that fits a screen, or else the last)
        groups = _grouped(records, key)
        if len(groups) * optimizers <= _SCREEN_ROWS:
            break
    with_targets = _have_targets(records)
    rows = []
    for values, runs in sorted(groups.items()):
        by_optimizer = _grouped(runs, lambda run: run.optimizer)
        mean_ranks = {name: fmean(ranks[run.run_id] for run in own) for name, own in by_optimizer.items()}
        for name in sorted(mean_ranks, key=mean_ranks.__getitem__):
            own = by_optimizer[name]
            regrets = [math.inf if run.regret is None else run.regret for run in own]
            targets = [f"{share_reached(regrets):.3f}"] if with_targets else []
            rank = [f"{mean_ranks[name]:.2f}"] if optimizers > 1 else []
            rows.append([name, *map(str, values), f"{len(own):,}", *rank, *targets, *_costs(own)])
    pooled = "" if headers else ", all dimensions and all budgets"
    terminal.say(f"\nOver {_problems(records)}{pooled}", "bold")
    scores = (["mean rank"] if optimizers > 1 else []) + (["targets hit"] if with_targets else [])
    terminal.show_table(["optimizer", *headers, "runs", *scores, "failed", "time a run"], rows)


def _ranks(records: Sequence[Record]) -> dict[str, float]:
    """Each run's rank among the runs on its case. Ties share their mean rank."""
    ranks = {}
    cases = _grouped(
        records, lambda run: (run.problem, run.variant, run.dim, run.instance, run.budget, run.seed)
    )
    for runs in cases.values():
        losses = list(map(_loss, runs))
        for run, loss in zip(runs, losses, strict=True):
            ranks[run.run_id] = sum(other < loss for other in losses) + (losses.count(loss) + 1) / 2
    return ranks


def show_campaign(result: StoredRun, had_budget: bool) -> None:
    run = result.record
    terminal.say()
    show_best(run.best, run.x, run.variables or (), run.outputs, error=run.standard_error)
    if result.details.message:
        terminal.say(result.details.message)
    if run.failed_evaluations and run.x:
        terminal.say(f"{run.failed_evaluations} of {counted(run.evaluations, 'evaluation')} failed.")
    if not had_budget:
        terminal.say("No budget is left. To go on, raise budget. To start anew, add force=true.")


def show_best(
    value: float | None,
    x: Sequence[object] | None,
    names: Sequence[str],
    outputs: Mapping[str, object] | None,
    when: str = "",
    indent: str = "",
    error: float | None = None,
) -> None:
    if x is not None:
        style = None if indent else "bold"
        estimate = "" if error is None else f" (an estimate, with a standard error of {error:.2g})"
        terminal.say(f"{indent}Best value{when}: {value!r}{estimate}", style)
        terminal.say(f"{indent}Best point{when}: {point_text(x, names)}", style)
        if outputs and len(outputs) > 1:
            terminal.say(f"{indent}Its outputs: {point_text(outputs.values(), list(outputs), digits=7)}")


def show_failures(records: Iterable[Record], contents: Contents, most: int | None = _SHOWN_CAUSES) -> None:
    """Each cause once, with the runs that it ended and the file with a traceback."""
    causes = _grouped(
        (run for run in records if run.status != "done"), lambda run: str(run.error).splitlines()[0]
    )
    for cause, runs in list(causes.items())[:most]:
        more = f" and {counted(len(runs) - 1, 'more run')}" if len(runs) > 1 else ""
        terminal.say(f"\n{runs[0].status}: {describe_record(runs[0])}{more}", "red")
        terminal.say(f"  {cause}\n  Traceback: {contents.places[runs[0].run_id].log}, under {runs[0].run_id}")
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


def _loss(run: Record) -> float:
    return run.loss if run.status == "done" and run.loss is not None else math.inf


def _quantile(ordered: Sequence[float], level: float) -> float:
    """As NumPy's, but an infinity gives an infinity, and not NaN."""
    position = level * (len(ordered) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return low if low == high else low + (high - low) * (position % 1)


def _costs(runs: Sequence[Record]) -> list[str]:
    seconds = fmean((run.optimizer_seconds or 0.0) + (run.objective_seconds or 0.0) for run in runs)
    return [str(sum(run.status != "done" for run in runs)), duration(seconds)]
