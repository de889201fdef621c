"""CatCMA with Margin, from cmaes: CMA-ES for real numbers, whole numbers and choices together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lowbudget.components.contracts import Abilities
from lowbudget.components.library import Library
from lowbudget.core.encoding import RADIUS
from lowbudget.core.objective import Objective, Outcome, Stop
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array
from lowbudget.optimizers.asktell import AskTell, Session
from lowbudget.optimizers.generations import Generations, fitted_to_rounds
from lowbudget.optimizers.parameters import Parameter, Parameters
from lowbudget.optimizers.starts import start


@dataclass(frozen=True)
class CatCma(AskTell):
    """A Gaussian for the numbers, and chances for the choices. A margin keeps both from freezing."""

    abilities = Abilities(types=True, batches=True)
    box_only = True

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("cmaes", ("cmaes",), "catcma"),)

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        return _Strategy(objective, rng)


class _Strategy(Generations):
    def __init__(self, objective: Objective, rng: np.random.Generator) -> None:
        from cmaes import CatCMAwM

        self._parameters = parameters = Parameters(objective)
        self._real = [at for at, each in enumerate(parameters) if each.kind == "real"]
        self._choices = [at for at, each in enumerate(parameters) if each.kind == "choice"]
        self._grids = {at: _grid(each) for at, each in enumerate(parameters) if each.kind in ("whole", "log")}
        super().__init__(fitted_to_rounds(len(parameters), objective.parallel))
        mean = [0.0] * len(self._real) + [(grid[0] + grid[-1]) / 2 for grid in self._grids.values()]
        if objective.start_given or objective.restarts:
            values = parameters.values(start(objective, rng))
            mean = [values[at] for at in self._real]
            mean += [grid[int(values[at] - parameters[at].low)] for at, grid in self._grids.items()]
        # Its own spread from the centre. It would shrink that to nothing for a start on a bound.
        spread = [RADIUS / 6] * len(self._real) + [(grid[-1] - grid[0]) / 10 for grid in self._grids.values()]
        self._strategy = CatCMAwM(
            x_space=[[-RADIUS, RADIUS]] * len(self._real) or None,
            z_space=[grid.tolist() for grid in self._grids.values()] or None,
            c_space=[len(parameters[at].values) for at in self._choices] or None,
            population_size=self._size,
            mean=np.array(mean, float),
            cov=np.diag(np.square(spread)),
            seed=library_seed(rng),
        )

    def draw(self) -> tuple[Any, Array]:
        solution: Any = self._strategy.ask()
        values = np.empty(len(self._parameters))
        if self._real:
            values[self._real] = solution.x
        if self._choices:
            values[self._choices] = solution.c.argmax(axis=1)
        for place, (at, grid) in enumerate(self._grids.items()):
            values[at] = self._parameters[at].low + grid.searchsorted(solution.z[place])
        return solution, self._parameters.point(values)

    def learn(self, generation: list[tuple[Any, Outcome]]) -> None:
        self._strategy.tell([(solution, outcome.loss) for solution, outcome in generation])
        if self._strategy.should_stop():
            raise Stop


def _grid(parameter: Parameter) -> Array:
    values = np.array(parameter.values, float)
    return np.log(values) if parameter.kind == "log" else values
