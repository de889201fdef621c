"""What may be in pages, exports and W&B, which people share: no local path, no command line and no secret.

W&B gets only values that are plain words. A page needs sentences too, such as why an evaluation failed,
so there the private words are taken out of them.
"""

import re
import shlex
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, Self

from lowbudget.components.environment import SECRET_NAME, is_number
from lowbudget.components.options import options_of
from lowbudget.components.spec import digest
from lowbudget.core.record import Record
from lowbudget.store.index import Index
from lowbudget.store.runs import Contents

if TYPE_CHECKING:
    import pandas as pd

    from lowbudget.store.campaigns import Journaled

HIDDEN = "(hidden)"

_REFERENCE = re.compile(r"\$\{oc\.env:\w+\}")
_WORD = re.compile(
    rf"[A-Za-z_]+|[\w.+-]{{0,30}}|{_REFERENCE.pattern}"
)  # a usual API key is longer, with digits
_PASSWORD = re.compile(r"(pass(phrase|wd|word)|secret)$", re.I)
_PRIVATE_WORD = re.compile(
    r"\b[a-z][a-z\d+]*://[^\s'\"<>]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[a-z][\w.-]*"  # an address
    r"|(?<![\w+-])(?=([\w+-]*?\d){4})(?=([\w+-]*?[a-z]){3})([\w+-]{31,}|[\w+-]*?[a-z\d]{20}[\w+-]*)",  # a key
    re.I,
)
_PATH = re.compile(
    r"(?<![\w.<)\]}/\\…])(~?/|[A-Za-z]:[\\/]+|\\\\)"
    r"([^\s\\/'\"<>,;:]+( [^\s\\/'\"<>,;:]+){0,2}[\\/]+)+"  # the folders, which may have spaces
)
_ASSIGNMENT = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]+)(?=(?P<sign>['\"]?[ \t]*(=(?!=)|:)[ \t]*|['\"],[ \t]*|[ \t]+)"
    r"(?P<value>'[^'\n]*'|\"[^\"\n]*\"|(Bearer |Basic )?[^\s,;'\"]+))"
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
        name: value if _is_plain(name, value) else _stand_in(value)
        for name, value in values.items()
        if _WORD.fullmatch(name)
    }


def _stand_in(value: Any) -> str:
    return f"(hidden {digest(value)[:4]})"


def public_text(text: str) -> str:
    """Without addresses, keys, what follows a name such as `password`, and folders outside this one."""
    if "/" in text or "\\" in text:
        if (here := Path.cwd()) != here.parent:
            text = re.sub(rf"(?<![\w.]){re.escape(str(here))}[\\/]", "", text)
        text = _PATH.sub("…/", _PRIVATE_WORD.sub(HIDDEN, text))
    return _without_secrets(text)


@lru_cache(maxsize=4096)
def _without_secrets(text: str) -> str:
    if SECRET_NAME.search(text):
        for found in reversed(list(_ASSIGNMENT.finditer(text))):
            name, value = found["name"], found["value"].strip("'\"")
            is_given = name.startswith("-") or re.search("[=:]", found["sign"]) or re.search(r"\d", value)
            if is_given and _is_secret(name, 0 if is_number(value) else value):
                text = text[: found.start("value")] + HIDDEN + text[found.end("value") :]
    return _PRIVATE_WORD.sub(HIDDEN, text)


def public_value(name: str, value: Any) -> Any:
    """A choice, an output or a key of the user's, for a page or an export. Choices stay distinct."""
    if isinstance(value, dict):
        return {public_text(key): public_value(key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [public_value(name, item) for item in value]
    if _is_secret(name, value):
        return _stand_in(value)
    if not isinstance(value, str) or (shown := public_text(value)) == value:
        return value
    return f"{shown} #{digest(value)[:4]}" if "…/" in shown or HIDDEN in shown else shown


def _is_secret(name: str, value: Any) -> bool:
    """A number is a result, as `time_per_token` is, unless it is plainly a password."""
    if isinstance(value, str):
        return bool(value and SECRET_NAME.search(name)) and not _REFERENCE.match(value)
    return type(value) in (int, float) and value == value and bool(_PASSWORD.search(name))


def public_table(table: "pd.DataFrame", names: "Names | None" = None) -> "pd.DataFrame":
    """A table of runs or of evaluations."""
    import pandas as pd

    from lowbudget.store.columns import as_they_are

    changed: dict[str, Any] = {}
    for column, cells in table.items():
        kind, _, name = str(column).partition(".")
        may_be_private = cells.dtype.kind == "O" or _PASSWORD.search(name)
        if kind in ("optimizer", "problem", "variant", "error", "restart"):
            public = names.public if names else str
            shown = {text: public(text) for text in cells.dropna().unique()}
            if kind in ("error", "restart"):
                shown = {text: public_text(each) for text, each in shown.items()}
            if any(text != each for text, each in shown.items()):
                changed[str(column)] = pd.Series(cells.map(shown), dtype=str(cells.dtype))
        elif re.match(r"(x|y|added)\.|(outputs|added|front)$", str(column)) and may_be_private:
            found = [public_value(name, each) for each in cells.tolist()]
            changed[str(column)] = pd.Series(as_they_are(found)).set_axis(table.index)
    if "x" in table and (chosen := [column for column in changed if column.startswith("x.")]):
        pairs = (pair for column in chosen for pair in zip(table[column], changed[column], strict=True))
        shown = {value: each for value, each in pairs if isinstance(value, str) and value != each}
        changed["x"] = table["x"].map(
            lambda point: [shown.get(each, each) if isinstance(each, str) else each for each in point],
            na_action="ignore",
        )
    return table.assign(**changed) if changed else table


def public_keys(added: Mapping[str, Any]) -> dict[str, Any]:
    """The user's own keys. They are meant to be read, so a value may be a sentence of plain words."""

    def words(value: Any) -> Any:
        return re.split(r"[\s,;:!?()]+", value) if isinstance(value, str) else value

    return {key: value if _is_plain(key, words(value)) else HIDDEN for key, value in added.items()}


def _is_plain(name: str, value: Any) -> bool:
    """No name of the user's is one of our options."""
    if isinstance(value, int | float):
        return not _is_secret(name, value)
    return _is_public(f"own_{name}", value)


def error_type(error: str | None) -> str | None:
    """All that is told of an error, since its text can hold anything."""
    found = _EXCEPTION.search(error or "")
    return found[0] if found else None


class Names:
    """Stand-ins for the names and variants that were made of hidden options. They stay distinct."""

    def __init__(self, records: Iterable[Record], contents: Contents, others: Iterable[str] = ()) -> None:
        """`others` are names of which there may be no stored run, as that of a campaign that is running."""
        records = list(records)
        found = {name: _name(name, _options_in(name)) for name in others}
        for name, run_id in {run.optimizer: run.run_id for run in records}.items():
            found[name] = _name(name, contents.result(run_id).details.config.get("optimizer"))
        for (name, variant), run_id in {(run.problem, run.variant): run.run_id for run in records}.items():
            config = contents.result(run_id).details.config.get("problem")
            found[name] = _name(name, config)
            if re.search("[(=]", variant) and _has_private_parts(config):
                found[variant] = f"setup {digest(variant)[:6]}"
        self._changed = {name: public for name, public in found.items() if public != name}
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._changed, key=len, reverse=True))))

    @classmethod
    def of_table(cls, runs: "pd.DataFrame", index: Index, others: Iterable[str] = ()) -> Self:
        """The store's other names are known too, since a note may say that their runs are left out."""
        firsts = [runs.drop_duplicates(each)["run_id"] for each in ("optimizer", ["problem", "variant"])]
        contents = index.contents({*firsts[0], *firsts[1]})
        return cls(contents.records.values(), contents, [*(each[0] for each in index.versions), *others])

    def public(self, text: str) -> str:
        """A name, or any text with names in it."""
        return self._pattern.sub(lambda name: self._changed[name[0]], text) if self._changed else text


