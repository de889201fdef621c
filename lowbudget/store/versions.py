"""What each version of a user's code was seen to depend on. Every piece of news is a small file."""

import time
from contextlib import suppress

import msgspec

from lowbudget.components.spec import digest
from lowbudget.store.files import write_whole
from lowbudget.store.runs import Store
from lowbudget.usercode.fingerprint import Fingerprint


class _News(msgspec.Struct):
    source: str
    time: float
    fingerprint: Fingerprint


def save(store: Store, subject: str, source: str, news: Fingerprint) -> None:
    """`subject` is the command or the target. Runs that learn the same thing write the same file."""
    path = store.root.absolute() / "versions" / f"{digest(subject)}-{digest([source, news])}.json"
    write_whole(path, msgspec.json.encode(_News(source, time.time(), news)))


def read(store: Store, subject: str) -> dict[str, Fingerprint]:
    """The fingerprint of each version, by its `source`. The one with the latest news comes first."""
    found = []
    for path in (store.root / "versions").glob(f"{digest(subject)}-*.json"):
        with suppress(ValueError):  # damaged news leaves a fingerprint that no longer holds, or an older one
            found.append(msgspec.json.decode(path.read_bytes(), type=_News))
    known: dict[str, Fingerprint] = {}
    for news in sorted(found, key=lambda news: news.time):
        known[news.source] = known.pop(news.source, Fingerprint()).updated(news.fingerprint)
    return dict(reversed(known.items()))
