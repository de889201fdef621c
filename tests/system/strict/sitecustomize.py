"""With this folder on PYTHONPATH, every Python lacks what Windows or macOS lacks, and spawns its children."""

import multiprocessing
import os
import sys

sys.modules["fcntl"] = None
del os.fork, os.sched_getaffinity
multiprocessing.set_start_method("spawn")
