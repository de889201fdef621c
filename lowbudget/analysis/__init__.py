"""The statistics of the report, as functions on the table of `lowbudget.load`. They read no file.

`studies` splits a table into the parts that may be ranked, each one suite at one budget. `verdict`,
`ranking`, `comparisons`, `winning_rates`, `break_even` and `data_profile` take one study, and refuse more
unless `pool=True`. That makes each budget and variant a problem of its own, and a seed's runs on a
problem at all budgets one case, since its luck carries over. The other functions take any table, and
keep budgets and variants in rows of their own. All refuse two versions under one name, and leave out
runs that inherited evaluations. BBOB's targets are `TARGETS`.

Example:
    The examples of these functions share a table of three optimizers on BBOB in five dimensions.

    >>> from lowbudget import analysis
    >>> shipped = lowbudget.reference().query("optimizer in ['bobyqa', 'turbo', 'random'] and seed < 15")
    >>> runs = shipped.query("suite == 'bbob' and dim == 5 and budget == 50 and parallel == 1")
    >>> len(analysis.TARGETS), float(analysis.TARGETS[0])
    (51, 100.0)
"""

from lowbudget.analysis.baselines import with_baselines
from lowbudget.analysis.claims import check_claims
from lowbudget.analysis.cost import break_even, times
from lowbudget.analysis.grouping import Study, studies
from lowbudget.analysis.losses import convergence, loss_by_budget
from lowbudget.analysis.profiles import data_profile
from lowbudget.analysis.rankings import comparisons, ranking
from lowbudget.analysis.runtimes import ecdf, ert, sensitivity, shares
from lowbudget.analysis.scores import winning_rates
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
    "data_profile",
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
