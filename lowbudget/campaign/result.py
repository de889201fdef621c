"""What a campaign has found."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from lowbudget.campaign.front import front_of
from lowbudget.campaign.recommending import nearest_miss, recommend
from lowbudget.campaign.remarks import remark_on
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.evaluations import Evaluations
from lowbudget.core.history import History
from lowbudget.core.record import Note
from lowbudget.core.space import Array
from lowbudget.core.variables import Value
from lowbudget.report.campaign.subject import About, Subject
from lowbudget.store.folders import replace_files

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Result:
    """The recommended point, and every evaluation. Values have the function's own sign.

    Attributes:
        params: The recommended point by name, or `None` if none was feasible or there are several objectives.
        x: The same point as a vector.
        fun: Its value. If the function is noisy, this is an estimate of its mean.
        residuals: With `residuals=True`, the vector there, whose sum of squares is `fun`. Under noise, it is
            a mean.
        outputs: All that the function returned there, if that was a dict. Under noise, its numbers are
            estimates.
        error: The standard error of `fun`, if the function is noisy and there are enough values to know the
            noise.
        output_errors: The same for each output that is an estimate.
        feasibility: Under noise, the chance that the point keeps its constraints. `None` while that cannot be
            told.
        nfev: The evaluations that counted against the budget. With `steps`, a stopped one counts only in
            part.
        success: Whether the search ended well, and has a point to recommend or a front.
        message: Why it ended, the nearest miss if no point was feasible, and any doubt that noise leaves.
        restarts: How often the optimizer ended early and was started again.
        names: The variables' names, if they have any. Otherwise `params` calls them `x1`, `x2` and so on.
        xs: Every point that has a result, one row each.
        ys: Every value, those of earlier data included. A failed or stopped evaluation has no finite one.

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
    x: NDArray[Any] | None
    fun: float
    residuals: Array | None = field(repr=False)
    outputs: dict[str, Any]
    error: float | None
    output_errors: dict[str, float]
    feasibility: float | None
    nfev: int
    success: bool
    message: str
    restarts: int
    names: tuple[str, ...]
    xs: NDArray[Any] = field(repr=False)
    ys: Array = field(repr=False)
    _subject: Subject = field(repr=False)

    @cached_property
    def evaluations(self) -> "pd.DataFrame":
        """A row for each evaluation, with `id`, `state`, `steps`, `seconds` and the columns of `trace`."""
        from lowbudget.store.traces import told_table

        return told_table(self._subject.space, self._subject.evaluations)

    @cached_property
    def front(self) -> "pd.DataFrame":
        """The rows of `evaluations` that are feasible, and that no other beats in every objective.

        Under noise each design has one row, with estimates, and their standard errors as `error.NAME`.
        """
        from lowbudget.store.traces import front_table

        subject, table = self._subject, self.evaluations
        if subject.goal.further_targets or subject.goal.noisy:
            return front_table(table, subject.front or list(filter(None, [subject.recommended])))
        return table.loc[[each.feasible and each.value == self.fun for each in subject.evaluations.told]]

    def report(self, folder: str | Path) -> Path:
        """Write the campaign's page and its tables into a folder. Returns the page's path."""
        from lowbudget.report.campaign.page import report_files

        out = Path(folder).expanduser()
        replace_files(out, report_files(self._subject))
        return out / "index.html"

    def _repr_html_(self) -> str:
        from lowbudget.report.campaign.notebook import as_html

        front = self.front if self._subject.goal.further_targets else None
        return as_html(self._subject, self.message, self.evaluations, front)


def subject_of(history: History, restarts: list[Note], about: About) -> Subject:
    """The campaign as it is now, for its page."""
    best, front = recommend(history), front_of(history)
    return Subject(
        space=history.space,
        goal=history.goal,
        evaluations=Evaluations.of(history, restarts, front),
        pending=list(history.pending.values()),
        recommended=best,
        nearest_miss=None if best or front else nearest_miss(history),
        remark=remark_on(history, best, front),
        about=about,
        front=front,
    )


def result_of(
    spec: CampaignSpec, history: History, restarts: list[Note], message: str, went_well: bool
) -> Result:
    subject = subject_of(history, restarts, About("", spec.name, spec.seed, spec.budget.evaluations, message))
    space, best, made, told = (
        history.space,
        subject.recommended,
        subject.evaluations,
        subject.evaluations.told,
    )
    is_found = bool(best or subject.front)
    if remark := subject.remark:
        message = remark if went_well and not is_found else f"{message} {remark}"
    residuals, name = subject.residuals, history.goal.objective
    named = {name: residuals} if name and residuals is not None else {}
    return Result(
        params=best.trial.params if best else None,
        x=space.vector(best.trial.values) if best else None,
        fun=best.value if best else math.nan,
        residuals=residuals,
        outputs=best.outputs | named if best else {},
        error=best.error if best else None,
        output_errors=best.output_errors if best else {},
        feasibility=best.feasibility if best else None,
        nfev=sum(trial.origin != "data" for trial in told),
        success=went_well and is_found,
        message=message,
        restarts=len(restarts),
        names=space.names,
        xs=space.vectors([trial.values for trial in told]),
        ys=made.results,
        _subject=subject,
    )
