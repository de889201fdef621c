"""A run's evaluations, each on disk before the next begins, so that none is paid for twice."""

import codecs
import math
import zlib
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from lowbudget.core.errors import UsageError
from lowbudget.core.measurement import Measure, Measurement
from lowbudget.core.space import Array
from lowbudget.core.spec import RunSpec
from lowbudget.store.files import FORMAT, AppendOnly, require_known_format, write_whole, writing

_COMPLETE = b'{"complete":true}'


class Subject(msgspec.Struct):
    """The run that a journal is of, in the columns that its record will have."""

    optimizer: str
    optimizer_id: str
    problem: str
    variant: str
    problem_version: str
    dim: int
    budget: int
    seed: int
    maximize: bool
    variables: tuple[str, ...]

    @classmethod
    def of(cls, spec: RunSpec) -> Self:
        return cls(
            optimizer=spec.optimizer.name,
            optimizer_id=spec.optimizer.edition,
            problem=spec.problem.name,
            variant=spec.problem.variant,
            problem_version=spec.problem.version,
            dim=spec.dim,
            budget=spec.budget,
            seed=spec.seed,
            maximize=spec.problem.component.maximizes,
            variables=spec.problem.component.space.names,
        )


class Progress(NamedTuple):
    """How far a journal has come. Without its run the sign is unknown, and so is the best."""

    run: Subject | None
    evaluations: int
    best: tuple[float, list[float]] | None
    """The best value, and its point."""


class _Header(msgspec.Struct, omit_defaults=True):
    lowbudget_journal: int
    source: str = ""
    forced_by: str = ""
    run: Subject | None = None


class _Entry(msgspec.Struct, omit_defaults=True):
    evaluation: int
    x: list[float]
    value: str  # as text, since JSON has no NaN and no infinity
    seconds: float
    error: str = ""
    kind: str = ""
    crc: int = 0

    def checksum(self) -> int:
        return zlib.crc32(msgspec.json.encode(msgspec.structs.replace(self, crc=0)))

    def line(self) -> bytes:
        return msgspec.json.encode(msgspec.structs.replace(self, crc=self.checksum())) + b"\n"


class Journal:
    """Answers from the file for as long as the optimizer asks for the points that it holds.

    `source` identifies the function. A journal that no longer applies is renamed, never deleted,
    and `warn` is told. With `forced_by`, only a journal begun under that same name applies.
    """

    def __init__(
        self,
        path: Path,
        source: str,
        warn: Callable[[str], None],
        forced_by: str = "",
        run: Subject | None = None,
    ) -> None:
        self._path, self._warn = path, warn
        self._header = msgspec.json.encode(_Header(FORMAT, source, forced_by, run)) + b"\n"
        self._entries: dict[int, _Entry] = {}
        with writing(path):
            data = path.read_bytes() if path.exists() else b""
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
        self._complete = lines[-1:] == [_COMPLETE]
        if not lines:
            self._start([])
        elif (header := self._read_header(lines[0])).source != source:
            warn(f"The function has changed, so this run starts afresh. {self._set_aside()}")
            self._start([])
        elif forced_by and header.forced_by != forced_by:
            self._set_aside()
            self._start([])
        else:
            self._resume(lines[1:], torn=not data.endswith(b"\n"))

    @property
    def held(self) -> int:
        """The number of evaluations that can be replayed."""
        return len(self._entries)

    def _read_header(self, line: bytes) -> _Header:
        try:
            header = msgspec.json.decode(line, type=_Header)
        except ValueError:
            raise UsageError(
                f"{self._path} is not a lowbudget journal. Move it, or name another file."
            ) from None
        require_known_format(self._path, header.lowbudget_journal)
        return header

    def _start(self, entries: list[_Entry]) -> None:
        write_whole(self._path, self._header + b"".join(entry.line() for entry in entries))
        self._entries, self._complete, self._file = {}, False, AppendOnly(self._path)

    def _resume(self, lines: list[bytes], torn: bool) -> None:
        entries = [_parse(line) for line in lines if line != _COMPLETE]
        self._entries = {entry.evaluation: entry for entry in reversed(entries) if entry}
        if None in entries:
            self._warn(f"{self._path} has a damaged line. That evaluation is made again if it is missing.")
        self._file = AppendOnly(self._path)
        if torn:
            self._file.append(b"\n")

    def _set_aside(self) -> str:
        names = (self._path.with_name(f"{self._path.name}.{number}.old") for number in count(1))
        old = next(name for name in names if not name.exists())
        with writing(old):
            self._path.rename(old)
        return f"The old journal is kept as {old}."

    def around(self, measure: Measure) -> Measure:
        """`measure`, replaying what the journal has and recording the rest."""

        def journalled(x: Array, index: int) -> Measurement:
            number, point = index + 1, x.tolist()
            if entry := self._entries.get(number):
                if entry.x == point:
                    return Measurement(float(entry.value), entry.seconds, entry.error, entry.kind)
                self._diverge(number)
            made = measure(x, index)
            self._file.append(
                _Entry(number, point, repr(made.value), made.seconds, made.error, made.kind).line()
            )
            self._file.sync()
            self._complete = False
            return made

        return journalled

    def _diverge(self, number: int) -> None:
        self._file.close()
        self._warn(
            f"At evaluation {number} the optimizer asks for another point than the journal has, "
            f"so the run goes on with new evaluations. {self._set_aside()}"
        )
        self._start([entry for earlier, entry in sorted(self._entries.items()) if earlier < number])

    def conclude(self, succeeded: bool) -> None:
        """Mark a run that reached its end. One that failed will start afresh."""
        if not succeeded:
            self._set_aside()
        elif not self._complete:
            self._file.append(_COMPLETE + b"\n")

    def close(self) -> None:
        self._file.close()


def journal_path(folder: Path, run_id: str) -> Path:
    return folder / f"{run_id}.jsonl"


def is_unfinished(path: Path) -> bool:
    """Whether a run was begun with this journal, and has not reached its end."""
    return path.exists() and not path.read_bytes().rstrip().endswith(_COMPLETE)


def unfinished(folder: Path, is_done: Callable[[str], bool]) -> dict[str, Progress]:
    """By run id, the journals with evaluations that a run can go on from. Nothing is written."""
    paths = [path for path in folder.glob("[!.]*.jsonl") if not is_done(path.stem) or is_unfinished(path)]
    return {path.stem: found for path in sorted(paths) if (found := _progress(path)) and found.evaluations}


def _progress(path: Path) -> Progress | None:
    try:
        header, *lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
        run = msgspec.json.decode(header, type=_Header).run
    except (OSError, ValueError):  # it has just been set aside, or its run will say what is wrong
        return None
    entries = {entry.evaluation: entry for entry in map(_parse, reversed(lines)) if entry}
    pairs = [(float(entry.value), entry.x) for _, entry in sorted(entries.items())]
    valid = [pair for pair in pairs if math.isfinite(pair[0])]
    best = (max if run.maximize else min)(valid, key=lambda pair: pair[0]) if run and valid else None
    return Progress(run, len(entries), best)


def _parse(line: bytes) -> _Entry | None:
    try:
        entry = msgspec.json.decode(line, type=_Entry)
    except ValueError:
        return None
    return entry if entry.crc == entry.checksum() else None
