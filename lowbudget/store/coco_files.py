"""Reading COCO's data files from a folder or an archive. An archive is read in memory, never unpacked."""

import lzma
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lowbudget.components.spec import digest
from lowbudget.core.errors import UsageError
from lowbudget.core.suite import BBOB

NO_VALUE = 1e99
"""The regret of a run that has no valid value yet. cocopp never finishes reading an infinite one."""

_SUFFIXES = (".info", ".dat", ".tdat")
_MAX_BYTES = 4 * 2**30
_UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
_SETTING = re.compile(r"(\w+)\s*=\s*('[^']*'|[^,]*)")
# instance:evaluations|regret, or an unfinished trial
_TRIAL = re.compile(r"(\d{1,9})(?::(\d{1,15})\|(?:([+-]?\d\.\d+e[+-]\d+)|\S+))?")
_OPTIMUM = re.compile(rb"Fopt \(\s*([+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)\)")
_MAX_LAG = 10  # a `.dat` file has a row for every target, so its last regret is under twice the final one


class Reading(NamedTuple):
    evaluation: int
    regret: float
    measured: float
    """The best measured value. Some published sets have it wrong, so it only tells trials apart."""


class CocoRun(NamedTuple):
    """One run of a solver, which COCO calls a trial."""

    function: int
    dim: int
    instance: int
    evaluations: int
    improvements: list[Reading]

    @property
    def case(self) -> tuple[int, int, int]:
        return self.function, self.dim, self.instance


class Archive(NamedTuple):
    trials: list[CocoRun]
    optima: dict[tuple[int, int, int], float]
    """By function, dimension and instance."""
    copies: int
    """The trials that were left out, since another folder has them too."""
    unlisted: list[str]
    """The data files that no index lists, and that were therefore not read."""


class _TrialData(NamedTuple):
    """One trial in a data file."""

    optimum: float
    rows: list[Reading]


class _Listed(NamedTuple):
    """What an `.info` file says of a trial."""

    solver: str
    function: int
    dim: int
    instance: int
    evaluations: int
    regret: float


class _Damage(Exception):
    """What is wrong, with the name of the file inside the folder or archive."""


def read_archive(path: Path) -> Archive:
    """All trials of one solver on the noiseless BBOB suite."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    try:
        return _archive_of(_read_files(path))
    except _Damage as damage:
        raise UsageError(f"Cannot import {path}: {damage}.") from None
    except _UNREADABLE as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise UsageError(f"Cannot import {path}: it is not a whole archive or folder ({reason}).") from error


def _archive_of(files: dict[str, bytes]) -> Archive:
    """Equal trials in one folder are a deterministic solver's repeats. In two folders, they are copies."""
    index = _index_of(files)
    _require_one_solver([entry for entries in index.values() for entry in entries])
    trials, optima, copies = [], dict[tuple[int, int, int], float](), 0
    kept, seen = Counter[str](), Counter[tuple[str, str]]()
    for stem, entries in index.items():
        for trial, optimum in _trials(stem, entries, files):
            content = digest(trial)
            seen[place := (posixpath.dirname(stem), content)] += 1
            if seen[place] > kept[content]:
                kept[content] += 1
                trials.append(trial)
                optima.setdefault(trial.case, optimum)
            else:
                copies += 1
    listed = {files[f"{stem}.dat"] for stem in index}
    unlisted = [name for name in sorted(files) if name.endswith(".dat") and files[name] not in listed]
    # Never by result: of the trials on one instance, the first is the one that gets paired.
    return Archive(sorted(trials, key=lambda trial: trial.case), optima, copies, unlisted)


def _index_of(files: dict[str, bytes]) -> dict[str, list[_Listed]]:
    """The trials of each data file. A copy of an `.info` file beside it lists nothing new."""
    index: dict[str, list[_Listed]] = defaultdict(list)
    names = sorted(name for name in files if name.endswith(".info"))
    for name in sorted({(posixpath.dirname(name), files[name]): name for name in names}.values()):
        for stem, entry in _entries(name, files[name]):
            index[stem].append(entry)
    return index


def _read_files(path: Path) -> dict[str, bytes]:
    files, total = {}, 0
    for name, size, read in _members(path):
        if name.endswith(_SUFFIXES) and not posixpath.basename(name).startswith("."):
            if (total := total + size) > _MAX_BYTES:
                raise _Damage(f"it holds more than {_MAX_BYTES >> 30} GB of data. Import a part of it")
            files[posixpath.normpath(name)] = read()
    return files


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    """The name, the size and a reader of each plain file."""
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            yield file.relative_to(path).as_posix(), file.stat().st_size, file.read_bytes
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for item in zipped.infolist():
                yield item.filename, item.file_size, partial(zipped.read, item)
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, member.size, content.read
            while archive.fileobj.read(2**20):  # gzip checks its checksum only at the very end
                pass


