"""A store's campaigns and unfinished runs, as their journals have them now."""

from typing import NamedTuple

from lowbudget.core.history import History
from lowbudget.store.index import Index
from lowbudget.store.journal_lines import SettingsLine
from lowbudget.store.runs import Store
from lowbudget.store.snapshots import Snapshot, in_folder
from lowbudget.store.sweeps import read_sweeps


class Journaled(NamedTuple):
    """A journal that says what it is of."""

    kept: Snapshot
    settings: SettingsLine

    def history(self) -> History:
        return self.kept.history(*self.settings.space_and_goal())

    @property
    def run_ids(self) -> set[str]:
        """The runs whose evaluations it holds. Raising a campaign's budget adds one."""
        return self.kept.campaign_runs | {self.settings.run_id}


def campaigns(store: Store) -> list[Journaled]:
    """The one that was last asked for comes first. One that was started anew has only its latest journal."""
    if not (journals := in_folder(store.journals)):
        return []
    alone = {sweep.run_ids[0]: sweep.started for sweep in read_sweeps(store)[0] if len(sweep.run_ids) == 1}
    found = [
        Journaled(kept, run)
        for kept in journals
        if (run := kept.settings) and (run.is_campaign or run.asked or run.run_id in alone)
    ]
    found.sort(key=lambda each: (max(each.kept.time, alone.get(each.settings.run_id, 0)), each.kept.time))
    latest: dict[tuple[str, str, int], Journaled] = {}
    for each in reversed(found):
        latest.setdefault((each.settings.problem, each.settings.optimizer, each.settings.seed), each)
    return list(latest.values())


def unfinished(index: Index) -> dict[str, Snapshot]:
    """By run id, the journals with evaluations that a run can go on from."""
    swept = (each for each in in_folder(index.store.journals) if not (each.settings and each.settings.asked))
    kept = sorted((each for each in swept if each.paid), key=lambda each: each.time)
    latest = {each.settings.run_id if each.settings else each.path.stem: each for each in kept}
    contents = index.contents(latest)
    return {
        run_id: each for run_id, each in latest.items() if not (each.complete and contents.is_done(run_id))
    }


def ahead_of_the_store(index: Index) -> dict[str, Journaled]:
    """By run id, the unfinished runs with evaluations that no stored run of that id has."""
    contents = index.contents(begun := unfinished(index))
    return {
        run_id: Journaled(kept, kept.settings)
        for run_id, kept in begun.items()
        if kept.settings
        and (run_id not in contents.records or contents.records[run_id].evaluations < len(kept.told))
    }
