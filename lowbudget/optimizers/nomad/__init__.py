"""NOMAD's mesh adaptive direct search, in a process of its own.

NOMAD keeps its state in globals, crashes when a process runs it twice, and swallows what its callback
raises. So `solver.py` runs it, and trades points for values with us through a pipe.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lowbudget.components.contracts import Abilities, Optimizer
from lowbudget.components.library import Library
from lowbudget.core.objective import Objective
from lowbudget.core.seeds import library_seed
from lowbudget.optimizers.bridge import MARGIN
from lowbudget.optimizers.parameters import Parameters
from lowbudget.optimizers.starts import start
from lowbudget.system import host

_SOLVER = Path(__file__).with_name("solver.py")
_SEEDS = 100_000
"""NOMAD takes a seed by drawing as many numbers, so a large one costs seconds."""


@dataclass(frozen=True)
class Nomad(Optimizer):
    """Polls on a mesh, and searches with quadratic models. A progressive barrier handles constraints.

    NOMAD 4 has no choices, so a choice is the whole number of its position.
    """

    abilities = Abilities(types=True, constraints=True)
    self_contained = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("PyNomadBBO", (), "nomad"),)

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        parameters, pipe = Parameters(objective, ("whole", "choice")), subprocess.PIPE
        settings = json.dumps(_settings(objective, parameters, rng))
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                [sys.executable, "-P", _SOLVER],
                stdin=pipe,
                stdout=pipe,
                stderr=errors,
                text=True,
                **host.OWN_GROUP,
            ) as solver,
        ):
            try:
                print(settings, file=solver.stdin, flush=True)
                for line in solver.stdout or ():
                    loss, excess = objective.constrained(parameters.point(json.loads(line)))
                    if not objective.remaining:
                        return
                    print(loss, *(excess + MARGIN).tolist(), file=solver.stdin, flush=True)
                if solver.wait():
                    errors.seek(0)
                    said = errors.read().decode(errors="replace").strip()[-500:]
                    raise RuntimeError(f"NOMAD ended with status {solver.returncode}. {said}")
            finally:
                solver.kill()


def _settings(objective: Objective, parameters: Parameters, rng: np.random.Generator) -> list[str]:
    return [
        f"DIMENSION {len(parameters)}",
        f"X0 {_vector(parameters.values(start(objective, rng)))}",
        f"LOWER_BOUND {_vector(each.low for each in parameters)}",
        f"UPPER_BOUND {_vector(each.high for each in parameters)}",
        f"BB_INPUT_TYPE ( {' '.join('R' if each.kind == 'real' else 'I' for each in parameters)} )",
        "BB_OUTPUT_TYPE OBJ" + " PB" * len(objective.history.goal.constraints),
        f"SEED {library_seed(rng) % _SEEDS + 1}",
        "DISPLAY_DEGREE 0",
    ]


def _vector(numbers: Iterable[float]) -> str:
    return f"( {' '.join(str(number) if math.isfinite(number) else '-' for number in numbers)} )"
