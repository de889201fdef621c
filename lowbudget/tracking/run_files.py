"""The files of an offline W&B run, which `wandb sync` uploads.

W&B's client takes half a second to start and 40 ms for each run, which is more than most runs take.
So these files are made from its message classes alone. A test holds them to what the client sends.
"""

import hashlib
import json
import struct
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from typing import Any, cast

from lowbudget.components.library import installed_version
from lowbudget.tracking.messages import AXIS, Content, Figure, Labels, Lines, Media, Project, Table

# A `.wandb` file is LevelDB's log format, with a header and zlib's CRC-32.
_HEADER = b":W&B\xe1\xbe\x00"
_BLOCK = 32_768
_CHUNK = struct.Struct("<IHB")  # checksum, size, kind
_WHOLE, _FIRST, _MIDDLE, _LAST = 1, 2, 3, 4


def files_of(run_id: str, content: Content, labels: Labels, project: Project) -> dict[str, bytes]:
    """By their paths in the run's folder."""
    files: dict[str, bytes] = {}
    media = dict(_stored(key, item, files) for key, item in content.media.items())
    records = _records(run_id, content, labels, project, media, list(files))
    log = _framed(_record_class()(**record).SerializeToString() for record in records)
    return {f"run-{run_id}.wandb": log} | {f"files/{path}": data for path, data in files.items()}


def _records(
    run_id: str, content: Content, labels: Labels, project: Project, media: dict[str, Any], paths: list[str]
) -> Iterator[dict[str, Any]]:
    now, version = time.time(), installed_version("wandb")
    charts = {key: _chart(key, item) for key, item in content.media.items() if isinstance(item, Lines)}
    run = {
        "run_id": run_id,
        "entity": project.entity,
        "project": project.name,
        "display_name": content.name,
        "job_type": content.job_type,
        "run_group": labels.group,
        "tags": labels.tags,
        "config": {"update": _items({"_wandb": {}} | content.config)},
        "start_time": {"seconds": int(now)},
        "telemetry": {"cli_version": version},
    }
    yield {"header": {"version_info": {"producer": version}}}
    yield {"run": run}
    for key, chart in charts.items():
        yield {"config": {"update": [{"nested_key": ["_wandb", "visualize", key], "value_json": chart}]}}
    if paths:
        yield {"files": {"files": [{"path": path} for path in paths]}}
    for name in content.history[0] if content.history else ():
        options = {"defined": True, "hidden": name == AXIS, "step_sync": name != AXIS}
        yield {"metric": {"name": name, "step_metric": None if name == AXIS else AXIS, "options": options}}
    steps = ({0: media} if media else {}) | {int(row[AXIS]): row for row in content.history}
    last: dict[str, Any] = {}
    for step, row in steps.items():
        last = row | {"_step": step, "_timestamp": int(now), "_runtime": 0}
        yield {"history": {"item": _items(last), "step": {"num": step}}}
    yield {"summary": {"update": _items(last | content.summary | media)}}
    yield {"exit": {"exit_code": int(content.failed)}}


def _items(values: Mapping[str, Any]) -> list[dict[str, str]]:
    return [{"key": key, "value_json": json.dumps(value)} for key, value in values.items()]


def _stored(key: str, item: Media, files: dict[str, bytes]) -> tuple[str, dict[str, Any]]:
    """Add a table or a figure to `files`. Returns the key and the value that refer to it."""
    match item:
        case Lines():
            return _stored(f"{key}_table", item.table, files)
        case Table(columns, rows):
            kind, value = "table", {"columns": columns, "data": rows}
            more = {"ncols": len(columns), "nrows": len(rows), "log_mode": "IMMUTABLE"}
        case Figure():
            kind, value, more = "plotly", item.as_plotly(), {}
    data = json.dumps(value, separators=(",", ":")).encode()
    sha256 = hashlib.sha256(data).hexdigest()
    files[path := f"media/{kind}/{key}_0_{sha256[:20]}.{kind}.json"] = data
    return key, {"_type": f"{kind}-file", "sha256": sha256, "size": len(data), "path": path} | more


def _chart(key: str, lines: Lines) -> str:
    """The settings of W&B's panel for `wandb.plot.line`."""
    table = {"name": "summaryTable", "args": [{"name": "tableKey", "value": f"{key}_table"}], "fields": []}
    fields = [*({"name": name, "fields": []} for name in ("id", "name", "_defaultColorIndex")), table]
    runs = {"name": "runSets", "args": [{"name": "runSets", "value": "${runSets}"}], "fields": fields}
    panel = {
        "panelDefId": "wandb/line/v0",
        "fieldSettings": {"x": lines.x, "y": lines.y, "stroke": "optimizer"},
        "stringSettings": {"title": lines.title},
        "transform": {"name": "tableWithLeafColNames"},
        "userQuery": {"queryFields": [runs]},
    }
    return json.dumps({"panel_type": "Vega2", "panel_config": panel})


def _framed(records: Iterable[bytes]) -> bytes:
    """A record is cut into chunks where it would cross the end of a block."""
    log = bytearray(_HEADER)
    for record in records:
        start, is_first = 0, True
        while is_first or start < len(record):
            if (room := -len(log) % _BLOCK) < _CHUNK.size:
                log += bytes(room)
                room = _BLOCK
            chunk = record[start : start + room - _CHUNK.size]
            start += len(chunk)
            is_last = start == len(record)
            kind = (_WHOLE if is_last else _FIRST) if is_first else (_LAST if is_last else _MIDDLE)
            log += _CHUNK.pack(zlib.crc32(bytes([kind]) + chunk), len(chunk), kind) + chunk
            is_first = False
    return bytes(log)


@cache
def _record_class() -> Any:
    """Imported below an empty stand-in for the package `wandb`, which is gone again afterwards."""
    if is_stand_in := "wandb" not in sys.modules:
        sys.modules["wandb"] = util.module_from_spec(cast(ModuleSpec, util.find_spec("wandb")))
    try:
        return import_module("wandb.proto.wandb_internal_pb2").Record
    finally:
        for name in list(sys.modules) if is_stand_in else ():
            if name.partition(".")[0] == "wandb":
                del sys.modules[name]
