"""The example notebooks, and what people do to a running cell, in a real kernel."""

import re
import time

import nbclient
import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

import lowbudget
from tests.docs.pages import ROOT
from tests.sweeping import lines, until

CLASS = """
import os, time, lowbudget

class Bowl:
    def __init__(self, centre):
        self.centre = centre

    def __call__(self, x):
        print(x[0], file=open("calls", "a"), flush=True)
        while str(x[0]) not in open("calls").read().split()[:4] and not os.path.exists("go"):
            time.sleep(0.05)
        return depth(x - self.centre)
"""
FUNCTION = "def depth(x): return x @ x"
CALL = "lowbudget.minimize(Bowl(0.25), [(0, 1)], optimizer='random', journal='j', {}).nfev"


@pytest.fixture(autouse=True)
def _no_settings_of_the_developer(tmp_path_factory, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))
    monkeypatch.delenv("MPLBACKEND", raising=False)


def outputs_of(name, folder):
    """What each cell of code shows. Nothing but a progress bar may go to the standard error."""
    notebook = nbformat.read(ROOT / "examples" / name, as_version=4)
    nbclient.execute(notebook, cwd=folder, startup_timeout=300)
    cells = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    errors = "".join(each.text for cell in cells for each in cell if each.get("name") == "stderr")
    assert [line for line in errors.splitlines() if line.strip() and "%|" not in line] == []
    return [{key: value for each in cell for key, value in each.get("data", each).items()} for cell in cells]


def test_the_notebook_on_a_costly_function_shows_its_result_and_its_campaign(tmp_path):
    _, result, _, campaign = outputs_of("optimize.ipynb", tmp_path)
    found = lowbudget.Campaign.open(tmp_path / "beam.jsonl").result()
    assert found.nfev == 20 and found.outputs["sag"] <= 10 and (tmp_path / "beam" / "index.html").exists()
    assert f"<td>{found.fun}</td>" in result["text/html"] and "<img" in result["text/html"]
    assert "Waiting for a value" in campaign["text/html"]


def test_the_notebook_on_a_comparison_ranks_the_users_optimizer_among_shipped_ones(tmp_path):
    *_, ranking, figure = outputs_of("compare.ipynb", tmp_path)
    assert lowbudget.load(tmp_path / "outputs")["optimizer"].tolist() == ["climber"] * 15
    assert all(
        f"<td>{name}</td>" in ranking["text/html"] for name in ("climber", "bobyqa", "turbo", "random")
    )
    assert figure["image/png"]


class Kernel:
    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(startup_timeout=300, cwd=folder)

    def run(self, *cells):
        """All that the last cell shows."""
        return [self.shown_by(self.client.execute(cell)) for cell in cells][-1]

    def shown_by(self, request):
        shown = ""
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            content = message["content"] if message["parent_header"].get("msg_id") == request else {}
            if content.get("execution_state") == "idle":
                return shown
            shown += content.get("text", "") + content.get("data", {}).get("text/plain", "")
            shown += "{ename}: {evalue}".format(**content) if "ename" in content else ""

    def end(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


@pytest.fixture
def new_kernel(tmp_path):
    """Each call kills the kernel before, and starts another."""
    kernels = []

    def start():
        while kernels:
            kernels.pop().end()
        kernels.append(Kernel(tmp_path))
        return kernels[0]

    yield start
    for kernel in kernels:
        kernel.end()


def test_a_cell_goes_on_after_an_interrupt_and_after_a_restart(new_kernel, tmp_path):
    kernel, calls = new_kernel(), tmp_path / "calls"
    kernel.run(CLASS, FUNCTION)

    def blocked_in(keys, count):
        request = kernel.client.execute(CALL.format(keys))
        until(lambda: len(lines(calls)) >= count)
        return request

    request = blocked_in("budget=8", 5)
    kernel.manager.interrupt_kernel()
    assert "Interrupted: after 4 evaluations" in kernel.shown_by(request)

    request = blocked_in("budget=8, parallel=2", 8)  # after a check of the best point
    kernel.manager.interrupt_kernel()
    assert "Interrupted: after 4 evaluations" in kernel.shown_by(request)

    request = blocked_in("budget=8", 10)
    time.sleep(2)  # before which there is no bar
    (tmp_path / "go").touch()
    assert re.search(r"100%.* 8/8 .*best .*\n8$", kernel.shown_by(request))

    paid, kernel = lines(calls), new_kernel()
    assert kernel.run(FUNCTION, "1", CLASS, CALL.format("budget=10, parallel=2")).endswith("10")
    check, *new = lines(calls)[len(paid) :]
    assert check in paid and len(new) == 2 and not set(new) & set(paid)
    result = lowbudget.Campaign.open(tmp_path / "j").result()
    assert result.ys.tolist() == pytest.approx(((result.xs[:, 0] - 0.25) ** 2).tolist())

    shown = kernel.run(FUNCTION + " + 1", CALL.format("budget=12"))
    assert shown.startswith("UsageError: The function has changed") and "What differs: depth." in shown
