"""What the store remembers of W&B: what each project has been sent, and each sweep's group and tags."""

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from lowbudget.components.spec import digest
from lowbudget.store.files import AppendOnly
from lowbudget.store.runs import Store
from lowbudget.tracking.copies import Copy
from lowbudget.tracking.messages import Labels

T = TypeVar("T")
State = Literal["begun", "sent", "superseded", "deleted"]

_REPORT = "report"


class _Entry(msgspec.Struct):
    key: str
    wandb_id: str
    state: State
    stamp: str = ""


class Ledger:
    """The W&B runs of one project. If it is lost, runs are sent again under the ids that they have."""

    def __init__(self, store: Store, server: str, entity: str | None, project: str) -> None:
        self._path = store.root / "wandb" / f"sent-{digest([server, entity, project])}.jsonl"
        self._entries: dict[str, dict[str, _Entry]] = defaultdict(dict)
        for entry in _read(self._path, _Entry):
            self._entries[entry.key][entry.wandb_id] = entry

    def knows(self, key: str) -> bool:
        """Whether the user has ever asked to send this here."""
        return bool(self._entries[key])

    def has(self, copy: Copy) -> bool:
        entry = self._entries[copy.key].get(self.id_of(copy))
        return entry is not None and entry.state == "sent" and entry.stamp == copy.stamp

    def id_of(self, copy: Copy) -> str:
        """W&B does not let the id of a deleted run be used again."""
        live = {entry.wandb_id for entry in self._live(copy.key)}
        ids = (f"{copy.wandb_id}-{number}" if number > 1 else copy.wandb_id for number in count(1))
        return next(each for each in ids if each in live or each not in self._entries[copy.key])

    def begin(self, copy: Copy) -> str:
        """Returns the id to send the copy under."""
        wandb_id = self.id_of(copy)
        self.supersede(copy.key, but=wandb_id)
        self._note(_Entry(copy.key, wandb_id, "begun"))
        return wandb_id

    def finish(self, copy: Copy) -> None:
        self._note(_Entry(copy.key, self.id_of(copy), "sent", copy.stamp))

    def supersede(self, key: str, but: str | None = None) -> None:
        for entry in self._live(key):
            if entry.wandb_id != but:
                self._note(_Entry(key, entry.wandb_id, "superseded"))

    def supersede_others(self, prefix: str, kept: Container[str]) -> None:
        for key in [key for key in self._entries if key.startswith(prefix) and key not in kept]:
            self.supersede(key)

    def superseded(self) -> list[tuple[str, str]]:
        """The key and the id of each run that is still to be deleted."""
        entries = (entry for key, own in self._entries.items() if key != _REPORT for entry in own.values())
        return [(entry.key, entry.wandb_id) for entry in entries if entry.state == "superseded"]

    def note_deleted(self, key: str, wandb_id: str) -> None:
        self._note(_Entry(key, wandb_id, "deleted"))

    @property
    def report_id(self) -> str | None:
        return next((entry.wandb_id for entry in self._live(_REPORT)), None)

    def note_report(self, report_id: str) -> None:
        if report_id != self.report_id:
            self.supersede(_REPORT)
            self._note(_Entry(_REPORT, report_id, "sent"))

    def _live(self, key: str) -> list[_Entry]:
        return [entry for entry in self._entries[key].values() if entry.state in ("begun", "sent")]

    def _note(self, entry: _Entry) -> None:
        _append(self._path, entry)
        self._entries[entry.key][entry.wandb_id] = entry


def remembered_labels(store: Store) -> dict[str, Labels]:
    """By the id of the sweep."""
    return dict(_read(store.root / "wandb" / "labels.jsonl", tuple[str, Labels]))


def remember_labels(store: Store, sweep_id: str, labels: Labels) -> None:
    """For a later `sync`."""
    if labels != Labels() and labels != remembered_labels(store).get(sweep_id):
        _append(store.root / "wandb" / "labels.jsonl", (sweep_id, labels))


def _read(path: Path, kind: type[T]) -> Iterator[T]:
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, msgspec.DecodeError):  # torn by a kill
            yield msgspec.json.decode(line, type=kind)


def _append(path: Path, value: object) -> None:
    """The line break comes first, so that a torn line does not spoil the next."""
    with closing(AppendOnly(path)) as file:
        file.append(b"\n" + msgspec.json.encode(value))
