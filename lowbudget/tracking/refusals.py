"""What a server has refused. W&B's client retries in silence, and only its logs tell why."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from pathlib import Path
from typing import Any


def last_rate_limit(folder: Path) -> float:
    """When a client that writes to `folder` was last told to wait, in seconds since 1970, or 0."""
    refusals = _retried(folder, "**/*.log", HTTPStatus.TOO_MANY_REQUESTS)
    return max((datetime.fromisoformat(entry["time"]).timestamp() for entry in refusals), default=0.0)


def was_deleted(folder: Path, run_id: str) -> bool:
    """Whether the server refuses a run's id as that of a deleted run. Other conflicts pass by themselves."""
    refusals = _retried(folder, f"wandb/run-*-{run_id}/logs/debug-internal.log", HTTPStatus.CONFLICT)
    return any("created and deleted" in entry.get("body", "") for entry in refusals)


def _retried(folder: Path, pattern: str, status: int) -> Iterator[dict[str, Any]]:
    for log in folder.glob(pattern):
        with suppress(OSError):
            for line in log.read_bytes().splitlines():
                if b"retrying HTTP error" in line:
                    with suppress(ValueError):  # it is still being written
                        if (entry := json.loads(line)).get("status") == status:
                            yield entry
