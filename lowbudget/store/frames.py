"""The bytes of a `.runs` file: a line that gives the format, then one checksummed frame for each run."""

import re
import struct
import zlib
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import msgspec
import numpy as np

from lowbudget.core.record import Details, Record, StoredRun
from lowbudget.store.files import FORMAT, reading, require_known_format

FILE_HEADER = b"lowbudget runs, format %d\n" % FORMAT

_MAGIC = b"\x89RUN"
_START = struct.Struct("<4sI")  # magic, CRC-32 of the rest of the frame
_SIZES = struct.Struct("<4Q")  # bytes of the record, the details, the values and the points
_FLOAT = np.dtype("<f8")
_HEAD = struct.Struct("<4sI4Q")  # both at once

RECORD = msgspec.json.Decoder(Record)
RECORD_OFFSET = _HEAD.size
"""From the start of a frame to its record."""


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
    view = memoryview(frame)
    if not (sizes := _sizes(view, 0)):
        return None
    text, details, values, points = (
        view[start:end] for start, end in pairwise(accumulate(sizes, initial=RECORD_OFFSET))
    )
    record = RECORD.decode(text)
    return StoredRun(
        record,
        msgspec.json.decode(details, type=Details),
        np.frombuffer(values, _FLOAT),
        np.frombuffer(points, _FLOAT).reshape(-1, record.dim) if points else None,
    )


def record_in(frame: bytes) -> bytes | None:
    """The JSON of a frame's record, or `None` if any of the frame is damaged."""
    sizes = _sizes(memoryview(frame), 0)
    return frame[RECORD_OFFSET : RECORD_OFFSET + sizes[0]] if sizes else None


def scan(path: Path, offset: int = 0) -> Iterator[tuple[bytes | None, int, int]]:
    """The JSON of each frame's record, and the frame's start and size.

    A damaged stretch has no record, and the scan goes on after it.
    """
    with reading(path) as file:
        file.seek(offset)
        data = file.read()
    view = memoryview(data)
    header = re.match(rb"lowbudget runs, format (\d{1,9})\n", data)
    if header:
        require_known_format(path, int(header[1]))
    position = header.end() if header else 0
    if position == len(data):
        yield None, offset, position
    while position < len(data):
        if sizes := _sizes(view, position):
            start = position + RECORD_OFFSET
            text, size = data[start : start + sizes[0]], RECORD_OFFSET + sum(sizes)
        else:
            following = data.find(_MAGIC, position + 1)
            text, size = None, (len(data) if following < 0 else following) - position
        yield text, offset + position, size
        position += size


def _sizes(view: memoryview, position: int) -> list[int] | None:
    """Those of the four parts of the frame at `position`, if it is whole."""
    if position + RECORD_OFFSET > len(view):
        return None
    magic, checksum, *sizes = _HEAD.unpack_from(view, position)
    end = position + RECORD_OFFSET + sum(sizes)
    if magic != _MAGIC or end > len(view) or zlib.crc32(view[position + _START.size : end]) != checksum:
        return None
    return sizes
