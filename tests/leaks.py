"""Searching every byte that was written, also inside compressed and encoded parts."""

import base64
import contextlib
import re
import zlib

import pandas as pd


def readings(path):
    """A file's bytes, and all that can be unpacked from them."""
    data = path.read_bytes()
    yield data
    if data.startswith(b"PAR1"):
        yield pd.read_parquet(path).to_json(default_handler=str).replace("\\/", "/").encode()
    packed = [data]
    for text in re.findall(rb"[A-Za-z0-9+/]{64,}={0,2}", data):
        with contextlib.suppress(ValueError):
            packed.append(base64.b64decode(text))
    for each in packed:
        yield each
        for start in re.finditer(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]", each):  # gzip, and zlib as in a PDF
            with contextlib.suppress(zlib.error):
                yield zlib.decompressobj(wbits=47).decompress(each[start.start() :])


def holding(folder, *texts):
    """The files below a folder that hold any of the texts, in their names or their contents."""
    wanted = [text.encode(encoding) for text in texts for encoding in ("utf-8", "utf-16-le")]
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files, f"nothing was written to {folder}"
    return sorted(
        name
        for path in files
        if (name := str(path.relative_to(folder)))
        and any(text in data for data in (name.encode(), *readings(path)) for text in wanted)
    )
