"""The settings of `lowbudget ask`: those that its campaign remembers, changed by those that are typed."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lowbudget.benchmark import by_hand
from lowbudget.benchmark.sweep.journals import data_key
from lowbudget.cli import terminal
from lowbudget.cli.arguments import Call, parse_call, values_of
from lowbudget.cli.grid import first_run, specs_of
from lowbudget.cli.keys import with_environment
from lowbudget.cli.request import request_of
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.wording import counted
from lowbudget.problems.manual import Manual
from lowbudget.store.journal_lines import Asked, SettingsLine
from lowbudget.store.runs import Store
from lowbudget.store.snapshots import Snapshot

_GROUPS = ("problem", "optimizer", "budget", "seed")
_DATA = "problem.data"
"""Its rows go into the journal, so the key is not remembered, and the file may go."""


class Settled(NamedTuple):
    journal: Path
    settings: SettingsLine
    data: str | None


def settled(arguments: list[str], store: Store) -> Settled:
    call = parse_call(arguments)
    if strange := [key for key in call.overrides if key.partition(".")[0] not in _GROUPS]:
        valid = [
            *_GROUPS,
            "n",
            "out",
            "force",
            "store",
            *(f"problem.{key}" for key in Manual.__dataclass_fields__),
        ]
        raise unknown("key", strange[0], valid)
    folders = [
        each if "://" in each else str(Path(each).expanduser().absolute()) for each in call.config_dirs
    ]
    call = replace(call, config_dirs=folders)
    kept, old = _remembered(call, store) or (None, None)
    call = _merged(old.asked if old and old.asked else Asked(["problem=manual"], [], {}, ""), call)
    run, *more = specs_of(request_of(call))
    if more:
        raise UsageError("ask is for one campaign. Give each key one value.")
    if not isinstance(run.problem.component, Manual):
        raise UsageError(f"ask is for problem=manual. To run {run.problem.name}, leave out the word ask.")
    words = [
        f"{'+' * (key in call.added)}{key}={text}" for key, text in call.overrides.items() if key != _DATA
    ]
    path, data = by_hand.journal_for(run, store), run.problem.component.earlier_data
    if kept and kept.told and not data and not path.exists():
        terminal.say(
            "Another optimizer or seed makes another campaign, which starts afresh. "
            f"To take over the {counted(len(kept.told), 'evaluation')} so far, add {data_key(kept)}",
            "yellow",
        )
    return Settled(path, by_hand.settings_of(run, words, call.config_dirs), data)


def _remembered(call: Call, store: Store) -> tuple[Snapshot, SettingsLine] | None:
    """The campaign that is meant or, for another optimizer or seed, the latest on the same problem."""
    typed = call.overrides
    which = {
        key: with_environment(key, str(values_of(key, typed[key])[0])) for key in by_hand.KEYS if key in typed
    }
    if "problem.name" not in which and typed.get("problem", "manual") != "manual":
        which["problem.name"] = _name_in_file(call, store)
    elif (
        "problem.name" not in which
        and "problem" in typed
        and typed.keys() & {"problem.variables", "problem.bounds"}
    ):
        which["problem.name"] = "manual"
    if by_hand.campaigns(store, which):
        return by_hand.only_campaign(store, which)
    namesakes = by_hand.campaigns(store, {key: which[key] for key in which if key == "problem.name"})
    if len({settings.problem for _, settings in namesakes}) > 1:
        return by_hand.only_campaign(store, {})
    return namesakes[-1] if namesakes else None


def _name_in_file(call: Call, store: Store) -> str:
    """The problem's file may lie in a folder that only an earlier `ask` has named."""
    word, earlier = f"problem={call.overrides['problem']}", by_hand.campaigns(store, {})
    asked = [each.asked for _, each in earlier if each.asked and word in each.asked.arguments]
    folders = call.config_dirs or [folder for each in asked for folder in each.config_dirs]
    return str(first_run(request_of(replace(call, config_dirs=folders)))["problem"].get("name") or "manual")


def _merged(old: Asked, call: Call) -> Call:
    """A key that is typed again replaces its parts, so another optimizer starts without options."""
    before, typed = parse_call(old.arguments), call.overrides
    anew = [
        key
        for key in typed
        if key != "problem" and (key != "optimizer" or typed[key] != before.overrides.get(key))
    ]
    kept = {
        key: text
        for key, text in before.overrides.items()
        if not key.startswith(tuple(f"{each}." for each in anew))
    }
    folders = call.config_dirs or old.config_dirs
    return replace(call, overrides=kept | typed, added=before.added | call.added, config_dirs=folders)
