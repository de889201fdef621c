"""A store's campaigns that are evaluated by hand. The journal is the truth, and a stored run sums it up."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self, cast

import msgspec

from lowbudget.benchmark.result import Measures, result_of
from lowbudget.campaign.engine import Engine
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.components.spec import RunSpec, choose_optimizer, choose_problem, digest
from lowbudget.core.errors import UsageError
from lowbudget.core.history import History
from lowbudget.core.record import Ending, StoredRun
from lowbudget.core.wording import counted
from lowbudget.store import snapshots
from lowbudget.store.journal import Journal
from lowbudget.store.journal_lines import Asked, Refund, SettingsLine
from lowbudget.store.runs import Store
from lowbudget.store.snapshots import Snapshot
from lowbudget.tables.earlier_data import other_variables

KEYS = ("problem.name", "optimizer", "seed")
"""What a campaign is known by."""


def identity(settings: SettingsLine) -> dict[str, str]:
    return dict(zip(KEYS, (settings.problem, settings.optimizer, str(settings.seed)), strict=True))


def campaigns(store: Store, given: Mapping[str, str]) -> list[tuple[Snapshot, SettingsLine]]:
    """Those that have the `given` values of `KEYS`, the one whose settings are the newest last."""
    found = [
        (kept, kept.settings)
        for kept in snapshots.in_folder(store.journals, "manual-")
        if kept.settings and all(_is(kept.settings, key, given[key]) for key in KEYS if key in given)
    ]
    return sorted(found, key=lambda each: each[1].time)


def _is(settings: SettingsLine, key: str, text: str) -> bool:
    own = identity(settings)[key]
    return own.lower() == text.lower() if key == "optimizer" else own == text.strip()


def only_campaign(store: Store, given: Mapping[str, str]) -> tuple[Snapshot, SettingsLine]:
    """One that has never had a trial gives way to one that has."""
    found = campaigns(store, given)
    found = [each for each in found if each[0].trials or each[1].problem != found[0][1].problem] or found
    if len(found) == 1:
        return found[0]
    if others := found or campaigns(store, {}):
        asked = shlex.join(f"{key}={given[key]}" for key in KEYS if key in given)
        fault = f"{len(found)} campaigns" if found else f"no campaign with {asked}"
        choices = "; or ".join(keys_for(settings, store) or "leave that out" for _, settings in others)
        raise UsageError(f"{store.root} has {fault}. To choose one: {choices}.")
    raise UsageError(
        f"{store.root.absolute()} has no campaign to evaluate by hand. Name its folder with store=, or start "
        "one: lowbudget ask problem=manual 'problem.variables={minutes:[5,60],primer:choice(a,b)}' n=4"
    )


def keys_for(settings: SettingsLine, store: Store) -> str:
    """What a command needs in order to find a campaign among the store's."""
    everyone, own = [identity(each) for _, each in campaigns(store, {})], identity(settings)
    namesakes = [each for each in everyone if each["problem.name"] == settings.problem]
    rivals = {key: everyone if key == "problem.name" else namesakes for key in KEYS}
    keys = [key for key in KEYS if any(each[key] != own[key] for each in rivals[key])]
    return shlex.join(f"{key}={own[key]}" for key in keys)


def journal_for(run: RunSpec, store: Store) -> Path:
    return store.journals / f"manual-{digest([run.problem.name, run.optimizer.base_name, run.seed])}.jsonl"


@dataclass
class ByHand:
    """A campaign whose journal is held, so that commands at the same time take turns."""

    store: Store
    journal: Journal
    settings: SettingsLine

    @classmethod
    @contextmanager
    def open(
        cls, store: Store, path: Path, warn: Callable[[str], None], settings: SettingsLine | None = None
    ) -> Iterator[Self]:
        """Under its own settings, or under new ones. Those are written with the first change."""
        opened = Journal(path, warn)
        with opened.held():
            opened.news()
            old = opened.snapshot.settings
            now = cast(SettingsLine, settings or old)
            run_id = old.run_id if old else digest([path.stem, 0])
            yield cls(store, opened, msgspec.structs.replace(now, run_id=run_id, own_id=run_id, time=0.0))

    @cached_property
    def engine(self) -> Engine:
        return Engine(
            replace(CampaignSpec.of_run(self.run), settings=self.settings, embedded=True), self.journal
        )

    @property
    def history(self) -> History:
        return self.engine.history

    @cached_property
    def run(self) -> RunSpec:
        """From the stored configs, which takes no Hydra."""
        settings, asked = self.settings, cast(Asked, self.settings.asked)
        config = settings.config or {}
        optimizer = choose_optimizer(settings.optimizer, config, config)
        optimizer = replace(optimizer, name=asked.optimizer, base_name=settings.optimizer)
        return RunSpec(optimizer, choose_problem(asked.problem), settings.budget or 0, settings.seed)

    def require_same_variables(self) -> None:
        trials = [line for line in self.journal.snapshot.trials.values() if line.state != "dropped"]
        if had := other_variables(trials, self.history.space):
            raise UsageError(
                f"The campaign's {counted(len(trials), 'trial')} have other variables: {had}. To change a "
                "range, give all of them again. To start anew, add force=true. To take the evaluations over "
                "then, add problem.data=FILE with a column for each variable."
            )

    def start_anew(self) -> Path:
        """Returns where the old journal is kept. Ids go on, so an old sheet cannot pass for a new one."""
        last_id = self.journal.snapshot.last_id
        old, run_id = self.journal.start_anew(last_id), digest([self.journal.path.stem, last_id])
        self.settings = msgspec.structs.replace(self.settings, run_id=run_id, own_id=run_id)
        self.journal.append_under(self.settings, [Refund([last_id])])
        vars(self).pop("engine", None)
        return old

    def save(self) -> StoredRun | None:
        """Bring the stored run up to date, which is what `load`, `trace` and `export` read."""
        if not (told := self.history.told):
            return None
        measures = Measures(inherited=sum(trial.origin == "data" for trial in told))
        result = result_of(self.run, self.history, Ending("done"), measures)
        result.record.run_id, result.record.objective_seconds = self.settings.run_id, None
        self.store.add([result])
        return result


def settings_of(run: RunSpec, arguments: list[str], config_dirs: list[str]) -> SettingsLine:
    """As they will read once they are stored."""
    asked = Asked(arguments, config_dirs, run.problem.config, run.optimizer.name)
    settings = msgspec.structs.replace(SettingsLine.of_run(run), config=run.optimizer.config, asked=asked)
    return msgspec.json.decode(msgspec.json.encode(settings, enc_hook=str), type=SettingsLine)
