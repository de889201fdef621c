"""A command in a terminal of its own, on any system."""

import os
import signal
import subprocess
import sys

import psutil

from tests.sweeping import until

_OWN = {"creationflags": subprocess.CREATE_NO_WINDOW} if os.name == "nt" else {"start_new_session": True}
_PRESS = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


class Console:
    def __init__(self, folder, *arguments):
        self._log = folder / ".log"
        with self._log.open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen([sys.executable, *arguments], cwd=folder, **streams, **_OWN)

    @property
    def shown(self):
        return self._log.read_text("utf-8", errors="replace")

    def wait_for(self, condition):
        until(lambda: condition() or self.process.poll() is not None, seconds=600)
        assert self.process.poll() is None, self.shown

    def press_ctrl_c(self):
        if os.name == "nt":
            subprocess.run([sys.executable, "-S", "-c", _PRESS, str(self.process.pid)], check=True)
        else:
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(120)

    def kill(self):
        """Only the command itself. On Windows, an environment's python.exe has that as its one child."""
        process = psutil.Process(self.process.pid)
        (process.children()[-1] if os.name == "nt" and sys.prefix != sys.base_prefix else process).kill()
        self.process.wait(120)


def are_gone(pids):
    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return until(lambda: all(map(is_gone, pids)), seconds=30)
