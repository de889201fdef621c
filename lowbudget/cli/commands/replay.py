"""Play the best policy of a stored Gym run, and save a GIF where the environment draws.

  lowbudget replay
  lowbudget replay problem=gym/cartpole-v1 optimizer=cma out=pole.gif
  lowbudget replay run=3f9c2a71d04be856 episode=5

Keys
  run                  a run_id (default: the run with the lowest test_loss)
  problem, optimizer   choose among the runs with these names only
  episode              a test episode; 1 to 23 are those of test_loss
                       (default: the search's own if paired, else 1)
  out                  the GIF (default STORE/replays/RUN.gif)
  store                the folder of results (default outputs)
"""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from lowbudget.cli import keys, terminal
from lowbudget.components.spec import describe_record
from lowbudget.core.errors import LowBudgetError, UsageError, describe
from lowbudget.core.record import Record
from lowbudget.core.wording import counted
from lowbudget.store.files import write_whole
from lowbudget.store.index import Index
from lowbudget.store.runs import Store
from lowbudget.store.sweeps import current, read_sweeps


@dataclass(frozen=True)
class ReplayKeys:
    run: str | None = None
    problem: str | None = None
    optimizer: str | None = None
    episode: int | None = None
    out: str | None = None
    store: str = "outputs"


def run(arguments: list[str]) -> int:
    given = keys.parse(ReplayKeys, arguments)
    if given.out is not None and Path(given.out).suffix.lower() != ".gif":
        raise UsageError(f"out must name a .gif file, not '{given.out}'.")
    if given.run and (given.problem or given.optimizer):
        raise UsageError("run names one run already. Leave out problem and optimizer.")
    store = Store.existing(given.store)
    run_id = given.run or _best(store, given).run_id
    result = Index.of(store).contents([run_id]).result(run_id)
    record = result.record

    from lowbudget.benchmark.policies import policy_of
    from lowbudget.problems.gym import film

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: terminal.warn(str(message))
        policy = policy_of(result, given.episode)
    if given.out and not film.renders(policy.environment):
        raise UsageError(f"{record.problem} draws no pictures. Leave out out= to see its loss alone.")
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):  # pygame then needs no screen or sound card
        os.environ.setdefault(driver, "dummy")
    try:
        played = film.record(policy.environment, policy, policy.env_seed)
    except Exception as error:  # a user's environment can raise anything
        raise LowBudgetError(f"{record.problem} failed during the replay: {describe(error)}") from error
    _show(record, given.episode, played.steps, played.loss)
    if played.gif is None:
        terminal.say(f"{record.problem} draws no pictures, so there is no GIF.")
        return 0
    name = f"{record.run_id}-{given.episode}.gif" if given.episode else f"{record.run_id}.gif"
    path = Path(given.out).expanduser() if given.out else store.root / "replays" / name
    write_whole(path, played.gif)
    terminal.say(f"Saved {path}")
    return 0


def _best(store: Store, given: ReplayKeys) -> Record:
    """The run with the lowest `test_loss`, which unlike `loss` means the same under both protocols."""
    runs = current(store.read().records.values(), read_sweeps(store)[0])
    runs = [run for run in runs if run.test_loss is not None and run.x is not None]
    if not runs:
        raise UsageError(f"{store.root} has no finished Gym run. Make one: lowbudget problem=gym/cartpole-v1")
    for key, name in (("problem", given.problem), ("optimizer", given.optimizer)):
        if name is not None:
            names = sorted({getattr(run, key) for run in runs})
            if name not in names:
                raise UsageError(f"No stored Gym run has {key}={name}. Choose from: {', '.join(names)}.")
            runs = [run for run in runs if getattr(run, key) == name]
    if len(problems := sorted({run.problem for run in runs})) > 1:
        raise UsageError(f"The store has several Gym problems. Add problem= one of: {', '.join(problems)}.")
    return min(runs, key=lambda run: (run.test_loss, run.run_id))


def _show(record: Record, episode: int | None, steps: int, loss: float) -> None:
    is_own = episode is None and record.protocol == "paired"
    terminal.say(f"Run {record.run_id}: {describe_record(record)}, {record.variant}", "bold")
    if record.loss is not None and record.test_loss is not None:
        terminal.say(f"Stored: loss {record.loss:.6g}, test_loss {record.test_loss:.6g}")
    which = "The search's episode" if is_own else f"Test episode {episode or 1}"
    terminal.say(f"{which}: loss {loss:.6g} in {counted(steps, 'step')}")
    if is_own and loss != record.best:
        terminal.warn(f"The search saw a loss of {record.best!r} on this episode, and the replay {loss!r}.")
