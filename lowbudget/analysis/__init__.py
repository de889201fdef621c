"""Pure functions on the table of `lowbudget.load`. docs/method.md gives the statistics.

`studies` splits a table into the parts that may be ranked. `verdict`, `ranking`, `comparisons`,
`winning_rates` and `break_even` take the runs of one study, and refuse more unless `pool=True`.
The other functions take any table, and keep budgets and variants in rows of their own.
"""

from lowbudget.analysis.baselines import with_baselines
from lowbudget.analysis.claims import check_claims
from lowbudget.analysis.comparing import comparisons, ranking, winning_rates
from lowbudget.analysis.cost import break_even, times
from lowbudget.analysis.grouping import Study, studies
from lowbudget.analysis.losses import convergence, loss_by_budget
from lowbudget.analysis.runtimes import ecdf, ert, sensitivity, shares
from lowbudget.analysis.verdicts import Verdict, verdict
from lowbudget.core.targets import TARGETS

__all__ = [
    "TARGETS",
    "Study",
    "Verdict",
    "break_even",
    "check_claims",
    "comparisons",
    "convergence",
    "ecdf",
    "ert",
    "loss_by_budget",
    "ranking",
    "sensitivity",
    "shares",
    "studies",
    "times",
    "verdict",
    "winning_rates",
    "with_baselines",
]
