"""A run's result, as it is stored and as it becomes a row of a table."""

from typing import Any, Literal, NamedTuple, Self

import msgspec

from lowbudget.core.measurement import MAX_TEXT
from lowbudget.core.space import Array

Status = Literal["done", "failed", "timeout"]


class Ending(NamedTuple):
    """How a run ended: what its history does not tell."""

    status: Status
    message: str = ""
    traceback: str = ""


class Note(NamedTuple):
    """Why an evaluation failed, or why the optimizer was restarted after one."""

    kind: Literal["failure", "restart"]
    evaluation: int
    text: str
    traceback: str = ""

    @classmethod
    def restart(cls, evaluation: int, cause: str, traceback: str) -> Self:
        return cls("restart", evaluation, cause[:MAX_TEXT], traceback[-MAX_TEXT:])


class Record(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """One row of `lowbudget.load`. docs/reference.md describes the columns."""

    run_id: str
    optimizer: str
    version: str
    problem: str
    suite: str | None = None
    """None in a store that is older than this column. Tables fill it in."""
    dim: int
    instance: int | None = None
    budget: int
    seed: int
    parallel: int = 1
    inherited: int = 0
    """The evaluations that it took over from other settings or from earlier data."""
    status: Status
    error: str | None = None
    evaluations: int
    failed_evaluations: int = 0
    restarts: int = 0
    best: float | None = None
    standard_error: float | None = None
    """That of `best`, if the problem is noisy and `best` is an estimate."""
    x: list[Any] | None = None
    outputs: dict[str, Any] | None = None
    """All that the function returned at `x`, if that was several outputs."""
    feasible: bool | None = None
    """Whether any evaluation kept the constraints, if there are any."""
    regret: float | None = None
    typical_regret: float | None = None
    """That of a random point, the same for every optimizer. Data profiles measure progress from it."""
    loss: float | None = None
    test_loss: float | None = None
    optimizer_seconds: float | None = None
    objective_seconds: float | None = None
    neural_factor: int | None = None
    protocol: str | None = None
    scale: float | None = None
    variant: str = ""
    """Problems of one name and dimension are the same problem only if this is equal too."""
    maximize: bool = False
    variables: list[str] | None = None
    improved_at: list[int] = []
    """The evaluations, counted from 1, that improved on all before them."""
    improved_to: list[float] = []
    """Their values, lower being better, less the optimum where that is known."""
    mapping: str | None = None
    handling: str | None = None
    """What lowbudget did in place of abilities that the optimizer lacks."""
    threads: int | None = None
    source: Literal["run", "imported", "shipped"] = "run"
    added: dict[str, Any] | None = None
    """The user's own keys, such as `+note=pilot`. Each also has a column, such as `added.note`."""
    optimizer_id: str
    """A hash of the optimizer's options and version. One name can have had several."""
    problem_version: str
    finished: float
    """Seconds since 1970. The later of two records of one run supersedes the other."""


class Details(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What is stored with a run, but is too bulky for a table."""

    config: dict[str, object] = {}
    libraries: dict[str, str | None] = {}
    notes: list[Note] = []
    traceback: str = ""
    message: str = ""
    """What to tell the user of a run that is done, such as why it has no best point."""
    own_problem: bool = False
    """Whether it is on the user's own function or program, where each evaluation is of interest."""
    columns: dict[str, list[Any]] = {}
    """More of each evaluation: its outputs, whether it is feasible, and its variables that are no floats."""


class StoredRun(msgspec.Struct):
    """A record, its details and its evaluations."""

    record: Record
    details: Details
    values: Array
    """What the problem returned, in its own sign. A failed evaluation is not finite."""
    points: Array | None
