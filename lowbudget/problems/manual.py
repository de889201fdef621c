"""A problem that the user evaluates by hand."""

from dataclasses import dataclass

from lowbudget.core.errors import UsageError
from lowbudget.problems.user import UserProblem

USE_ASK = (
    "problem=manual is evaluated by hand, so lowbudget cannot run it. "
    "Get its points with `lowbudget ask`, and enter their values with `lowbudget tell`."
)


@dataclass(frozen=True, kw_only=True)
class Manual(UserProblem):
    # No check could tell one value from another, and whoever fills in a sheet must see the choices.
    reads_as_typed = (*UserProblem.reads_as_typed, *UserProblem.keeps_references, "name")

    @property
    def label(self) -> str:
        return "manual"

    def check(self) -> None:
        if self.variables is None and self.bounds is None and self.dim is None and self.x0 is None:
            raise UsageError(
                "problem=manual needs its variables, as in: "
                "lowbudget ask problem=manual 'problem.variables={minutes:[5,60],primer:choice(a,b)}' n=4"
            )
        if self.watch:
            raise UsageError("problem=manual reads no files, so it has no use for problem.watch.")
        if self.timeout:
            raise UsageError("problem=manual runs nothing, so it has no use for problem.timeout.")
        if self.goal.on_outputs and not self.objective:
            text = self.goal.on_outputs[0].text
            raise UsageError(
                f"The constraint '{text}' names something that is no variable. If you measure that, "
                "also name the output to optimize, with problem.objective."
            )
        super().check()
