"""A journal's bytes and its lines, in today's format and in the earlier ones."""

import codecs
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lowbudget.core.errors import UsageError
from lowbudget.store import migration
from lowbudget.store.files import FORMAT, require_known_format
from lowbudget.store.journal_lines import Line

HEADER = b'{"lowbudget_journal":%d,"as_written":[1.0,1e-7]}\n' % FORMAT
"""A tool that writes numbers anew, and so spoils the checksums, changes these too."""
_KEY = "lowbudget_journal"
_CHECKSUM = re.compile(rb'(.*),"crc":(\d{1,10})\}\s*')
_NEXT = re.compile(r"\S.*")
_DECODER = msgspec.json.Decoder(Line)


class Parsed(NamedTuple):
    lines: list[Line]
    texts: list[bytes]
    """Each of them as `encode` gives it."""
    damaged: list[bytes]
    can_grow: bool
    """Whether lines can be added to the bytes as they are."""


def encode(line: Line) -> bytes:
    text = msgspec.json.encode(line, enc_hook=str)
    return b'%s,"crc":%d}\n' % (text[:-1], zlib.crc32(text))


def is_journal(data: bytes) -> bool:
    """Whether a file's bytes are those of a journal, even one whose first line is damaged."""
    return b'"%s"' % _KEY.encode() in data[:2000] or any(map(_verified, data.split(b"\n", 3)[:3]))


def parse(path: Path, data: bytes) -> Parsed:
    if data.startswith(HEADER) and (parsed := as_written(data[len(HEADER) :])):
        return parsed
    if data.strip() and not is_journal(data):
        raise UsageError(f"{path} is not a lowbudget journal. Move it, or name another file.")
    objects = list(_objects(data.removeprefix(codecs.BOM_UTF8)))
    header = next((each for each in objects[:1] if isinstance(each, dict) and _KEY in each), {})
    require_known_format(path, header.get(_KEY, 0))
    lines, damaged = list[Line](), [each for each in objects if isinstance(each, bytes)]
    for found in migration.journal([each for each in objects if isinstance(each, dict)], path.stem):
        try:
            given = {key: value for key, value in found.items() if value is not None}
            lines.append(msgspec.convert(given, Line, strict=False))
        except msgspec.ValidationError:
            damaged.append(msgspec.json.encode(found))
    return Parsed(lines, list(map(encode, lines)), damaged, data.startswith(HEADER) and data.endswith(b"\n"))


def as_written(data: bytes) -> Parsed | None:
    """The lines after a header, or `None` unless all are whole and just as we wrote them."""
    texts = data.splitlines(keepends=True)
    whole = list(filter(None, map(_verified, texts)))
    if len(whole) < len(texts) or data[-1:] not in (b"", b"\n"):
        return None
    return Parsed(list(map(_DECODER.decode, whole)), texts, [], True)


def _verified(text: bytes) -> bytes | None:
    """A line without its checksum, if that is right."""
    found = _CHECKSUM.fullmatch(text)
    return found[1] + b"}" if found and zlib.crc32(found[1] + b"}") == int(found[2]) else None


def _objects(data: bytes) -> Iterator[dict[str, Any] | bytes]:
    """Each JSON object, however it is laid out. A damaged line is given as it is."""
    text, decoder = data.decode(errors="replace"), json.JSONDecoder()
    first, position = data.partition(b"\n")[0], 0
    has_checksums = b"as_written" not in first or HEADER[HEADER.index(b"[") : -1] in first
    while start := _NEXT.search(text, position):
        try:
            found, position = decoder.raw_decode(text, start.start())
        except ValueError:
            found, position = None, start.end()
        piece = text[start.start() : position].encode()
        is_altered = has_checksums and _CHECKSUM.fullmatch(piece) and not _verified(piece)
        for each in found if isinstance(found, list) else [found]:
            yield each if isinstance(each, dict) and not is_altered else piece
