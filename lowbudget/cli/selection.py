"""The runs that `report` and `export` work on: a store's newest versions, narrowed by filters."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import chain, compress, product
from typing import Any

import pandas as pd

from lowbudget.analysis.baselines import on_cases_of, with_baselines
from lowbudget.cli.arguments import values_of
from lowbudget.components import catalog
from lowbudget.components.options import convert
from lowbudget.components.spec import describe_run
from lowbudget.core import limits
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted, listed
from lowbudget.store.campaigns import Journaled
from lowbudget.store.columns import ORDER
from lowbudget.store.index import Index
from lowbudget.store.runs import Store, describe_damage
from lowbudget.store.shipped import read_pieces, reference
from lowbudget.store.sweeps import current_versions, read_sweeps
from lowbudget.store.tables import stored_runs

_COMMA = re.compile(r",(?![^()]*\))")  # not the one in turbo(a=1,b=2)
_NAMED = ("optimizer", "problem", "protocol")


@dataclass(frozen=True)
class Selection:
    """The keys that choose runs. A filter has a sweep's grammar."""

    store: str = "outputs"
    optimizer: str = ""
    problem: str = ""
    problem__dim: str = ""
    problem__protocol: str = ""
    problem__neural_factor: str = ""
    problem__scale: str = ""
    budget: str = ""
    seed: str = ""
    reference: bool = False

    @property
    def filters(self) -> dict[str, str]:
        names = (field.name for field in fields(Selection) if field.name not in ("store", "reference"))
        return {name.replace("__", "."): text for name in names if (text := getattr(self, name))}

    def load(
        self, journals: Sequence[Journaled], lean: bool = False
    ) -> tuple[pd.DataFrame, list[Journaled], list[str]]:
        """The runs and the journals that the filters match, and a sentence on each thing beyond them.

        The store may have no run of a journal yet. `lean` runs lack points and outputs, and their curves
        are arrays.
        """
        store = Store.at(self.store) if self.reference else Store.existing(self.store)
        stored, index = stored_runs(Index.of(store), all_versions=True, lean=lean and not self.reference)
        sweeps = read_sweeps(store)[0]
        shipped = (
            (read_pieces().sort_values(ORDER, ignore_index=True) if lean else reference())
            if self.reference
            else stored[:0]
        )
        begun = _settings_table(journals)
        names = {
            key: [
                *dict.fromkeys(
                    name for each in (stored, shipped, begun) for name in each[key].dropna().unique()
                )
            ]
            for key in _NAMED
        }
        journals = list(compress(journals, self._matching(begun, names)))
        chosen, baselines = (_where(runs, self._matching(runs, names)) for runs in (stored, shipped))
        newest = _are_current(chosen, index)
        if self.filters and not newest.any() and baselines.empty and not journals:
            filters = " ".join(f"{key}={text}" for key, text in self.filters.items())
            raise UsageError(f"No run of a current version matches {filters}.")
        notes = [describe_damage(path) for path in index.damaged]
        if len(older := chosen[~newest]):
            notes.append(
                f"Left out: {counted(len(older), 'run')} with an older version of the optimizer or problem, "
                f"by {', '.join(older['optimizer'].unique())}."
            )
        if sweeps and (index.find(sweeps[-1].run_ids) < 0).any():
            notes.append(_on_unfinished(stored, sweeps[-1].run_ids))
        own = _where(chosen, newest).reset_index(drop=True)
        if not self.reference:
            return own, journals, notes
        runs = baselines.reset_index(drop=True) if own.empty else with_baselines(own, baselines)
        return runs, journals, [*notes, *_on_the_reference(own, shipped, store)]

    def _matching(self, runs: pd.DataFrame, names: dict[str, list[str]]) -> "pd.Series[bool]":
        keep = pd.Series(True, runs.index)
        for key, text in self.filters.items():
            column = key.removeprefix("problem.")
            if column in _NAMED:
                keep &= runs[column].isin(_names(column, text, names[column]))
            elif key == "budget":
                keep &= _has_budget(runs, _values(key, text))
            else:
                kind = float if column == "scale" else int
                keep &= runs[column].isin([convert(key, value, kind) for value in _values(key, text)])
        return keep


