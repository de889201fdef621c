"""A program that runs NOMAD once. It reads the settings, and then writes points and reads their outputs."""

import json
import os
import sys
from contextlib import suppress
from typing import Any


def main() -> None:
    import PyNomad  # type: ignore[import-not-found]

    points = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What NOMAD prints must not pass for a point.

    def evaluate(point: Any) -> int:
        with suppress(OSError):
            print(json.dumps([point.get_coord(at) for at in range(point.size())]), file=points, flush=True)
        if not (outputs := sys.stdin.readline().strip()):
            os._exit(0)  # The parent is gone.
        point.setBBO(outputs.encode())
        return 1

    PyNomad.optimize(evaluate, [], [], [], json.loads(sys.stdin.readline()))


if __name__ == "__main__":
    main()
