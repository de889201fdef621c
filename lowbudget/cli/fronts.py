"""A front as a table in the terminal."""

from collections.abc import Collection, Sequence

import numpy as np

from lowbudget.cli import terminal
from lowbudget.core.record import Design
from lowbudget.core.wording import counted, estimate_text, number_text

_MAX_ROWS = 30


def show_front(
    front: Sequence[Design], objectives: Collection[str], when: str = "", indent: str = ""
) -> None:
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
