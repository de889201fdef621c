"""Which values of other variables turn a variable on."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.variables import Choice, Int, Value, Variable, When

Needs = dict[int, dict[int, tuple[float, ...]]]
"""By their indices: for each variable with a condition, the numbers that each other must have one of.

A parent's own conditions are among them, so they can be tested in any order.
"""


def needs_of(variables: Sequence[Variable], names: Sequence[str]) -> Needs:
    indices = {name: index for index, name in enumerate(names)}
    direct: Needs = {index: {} for index, each in enumerate(variables) if each.when}
    for index, own in direct.items():
        for parent, values in variables[index].when:
            if parent not in indices:
                raise unknown(f"variable in the condition of '{names[index]}'", parent, names)
            own[indices[parent]] = _numbers(names[index], parent, variables[indices[parent]], values)
    try:
        order = [index for index in TopologicalSorter(direct).static_order() if index in direct]
    except CycleError as error:
        circle = ", which depends on ".join(f"'{names[index]}'" for index in reversed(error.args[1]))
        raise UsageError(f"The conditions run in a circle: {circle}.") from None
    needs: Needs = {}
    for index in order:
        own = needs[index] = dict(direct[index])
        for at, numbers in (pair for parent in direct[index] for pair in needs.get(parent, {}).items()):
            own[at] = tuple(each for each in own.get(at, numbers) if each in numbers)
            if not own[at]:
                raise UsageError(
                    f"'{names[index]}' is never on: its condition and those of the variables that it "
                    f"depends on ask for different values of '{names[at]}'."
                )
    return needs


def implies(needs: Needs, index: int, other: int) -> bool:
    """Whether the `other` variable is on wherever this one is."""
    own = needs.get(index, {})
    return all(at in own and set(own[at]) <= set(numbers) for at, numbers in needs.get(other, {}).items())


def condition_text(when: When) -> str:
    return " and ".join(f"{name} = {' or '.join(map(str, values))}" for name, values in when)


def _numbers(child: str, name: str, parent: Variable, values: Sequence[Value]) -> tuple[float, ...]:
    if not isinstance(parent, Choice | Int):
        raise UsageError(f"The condition of '{child}' names '{name}', which is no Choice and no Int.")
    for value in values:
        if not parent.allows(parent.number(value)):
            allowed = f"It takes {parent.values!r:.200}." if isinstance(parent, Choice) else "See its bounds."
            advice = " For any of several values, write a list." * isinstance(value, tuple)
            raise UsageError(
                f"The condition of '{child}' asks for {name} = {value!r}, which is never so. "
                f"{allowed}{advice}"
            )
    return tuple(dict.fromkeys(map(parent.number, values)))
