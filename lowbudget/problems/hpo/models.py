"""Models that scikit-learn trains in milliseconds."""

from collections.abc import Mapping
from dataclasses import dataclass

from lowbudget.components.library import Library
from lowbudget.core.seeds import Stream
from lowbudget.core.space import Array
from lowbudget.core.variables import Float, Variable
from lowbudget.problems.benchmark import Exact
from lowbudget.problems.hpo.data import split
from lowbudget.problems.hpo.tasks import TASKS
from lowbudget.problems.hpo.tuning import Tuning


@dataclass(frozen=True, kw_only=True)
class Learner(Tuning):
    """The value is a loss on rows that were held out.

    An instance draws those rows. It also multiplies each logarithmic real number by a factor of its own
    from 0.1 to 10, since ranges are written around the settings that are known to be good.
    """

    pins_libraries = True
    tasks = TASKS

    @property
    def variables(self) -> Mapping[str, Variable]:
        return TASKS[self.task].variables

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (TASKS[self.task].library,)

    def make(self, instance: int) -> Exact:
        task, settings = TASKS[self.task], self.settings(instance)
        rows = split(task.data, rng := self.draws(instance, Stream.INSTANCE, 1))
        scaled = [name for name, each in task.variables.items() if type(each) is Float and each.log]
        factors = {name: 10 ** rng.uniform(-1, 1) for name in scaled}

        def value(x: Array) -> float:
            chosen = settings(x)
            return task.loss(chosen | {name: chosen[name] * factors[name] for name in scaled}, rows)

        return Exact(value)
