"""Say which optimizer to spend a budget on, going by the runs that ship with lowbudget.

  lowbudget advise problem.dim=8 budget=100
  lowbudget advise problem.dim=8 budget=100 eval_seconds=0.001
  lowbudget advise problem.dim=30 budget=200 kind=policy

Keys:
  problem.dim   the number of variables
  budget        evaluations: 200, or for each dimension: 10d
  eval_seconds  the time of one evaluation; thinking then costs evaluations (default: it is free)
  kind          bounded: a function on a box (default); policy: the weights of a controller
  top           the length of the list (default: 5)
"""

from dataclasses import dataclass
from typing import Any

from lowbudget.analysis.advice import suite_for
from lowbudget.cli import keys
from lowbudget.cli.terminal import say, show_table
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted, duration
from lowbudget.report.advice import advise
from lowbudget.report.summaries import interval

_EXAMPLE = "A whole call: lowbudget advise problem.dim=8 budget=100 eval_seconds=120 kind=bounded (or policy)"
_MEASURES = {
    "targets": ("Targets", "the share of COCO's targets reached"),
    "wins": ("Wins", "the share of the other optimizers beaten"),
}


@dataclass(frozen=True)
class Keys:
    problem__dim: int
    budget: str
    eval_seconds: float | None = None
    kind: str = "bounded"
    top: int = 5
    store: str = ""
    """Every command takes it. This one reads no store."""


def run(arguments: list[str]) -> int:
    try:
        call = keys.parse(Keys, arguments)
        suite, advising = suite_for(call.kind)
    except UsageError as error:
        raise UsageError(f"{error}\n{_EXAMPLE}") from None
    dim = limits.whole_number("problem.dim", call.problem__dim, 1, limits.MAX_DIM)
    table = advise(dim, call.budget, eval_seconds=call.eval_seconds, kind=call.kind, top=call.top)
    rows: list[Any] = list(table.itertuples())
    header, measure = _MEASURES[suite.scoring]
    question = f"{counted(dim, 'variable')} and {counted(limits.evaluations(call.budget, dim), 'evaluation')}"
    say(f"For {question}, try {rows[0].optimizer}.\n", "bold")
    columns = ["Optimizer", header, "95% interval", "Runs", "Thinking", "Evaluations"]
    shown = len(columns) - (call.eval_seconds is None)
    show_table(columns[:shown], [_cells(row)[:shown] for row in rows])
    say(f"\n{header}: {measure}. Thinking: the whole run's, on the study's machine.")
    if call.eval_seconds is not None:
        say("Evaluations: those that it makes in the time that the fastest thinker needs for all.")
    say("The evidence:")
    for cell in table.attrs["evidence"]:
        say(f"  {cell}")
    for caveat in table.attrs["caveats"]:
        say(caveat)
    say(f"\nNext, with your own {advising.placeholders}:")
    say(f"  {rows[0].command}", "bold")
    if advising.hint:
        say(advising.hint)
    return 0


def _cells(row: Any) -> list[str]:
    return [
        row.optimizer,
        f"{row.score:.1%}",
        interval(row.low, row.high),
        f"{row.runs:,}",
        duration(row.seconds),
        f"{row.evaluations:,}",
    ]