def _where(runs: pd.DataFrame, keep: "pd.Series[bool]") -> pd.DataFrame:
    return runs if keep.all() else runs[keep]  # which would copy every column


def _settings_table(journals: Sequence[Journaled]) -> pd.DataFrame:
    """The columns that filters read."""
    rows = [
        (run.optimizer, run.problem, len(run.space["variables"]), run.budget, run.seed, None, None, None)
        for _, run in journals
    ]
    columns = ["optimizer", "problem", "dim", "budget", "seed", "protocol", "neural_factor", "scale"]
    return pd.DataFrame(rows, columns=columns)


def _are_current(runs: pd.DataFrame, index: Index) -> "pd.Series[bool]":
    newest = current_versions(index)
    if newest.issuperset(index.versions):
        return pd.Series(True, runs.index)
    return pd.Series(index.are_within(index.find(runs["run_id"].tolist()), newest), runs.index)


def _on_unfinished(stored: pd.DataFrame, wanted: list[str]) -> str:
    """A sweep keeps only ids. The runs that it lacks can be named if they are the holes in its grid."""
    made = stored[stored["run_id"].isin(wanted)]
    waiting = len(set(wanted)) - len(made)
    axes = [["optimizer"], ["problem", "variant", "dim", "budget"], ["seed"]]
    values = [list(made[axis].drop_duplicates().itertuples(index=False, name=None)) for axis in axes]
    names = []
    if math.prod(map(len, values)) == len(made) + waiting:
        present = set(made[list(chain(*axes))].itertuples(index=False, name=None))
        names = [
            describe_run(optimizer, problem, dim, budget, seed)
            for (optimizer,), (problem, variant, dim, budget), (seed,) in product(*values)
            if (optimizer, problem, variant, dim, budget, seed) not in present
        ]
    which = f", namely {listed(names)}" if len(names) == waiting else ""
    return f"The latest sweep is not finished: it lacks {counted(waiting, 'run')}{which}."


def _on_the_reference(own: pd.DataFrame, shipped: pd.DataFrame, store: Store) -> Iterator[str]:
    if own.empty:
        yield f"This is the shipped study alone, since {store.root} has no run to set in it."
    elif alone := (~on_cases_of(own, shipped)).sum():
        yield (
            f"No shipped run has the case of {alone:,} of your {counted(len(own), 'run')}. "
            "The experiments reference_bbob and reference_gym have the shipped cases."
        )


def _values(key: str, text: str, names: Sequence[str] = ()) -> list[Any]:
    """As a sweep reads them, with presets and lists spelled out."""
    presets = {name.lower(): name for name in catalog.names(key)} if key in ("budget", "seed") else {}
    found = []
    for value in values_of(key, text, lambda: [*names, *presets.values()]):
        if preset := presets.get(str(value).lower()):
            value = values_of(key, str(catalog.read(key, preset)[key]))
        found += value if isinstance(value, list) else [value]
    return found


def _names(key: str, text: str, stored: list[str]) -> list[str]:
    """A name in a table, such as `turbo(n_init=10)`, needs no quotes, although Hydra cannot read it."""
    if text in stored:
        return [text]
    try:
        items = list(map(str, _values(key, text, stored)))
    except UsageError:
        items = _COMMA.split(text)
    chosen: list[str] = []
    for item in items:
        pattern = item.strip().lower()
        found = [item] if item in stored else [name for name in stored if fnmatchcase(name.lower(), pattern)]
        if not found:
            nearest = ", ".join(get_close_matches(item, stored, n=5, cutoff=0)) or "it has none"
            raise UsageError(f"The store has no {key} '{item}'. Nearest: {nearest}.")
        chosen += found
    return chosen


def _has_budget(runs: pd.DataFrame, budgets: list[Any]) -> "pd.Series[bool]":
    keep = pd.Series(False, runs.index)
    for dim in runs["dim"].unique():
        evaluations = [limits.evaluations(budget, int(dim)) for budget in budgets]
        keep |= (runs["dim"] == dim) & runs["budget"].isin(evaluations)
    return keep
