"""Blends, whose parts are shares that add up to 1."""

from lowbudget.components.suites import members_of
from lowbudget.core.suite import Advising, Suite

_MEMBERS = members_of("mixture")
_BOUNDED = ("mixture/feed", "mixture/gasoline", "mixture/portfolio")
_PROCESSES = ("mixture/catalyst", "mixture/chromatography", "mixture/electrolyte")

SUITE = Suite(
    "mixture",
    "Mixtures",
    members=_MEMBERS,
    scoring="wins",
    about="Blends of 3 to 12 parts whose shares add up to 1, from laboratory data and from models.",
    loss_words="A run's loss is its least value, less the best known value.",
    groups={
        "shares alone": tuple(name for name in _MEMBERS if name not in _BOUNDED + _PROCESSES),
        "with bounds": _BOUNDED,
        "with process variables": _PROCESSES,
    },
    held_out=tuple(f"mixture/{name}" for name in ("catalyst", "ensemble", "feed", "hs62", "paint")),
    tuned=("scout",),
    advising=Advising("mixture", "Shares of a mixture", ("equalities",), size="suite"),
)
