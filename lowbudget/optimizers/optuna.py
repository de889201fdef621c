"""Optuna's tree-structured Parzen estimator, its Gaussian process and its NSGA-II."""

import warnings
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from lowbudget.components.contracts import KEEPS_IDS, Abilities
from lowbudget.components.library import Library
from lowbudget.core.errors import UsageError
from lowbudget.core.goal import Goal
from lowbudget.core.objective import Objective, Outcome, View
from lowbudget.core.region import Region
from lowbudget.core.seeds import library_seed
from lowbudget.core.space import Array, Space
from lowbudget.core.trial import Trial
from lowbudget.optimizers.asktell import AskTell, Session, reported_losses
from lowbudget.optimizers.equalities import Shares, are_shares, other_constraints
from lowbudget.optimizers.parameters import Parameter, Parameters
from lowbudget.optimizers.surroundings import Replaced, Silence


@dataclass(frozen=True)
class _Optuna(AskTell):
    n_init: Annotated[int, msgspec.Meta(ge=1)] = 10
    pruner: Literal["median", "halving", "hyperband"] | None = field(default=None, metadata={KEEPS_IDS: True})
    conditions: bool = field(default=True, metadata={KEEPS_IDS: True})
    shares: bool = field(default=True, metadata={KEEPS_IDS: True})

    box_only = True

    @property
    def abilities(self) -> Abilities:
        return Abilities(
            types=True,
            constraints=True,
            batches=True,
            earlier_data=True,
            conditions=self.conditions,
            equalities=self.shares,
            stopping=self.pruner is not None,
            objectives=self.pruner is None,  # Optuna prunes only with one.
        )

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (Library("optuna", ("optuna",), "optuna"),)

    def region(self, space: Space, goal: Goal) -> Region:
        is_reduced = not (self.shares and are_shares(space, goal))
        return Region.of(space, goal.on_variables, self.box_only, is_reduced)

    def surroundings(self, rng: np.random.Generator) -> Replaced:
        return Silence("optuna")


@dataclass(frozen=True)
class OptunaTpe(_Optuna):
    """Samples where good points are dense and bad ones are not. Pending points count as bad."""

    multivariate: bool = True
    group: bool = field(default=False, metadata={KEEPS_IDS: True})

    def __post_init__(self) -> None:
        if self.group and not self.multivariate:
            raise UsageError("optimizer.group=true needs optimizer.multivariate=true.")

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from optuna.samplers import TPESampler

        seed = library_seed(rng)
        together = self.multivariate and (self.group or not objective.history.goal.further_targets)
        sampler = TPESampler(seed=seed, n_startup_trials=self.n_init, multivariate=together, group=self.group)
        return _Study(self, sampler, objective, seed)


@dataclass(frozen=True)
class OptunaGp(_Optuna):
    """Log expected improvement on a Matérn 5/2 process, with one more process for each constraint."""

    revision = 2
    models_values = True

    @property
    def abilities(self) -> Abilities:
        return super().abilities._replace(noise=True)

    @property
    def libraries(self) -> tuple[Library, ...]:
        return (
            Library("optuna", ("optuna",), "optuna-gp"),
            Library("torch", ("torch",), "optuna-gp"),
            Library("greenlet", ("greenlet",), "optuna-gp"),
        )

    def prepare(self) -> None:
        _take_a_step_of_the_gp()

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from optuna.samplers import GPSampler

        seed = library_seed(rng)
        sampler = GPSampler(
            seed=seed,
            n_startup_trials=self.n_init,
            deterministic_objective=objective.deterministic,
        )
        return _Study(self, sampler, objective, seed)


