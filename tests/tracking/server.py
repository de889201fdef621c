"""A stand-in for W&B's server, on loopback. It keeps what the real client sends."""

import gzip
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "0123456789abcdef" * 2 + "01234567"


@dataclass
class Run:
    """What the server holds of a run. Offline folders are read into this too."""

    id: str
    fields: dict = field(default_factory=dict)
    config: dict = field(default_factory=dict)
    history: list = field(default_factory=list)
    summary: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    announced: set = field(default_factory=set)
    exit_code: int | None = None

    def media(self, key):
        return json.loads(self.files[self.summary[key]["path"]])

    def table(self, key):
        table = self.media(key)
        return [dict(zip(table["columns"], row, strict=True)) for row in table["data"]]


class _ConflictError(Exception):
    pass


class Server(ThreadingHTTPServer):
    """`trouble(operation)` may sleep, or return a status with which to refuse the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.trouble = lambda operation: None
        self.retry_after = 1
        self.operations, self.received = [], []
        self.runs, self.reports, self.deleted = {}, {}, set()
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def environment(self):
        return {
            "WANDB_BASE_URL": self.url,
            "WANDB__STATS_COREWEAVE_METADATA_BASE_URL": self.url,
            "WANDB_API_KEY": KEY,
            "WANDB_ERROR_REPORTING": "false",
            # A request for any other host would end here, and be seen.
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        }

    def of_type(self, job_type):
        return [run for run in self.runs.values() if run.fields["jobType"] == job_type]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Tests kill clients in mid-request."""

    def answer(self, operation, path, body):
        if operation == "upload":
            _, _, run_id, name = path.split("/", 3)
            self.runs[run_id].files[name] = body
        elif operation == "stream":
            self._stream(self.runs[path.split("/")[-2]], json.loads(body))
        elif method := getattr(self, f"_{operation}", None):
            return {"data": method(json.loads(body).get("variables") or {})}
        return {"data": {}} if path.endswith("/graphql") else {}

    def _stream(self, run, request):
        files = request.get("files") or {}
        if lines := files.get("wandb-history.jsonl"):
            rows = list(map(json.loads, lines["content"]))
            run.history[lines["offset"] : lines["offset"] + len(rows)] = rows
        if lines := files.get("wandb-summary.json"):
            run.summary = json.loads(lines["content"][-1])
        if request.get("complete"):
            run.exit_code = request["exitcode"]

    def _Viewer(self, _):
        edges = {"edges": []}
        user = {"id": "U", "entity": "me", "username": "me", "name": "me", "email": None, "flags": "{}"}
        return {"viewer": user | {"admin": False, "deletedAt": None, "teams": edges, "apiKeys": edges}}

    _GetViewer = _GetDefaultEntity = _Viewer

    def _ServerFeaturesQuery(self, _):
        return {"serverInfo": {"features": []}}

    def _UpsertBucket(self, given):
        """A run that is resumed keeps its state, which is the harder case for reading back."""
        run_id = given.get("name") or given["id"]
        if run_id in self.deleted:
            raise _ConflictError(f"run {run_id} was previously created and deleted; try a new run id")
        run = self.runs.setdefault(run_id, Run(run_id))
        run.fields |= {key: value for key, value in given.items() if value is not None}
        if given.get("config"):
            run.config = {key: item["value"] for key, item in json.loads(given["config"]).items()}
        project = _project(run.fields.get("entity") or "me", run.fields["project"])
        bucket = {
            "id": run_id,
            "name": run_id,
            "displayName": run.fields.get("displayName"),
            "project": project,
        }
        return {"upsertBucket": {"bucket": bucket | {"historyLineCount": len(run.history)}, "inserted": True}}

    def _RunResumeStatus(self, given):
        run = self.runs.get(given["name"])
        bucket = run and {
            "id": run.id,
            "name": run.id,
            "historyLineCount": len(run.history),
            "historyTail": json.dumps([json.dumps(row) for row in run.history[-1:]]),
            "eventsLineCount": 0,
            "eventsTail": "[]",
            "logLineCount": 0,
            "summaryMetrics": json.dumps(run.summary),
            "config": run.fields.get("config", "{}"),
            "tags": run.fields.get("tags", []),
            "wandbConfig": '{"t": 1}',
        }
        return {"model": _project(given.get("entity") or "me", given["project"]) | {"bucket": bucket}}

    def _CreateRunFiles(self, given):
        self.runs[given["run"]].announced.update(given["files"])
        files = [
            {"name": name, "uploadUrl": f"{self.url}/up/{given['run']}/{name}"} for name in given["files"]
        ]
        return {"createRunFiles": {"runID": given["run"], "uploadHeaders": [], "files": files}}

    def _Runs(self, given):
        wanted = json.loads(given["filters"])["name"]["$in"]
        nodes = [
            {
                "id": run.id,
                "name": run.id,
                "state": {None: "running", 0: "finished"}.get(run.exit_code, "failed"),
                "config": "{}",
                "summaryMetrics": json.dumps(run.summary),
            }
            for run in self.runs.values()
            if run.id in wanted
        ]
        return {"project": {"runCount": len(nodes), "runs": _page(nodes)}}

    def _RunFiles(self, given):
        run = self.runs[given["name"]]
        nodes = [{"name": name, "sizeBytes": len(run.files.get(name, b""))} for name in run.announced]
        return {"project": {"run": {"fileCount": len(nodes), "files": _page(nodes)}}}

    def _DeleteRun(self, given):
        self.deleted.add(self.runs.pop(given["id"]).id)
        return {"deleteRun": {"clientMutationId": None}}

    def _GetProjects(self, _):
        return {"models": _page([])}

    _Projects = _GetProjects

    def _ProjectViews(self, _):
        return {"project": {"allViews": _page(self.reports.values())}}

    def _upsertView(self, given):
        view = {key: given[key] for key in ("name", "displayName", "description", "spec")}
        view |= {"id": given["id"] or f"V{self.operations.count('upsertView')}"}
        self.reports[view["id"]] = view
        project = _project(given["entityName"], given["projectName"])
        return {"upsertView": {"view": view | {"project": project}, "inserted": not given["id"]}}


def _project(entity, name):
    return {"id": "P", "name": name, "entityName": entity, "entity": {"id": "E", "name": entity}}


def _page(nodes):
    info = {"__typename": "PageInfo", "hasNextPage": False, "endCursor": None}
    return {"edges": [{"node": node, "cursor": ""} for node in nodes], "pageInfo": info}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        operation = (
            "upload" if self.command == "PUT" else "stream" if "file_stream" in self.path else self.path
        )
        if self.path.endswith("/graphql"):
            operation = re.search(r"(?:query|mutation)\s+(\w+)", json.loads(body)["query"])[1]
        self.server.received.append(f"{self.path}\n{self.headers}".encode() + body)
        self.server.operations.append(operation)
        status, reply = self.server.trouble(operation), b"{}"
        if not status:
            try:
                with self.server.lock:
                    reply = json.dumps(self.server.answer(operation, self.path, body)).encode()
            except _ConflictError as error:
                status, reply = 409, json.dumps({"errors": [{"message": str(error)}]}).encode()
        self.send_response(status or 200)
        if status == 429:
            self.send_header("Retry-After", str(self.server.retry_after))
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_PUT = do_GET = do_POST

    def do_CONNECT(self):
        self.server.operations.append(f"/elsewhere/{self.path}")
        self.send_error(403)

    def log_message(self, *_):
        pass
