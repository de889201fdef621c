"""A run's result, as it is stored and as it becomes a row of a table."""

from typing import Any, Literal, NamedTuple, Self

import msgspec

from lowbudget.core.measurement import MAX_TEXT
from lowbudget.core.recommendation import Recommendation
from lowbudget.core.space import Array

Status = Literal["done", "failed", "timeout"]


class Ending(NamedTuple):
    """How a run ended: what its history does not tell."""

    status: Status
    message: str = ""
    traceback: str = ""
    is_wrong_call: bool = False
    """Whether the function does not fit what the user has said of it."""


class Note(NamedTuple):
    """Why an evaluation failed, or why the optimizer was restarted after one."""

    kind: Literal["failure", "restart"]
    evaluation: int
    text: str
    traceback: str = ""

    @classmethod
    def restart(cls, evaluation: int, cause: str, traceback: str) -> Self:
        return cls("restart", evaluation, cause[:MAX_TEXT], traceback[-MAX_TEXT:])


class Design(msgspec.Struct, omit_defaults=True):
    """One point of a front."""

    id: int
    x: dict[str, Any]
    y: dict[str, Any]
    errors: dict[str, float] = {}
    """The standard errors of the outputs that are estimates."""

    @classmethod
    def of(cls, design: Recommendation) -> Self:
        return cls(design.trial.id, design.trial.params, design.outputs, design.output_errors)


class Record(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """One row of `lowbudget.load`. The fields' docstrings make the table of columns in docs/reference.md."""

    run_id: str
    """A hash of the optimizer, the problem, their versions, the instance, the budget and the seed."""
    optimizer: str
    """Its name, with any changed options, as in `turbo(n_init=10)`."""
    version: str
    """The optimizer's revision, its libraries' versions, and a label for your own code."""
    problem: str
    """The problem's name."""
    suite: str | None = None
    """The group of problems in which it is ranked. A store of format 1 lacks it, and tables fill it in."""
    dim: int
    """The number of variables."""
    instance: int | None = None
    """Which copy of a test function it is. By default, the seed plus 1."""
    budget: int
    """The evaluations that the run may make. With a `time_limit`, those that it had the time for."""
    seed: int
    """The seed of the run."""
    parallel: int = 1
    """The evaluations that are made at a time."""
    inherited: int = 0
    """The evaluations that it took over from other settings or from earlier data."""
    status: Status
    """`done`, `failed` or `timeout`."""
    error: str | None = None
    """Why the run failed."""
    evaluations: int
    """The evaluations that it has."""
    failed_evaluations: int = 0
    """How many of those failed."""
    restarts: int = 0
    """How often the optimizer ended early and was started again."""
    best: float | None = None
    """The value of the recommended point, in the problem's own sign."""
    standard_error: float | None = None
    """The standard error of `best`, if the problem is noisy and the noise is known."""
    x: list[Any] | None = None
    """The recommended point."""
    off: list[str] | None = None
    """The variables that their conditions turn off there. They are `None` in `x`."""
    outputs: dict[str, Any] | None = None
    """All that the function returned at `x`. Each output also has a column, such as `y.power`."""
    residuals: list[float] | None = None
    """Those of a fit at `x`, if there are at most 100. The campaign's report has any number of them."""
    output_errors: dict[str, float] | None = None
    """The standard errors of the outputs that are estimates."""
    feasible: bool | None = None
    """Whether there is a point to recommend that keeps the constraints, if there are any."""
    feasibility: float | None = None
    """The chance that it truly keeps them, if the problem is noisy and the noise is known."""
    objectives: dict[str, str] | None = None
    """With several objectives, whether each is `min` or `max`. There is then no `best` and no `x`."""
    front: list[Design] | None = None
    """The designs that no other beats. Each has its `id`, its variables `x` and its outputs `y`."""
    front_size: int | None = None
    """How many those are."""
    hypervolume: float | None = None
    """The volume that the front beats, up to `limits`. The `loss` is its negative."""
    limits: dict[str, float] | None = None
    """Each objective's constraint, or else a value just beyond the fronts of all runs on the problem."""
    advances: list[list[float]] | None = None
    """Each evaluation that was on the front when it was made: its number, and then its losses."""
    regret: float | None = None
    """`best` less the optimum, where that is known."""
    typical_regret: float | None = None
    """The regret of a random point, the same for every optimizer. Data profiles measure progress from it."""
    loss: float | None = None
    """What rankings use, lower being better. A run that is not done has what it had reached."""
    test_loss: float | None = None
    """On Gym, the mean loss of the best controller over 23 further episodes."""
    optimizer_seconds: float | None = None
    """The wall time that the optimizer took to choose its points, without imports."""
    objective_seconds: float | None = None
    """The wall time that the evaluations took."""
    neural_factor: int | None = None
    """On Gym, the hidden units for each input."""
    protocol: str | None = None
    """On Gym, `paired` or `noisy`."""
    scale: float | None = None
    """On Gym, the factor on the weights."""
    variant: str = ""
    """The settings that tell problems of one name and dimension apart. Variants are never pooled."""
    maximize: bool = False
    """Whether the largest value was looked for."""
    variables: list[str] | None = None
    """The variables' names. Each also has a column, such as `x.width`."""
    improved_at: list[int] = []
    """The evaluations, counted from 1, that improved on all before them. With `steps`, the budget spent."""
    improved_to: list[float] = []
    """The values of those evaluations, lower being better, less the optimum where that is known."""
    mapping: str | None = None
    """How the optimizer's coordinates map to the problem's: `linear`, `tangent` or `none`."""
    handling: str | None = None
    """What lowbudget did in place of abilities that the optimizer lacks."""
    threads: int | None = None
    """The BLAS threads that the run had. A worker has one, unless `OMP_NUM_THREADS` is set."""
    source: Literal["run", "imported", "shipped"] = "run"
    """`run`, `imported` from COCO's format, or `shipped` with the package."""
    added: dict[str, Any] | None = None
    """The keys that you added, such as `+note=pilot`. Each also has a column, such as `added.note`."""
    optimizer_id: str
    """A hash of the optimizer's options and version. One name can have had several."""
    problem_version: str
    """What tells versions of a problem under one name apart."""
    finished: float
    """When it ended, in seconds since 1970. The later of two records of one run supersedes the other."""

    def design(self) -> tuple[list[Any] | None, list[str]]:
        """The values in `x` and their names, without the variables that are off."""
        if not (self.off and self.x and self.variables):
            return self.x, self.variables or []
        params = {
            name: each for name, each in zip(self.variables, self.x, strict=True) if name not in self.off
        }
        return list(params.values()), list(params)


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