@dataclass(frozen=True)
class Nsga2(_Optuna):
    """A genetic algorithm that keeps the best fronts. `n_init` is the size of each generation."""

    n_init: Annotated[int, msgspec.Meta(ge=2)] = 10

    @property
    def abilities(self) -> Abilities:
        """A trial that it did not ask for is in no generation."""
        return super().abilities._replace(earlier_data=False)

    def session(self, objective: Objective, rng: np.random.Generator) -> Session:
        from optuna.samplers import NSGAIISampler, nsgaii

        seed = library_seed(rng)
        sampler = NSGAIISampler(population_size=self.n_init, crossover=nsgaii.BLXAlphaCrossover(), seed=seed)
        return _Study(self, sampler, objective, seed)


class _Study(Session):
    """A failure is told as a bad value. Optuna ignores a failed trial, and would ask there again."""

    def __init__(self, options: _Optuna, sampler: Any, view: View, seed: int) -> None:
        import optuna

        self._options, self._view, self._parameters = options, view, Parameters(view)
        self._shares, self._is_told = Shares(view), other_constraints(view)
        self._last_steps: dict[int, int] = {}
        # Hyperband's brackets follow from the name, which would be a random one.
        self._study = optuna.create_study(
            sampler=sampler,
            pruner=_pruner(options.pruner, view.history.goal),
            study_name=str(seed),
            directions=["minimize"] * len(view.history.goal.targets),
        )

    def ask(self) -> tuple[Any, Array]:
        ticket, parameters, chosen = self._study.ask(), self._parameters, dict[str, Any]()
        for each in parameters.outer_first:
            if not self._options.conditions or parameters.is_on(each.name, chosen):
                chosen[each.name] = _suggested(ticket, each)
        return ticket, self._shares.blend(parameters.point_of(chosen))

    def add(self, point: Array) -> Any:
        self._study.enqueue_trial(self._parameters.named(self._shares.point(point)))
        return self.ask()[0]

    def should_stop(self, ticket: Any, trial: Trial, step: int) -> bool:
        return self._report(ticket, trial)

    def tell(self, ticket: Any, outcome: Outcome, trial: Trial) -> None:
        from optuna.trial import TrialState

        if self._options.pruner:
            self._report(ticket, trial)
            if trial.state == "stopped":
                self._study.tell(ticket, state=TrialState.PRUNED)
                return
        for index, excess in enumerate(outcome.excess[self._is_told].tolist()):
            ticket.set_constraint(f"g{index}", excess)
        has_several = self._view.history.goal.further_targets
        self._study.tell(ticket, self._view.losses(trial).tolist() if has_several else outcome.loss)

    def drop(self, ticket: Any) -> None:
        from optuna.trial import TrialState

        self._study.tell(ticket, state=TrialState.FAIL)

    def _report(self, ticket: Any, trial: Trial) -> bool:
        """The steps that are new to it. A pruner notes a rung only when it is asked, so each one asks."""
        goal, verdict = self._view.history.goal, False
        for step, loss in reported_losses(
            self._view.history, trial, self._last_steps.get(ticket.number, 0)
        ).items():
            self._last_steps[ticket.number] = step
            ticket.report(loss, step)
            verdict = goal.min_steps <= step < (goal.steps or 0) and bool(ticket.should_prune())
        return verdict


@cache
def _take_a_step_of_the_gp() -> None:
    """Optuna imports the parts of that sampler when it first needs them."""
    import optuna

    with Silence("optuna"), warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=0, n_startup_trials=2))
        study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=3)


def _pruner(name: str | None, goal: Goal) -> Any:
    from optuna import pruners

    if name == "halving":
        return pruners.SuccessiveHalvingPruner(goal.min_steps)
    if name == "hyperband":
        return pruners.HyperbandPruner(goal.min_steps, goal.steps or 1)
    return pruners.MedianPruner()


def _suggested(ticket: Any, parameter: Parameter) -> Any:
    name, kind, low, high = parameter
    if kind == "choice":
        return ticket.suggest_categorical(name, parameter.values)
    if kind == "real":
        return ticket.suggest_float(name, low, high)
    return ticket.suggest_int(name, int(low), int(high), log=kind == "log")
