"""The bytes of a `.runs` file: a line that gives the format, then one checksummed frame for each run."""

import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from lowbudget.core.errors import UsageError
from lowbudget.core.record import Details, Record, StoredRun
from lowbudget.store.files import FORMAT, require_known_format

FILE_HEADER = b"lowbudget runs, format %d\n" % FORMAT

_MAGIC = b"\x89RUN"
_START = struct.Struct("<4sI")  # magic, CRC-32 of the rest of the frame
_SIZES = struct.Struct("<4Q")  # bytes of the record, the details, the values and the points
_FLOAT = np.dtype("<f8")
_RECORD = msgspec.json.Decoder(Record)


def encode(result: StoredRun) -> bytes:
    parts = [
        msgspec.json.encode(result.record),
        msgspec.json.encode(result.details),
        np.asarray(result.values, _FLOAT).tobytes(),
        b"" if result.points is None else np.asarray(result.points, _FLOAT).tobytes(),
    ]
    body = b"".join([_SIZES.pack(*map(len, parts)), *parts])
    return _START.pack(_MAGIC, zlib.crc32(body)) + body


def decode(frame: bytes) -> StoredRun | None:
    """The run in a frame, or `None` if it is damaged."""
    parts = _parts(memoryview(frame), 0)
    if parts is None:
        return None
    record = _RECORD.decode(parts[0])
    points = np.frombuffer(parts[3], _FLOAT).reshape(-1, record.dim) if parts[3] else None
    details = msgspec.json.decode(parts[1], type=Details)
    return StoredRun(record, details, np.frombuffer(parts[2], _FLOAT), points)


def scan(path: Path, offset: int = 0) -> Iterator[tuple[Record | None, int, int]]:
    """Each frame's record, start and size. A damaged stretch has no record, and the scan goes on after it."""
    try:
        with path.open("rb") as file:
            file.seek(offset)
            data = file.read()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    view = memoryview(data)
    header = re.match(rb"lowbudget runs, format (\d{1,9})\n", data)
    if header:
        require_known_format(path, int(header[1]))
    position = header.end() if header else 0
    if position == len(data):
        yield None, offset, position
    while position < len(data):
        if (parts := _parts(view, position)) is None:
            following = data.find(_MAGIC, position + 1)
            record, size = None, (len(data) if following < 0 else following) - position
        else:
            record, size = _RECORD.decode(parts[0]), _START.size + _SIZES.size + sum(map(len, parts))
        yield record, offset + position, size
        position += size


def _parts(view: memoryview, position: int) -> list[memoryview] | None:
    body = position + _START.size
    start = body + _SIZES.size
    if start > len(view):
        return None
    magic, checksum = _START.unpack_from(view, position)
    sizes = _SIZES.unpack_from(view, body)
    end = start + sum(sizes)
    if magic != _MAGIC or end > len(view) or zlib.crc32(view[body:end]) != checksum:
        return None
    parts = []
    for size in sizes:
        parts.append(view[start : start + size])
        start += size
    return parts
