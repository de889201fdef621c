"""Find what is unfair or broken in an optimizer, before you compare it.

  lowbudget check optimizer=custom optimizer.target=my_method.py:search
  lowbudget check optimizer=mine optimizer.step=1,2 --config-dir conf

It runs the optimizer about 15 times on small spheres, and reports one that
crashes, ignores the seed, maximizes, fails on NaN, owes its score to an
optimum at the centre, overspends, leaves the box, or leaves files, threads or
output behind. The exit status is 1 if there is a fault. Nothing is stored.

Keys
  optimizer, optimizer.KEY   as for a run; several values check each of them
  budget                     evaluations in most of these 3-D runs; raise it
                             above the least, 53, if your model starts later

The other keys of a run are allowed, and have no effect."""

import textwrap
from pathlib import Path

from threadpoolctl import threadpool_limits

from lowbudget.benchmark import contract
from lowbudget.benchmark.contract.examination import BUDGET, DIM
from lowbudget.campaign.isolation import prepare
from lowbudget.cli import terminal
from lowbudget.cli.arguments import parse_call
from lowbudget.cli.flags import bare_words
from lowbudget.cli.grid import first_run, setups_of
from lowbudget.cli.request import request_of
from lowbudget.components.contracts import Optimizer
from lowbudget.components.spec import Configured
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted

_STYLES = {"ok": "green", "limit": "yellow", "FAULT": "bold red"}
_INDENT = " " * 9
_PACKAGE = str(Path(__file__).parents[2])


def run(arguments: list[str]) -> int:
    _refuse_bare_name(arguments)
    call = parse_call(arguments)
    request = request_of(call)
    choices = [setup.choose(first_run(request)) for setup in setups_of(request, "optimizer")]
    given = call.overrides.get("budget", BUDGET)
    # In shorter runs, any method that starts at the centre would owe its score to that.
    budget = max(limits.evaluations(given, DIM), BUDGET)
    for choice in choices:
        if choice.component.needs_residuals:
            raise UsageError(f"{choice.name} takes only fits, and most of the checks are on other problems.")
        choice.component.check(DIM, True, budget)
    faults = 0
    for index, choice in enumerate(choices):
        if index:
            terminal.say()
        faults += _check(choice, budget)
    return 1 if faults else 0


def _refuse_bare_name(arguments: list[str]) -> None:
    for _, word in bare_words(arguments):
        target = f"{word}:FUNCTION" if word.endswith(".py") else word
        keys = f"optimizer=custom optimizer.target={target}" if ":" in target else f"optimizer={word}"
        raise UsageError(f"Expected key=value, not '{word}'. Write: lowbudget check {keys}")


def _check(choice: Configured[Optimizer], budget: int) -> int:
    """Print each rule's verdict as it comes, and return the number of faults."""
    terminal.say(f"Checking {choice.name}")
    prepare(choice.component)
    faults = 0
    with threadpool_limits(1):
        for title, findings in contract.examine(choice.component, budget):
            found = sum(finding.kind == "fault" for finding in findings)
            verdict = "FAULT" if found else "limit" if findings else "ok"
            terminal.say(f"  {verdict:<7}{title}", _STYLES[verdict])
            for finding in findings:
                terminal.say(textwrap.indent(textwrap.fill(finding.text, 80 - len(_INDENT)), _INDENT))
                if place := _last_frame(finding.traceback):
                    terminal.say(_INDENT + place, "dim")
            faults += found
    terminal.say(f"{choice.name} has {counted(faults, 'fault') if faults else 'no fault'}.")
    return faults


def _last_frame(traceback: str) -> str:
    """Where the exception arose, or the last place before our own code or a library refused."""
    frames = [line.strip() for line in traceback.splitlines() if line.startswith('  File "')]
    own = [frame for frame in frames if "site-packages" not in frame and _PACKAGE not in frame]
    return (own or frames or [""])[-1]
