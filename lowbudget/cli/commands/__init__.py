"""The commands other than a sweep. Each module has a docstring for `--help`, and `run(arguments) -> int`."""

COMMANDS = {
    "list": "listing",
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
