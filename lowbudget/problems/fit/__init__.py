"""Fits of models to data, in which an optimizer may read every residual."""

from lowbudget.components.suites import members_of
from lowbudget.core.suite import Advising, Suite, targets_between

_MEMBERS = members_of("fit")
_FAMILIES = {"Moré and Wild": "fit/mw_", "NIST": "fit/nist_", "differential equations": "fit/ode_"}
_HELD_OUT = (
    *("mw_chebyquad", "mw_heart", "mw_helical_valley", "mw_meyer"),
    *("nist_bennett5", "nist_eckerle4", "nist_gauss3", "nist_kirby2"),
    *("ode_building", "ode_fermentation", "ode_neuron", "ode_virus"),
)

SUITE = Suite(
    "fit",
    "Fits",
    members=_MEMBERS,
    scoring="targets",
    targets=targets_between(-1, -7),
    about="Sums of squares: Moré and Wild's, NIST's fits, and differential equations with noisy data.",
    loss_words="A run's loss is the share that is left of the regret at the centre of the box. "
    "So each target is the tolerance of a data profile, and the score is the mean height at which those end.",
    budget_per_dim=True,
    groups={
        family: tuple(name for name in _MEMBERS if name.startswith(prefix))
        for family, prefix in _FAMILIES.items()
    },
    held_out=tuple(f"fit/{name}" for name in _HELD_OUT),
    tuned=("scout",),
    advising=Advising("residuals", "Fits to data, with residuals", ("residuals",), size="suite"),
)
