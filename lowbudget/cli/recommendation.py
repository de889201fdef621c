"""The best design, or the front, of a stored run or of a history."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from lowbudget.campaign.front import front_of
from lowbudget.campaign.recommending import recommend
from lowbudget.campaign.remarks import remark_on
from lowbudget.cli import terminal
from lowbudget.core.history import History
from lowbudget.core.record import Design, StoredRun
from lowbudget.core.wording import counted, estimate_text, number_text, outputs_text, point_text

_MAX_ROWS = 30


def of_run(result: StoredRun, indent: str = "") -> None:
    run = result.record
    x, names = run.design()
    if x is not None:
        point = point_text(x, names)
        _show_best(run.best, run.standard_error, point, run.outputs, run.output_errors, "", indent)
    _show_front(run.front or (), run.objectives or (), "", indent)
    if result.details.message:
        terminal.say(indent + result.details.message)


def of_history(history: History, indent: str = "", when: str = " so far") -> None:
    if best := recommend(history):
        point = point_text(list(best.trial.params.values()), list(best.trial.params))
        _show_best(best.value, best.error, point, best.outputs, best.output_errors, when, indent)
    front = front_of(history)
    _show_front(list(map(Design.of, front)), history.goal.directions or (), when, indent)
    if remark := remark_on(history, best, front):
        terminal.say(indent + remark)


def _show_best(
    value: float | None,
    error: float | None,
    point: str,
    outputs: Mapping[str, object] | None,
    errors: Mapping[str, float] | None,
    when: str,
    indent: str,
) -> None:
    style = None if indent else "bold"
    estimate = "" if error is None else f" (an estimate, with a standard error of {error:.2g})"
    terminal.say(f"{indent}Best value{when}: {value!r}{estimate}", style)
    terminal.say(f"{indent}Best point{when}: {point}", style)
    if outputs and len(outputs) > 1:
        terminal.say(f"{indent}Its outputs: {outputs_text(outputs, errors or {})}")


def _show_front(front: Sequence[Design], objectives: Collection[str], when: str, indent: str) -> None:
    """The variables have all their digits, since rounding could make a design break its constraints."""
    if not front:
        return
    terminal.say(f"{indent}The front{when} has {counted(len(front), 'design')}:", None if indent else "bold")
    variables = list(dict.fromkeys(name for each in front for name in each.x))
    shown = [front[at] for at in np.unique(np.linspace(0, len(front) - 1, _MAX_ROWS).round().astype(int))]
    rows = [
        [
            str(each.id),
            *(_output(each, name) for name in objectives),
            *(str(each.x.get(name, "")) for name in variables),
        ]
        for each in shown
    ]
    terminal.show_table(["id", *objectives, *variables], rows)
    if len(shown) < len(front):
        terminal.say(f"{indent}These are {len(shown)} of them. `lowbudget report` shows all.")


def _output(design: Design, name: str) -> str:
    value = design.y[name]
    return estimate_text(value, design.errors[name]) if name in design.errors else number_text(value, 7)
