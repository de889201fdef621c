"""`python -m tests.optimizers.regenerate [NAME ...]` records their points, and makes the docs' table."""

import sys

from tests.optimizers import recording, table

if __name__ == "__main__":
    for name in sys.argv[1:]:
        recording.record(name)
    table.PAGE.write_text(table.current_page(), encoding="utf-8")
