"""The one entry point: `python -m lowbudget` and the `lowbudget` script."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from lowbudget.cli.commands import COMMANDS
from lowbudget.cli.flags import asks_for_info, bare_words
from lowbudget.core.errors import LowBudgetError, UsageError, unknown

HELP = """\
Compare black-box optimizers at a few hundred evaluations.

  lowbudget optimizer=turbo problem=bbob/f15 -m 'seed=range(15)'
  lowbudget -m optimizer=cobyla,turbo 'problem=glob(bbob/*)' problem.dim=2,5
  lowbudget -m optimizer=pso,cma problem=gym/cartpole-v1 budget=25,100
  lowbudget problem=command problem.command=./simulate 'problem.bounds=[[0,1]]'
  lowbudget -m experiment=demo hydra/launcher=submitit_slurm

Keys (a,b and range(n) sweep one; only what the store lacks is run)
  optimizer, problem   a name from `lowbudget list`; options: optimizer.KEY=
  budget               evaluations: 200, or for each dimension: 10d (default)
  seed                 a whole number (default 0), or paper for 0 to 14
  experiment           a whole study; the other keys still override it
  store                the folder of results (default outputs)
  workers, timeout     processes on this machine; seconds for one run
  force, dry_run       true: run again what is stored; true: only plan
  wandb                off, or wandb.project=NAME to go online

Commands (each has its own --help)
  {commands}

Flags: --cfg job (the config), --config-dir DIR (add yours), --info, --version"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 when all is done, 1 after a failure, 2 for a wrong call."""
    # A user's modules are found in the working folder, however we were started.
    sys.path.append(os.getcwd())  # noqa: PTH109
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except LowBudgetError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("Interrupted. Repeat the command to go on.", file=sys.stderr)
        return 128 + signal.SIGINT
    except BrokenPipeError:  # as in `lowbudget list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return status


def _dispatch(arguments: list[str]) -> int:
    name = _command_in(arguments)
    if "--version" in arguments:
        from lowbudget.core.library import installed_version

        print(f"lowbudget {installed_version('lowbudget')}")
        return 0
    wants_help = not {"--help", "-h"}.isdisjoint(arguments)
    if name is None and wants_help:
        print(HELP.format(commands="  ".join(COMMANDS)))
        return 0
    if name is None:
        return import_module(f"lowbudget.cli.{'info' if asks_for_info(arguments) else 'sweep'}").run(
            arguments
        )
    module = import_module(f"lowbudget.cli.commands.{COMMANDS[name]}")
    if wants_help:
        print(str(module.__doc__).strip())
        return 0
    if asks_for_info(arguments) or any(word.partition("=")[0] in ("-c", "--cfg") for word in arguments):
        raise UsageError(f"--cfg and --info show the config of a sweep. Leave out the command {name}.")
    arguments.remove(name)
    return module.run(arguments)


def _command_in(arguments: list[str]) -> str | None:
    for before, word in bare_words(arguments):
        if word in COMMANDS:
            return word
        if not before:
            raise unknown("command", word, COMMANDS)
    return None
