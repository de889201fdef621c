"""The points that each optimizer makes on one function, recorded so that a change of them is noticed."""

import json
import platform
import sys
from pathlib import Path

import numpy as np
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_limits

from lowbudget.benchmark.contract.probe import watch
from lowbudget.components.library import installed_version
from lowbudget.components.spec import shipped_optimizer
from lowbudget.core.space import Space
from tests.optimizers.shipped import OPTIONS, budget_for, component

FOLDER = Path(__file__).parent / "recorded"
COMMAND = "python -m tests.optimizers.regenerate"
CASES = ("box", "unbounded")

TOLERANCE = 1e-4
# A point is steady if errors of this size in the values do not move it, in any of so many draws.
ROUNDING, DRAWS = 1e-7, 6


def valley(x):
    u, v = x[0] - 1.3, x[1] + 2.1
    return float(np.log1p(u * u + 3 * (v - 0.4 * u) ** 2) + 0.05 * u * u + 0.02 * v * v)


def points(name, case, function=valley):
    space = Space.box(2, 5.0) if case == "box" else Space.unbounded(2)
    with threadpool_limits(1):
        return watch(component(name), lambda x, _: function(x), space, budget_for(name), seed=0).points


def identity(name):
    """All that may change the points."""
    choice = shipped_optimizer(name, **OPTIONS.get(name, {}))
    used = ["numpy", "scipy", *(library.name for library in choice.component.libraries)]
    instructions = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    # Python's version counts too: from 3.12, its `sum` rounds differently.
    machine = [platform.system(), *platform.libc_ver(), get_host_cpu_name()]
    return {
        "revision": choice.component.revision,
        "options": {key: value for key, value in choice.config.items() if key not in ("about", "_target_")},
        "libraries": {library: installed_version(library) for library in used},
        "processor": " ".join([*machine, *instructions, f"Python 3.{sys.version_info.minor}"]),
    }


def read(name):
    path = FOLDER / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else None


def agreeing(made, other, tolerance=TOLERANCE):
    """How many points agree before the first that does not."""
    size = min(len(made), len(other))
    close = np.isclose(made[:size], other[:size], tolerance, tolerance).all(axis=1)
    return int(np.cumprod(close).sum())


def is_unchanged(made, recorded, processor):
    """Another processor's rounding tips close choices, so it need only make one case's steady points."""
    if processor == recorded["processor"]:
        return all(agreeing(made[case], recorded[case]) == len(recorded[case]) for case in CASES)
    return any(agreeing(made[case], recorded[case]) >= recorded["steady"][case] for case in CASES)


def record(name):
    """Write the points, unless that would hide a change of them under an old version."""
    old, new = read(name), identity(name)
    made = {case: points(name, case) for case in CASES}
    same_version = old and all(old[key] == new[key] for key in ("revision", "options", "libraries"))
    if same_version and not is_unchanged(made, old, new["processor"]):
        raise SystemExit(f"The points of {name} have changed. Raise its revision first.")
    new["steady"] = {case: _steady(name, case, made[case]) for case in CASES}
    new |= {case: [[float(f"{x:.7g}") for x in point] for point in made[case]] for case in CASES}
    lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in new.items()]
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _steady(name, case, made):
    rng = np.random.default_rng(0)
    shaken = (points(name, case, lambda x: valley(x) * rng.normal(1, ROUNDING)) for _ in range(DRAWS))
    return min(agreeing(made, other, TOLERANCE / 10) for other in shaken)
