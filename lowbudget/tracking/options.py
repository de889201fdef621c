"""The keys under `wandb`, W&B's own variables, and what they add up to."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from lowbudget.components import catalog
from lowbudget.components.options import convert
from lowbudget.core import limits
from lowbudget.core.errors import UsageError, unknown
from lowbudget.tracking.messages import MAX_NAME, MAX_TAG, Labels

Mode = Literal["off", "offline", "online"]

_MODES: dict[str, Mode] = {
    "disabled": "off",
    "offline": "offline",
    "dryrun": "offline",
    "online": "online",
    "run": "online",
    "shared": "online",
}
DEFAULT_PROJECT = "lowbudget"


@dataclass(frozen=True)
class WandbOptions:
    mode: Mode
    project: str | None
    entity: str | None
    labels: Labels
    max_runs: int
    timeout: float
    """Seconds for which a server may make no progress."""
    max_wait: float
    """Seconds on top of that, if it has asked us to wait."""
    refresh: float | None
    """The least seconds between two comparisons during a sweep. `None` sends nothing before its end."""

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """From the keys of `conf/wandb`. W&B's variables fill in those that are not set."""
        valid = catalog.read("wandb", "offline")
        if strange := [key for key in config if key not in valid]:
            raise unknown("key", f"wandb.{strange[0]}", [f"wandb.{key}" for key in valid])
        config = {**valid, **config}  # a user's own file need not have every key
        enabled = convert("wandb.enabled", config["enabled"], bool)
        variables = os.environ if enabled else {}
        project = _name("project", config["project"], variables.get("WANDB_PROJECT"), r"/\#?%:")
        group = _name("group", config["group"], variables.get("WANDB_RUN_GROUP"))
        return cls(
            _mode(variables.get("WANDB_MODE"), project) if enabled else "off",
            project,
            _name("entity", config["entity"], variables.get("WANDB_ENTITY"), r"/\#?%:"),
            Labels(group, _tags(config["tags"], variables.get("WANDB_TAGS", ""))),
            limits.whole_number("wandb.max_runs", config["max_runs"], 0, limits.MAX_RUNS),
            limits.seconds("wandb.timeout", config["timeout"]),
            limits.seconds("wandb.max_wait", config["max_wait"], or_zero=True),
            None if config["refresh"] is None else limits.seconds("wandb.refresh", config["refresh"]),
        )


def _mode(variable: str | None, project: str | None) -> Mode:
    """`WANDB_MODE=offline` holds against a project: it is how a site says that nothing may connect."""
    if not variable:
        return "online" if project else "offline"
    if variable not in _MODES:
        raise UsageError(f"WANDB_MODE={variable} is not valid: expected online, offline or disabled.")
    return _MODES[variable]


def _name(key: str, value: Any, variable: str | None, forbidden: str = "") -> str | None:
    if value is None and not variable:
        return None
    name = _text(key, variable if value is None else value, MAX_NAME)
    if found := [letter for letter in name if letter in forbidden]:
        raise UsageError(f"wandb.{key}={name} is not valid: W&B does not allow '{found[0]}' in it.")
    return name


def _tags(value: Any, variable: str) -> tuple[str, ...]:
    if value is None or value == []:
        value = re.findall("[^,]+", variable)
    tags = value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(_text("tags", tag, MAX_TAG) for tag in tags))


def _text(key: str, value: Any, length: int) -> str:
    text = str(value).strip()
    if isinstance(value, list | dict) or not text.isprintable() or not 0 < len(text) <= length:
        raise UsageError(
            f"wandb.{key}={value!r:.80} is not valid: expected 1 to {length} characters of text."
        )
    return text
