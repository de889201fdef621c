"""What of a run's settings and names may leave the machine: no path, no command line and no secret."""

import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from lowbudget.components.options import options_of
from lowbudget.components.spec import digest
from lowbudget.core.record import Record
from lowbudget.store.runs import Contents

HIDDEN = "(hidden)"

_WORD = re.compile(r"[A-Za-z_]+|[\w.+-]{0,30}")  # a usual API key is longer, and has digits
_SECRET = re.compile(
    r"credential|pass(phrase|wd|word)|secret|token(?![a-z])"
    r"|((?<![a-z])|(?-i:(?=[A-Z][a-z])))(api)?(auth|key|pass|pwd)(?![a-z])",  # a word of snake or camel case
    re.I,
)
_LOCAL = ("command", "data", "files", "template", "watch")
_EXCEPTION = re.compile(r"\b[A-Z][A-Za-z]*(Error|Exception|Exit)(?=:|$)")


def public_options(config: Mapping[str, Any]) -> dict[str, Any]:
    """An optimizer's or a problem's options, with `HIDDEN` for the values that must stay."""
    return {
        key: _file_name(value) if key == "target" else value if _is_public(key, value) else HIDDEN
        for key, value in options_of(config).items()
    }


def public_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """Variables or outputs by name. What stands in for hidden text tells two choices apart."""
    return {
        name: value if _is_plain(name, value) else f"(hidden {digest(value)[:4]})"
        for name, value in values.items()
        if _WORD.fullmatch(name)
    }


def public_keys(added: Mapping[str, Any]) -> dict[str, Any]:
    """The user's own keys. They are meant to be read, so a value may be a sentence of plain words."""

    def words(value: Any) -> Any:
        return re.split(r"[\s,;:!?()]+", value) if isinstance(value, str) else value

    return {key: value if _is_plain(key, words(value)) else HIDDEN for key, value in added.items()}


def _is_plain(name: str, value: Any) -> bool:
    """A number is a result, whatever its name. And no name of the user's is one of our options."""
    return isinstance(value, int | float) or _is_public(f"own_{name}", value)


def error_type(error: str | None) -> str | None:
    """All that is told of an error, since its text can hold anything."""
    found = _EXCEPTION.search(error or "")
    return found[0] if found else None


class Names:
    """Stand-ins for the names and variants that were made of hidden options. They stay distinct."""

    def __init__(self, records: Iterable[Record], contents: Contents) -> None:
        records = list(records)
        found: dict[str, str] = {}
        for name, run_id in {run.optimizer: run.run_id for run in records}.items():
            found[name] = _name(name, contents.result(run_id).details.config.get("optimizer"))
        for (name, variant), run_id in {(run.problem, run.variant): run.run_id for run in records}.items():
            config = contents.result(run_id).details.config.get("problem")
            found[name] = _name(name, config)
            if variant and not variant.startswith("setup ") and _has_private_parts(config):
                found[variant] = f"setup {digest(variant)[:6]}"
        self._changed = {name: public for name, public in found.items() if public != name}
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._changed, key=len, reverse=True))))

    def public(self, text: str) -> str:
        """A name, or any text with names in it."""
        return self._pattern.sub(lambda name: self._changed[name[0]], text) if self._changed else text


def _name(name: str, config: Any) -> str:
    """A name that the user chose is meant to be shown, and stays."""
    if not _has_private_parts(config) or config.get("name") is not None:
        return name
    if "command" in config and name.startswith("command("):
        program = shlex.split(config["command"])[0]  # with a space, it may be a whole command in quotes
        short = f"command({'...' if re.search(r'[ =]', program) else _file_name(program)})"
    else:
        target = str(config.get("target", ""))
        short = name.replace(target, _file_name(target))
    for key in [key for key, value in public_options(config).items() if value == HIDDEN]:
        if hidden := re.search(rf"[(,]{re.escape(key)}=", short):
            short = f"{short[: hidden.start() + 1]}...)"
        elif isinstance(config[key], str) and key != "command":
            short = short.replace(config[key], "...")
    return name if short == name else f"{short} #{digest(name)[:6]}"


def _has_private_parts(config: Any) -> bool:
    return config is not None and public_options(config) != options_of(config)


def _is_public(key: str, value: Any) -> bool:
    if value is None or value == [] or key == "env_id":
        return True
    if key in _LOCAL or (_SECRET.search(key) and not isinstance(value, bool)):
        return False
    if isinstance(value, dict):
        return all(_WORD.fullmatch(name) and _is_public(name, item) for name, item in value.items())
    if isinstance(value, list):
        return all(_is_public(key, item) for item in value)
    return not isinstance(value, str) or bool(_WORD.fullmatch(value))


def _file_name(path: object) -> str:
    return PurePath(str(path)).name
