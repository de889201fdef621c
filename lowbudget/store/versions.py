"""The hints of each version of a user's code. Every piece of news is a small file."""

import time
from contextlib import suppress
from typing import Any

import msgspec

from lowbudget.components.spec import digest
from lowbudget.store.files import write_whole
from lowbudget.store.runs import Store
from lowbudget.usercode.hints import Hints


class _VersionNews(msgspec.Struct):
    source: str
    time: float
    hints: Hints | None = None
    fingerprint: dict[str, Any] = {}
    """What format 2 had in place of hints."""


def save(store: Store, subject: str, source: str, news: Hints) -> None:
    """`subject` is the command or the target. Runs that learn the same thing write the same file."""
    path = store.root.absolute() / "versions" / f"{digest(subject)}-{digest([source, news])}.json"
    write_whole(path, msgspec.json.encode(_VersionNews(source, time.time(), news)))


def read(store: Store, subject: str) -> dict[str, Hints | None]:
    """The hints of each version by its `source`, if they are known. The one with the latest news is first."""
    known: dict[str, Hints | None] = {}
    for news in _news(store, subject):
        hints = known.pop(news.source, None)
        known[news.source] = (hints or Hints()).updated(news.hints) if news.hints else hints
    return dict(reversed(known.items()))


def format2_code(store: Store, subject: str) -> dict[str, dict[str, str]]:
    """By `source`, the `migration.code_digest` of each file."""
    return {news.source: code for news in _news(store, subject) if (code := news.fingerprint.get("code"))}


def _news(store: Store, subject: str) -> list[_VersionNews]:
    found = []
    for path in (store.root / "versions").glob(f"{digest(subject)}-*.json"):
        # Damaged news leaves hints that no longer hold, or older ones.
        with suppress(ValueError, msgspec.DecodeError):
            found.append(msgspec.json.decode(path.read_bytes(), type=_VersionNews))
    return sorted(found, key=lambda news: news.time)
