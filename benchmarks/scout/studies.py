"""`ScoutSampler` and `ScoutPruner` against Optuna's default sampler, in each common style of study.

python -m benchmarks.scout.studies [--seeds N] [--first-seed N] [--only WORD]

Each seed draws a new function. Both sides run the same script with the same number of trials, but the rows
of `ScoutPruner` get the same number of epochs. Two objectives are scored by hypervolume.
"""

import argparse
import logging
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import optuna
from optuna import pruners
from optuna.trial import Trial, TrialState
from threadpoolctl import threadpool_limits

from benchmarks.measuring import verdict
from lowbudget.integrations.optuna import ScoutPruner, ScoutSampler

_TRIALS, _EPOCHS, _INSTANCES = 40, 27, 12
_WHOLE_TRAININGS = 15
_HYPERBAND = partial(pruners.HyperbandPruner, 1, _EPOCHS)


class Landscape:
    """A rippled bowl over whatever parameters a trial has, with a gain or a loss for each choice."""

    def __init__(self, seed: int) -> None:
        self._seed, self.rng = seed, np.random.default_rng(seed)

    def drawn(self, name: str) -> list[float]:
        return np.random.default_rng([self._seed, *name.encode()]).random(3).tolist()

    def term(self, name: str, share: float) -> float:
        best, weight, ripple = self.drawn(name)
        gap = share - (0.05 + 0.9 * best)
        return 10 ** (1.2 * weight - 0.6) * gap**2 + 0.03 * ripple * (1 - math.cos(20 * gap))

    def loss(self, shares: dict[str, float], key: str = "") -> float:
        """Each share's best value moves with the one before."""
        before = [0.5, *shares.values()]
        pairs = zip(shares.items(), before, strict=False)
        return sum(self.term(key + name, share + 0.3 * (last - 0.5)) for (name, share), last in pairs)


def _shares(trial: Trial) -> dict[str, float]:
    return {
        "rate": math.log10(trial.suggest_float("rate", 1e-5, 1, log=True)) / 5 + 1,
        "dropout": trial.suggest_float("dropout", 0, 1),
        "width": math.log2(trial.suggest_int("width", 4, 256, log=True) / 4) / 6,
        "decay": trial.suggest_float("decay", 0, 1),
    }


def plain(land: Landscape, trial: Trial) -> float:
    activation = trial.suggest_categorical("activation", ["relu", "tanh", "gelu"])
    return land.loss(_shares(trial)) + 0.3 * land.drawn(activation)[0]


def conditional(land: Landscape, trial: Trial) -> float:
    sizes = {"svm": 1, "forest": 3, "boosting": 2, "mean": 0}
    model = trial.suggest_categorical("model", list(sizes))
    names = [f"{model}{at}" for at in range(sizes[model])]
    if model == "svm" and trial.suggest_categorical("kernel", ["linear", "rbf"]) == "rbf":
        names.append("gamma")
    floor = 0.5 * land.drawn(model + str(len(names)))[0] + 0.3 * (not names)
    return floor + land.loss({name: trial.suggest_float(name, 0, 1) for name in names})


def layers(land: Landscape, trial: Trial) -> float:
    count = trial.suggest_int("layers", 1, 4)
    shares = {}
    for at in range(count):
        shares[f"units{at}"] = math.log2(trial.suggest_int(f"units{at}", 4, 256, log=True) / 4) / 6
        shares[f"dropout{at}"] = 2 * trial.suggest_float(f"dropout{at}", 0, 0.5)
    rate = math.log10(trial.suggest_float("rate", 1e-5, 1, log=True)) / 5 + 1
    return land.loss(shares) / count + land.term("rate", rate) + land.term("layers", (count - 1) / 3)


def ranges(land: Landscape, trial: Trial) -> float:
    """Each branch has its own range for one name."""
    highs = {"adam": -2, "sgd": 0}
    high = highs[solver := trial.suggest_categorical("solver", list(highs))]
    step = (high - math.log10(trial.suggest_float("step", 10.0 ** (high - 3), 10.0**high, log=True))) / 3
    return land.loss(_shares(trial)) + land.term(solver, step) + 0.3 * land.drawn(solver)[2]


