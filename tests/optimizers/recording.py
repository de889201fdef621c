"""The points that each optimizer makes on a few problems, recorded so that a change of them is noticed."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_info, threadpool_limits

from lowbudget.benchmark.contract.probe import watch
from lowbudget.components.library import installed_version
from lowbudget.components.spec import shipped_optimizer
from lowbudget.core.goal import Goal
from lowbudget.core.space import Space
from tests.optimizers.shipped import OPTIONS, budget_for, component

FOLDER = Path(__file__).parent / "recorded"
COMMAND = "python -m tests.optimizers.regenerate"
SMALL = ("box", "unbounded", "rough")
"""Two variables each. The last has noise and a constraint."""
CASES = (*SMALL, "wide")
WIDE = 70
"""The wide case has more variables than any size at which an optimizer is known to change its ways."""
WIDE_BUDGETS = {"bads": 135, "bobyqa": 145, "cobyqa": 145, "newuoa": 145, "scout": 175}
WIDE_BUDGETS |= {"hyperopt": 26, "smac": 2, "smac2": 2}
"""Where 80 evaluations would end within the opening, or take too long."""
OLDER_PROCESSORS = [
    {"OPENBLAS_CORETYPE": kernels, "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL"}
    for kernels in ("Haswell", "Nehalem")
]

TOLERANCE = 1e-4
# A point is steady if errors of this size in the values do not move it, in any of so many draws.
ROUNDING, DRAWS = 1e-7, 6


def valley(x):
    u, v = x[0] - 1.3, x[1] + 2.1
    return float(np.log1p(u * u + 3 * (v - 0.4 * u) ** 2) + 0.05 * u * u + 0.02 * v * v)


def points(name, case, shake=lambda: 1):
    """Of the wide case, two sums of each point, which keep the file small and change with any coordinate."""
    space, goal, budget = Space.box(2, 5.0), None, budget_for(name)
    noise = np.random.default_rng(0)

    def function(x, _):
        if case == "rough":
            return {"y": shake() * valley(x) + noise.normal(0, 0.1), "g": x[0] - x[1] - 2}
        return shake() * (valley(x) + float(np.linalg.norm(x[2:] - np.linspace(-3, 2, len(x) - 2))))

    if case == "unbounded":
        space = Space.unbounded(2)
    elif case == "rough":
        goal = Goal.from_user(space, "y", constraints=["g <= 0"], noisy=True)
        budget = budget_for(name, 45)
    elif case == "wide":
        space, budget = Space.box(WIDE, 5.0), WIDE_BUDGETS.get(name, budget_for(name, 80))
    with threadpool_limits(1):
        made = watch(component(name), function, space, budget, seed=0, goal=goal).points
    return made @ np.sqrt([np.ones(WIDE), np.arange(1, WIDE + 1)]).T if case == "wide" else made


def identity(name):
    """All that may change the points."""
    choice = shipped_optimizer(name, **OPTIONS.get(name, {}))
    used = ["numpy", "scipy", *(library.name for library in choice.component.libraries)]
    instructions = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    # Python's version counts too: from 3.12, its `sum` rounds differently.
    kernels = sorted({each["architecture"] for each in threadpool_info() if "architecture" in each})
    machine = [platform.system(), *platform.libc_ver(), get_host_cpu_name(), *kernels]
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
    """Another processor's rounding tips close choices, so it need only make the steady points.

    Of the small cases, one is enough.
    """
    if processor == recorded["processor"]:
        return all(agreeing(made[case], recorded[case]) == len(recorded[case]) for case in CASES)
    steady = {case: agreeing(made[case], recorded[case]) >= recorded["steady"][case] for case in CASES}
    return steady["wide"] and any(steady[case] for case in SMALL)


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
    others = [points(name, case, lambda: rng.normal(1, ROUNDING)) for _ in range(DRAWS)]
    if case == "wide":  # It must hold on every processor, so it is also tried with others' kernels.
        code = f"from {__name__} import points; print(points({name!r}, 'wide').tolist())"
        for older in OLDER_PROCESSORS:
            others.append(
                json.loads(subprocess.check_output([sys.executable, "-c", code], env=os.environ | older))
            )
    return min(agreeing(made, other, TOLERANCE / 10) for other in others)