def _entries(name: str, data: bytes) -> Iterator[tuple[str, _Listed]]:
    """An `.info` file has pairs of lines, settings and then a data file's trials, between comments."""
    lines = [line.strip() for line in data.decode(errors="replace").splitlines()]
    lines = [line for line in lines if line and not line.startswith("%")]
    if not lines or len(lines) % 2:
        raise _Damage(f"{name} is cut short, or is no index of COCO's")
    for header, listing in zip(lines[::2], lines[1::2], strict=True):
        settings = {key: value.strip("' ") for key, value in _SETTING.findall(header)}
        function, dim = (settings.get(key, "") for key in ("funcId", "DIM"))
        known = function in map(str, range(1, len(BBOB.members) + 1)) and re.fullmatch(r"[1-9]\d{0,3}", dim)
        if settings.get("suite", "bbob") != "bbob" or not known:
            raise _Damage(f"{name} is not about the 24 noiseless BBOB functions: {header[:80]!r}")
        data_name, *trials = (part.strip() for part in listing.rstrip(",").split(","))
        data_name = posixpath.normpath(posixpath.join(posixpath.dirname(name), data_name.replace("\\", "/")))
        for text in trials:
            if not (trial := _TRIAL.fullmatch(text)):
                raise _Damage(f"{name} lists a trial as {text[:40]!r}")
            numbers = (int(function), int(dim), int(trial[1]), int(trial[2] or 0), float(trial[3] or "inf"))
            yield posixpath.splitext(data_name)[0], _Listed(settings.get("algId", ""), *numbers)


def _require_one_solver(entries: list[_Listed]) -> None:
    """Names vary within some published data sets, so only two names for one instance are two solvers."""
    if not entries:
        raise _Damage("it has no .info file that lists a trial, so it is not COCO data")
    solvers: dict[tuple[int, int, int], str] = {}
    for entry in entries:
        other = solvers.setdefault((entry.function, entry.dim, entry.instance), entry.solver)
        if other != entry.solver:
            raise _Damage(f"it holds both {other!r} and {entry.solver!r}. Name the folder of one solver")


def _trials(stem: str, entries: list[_Listed], files: dict[str, bytes]) -> Iterator[tuple[CocoRun, float]]:
    """The `.dat` file has a row when a target is hit, and the `.tdat` file at fixed evaluation counts."""
    if f"{stem}.dat" not in files:
        raise _Damage(f"{stem}.dat is missing")
    rows: list[list[Reading]] = [[] for _ in entries]
    optima: list[float] = []
    for name in filter(files.__contains__, (f"{stem}.dat", f"{stem}.tdat")):
        blocks = _blocks(name, files[name])
        if len(blocks) != len(entries):
            raise _Damage(f"{name} has {len(blocks)} trials, but its index lists {len(entries)}")
        final = max(entries[-1].regret, 1e-8)
        if name.endswith(".dat") and min(row.regret for row in blocks[-1].rows) > _MAX_LAG * final:
            raise _Damage(f"{name} is cut short: its last trial lacks the result that its index lists")
        for own, block in zip(rows, blocks, strict=True):
            own += block.rows
        optima = optima or [block.optimum for block in blocks]
    for entry, own, optimum in zip(entries, rows, optima, strict=True):
        own.sort()
        improvements: list[Reading] = []
        for row in own:
            if row.regret < (improvements[-1].regret if improvements else NO_VALUE):
                improvements.append(row)
        length = max(entry.evaluations, own[-1].evaluation)
        yield CocoRun(entry.function, entry.dim, entry.instance, length, improvements), optimum


def _blocks(name: str, data: bytes) -> list[_TrialData]:
    """Old and new formats agree on the columns that are read. A trial's heading names its optimum."""
    blocks: list[_TrialData] = []
    heading: bytes | None = b""
    for number, line in enumerate(data.splitlines(), start=1):
        if line.startswith(b"%"):
            heading = (heading or b"") + line
        elif fields := line.split(maxsplit=5):
            try:
                row = Reading(int(float(fields[0])), max(float(fields[2]), 0.0), float(fields[4]))
                if heading is not None:  # without a name for it, the first value less its regret
                    named = _OPTIMUM.search(heading)
                    blocks.append(_TrialData(float(named[1]) if named else float(fields[3]) - row.regret, []))
            except (ValueError, IndexError, OverflowError):
                raise _Damage(f"line {number} of {name} is not a row of numbers") from None
            rows, heading = blocks[-1].rows, None
            if row.evaluation < (rows[-1].evaluation if rows else 1):
                raise _Damage(f"the evaluations are out of order at line {number} of {name}")
            rows.append(row)
    return blocks
