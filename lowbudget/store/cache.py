"""Files that only save time. One that is missing, damaged or cannot be written is no error."""

import zlib
from contextlib import suppress
from pathlib import Path

from lowbudget.core.errors import StoreError
from lowbudget.store.files import write_whole

_CHECKSUM_BYTES = 4


def read(path: Path, layout: str) -> memoryview | None:
    """What `write` was given, if the file is whole and has this `layout`."""
    try:
        data = memoryview(path.read_bytes())
    except OSError:
        return None
    body = data[:-_CHECKSUM_BYTES]
    return body if data[-_CHECKSUM_BYTES:] == _checksum(body, layout) else None


def write(path: Path, layout: str, body: bytes | memoryview) -> None:
    """`layout` is any text that changes whenever the meaning of the bytes does."""
    with suppress(StoreError):
        write_whole(path, body, _checksum(body, layout))


def _checksum(body: bytes | memoryview, layout: str) -> bytes:
    return zlib.crc32(body, zlib.crc32(layout.encode())).to_bytes(_CHECKSUM_BYTES)
