"""A start that names only some variables gets values for the others that keep the constraints."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from lowbudget.core.constraints import Constraint
from lowbudget.core.encoding import Encoding
from lowbudget.core.errors import UsageError
from lowbudget.core.mixture import Mixture
from lowbudget.core.region import Region
from lowbudget.core.space import Array, Space

_MAX_BRANCHES = 20


def with_whole_starts(space: Space, constraints: tuple[Constraint, ...]) -> Space:
    """A start that cannot be completed stays as it is, and `Region` refuses it by name."""
    if not (constraints and any(space.unstated)):
        return space
    starts = []
    for x, unstated in zip(map(np.array, space.starts), space.unstated, strict=True):
        branches = islice(_branches(space, x, set(unstated)), _MAX_BRANCHES)
        found = (_completed(space, constraints, each, set(unstated) - space.parents) for each in branches)
        starts.append(next((each for each in found if each is not None), x).tolist())
    return space.starting_at(starts)


def _branches(space: Space, x: Array, unstated: set[int]) -> Iterator[Array]:
    """The start, and then the same with another value of one parent that leaves on all that is stated."""
    yield x
    stated = [index for index in range(space.dim) if index not in unstated]
    for parent in sorted(unstated & space.parents):
        for number in islice(space.variables[parent].numbers(), _MAX_BRANCHES):
            other = space.settled(np.where(np.arange(space.dim) == parent, number, x))
            if number != x[parent] and (space.is_on(other) == space.is_on(x))[stated].all():
                yield other


def _completed(space: Space, constraints: tuple[Constraint, ...], x: Array, free: set[int]) -> Array | None:
    values, on = space.values(x), np.flatnonzero(space.is_on(x)).tolist()
    if not any(each.violation(space.named(values)) for each in constraints):
        return x
    variables = tuple(space.variables[at].narrowed(None if at in free else float(x[at])) for at in on)
    rest = Space(variables, names=tuple(space.keys[at] for at in on))
    with suppress(UsageError):
        if len(rest.free):
            region = Region(Encoding(rest, False, Mixture.of(rest, constraints)), constraints)
            for at, value in zip(on, rest.values(region.locate(region.encoding.x0)), strict=True):
                values[at] = value
            return space.point(values)
    return None
