"""Rewrite the manual's shown output and the reference's tables: python -m tests.docs.refresh [PAGE ...]"""

import sys
import tempfile
from pathlib import Path

from tests.docs.pages import EXAMPLE, MANUAL, with_real_output, words
from tests.docs.tables import with_tables


def refresh(page):
    text = with_tables(page.read_text())
    if any(example["shown"] is not None for example in EXAMPLE.finditer(text)):
        with tempfile.TemporaryDirectory() as folder:
            text = with_real_output(text, Path(folder))
    page.write_text(text)
    print(f"{words(text):6,} words in {page.name}", flush=True)


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or MANUAL:
        refresh(page)
    print(f"{sum(words(page.read_text()) for page in MANUAL):6,} words in the manual")
