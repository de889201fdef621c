"""What a server or a disk has refused. W&B's client retries or gives up in silence, and only its logs tell.

Where their wording changes, a refusal passes for a server that does not answer, or goes unnoticed.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from pathlib import Path
from typing import Any

from lowbudget.core.errors import LowBudgetError

_CARRIERS = ("writer", "filestream", "runfiles", "file transfer")  # the parts of W&B that can lose data


class TrackingError(LowBudgetError):
    """W&B failed, or took too long. The message is a clause, without a full stop."""


def require_whole(log: Path) -> None:
    log.with_name("room").write_bytes(b"0")  # on a full disk, not even the log would tell
    for entry in _entries([log], b"ERROR"):
        if entry.get("level", "").startswith("ERROR") and entry.get("msg", "").startswith(_CARRIERS):
            raise TrackingError(f"a part of a run was refused ({entry['msg']})")


def last_rate_limit(folder: Path) -> float:
    """When a client that writes to `folder` was last told to wait, in seconds since 1970, or 0."""
    refusals = _retried(folder, "**/*.log", HTTPStatus.TOO_MANY_REQUESTS)
    return max((datetime.fromisoformat(entry["time"]).timestamp() for entry in refusals), default=0.0)


def was_deleted(folder: Path, run_id: str) -> bool:
    """Whether the server refuses a run's id as that of a deleted run. Other conflicts pass by themselves."""
    refusals = _retried(folder, f"wandb/run-*-{run_id}/logs/debug-internal.log", HTTPStatus.CONFLICT)
    return any("created and deleted" in entry.get("body", "") for entry in refusals)


def _retried(folder: Path, pattern: str, status: int) -> Iterator[dict[str, Any]]:
    entries = _entries(folder.glob(pattern), b"retrying HTTP error")
    return (entry for entry in entries if entry.get("status") == status)


def _entries(logs: Iterable[Path], words: bytes) -> Iterator[dict[str, Any]]:
    for log in logs:
        with suppress(OSError):
            for line in log.read_bytes().splitlines():
                if words in line:
                    with suppress(ValueError):  # it is still being written
                        yield json.loads(line)
