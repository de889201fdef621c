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

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lowbudget.cli import keys
from lowbudget.cli.terminal import say, warn
from lowbudget.core.suite import BBOB
from lowbudget.core.wording import counted, listed
from lowbudget.store.coco_files import Archive, CocoRun
from lowbudget.store.coco_import import import_coco
from lowbudget.store.runs import Store


@dataclass(frozen=True)
class ImportKeys:
    path: str
    name: str = ""
    budget: str = "10d"
    store: str = "outputs"


def run(arguments: list[str]) -> int:
    call = keys.parse(ImportKeys, arguments)
    path = Path(call.path).expanduser()
    name = call.name or (path.resolve().name if path.is_dir() else path.stem.removesuffix(".tar"))
    archive, records, new = import_coco(Store.at(call.store), path, name, call.budget.split(","))
    known = f" The store already had {len(records) - new:,}." if new < len(records) else ""
    say(f"Imported {counted(new, 'run')} as {name}, cut at budget {call.budget}.{known}")
    _describe(archive)
    return 0


def _describe(archive: Archive) -> None:
    dims, instances = ({trial.case[place] for trial in archive.trials} for place in (1, 2))
    say(f"Dimensions: {', '.join(map(str, sorted(dims)))}. Instances: {_spans(instances)}.")
    say("An instance is one variant of a function. Your runs with seed 0 are on instance 1, and so on.")
    say("Figures use every instance. A test of two optimizers uses the instances that both have run.")
    if archive.copies:
        say(f"Left out: {counted(archive.copies, 'trial')} that another of its folders has too.")
    if archive.unlisted:
        warn(f"No .info file lists {listed(archive.unlisted)}, whose trials are therefore left out.")
    for gap in _gaps(archive.trials):
        warn(gap)


def _gaps(trials: list[CocoRun]) -> Iterator[str]:
    """What a dimension lacks of the functions, and a function of the trials that another one has."""
    found: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for trial in trials:
        found[trial.dim, trial.function][trial.instance] += 1
    usual: Counter[int] = Counter()
    for instances in found.values():
        usual |= instances
    for dim in sorted({dim for dim, _ in found}):
        lacking: dict[str, list[int]] = defaultdict(list)
        for function in range(1, len(BBOB.members) + 1):
            if (dim, function) not in found:
                lacking["every trial"].append(function)
            elif gap := usual - found[dim, function]:
                lacking[f"{counted(gap.total(), 'trial')} (instance {_spans(gap)})"].append(function)
        if lacking:
            gaps = (f"{what} on {_spans(functions, 'f')}" for what, functions in lacking.items())
            yield f"In {dim}-D it lacks {'; '.join(gaps)}."


def _spans(numbers: Iterable[int], letter: str = "") -> str:
    """As in "1 to 5, 41"."""
    known = set(numbers)
    firsts = sorted(number for number in known if number - 1 not in known)
    lasts = sorted(number for number in known if number + 1 not in known)
    spans = zip(firsts, lasts, strict=True)
    return ", ".join(f"{letter}{a} to {letter}{b}" if b > a else f"{letter}{a}" for a, b in spans)
