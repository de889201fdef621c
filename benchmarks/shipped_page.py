"""How long the shipped report takes to write, and how soon a slow phone shows its answer.

    python -m benchmarks.shipped_page [FOLDER]

The phone is Lighthouse's: Chromium with a processor four times as slow, 1.6 Mbit/s and 150 ms of latency.
The baseline is a page with nothing but a headline. A FOLDER keeps the report.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

_TRIES = 3
_NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 94_000}
_PAINTED = """() => {
    const [paint] = performance.getEntriesByName("first-contentful-paint");
    const box = document.querySelector("h1")?.getBoundingClientRect();
    return paint && box?.bottom < innerHeight && paint.startTime / 1000;
}"""


class _Quiet(ThreadingHTTPServer):
    def handle_error(self, *_: object) -> None:
        """The phone hangs up once it has the answer."""


def write(folder: Path) -> None:
    keys = ["reference=true", "figures=false", f"store={folder / 'none'}", f"out={folder}"]
    command, times = [sys.executable, "-u", "-m", "lowbudget", "report", *keys], [time.monotonic()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        times += [time.monotonic() for _ in process.stdout or ()]
    if process.returncode:
        sys.exit(process.returncode)
    spent, silence = os.times(), max(after - before for before, after in pairwise(times))
    print(f"The command: {spent.children_user + spent.children_system:.1f} s of CPU (target: 20 s)")
    print(f"By the clock: {times[-1] - times[0]:.1f} s, and at most {silence:.1f} s without a word")
    print(f"The page: {(folder / 'index.html').stat().st_size / 1e6:.1f} MB")


def answer_time(browser: Browser, address: str) -> float:
    with browser.new_context(viewport={"width": 360, "height": 640}, is_mobile=True) as phone:
        session = phone.new_cdp_session(tab := phone.new_page())
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", _NETWORK)
        session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        tab.goto(address, wait_until="commit", timeout=0)
        return tab.wait_for_function(_PAINTED, timeout=0).json_value()


def main(folder: Path) -> None:
    write(folder)
    (folder / "bare.html").write_text(
        '<meta name="viewport" content="width=device-width"><h1>A headline</h1>'
    )
    server = _Quiet(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        addresses = [f"http://127.0.0.1:{server.server_port}/{name}.html" for name in ("index", "bare")]
        tries = [[answer_time(browser, each) for each in addresses] for _ in range(_TRIES)]
    for name, times in zip(
        ("The answer (target: 2 s)", "The baseline"), zip(*tries, strict=True), strict=True
    ):
        print(f"{name}: {statistics.mean(times):.2f} ± {statistics.stdev(times) / _TRIES**0.5:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