def training(land: Landscape, trial: Trial) -> float:
    """Curves cross, since a low rate and much dropout learn slowly. Each epoch has some noise."""
    final, shares = plain(land, trial), _shares(trial)
    slowness = 1.5 + 3 * (1 - shares["rate"]) + 1.5 * shares["dropout"]
    noises = np.random.default_rng([trial.number, 7]).normal(0, 0.02, _EPOCHS)
    for epoch in range(_EPOCHS):
        left = math.exp(-(epoch + 1) / slowness)
        loss = final + (3 - final) * left + noises[epoch] * (1 - (epoch + 1) / _EPOCHS)
        trial.report(loss, epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return loss


def instances(land: Landscape, trial: Trial) -> float:
    """As `WilcoxonPruner` asks: in any order, and a pruned trial returns its mean so far."""
    loss, scores = plain(land, trial), []
    for at in land.rng.permutation(_INSTANCES).tolist():
        scores.append(loss + 0.2 * land.loss(_shares(trial), str(at)))
        trial.report(scores[-1], at)
        if trial.should_prune():
            break
    return float(np.mean(scores))


def two_objectives(land: Landscape, trial: Trial) -> tuple[float, float]:
    return plain(land, trial), land.loss(_shares(trial), "second")


def constrained(land: Landscape, trial: Trial) -> float:
    trial.set_constraint("size", land.loss(_shares(trial), "size") - 0.4)
    return plain(land, trial)


def threaded(land: Landscape, trial: Trial) -> float:
    loss = plain(land, trial)
    time.sleep(0.02 + 0.02 * land.rng.random())
    return loss


def raising(land: Landscape, trial: Trial) -> float:
    shares = _shares(trial)
    if shares["width"] + shares["rate"] > 0.9 + 0.4 * land.drawn("memory")[0]:
        raise MemoryError
    return plain(land, trial)


class Style(NamedTuple):
    function: Callable[[Landscape, Trial], float | tuple[float, float]]
    pruner: Callable[[], pruners.BasePruner] = pruners.NopPruner
    jobs: int = 1
    our_pruner: Callable[[], pruners.BasePruner] | None = None


STYLES = {
    "plain": Style(plain),
    "conditional": Style(conditional),
    "a loop over layers": Style(layers),
    "a range for each branch": Style(ranges),
    "constraints": Style(constrained),
    "n_jobs=4": Style(threaded, jobs=4),
    "an exception that is caught": Style(raising),
    "two objectives": Style(two_objectives),
    "NopPruner": Style(training),
    "MedianPruner": Style(training, pruners.MedianPruner),
    "PercentilePruner": Style(training, lambda: pruners.PercentilePruner(25)),
    "SuccessiveHalvingPruner": Style(training, pruners.SuccessiveHalvingPruner),
    "HyperbandPruner": Style(training, _HYPERBAND),
    "PatientPruner": Style(training, lambda: pruners.PatientPruner(pruners.MedianPruner(), 1, 0.01)),
    "ThresholdPruner": Style(training, lambda: pruners.ThresholdPruner(upper=1.5, n_warmup_steps=4)),
    "WilcoxonPruner": Style(instances, pruners.WilcoxonPruner),
    "ScoutPruner against MedianPruner": Style(training, pruners.MedianPruner, our_pruner=ScoutPruner),
    "ScoutPruner against HyperbandPruner": Style(training, _HYPERBAND, our_pruner=ScoutPruner),
}


def _results(style: Style, seed: int, is_ours: bool) -> list[list[float]]:
    """The values of the feasible trials that ran to their end."""
    land, trials = Landscape(seed), None if style.our_pruner else _TRIALS
    study = optuna.create_study(
        study_name=str(seed),
        directions=["minimize"] * (2 if style.function is two_objectives else 1),
        sampler=ScoutSampler(seed=seed, budget=trials) if is_ours else optuna.samplers.TPESampler(seed=seed),
        pruner=((is_ours and style.our_pruner) or style.pruner)(),
    )

    def stop_when_spent(study: optuna.Study, _: object) -> None:
        epochs = sum(len(each.intermediate_values) for each in study.get_trials(deepcopy=False))
        if not trials and epochs > (_WHOLE_TRAININGS - 1) * _EPOCHS:
            study.stop()

    study.optimize(
        lambda trial: style.function(land, trial),
        trials,
        n_jobs=style.jobs,
        catch=MemoryError,
        callbacks=[stop_when_spent],
    )
    return [
        each.values
        for each in study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        if max(each.constraints.values(), default=0) <= 0
        and (style.function is not instances or len(each.intermediate_values) == _INSTANCES)
    ]


def _front(rows: list[list[float]]) -> list[list[float]]:
    return [row for row in sorted(rows) if not any(a <= row[0] and b < row[1] for a, b in rows)]


def _area(front: list[list[float]], corner: list[float]) -> float:
    ends = [row[0] for row in front[1:]] + [corner[0]]
    return sum((end - row[0]) * (corner[1] - row[1]) for row, end in zip(front, ends, strict=True))


def win(style: Style, seed: int) -> float:
    sides = [_results(style, seed, is_ours) for is_ours in (True, False)]
    if style.function is two_objectives:
        both = np.vstack(fronts := list(map(_front, sides)))
        ours, theirs = (-_area(each, both.max(axis=0) + 0.1 * np.ptp(both, axis=0)) for each in fronts)
    else:
        ours, theirs = (min(rows, default=[math.inf])[0] for rows in sides)
    return 0.5 if math.isclose(ours, theirs, abs_tol=1e-12) else float(ours < theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--only", nargs="*", default=[""], help="the styles with one of these words")
    given = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    met = True
    logging.getLogger("lowbudget").setLevel(logging.ERROR)
    with threadpool_limits(1):
        for name, style in STYLES.items():
            if any(word in name for word in given.only):
                wins = [win(style, given.first_seed + at) for at in range(given.seeds)]
                rate, error = np.mean(wins), np.std(wins, ddof=1) / math.sqrt(len(wins))
                met &= verdict(name, f"{rate:.2f} ± {error:.2f}", "at least 0.5", bool(rate >= 0.5))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
