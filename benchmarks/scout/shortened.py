"""Scout with budgets below those of its shipped runs, against the rivals' shipped runs."""

from dataclasses import replace

import pandas as pd

import lowbudget
from benchmarks.measuring import verdict
from benchmarks.study.headlines import held_out, meetings, winning_rate
from benchmarks.study.kinds import newer, place_of_budget
from benchmarks.study.pieces import PIECES, runs_of
from lowbudget.analysis.grouping import CASE, suite_titles
from lowbudget.benchmark.run import run


def shortened(_: int) -> bool:
    """On held-out problems: a third of `optuna`'s largest budget, and halves that no table has."""
    everything = lowbudget.reference()
    runs, met = held_out(newer(everything)), True
    lacking = [each for each in meetings(everything) if each.half is None]
    specs = {
        spec.run_id: spec for name in PIECES if name.startswith("scout_") for spec in runs_of(PIECES[name])
    }

    def wins_with(divisor: int, title: object, study: pd.DataFrame, rival: str) -> bool:
        theirs = study[study["optimizer"] == rival]
        ours = study[study["optimizer"] == "scout"].merge(theirs[CASE])
        made = [
            run(replace(specs[each], budget=specs[each].budget // divisor)).record for each in ours["run_id"]
        ]
        ours = ours.assign(**{key: [getattr(record, key) for record in made] for key in ("loss", "feasible")})
        rate = winning_rate(ours.astype({"loss": float}), theirs)
        return verdict(f"{title}, with 1/{divisor} of {rival}'s budget", str(rate), "0.5", rate.value >= 0.5)

    for title, study in runs.groupby(suite_titles(runs)):
        met &= wins_with(3, title, study[place_of_budget(study) == 1], "optuna")
        for rival in (each.rival for each in lacking if each.suite == title):
            met &= wins_with(2, title, study, rival)
    return met
