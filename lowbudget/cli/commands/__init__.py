"""The commands other than a sweep. Each module has a docstring for `--help`, and `run(arguments) -> int`."""

COMMANDS = {
    "list": "listing",
    "ask": "ask",
    "tell": "tell",
    "status": "status",
    "report": "report",
    "export": "export",
    "import": "importing",
    "sync": "sync",
    "check": "check",
    "replay": "replay",
    "advise": "advise",
}
"""Each command's module."""