def names_in(journals: Iterable["Journaled"]) -> list[str]:
    return [name for _, run in journals for name in (run.problem, run.optimizer) if name]


def _name(name: str, config: Any) -> str:
    """A name that the user chose is meant to be shown, and stays."""
    if not _has_private_parts(config) or config.get("name") is not None:
        return name
    if "command" in config and name.startswith("command("):
        program = _program_in(config["command"])  # with a space, it may be a whole command in quotes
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


def _options_in(name: str) -> dict[str, Any]:
    if found := re.fullmatch(r"(command|function)\((.*)\)", name):
        return {"command" if found[1] == "command" else "target": found[2]}
    target, _, options = name.partition("(")
    listed = re.findall(r"(?:^|,)([\w-]+)=(.*?)(?=,[\w-]+=|\)$)", options)
    return dict(listed) | ({"target": target} if ".py:" in target else {})


def _has_private_parts(config: Any) -> bool:
    return config is not None and public_options(config) != options_of(config)


def _is_public(key: str, value: Any) -> bool:
    if value is None or value == [] or key == "env_id":
        return True
    if key not in _LOCAL and isinstance(value, str) and _REFERENCE.fullmatch(value):
        return True
    if key in _LOCAL or (SECRET_NAME.search(key) and not isinstance(value, bool)):
        return False
    if isinstance(value, dict):
        return all(_WORD.fullmatch(name) and _is_public(name, item) for name, item in value.items())
    if isinstance(value, list):
        return all(_is_public(key, item) for item in value)
    return not isinstance(value, str) or bool(_WORD.fullmatch(value))


def _file_name(path: object) -> str:
    """After the last slash of either kind, since a store may come from another system."""
    return PureWindowsPath(str(path)).name


def _program_in(command: str) -> str:
    words = shlex.shlex(re.sub(r"\\(?![\s'\"])", "/", command), posix=True)
    words.whitespace_split, words.commenters = True, ""
    return next(words)
