"""`lowbudget.advise`: a short list of optimizers from the shipped runs, with its caveats and commands."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import msgspec
import pandas as pd

from lowbudget.analysis.advice import Advice, advice, suite_for
from lowbudget.analysis.claims import without_fresh_seeds
from lowbudget.core import catalog, limits
from lowbudget.core.component import Optimizer
from lowbudget.core.errors import UsageError
from lowbudget.core.options import build, convert
from lowbudget.core.suite import Advising, Suite
from lowbudget.core.wording import listed
from lowbudget.store.shipped import read_pieces

_NO_SEARCH = "centre"
_BOUNDS_SPELLED_OUT = 40
_SecondsFromZero = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


def advise(
    dim: int, budget: int | str, *, eval_seconds: float | None = None, kind: str = "bounded", top: int = 5
) -> pd.DataFrame:
    """The `top` optimizers for `dim` variables and this budget, best first. docs/advice.md has the columns.

    `kind` is "bounded" for a function on a box, or "policy" for the weights of a controller. With
    `eval_seconds`, the time of one evaluation, thinking is paid for in evaluations. The table's
    `attrs` hold the `evidence` and the `caveats`, as sentences.

    Example:
        >>> len(lowbudget.advise(dim=8, budget=100, top=3))
        3
    """
    dim, (suite, advising) = limits.whole_number("dim", dim, 1, limits.MAX_DIM), suite_for(kind)
    budget, top = limits.evaluations(budget, dim), limits.whole_number("top", top, 1, limits.MAX_RUNS)
    eval_seconds = convert("eval_seconds", eval_seconds, _SecondsFromZero | None)
    runs = without_fresh_seeds(read_pieces())
    usable = dict(_usable(runs, dim, advising.bounded, budget))
    found = advice(runs[runs["optimizer"].isin(usable)], kind, dim, budget, eval_seconds)
    names = found.table["optimizer"]
    table = found.table.assign(
        ours=names.isin(suite.tuned),
        outside=bool(found.outside),
        command=[_command(name, usable[name], advising, dim, budget) for name in names],
    ).head(top)
    table.attrs = {
        "evidence": list(map(str, found.cells)),
        "caveats": list(_caveats(found, suite, advising, top)),
    }
    return table


def _usable(runs: pd.DataFrame, dim: int, bounded: bool, budget: int) -> Iterator[tuple[str, Optimizer]]:
    """The optimizers that would not refuse such a run."""
    for name in runs["optimizer"][runs["optimizer"] != _NO_SEARCH].unique():
        optimizer = build(Optimizer, "optimizer", catalog.read("optimizer", name))
        with suppress(UsageError):
            optimizer.check(dim, bounded, budget)
            yield name, optimizer


def _command(name: str, optimizer: Optimizer, advising: Advising, dim: int, budget: int) -> str:
    """With placeholders for the user's problem."""
    bounds = ["[0,1]"] * dim if dim <= _BOUNDS_SPELLED_OUT else ["[0,1]", "..."]
    problem = advising.example.format(bounds=",".join(bounds))
    installs = [library.install_command for library in optimizer.libraries if library.version is None]
    return " && ".join([*installs[:1], f"lowbudget optimizer={name} {problem} budget={budget}"])


def _caveats(found: Advice, suite: Suite, advising: Advising, top: int) -> Iterator[str]:
    names = found.table["optimizer"].tolist()
    if found.outside:
        yield f"Your question lies outside the evidence, so this is a guess: {'; '.join(found.outside)}."
    if found.cut:
        yield "The scores are from the first part of longer runs, which were not told so small a budget."
    rivals = found.table[1:]
    if close := rivals["optimizer"][rivals["high"] >= found.table["score"][0]].tolist():
        yield f"The lead of {names[0]} may be luck: its score lies within the interval of {listed(close)}."
    if single := found.table.head(top).query("low.isna()")["optimizer"].tolist():
        yield f"With one run on most problems, there is no interval for {listed(single)}."
    if names[0] in suite.tuned:
        yield (
            f"{names[0]} is our own optimizer, and was tuned on these benchmarks, so its lead may be smaller "
            f"on your problem. Of the others compared, {names[1]} scores highest."
        )
    if found.absent:
        yield f"Not compared, since they were not run on all of this: {', '.join(found.absent)}."
    if advising.caveat:
        yield advising.caveat
