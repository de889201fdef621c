"""Rebuild the files of `lowbudget.reference()` from a store.

python -m benchmarks.study STORE                   every piece that the store has whole
python -m benchmarks.study STORE gym_tiny --run    one piece, after making the runs that the store lacks
python -m benchmarks.study STORE 'scout_*' --run   the same for every piece that fits the pattern
"""

import argparse
import fnmatch
import sys

from benchmarks.study.pieces import PIECES, runs_of
from lowbudget.core.wording import counted
from lowbudget.main import main as lowbudget
from lowbudget.store.files import write_whole
from lowbudget.store.runs import Store
from lowbudget.store.shipped import FOLDER, as_piece


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("pieces", nargs="*", default=["*"], help="names from pieces.yaml (default: all)")
    parser.add_argument(
        "--run", action="store_true", help="first make the missing runs; keep the machine idle"
    )
    parser.add_argument("--workers", default="null", help="runs at a time (default: one for each core)")
    call = parser.parse_intermixed_args(arguments)
    if strange := [name for name in call.pieces if not fnmatch.filter(PIECES, name)]:
        parser.error(f"pieces.yaml has no piece '{strange[0]}'")
    whole = []
    for name in dict.fromkeys(name for pattern in call.pieces for name in fnmatch.filter(PIECES, pattern)):
        if call.run:
            lowbudget([*PIECES[name], f"store={call.store}", f"workers={call.workers}", "wandb=off"])
        whole.append(_write(name, Store.at(call.store)))
    return 0 if all(whole) else 1


def _write(name: str, store: Store) -> bool:
    """A failed run is a fault to fix, so its piece is not shipped. The same runs give the same bytes."""
    contents, ids = store.read(), [spec.run_id for spec in runs_of(PIECES[name])]
    if missing := sum(not contents.is_done(run_id) for run_id in ids):
        print(f"{name}: not written, since {missing:,} of its {counted(len(ids), 'run')} are not done")
        return False
    data = as_piece(contents.records[run_id] for run_id in ids)
    write_whole(FOLDER / f"{name}.parquet", data)
    print(f"{name}: {counted(len(ids), 'run')} in {len(data) / 1000:,.0f} kB")
    return True


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
