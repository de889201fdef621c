"""Add a solver's published results, in COCO's format, to a store.

  lowbudget import path=NEWUOA_ros_noiseless.tgz name=newuoa-2009 budget=10d
  lowbudget import path=exdata/mine budget=10d,100d

The trials are cut at the budget, and marked as imported in every report.
Importing the same data again adds nothing.

Keys:
  path     a folder, or a tar or zip archive, with one solver's BBOB data
  name     its name in tables (default: that of the file or folder)
  budget   evaluations, such as 200 or 10d; several with commas (default: 10d)
  store    the folder of results (default: outputs)
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lowbudget.cli import keys
from lowbudget.cli.terminal import say, warn
from lowbudget.core.record import Record
from lowbudget.core.wording import counted
from lowbudget.store.coco_import import import_coco
from lowbudget.store.runs import Store

_FUNCTIONS = 24


@dataclass(frozen=True)
class Keys:
    path: str
    name: str = ""
    budget: str = "10d"
    store: str = "outputs"


def run(arguments: list[str]) -> int:
    call = keys.parse(Keys, arguments)
    path = Path(call.path).expanduser()
    name = call.name or (path.resolve().name if path.is_dir() else path.stem.removesuffix(".tar"))
    records, new = import_coco(Store.at(call.store), path, name, call.budget.split(","))
    known = f" The store already had {len(records) - new:,}." if new < len(records) else ""
    say(f"Imported {counted(new, 'run')} as {name}, cut at budget {call.budget}.{known}")
    _describe(records)
    return 0


def _describe(records: list[Record]) -> None:
    functions = defaultdict(set)
    for record in records:
        functions[record.dim].add(record.problem)
    instances = sorted({record.instance or 0 for record in records})
    say(f"Dimensions: {', '.join(map(str, sorted(functions)))}. Instances: {', '.join(map(str, instances))}.")
    say("Your seed s meets instance s + 1. ECDFs use all instances; tests use those that a pair shares.")
    if short := [
        f"{len(found)} in {dim}-D" for dim, found in sorted(functions.items()) if len(found) < _FUNCTIONS
    ]:
        warn(f"Of the {_FUNCTIONS} functions, it has only {', '.join(short)}.")
