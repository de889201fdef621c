"""What a campaign has found."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lowbudget.campaign.recommending import recommend
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.encoding import Encoding
from lowbudget.core.evaluations import Evaluations
from lowbudget.core.history import History, Trial
from lowbudget.core.record import Note
from lowbudget.core.space import Array
from lowbudget.core.variables import Value
from lowbudget.core.wording import honest_digits, point_text
from lowbudget.report.campaign.subject import About, Design, Subject
from lowbudget.store.folders import replace_files

if TYPE_CHECKING:
    import pandas as pd

_EDGE = 9e5
"""In steps from the start. A search without bounds goes to about a million."""


@dataclass(frozen=True)
class Result:
    """The recommended point, and every evaluation. Values have the function's own sign.

    Example:
        >>> result = lowbudget.minimize(lambda n: (n - 3) ** 2, variables={"n": lowbudget.Int(1, 5)})
        >>> result.params, result.fun, result.success
        ({'n': 3}, 0.0, True)
        >>> len(result.evaluations)
        5
        >>> print(result.report("page"))
        page/index.html
    """

    params: dict[str, Value] | None
    """The recommended point by name, or `None` if no evaluation was valid and feasible."""
    x: NDArray[Any] | None
    """The same point as a vector."""
    fun: float
    """Its value. If the function is noisy, this is an estimate of its mean."""
    outputs: dict[str, Any]
    """All that the function returned there, if that was a dict."""
    error: float | None
    """The standard error of `fun`, if the function is noisy."""
    nfev: int
    """The evaluations that counted against the budget."""
    success: bool
    """Whether the search ended well, and has a point to recommend."""
    message: str
    """Why it ended. If no point was feasible, this names the nearest miss."""
    restarts: int
    """How often the optimizer ended early and was started again."""
    names: tuple[str, ...]
    """The variables' names, if they have any. Otherwise `params` calls them `x1`, `x2` and so on."""
    xs: NDArray[Any] = field(repr=False)
    """Every point that has a result, one row each."""
    ys: Array = field(repr=False)
    """Every value, those of earlier data included. That of a failed evaluation is not finite."""
    _subject: Subject = field(repr=False)

    @cached_property
    def evaluations(self) -> "pd.DataFrame":
        """A row for each evaluation, with its trial's `id` and the columns of `trace`."""
        from lowbudget.store.traces import told_table

        return told_table(self._subject.space, self._subject.evaluations)

    def report(self, folder: str | Path) -> Path:
        """Write the campaign's page and its tables into a folder. Returns the page's path."""
        from lowbudget.report.campaign.page import report_files

        out = Path(folder).expanduser()
        replace_files(out, report_files(self._subject))
        return out / "index.html"


def subject_of(history: History, restarts: list[Note], about: About) -> Subject:
    """The campaign as it is now, for its page."""
    best = recommend(history)
    return Subject(
        space=history.space,
        goal=history.goal,
        evaluations=Evaluations.of(history, restarts),
        pending=list(history.pending.values()),
        recommended=best and Design(*best),
        nearest_miss=history.nearest_miss,
        remark=remark_on(history, best.trial if best else None),
        about=about,
    )


def result_of(
    spec: CampaignSpec, history: History, restarts: list[Note], message: str, went_well: bool
) -> Result:
    subject = subject_of(history, restarts, About("", spec.name, spec.seed, spec.budget, message))
    space, best, made, told = (
        history.space,
        subject.recommended,
        subject.evaluations,
        subject.evaluations.told,
    )
    if remark := subject.remark:
        message = remark if went_well and best is None else f"{message} {remark}"
    return Result(
        params=best.trial.params if best else None,
        x=space.vector(best.trial.values) if best else None,
        fun=best.value if best else math.nan,
        outputs=best.outputs if best else {},
        error=best.error if best else None,
        nfev=sum(trial.origin != "data" for trial in told),
        success=went_well and best is not None,
        message=message,
        restarts=len(restarts),
        names=space.names,
        xs=space.vector([trial.values for trial in told]).reshape(-1, space.dim),
        ys=made.values,
        _subject=subject,
    )


def remark_on(history: History, recommended: Trial | None) -> str:
    """Why there is no recommendation, or why it may not be what the user wants."""
    if recommended is None:
        return _nearest_miss(history)
    if history.space.bounded or history.goal.benchmark:
        return ""
    encoding = Encoding(history.space, box_only=False)
    if np.abs(encoding.from_problem(recommended.x) - encoding.x0).max() < _EDGE:
        return ""
    return (
        "The best point lies very far from the start, at the edge of the search. "
        "The function may improve without end, so give it bounds."
    )


def _nearest_miss(history: History) -> str:
    if (miss := history.nearest_miss) is None:
        is_outside = any(trial.state == "done" for trial in history)
        return "No evaluation with a valid value lies within the bounds." if is_outside else ""
    known = miss.outputs | miss.params
    broken = [each for each in history.goal.constraints if each.violation(known)]
    names = list(dict.fromkeys(name for each in broken for name in each.names))
    digits = honest_digits(known, history.goal.constraints, 6)
    point = point_text(miss.values, miss.space.names, digits)
    return (
        f"No evaluation keeps every constraint. The nearest miss, at {point}, "
        f"breaks {' and '.join(dict.fromkeys(repr(each.text) for each in broken))} "
        f"with {point_text([known.get(name) for name in names], names, digits)}."
    )
