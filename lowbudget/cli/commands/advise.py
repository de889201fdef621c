"""Say which optimizer to spend a budget on, going by the runs that ship with lowbudget.

  lowbudget advise problem.dim=8 budget=100
  lowbudget advise 'problem.variables={rate:log(1e-4,1),loss:choice(a,b)}' budget=60
  lowbudget advise problem.dim=5 'problem.constraints=[power<=5]' parallel=8 budget=80

Keys:
  problem.*     the problem, as for a run: variables, bounds, constraints, noisy and the rest
  problem.dim   on its own, so many real numbers in a box
  budget        evaluations: 200, or for each dimension: 10d
  parallel      evaluations at a time (default: 1)
  eval_seconds  the time of one evaluation; thinking then costs evaluations (default: it is free)
  kind          the suite to answer from, such as policy for the weights of a controller
                (default: the one that is most like the problem)
  top           the length of the list (default: 5)
"""

from dataclasses import dataclass, replace
from typing import Any

from lowbudget.analysis.advice import suite_for
from lowbudget.cli import keys
from lowbudget.cli.arguments import Call, parse_call, values_of
from lowbudget.cli.grid import Setup, first_run, setups_of
from lowbudget.cli.request import ConfigFile, request_of
from lowbudget.cli.terminal import say, show_table
from lowbudget.components import catalog
from lowbudget.components.contracts import Problem
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted, duration, listed
from lowbudget.report.advice import answer
from lowbudget.report.question import PROGRAM, Question
from lowbudget.report.summaries import interval

_EXAMPLE = "A whole call: lowbudget advise problem.dim=8 budget=100 (for a controller, add kind=policy)"
_SPACE_KEYS = {"problem.variables", "problem.bounds", "problem.x0"}
_MEASURES = {
    "targets": ("Targets", "the share of the suite's targets reached, from a rough result to an exact one"),
    "wins": ("Wins", "the share of the other optimizers beaten"),
}


@dataclass(frozen=True)
class AdviseKeys:
    """Those beside the problem's."""

    budget: str
    parallel: int = 1
    eval_seconds: str | None = None
    kind: str | None = None
    top: int = 5
    store: str = ""
    """Every command takes it. This one reads no store."""


def run(arguments: list[str]) -> int:
    call = parse_call(arguments)
    problem = {key: text for key, text in call.overrides.items() if key.partition(".")[0] == "problem"}
    try:
        own = keys.parse(
            AdviseKeys, [f"{key}={text}" for key, text in call.overrides.items() if key not in problem]
        )
        question = _question(replace(call, overrides=problem), own.kind)
    except UsageError as error:
        raise UsageError(f"{error}\n{_EXAMPLE}") from None
    table = answer(question, own.budget, own.parallel, own.eval_seconds, own.kind, own.top)
    rows: list[Any] = list(table.itertuples())
    header, measure = _MEASURES[suite_for(table.attrs["kind"])[0].scoring]
    dim = question.space.dim
    sizes = f"{counted(dim, 'variable')} and {counted(limits.evaluations(own.budget, dim), 'evaluation')}"
    features = f", with {listed(question.features)}" if question.features else ""
    say(f"For {sizes}{features}, try {rows[0].optimizer}.\n", "bold")
    columns = ["Optimizer", header, "95% interval", "Runs", "Thinking", "Evaluations"]
    shown = len(columns) - (own.eval_seconds is None)
    show_table(columns[:shown], [_cells(row)[:shown] for row in rows])
    say(f"\n{header}: {measure}.")
    say("Thinking: the optimizer's own time in a whole run, on the study's machine.")
    if own.eval_seconds is not None:
        say("Evaluations: those that it makes in the time that the fastest thinker needs for all.")
    say("The evidence:")
    for cell in table.attrs["evidence"]:
        say(f"  {cell}")
    for caveat in table.attrs["caveats"]:
        say(caveat)
    say(f"\nNext, with your own {listed(question.placeholders)}:" if question.placeholders else "\nNext:")
    say(f"  {rows[0].command}", "bold")
    goal = question.goal
    is_stated = goal.on_outputs or goal.objective or goal.maximize or goal.residuals
    if "program" in question.placeholders and not is_stated:
        say("It minimizes the last line that the program prints, unless you add problem.maximize=true.")
    return 0


def _question(call: Call, kind: str | None) -> Question:
    """The problem is built as for a run, but not checked: its program need not be on this machine."""
    typed = call.overrides
    if not typed.keys() & {"problem", "problem.dim", *_SPACE_KEYS}:
        raise UsageError("problem.dim is missing. Add it, or else problem.variables or problem.bounds.")
    problem = _problem(call)
    words = {key: f"{'+' * (key in call.added)}{key}={text}" for key, text in typed.items()}
    if "problem" in typed:
        folders = [f"--config-dir={folder}" for folder in call.config_dirs]
        return Question(problem.space, problem.goal, (*folders, *words.values()))
    if typed.keys() & _SPACE_KEYS:
        return Question.of_program(problem.space, problem.goal, words.values())
    del words["problem.dim"]
    return Question.of_dimension(problem.space.dim, problem.goal, words.values(), suite_for(kind)[1])


def _problem(call: Call) -> Problem:
    if "problem" in call.overrides:
        request = request_of(call)
        setups, run = setups_of(request, "problem"), first_run(request)
    else:  # There is no file to find, and composing would take longer than the answer.
        typed, run = keys.pairs(PROGRAM) | call.overrides, {}
        config = catalog.read("problem", name := typed.pop("problem"))
        given = {key.partition(".")[2]: values_of(key, text) for key, text in typed.items()}
        setups = Setup.each("problem", ConfigFile(name, config, config), given, {})
    if len(setups) > 1:
        raise UsageError("advise is for one problem. Give each key one value.")
    return setups[0].draft(run)


def _cells(row: Any) -> list[str]:
    return [
        row.optimizer,
        f"{row.score:.1%}",
        interval(row.low, row.high),
        f"{row.runs:,}",
        duration(row.seconds),
        f"{row.evaluations:,}",
    ]
