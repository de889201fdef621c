"""The manual's pages: their examples, what those print, and their length.

A `sh` or `python` block is an example. Those of a page run in order, in a folder that has `examples/`, and a
Python block whose first line is `# NAME.py` is saved there under that name. `console` and `py` mark blocks
that cannot run here. A `text` block directly after an example shows its standard output, and one line `...`
in it stands for the lines that are left out.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

EXAMPLE = re.compile(
    r"^```(?P<language>sh|python)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)


def with_real_output(text, folder):
    """Runs a page's examples in an empty folder, and returns the page with what they have printed."""
    shutil.copytree(ROOT / "examples", folder / "examples")

    def rewritten(example):
        printed = run(example["language"], example["code"], folder)
        if example["shown"] is None:
            return example[0]
        return f"{text[example.start() : example.start('shown')]}{excerpt(printed, example['shown'])}```\n"

    return EXAMPLE.sub(rewritten, text)


def run(language, code, folder, python=sys.executable):
    if name := re.match(r"# (\w+\.py)\n", code):
        (folder / name[1]).write_text(code)
        return ""
    environment = os.environ | {"PATH": f"{Path(python).parent}:{os.environ['PATH']}"}
    command = ["bash", "-ec", code] if language == "sh" else [python, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
    return done.stdout.replace(str(folder), "/home/me")


def excerpt(printed, shown):
    """As many of the first and the last lines as `shown` has before and after its `...`."""
    lines, old = [line.rstrip() for line in printed.strip("\n").splitlines()], shown.splitlines()
    if "..." in old and len(lines) >= len(old):
        head = old.index("...")
        lines[head : len(lines) - (len(old) - head - 1)] = ["..."]
    return "".join(f"{line}\n" for line in lines)


def without_figures(text):
    """Times, numbers and the points that are tried differ between machines. All other words must stay."""
    text = re.sub(r"=[a-z]+", "=#", text)
    text = re.sub(r"[-+]?\d[\d,]*\.?\d*(e[-+]?\d+)?( (µs|ms|s|min|workers?)\b)?", "#", text)
    return [re.sub(r"[\s─]+", "", line) for line in text.splitlines()]


def words(text):
    """Words as `wc -w` counts them, those of code and shown output included.

    It leaves out generated tables, and tokens with no letter or digit, such as the bars of a table. The
    Python reference counts with its own text, and not with the docstrings that the site puts into it.
    """
    written = re.sub(r"<!-- generated.*?<!-- end -->", "", text, flags=re.DOTALL)
    return sum(any(map(str.isalnum, token)) for token in written.split())
