"""A campaign's own cost against Optuna's, and how well it keeps evaluations in flight.

The journal's and the parallel figures are wall times, so run this on an idle machine.
"""

import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

import lowbudget
from benchmarks.measuring import verdict

_VARIABLES = {f"x{index}": (-5, 5) for index in range(10)}
_TIMED = 100
_IN_FLIGHT, _EVALUATIONS = 8, 240


def _ours(journal: Path | None) -> Callable[[], None]:
    campaign = lowbudget.Campaign(variables=_VARIABLES, budget=20_000, optimizer="random", journal=journal)

    def step() -> None:
        trial = campaign.ask()
        campaign.tell(trial.id, sum(trial.params.values()))

    return step


def _optunas(journal: Path | None) -> Callable[[], None]:
    storage = journal and JournalStorage(JournalFileBackend(str(journal)))
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0), storage=storage)
    space = {name: optuna.distributions.FloatDistribution(*ends) for name, ends in _VARIABLES.items()}

    def step() -> None:
        trial = study.ask(space)
        study.tell(trial, sum(trial.params.values()))

    return step


def _seconds_a_step(step: Callable[[], None], history: int) -> float:
    """Of the last steps up to a history of that size."""
    for _ in range(history - _TIMED):
        step()
    began = time.perf_counter()
    for _ in range(_TIMED):
        step()
    return (time.perf_counter() - began) / _TIMED


def ask_and_tell(folder: Path) -> list[bool]:
    met = []
    for history in (100, 10_000):
        for kind, target in (("in memory", 1 / 5), ("with a journal", 1 / 2)):
            journals = [folder / f"{name}{history}" if target == 1 / 2 else None for name in "ab"]
            ours = _seconds_a_step(_ours(journals[0]), history)
            theirs = _seconds_a_step(_optunas(journals[1]), history)
            figure = f"{ours * 1e6:.0f} µs against {theirs * 1e6:.0f} µs, or {ours / theirs:.3f}"
            subject = f"Ask and tell {kind}, at {history:,} evaluations"
            met.append(verdict(subject, figure, f"{target:g}", ours / theirs <= target))
    return met


def _uneven(x: object) -> dict[str, float]:
    """Sleeps from 0.2 to 1.8 seconds."""
    time.sleep(seconds := 0.2 + 1.6 * zlib.crc32(repr(x).encode()) / 2**32)
    return {"seconds": seconds}


def in_flight() -> bool:
    began = time.perf_counter()
    result = lowbudget.minimize(_uneven, [(0, 1)] * 4, budget=_EVALUATIONS, parallel=_IN_FLIGHT)
    gain = result.ys.sum() / (time.perf_counter() - began)
    subject = f"{_EVALUATIONS} evaluations of uneven length, {_IN_FLIGHT} in flight"
    return verdict(subject, f"{gain:.2f} times as fast as their sum", "7 times", gain >= 7)


def main() -> int:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        return 0 if all([*ask_and_tell(Path(folder)), in_flight()]) else 1


if __name__ == "__main__":
    sys.exit(main())
