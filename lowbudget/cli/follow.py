"""`report follow=true`: campaigns' pages are written again whenever their journals grow."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lowbudget.cli.terminal import say
from lowbudget.store.files import write_whole
from lowbudget.store.folders import replace_files

_PAUSE = 1.0  # seconds
_RESTS = 4
"""It rests so many times as long as it has worked, to leave the processor to the campaign."""

Edition = Callable[[bool], tuple[dict[str, bytes], bool]]
"""Is told whether more editions will follow. Gives the files, and whether all campaigns have finished."""


def keep_current(out: Path, edition: Edition, signs: Callable[[], object]) -> None:
    """Until all have finished, or Ctrl-C. `signs` gives another value when there is something new."""
    names: set[str] = set()

    def write(goes_on: bool) -> bool:
        nonlocal names
        files, finished = edition(goes_on)
        if files.keys() != names:
            replace_files(out, files)
            names = set(files)
        else:  # A browser may be reading them.
            for name, data in files.items():
                write_whole(out / name, data)
        return finished

    seen, finished = signs(), write(True)
    with suppress(KeyboardInterrupt):
        if not finished:
            say(f"Open {out / 'index.html'}. It stays current until the campaign ends, or you press Ctrl-C.")
        while not finished:
            began = time.process_time()
            if (now := signs()) != seen:
                seen, finished = now, write(True)
            time.sleep(0 if finished else max(_PAUSE, _RESTS * (time.process_time() - began)))
    write(False)


def sizes(paths: list[Path]) -> dict[Path, int]:
    found = {}
    for path in paths:
        with suppress(FileNotFoundError):  # A campaign that starts anew sets its journal aside.
            found[path] = path.stat().st_size
    return found
