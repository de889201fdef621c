"""Reading a journal of format 1 as the lines of today's format."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from types import CodeType

import msgspec

from lowbudget.components.spec import digest, source_digest
from lowbudget.core.space import Space
from lowbudget.core.variables import Float
from lowbudget.store.journal_lines import Complete, FunctionLine, Line, SettingsLine, TrialLine, verified
from lowbudget.usercode import loading
from lowbudget.usercode.fingerprint import Fingerprint

FUNCTION_KEY = "the function, as format 1 knew it"


class _Run(msgspec.Struct):
    optimizer: str
    problem: str
    variant: str
    problem_version: str
    dim: int
    budget: int
    seed: int
    maximize: bool
    variables: tuple[str, ...]


class _Header(msgspec.Struct):
    source: str = ""
    run: _Run | None = None


class _Entry(msgspec.Struct):
    evaluation: int
    x: list[float]
    value: str
    seconds: float
    error: str = ""
    kind: str = ""


def is_entry(text: bytes) -> bool:
    return text.startswith(b'{"evaluation":') and verified(text) is not None


def lines(first: bytes, rest: Sequence[bytes], run_id: str) -> Iterator[Line | bytes]:
    """A damaged line stays as it is. A store's journal was named for its run."""
    try:
        header = msgspec.json.decode(first, type=_Header)
    except ValueError:
        run = None
        yield first
    else:
        run = header.run
        yield _settings(run, run_id) if run else FunctionLine(Fingerprint(code={FUNCTION_KEY: header.source}))
    seen = set()
    for text in rest:
        if text == b'{"complete":true}':
            yield Complete()
        elif not is_entry(text):
            yield text
        elif (entry := msgspec.json.decode(text, type=_Entry)).evaluation not in seen:
            seen.add(entry.evaluation)
            yield TrialLine(
                id=entry.evaluation,
                x=dict(zip(run.variables, entry.x, strict=True)) if run and run.variables else list(entry.x),
                state="failed" if entry.error else "done",
                value=entry.value,
                seconds=entry.seconds,
                error=entry.error,
            )


def _settings(run: _Run, run_id: str) -> SettingsLine:
    """It did not keep the bounds, and had the optimizer's options only as a part of its name."""
    return SettingsLine(
        space=Space((Float(None, None),) * run.dim, names=run.variables, scale=1.0).described(),
        goal={"maximize": run.maximize},
        budget=run.budget,
        seed=run.seed,
        optimizer=run.optimizer.partition("(")[0],
        run_id=run_id,
        own_id=run_id,
        problem=run.problem,
        function=named[0] if (named := re.match(r"(function|command)\(.*\)", run.variant)) else "",
        variant=run.variant,
        version=run.problem_version,
    )


def function_digest(f: Callable[..., object]) -> str:
    """What the header of a journal of `minimize` has, if it is of this function."""
    file = loading.defining_file(f)
    arguments = [*f.args, *chain(*sorted(f.keywords.items()))] if isinstance(f, partial) else []
    plain = [repr(value) for value in arguments if isinstance(value, str | float | int)]
    return digest([_meaning(loading.code_of(f)), file and source_digest([file]), plain])


def _meaning(constant: object) -> object:
    if isinstance(constant, CodeType):
        return [constant.co_code, constant.co_names, list(map(_meaning, constant.co_consts))]
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)
