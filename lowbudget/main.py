"""The one entry point: `python -m lowbudget` and the `lowbudget` script."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from lowbudget.cli import flags
from lowbudget.cli.commands import COMMANDS
from lowbudget.core.errors import LowBudgetError, UsageError, unknown

HELP = """\
Optimize a costly function, or compare optimizers, in a few hundred evaluations.

  lowbudget optimizer=turbo problem=bbob/f15 -m 'seed=range(15)'
  lowbudget -m optimizer=cobyla,turbo 'problem=glob(bbob/*)' problem.dim=2,5
  lowbudget problem=function problem.target=model.py:f 'problem.bounds=[[0,1]]'
  lowbudget problem=command problem.command=./simulate 'problem.bounds=[[0,1]]'

Keys (a,b or range(n) makes a run for each value; stored runs are not repeated)
  optimizer, problem   a name from `lowbudget list`; options: optimizer.KEY=
  budget               evaluations: 200, or for each variable: 10d (default)
  seed                 a whole number (default 0), or paper for 0 to 14
  experiment, store    a whole study; the folder of results (default outputs)
  parallel, workers    evaluations at a time in one run; runs at a time
  force, reuse         true: start anew; true: go on after editing the function
  dry_run, timeout     true: only say what would be run; time for one run, as 2h
  wandb                off, or wandb.project=NAME to send to Weights & Biases

Commands (each has its own --help)
  list, advise           show all names; say which optimizer suits a problem
  ask, tell              get points to evaluate by hand; enter their results
  status, report, sync   show progress; make a page and figures; send to W&B
  export, import         write CSV, Parquet or COCO data; read COCO data
  check, replay          test your own optimizer; play a Gym run's best policy
Flags: --cfg job (the config), --config-dir DIR (add yours), --info, --version"""
_OBJECTS_PER_COLLECTION = 200_000
_SIGPIPE = 13


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 when all is done, 1 after a failure, 2 for a wrong call."""
    # A user's modules are found in the working folder, however we were started.
    sys.path.append(os.getcwd())  # noqa: PTH109
    if arguments is None:  # The process is ours. Looking for garbage was a sixth of a short command.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):  # Windows would write a log in a code page with few letters.
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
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
        return 128 + _SIGPIPE
    return status


def _dispatch(arguments: list[str]) -> int:
    name = _command_in(arguments)
    if flags.has_flag(arguments, flags.VERSION):
        from lowbudget.components.library import installed_version

        print(f"lowbudget {installed_version('lowbudget')}")
        return 0
    wants_help = flags.has_flag(arguments, flags.HELP)
    if name is None and wants_help:
        print(HELP)
        return 0
    if name is None:
        kind = "info" if flags.has_flag(arguments, flags.INFO) else "sweep"
        return import_module(f"lowbudget.cli.{kind}").run(arguments)
    module = import_module(f"lowbudget.cli.commands.{COMMANDS[name]}")
    if wants_help:
        print(str(module.__doc__).strip())
        return 0
    if flags.has_flag(arguments, flags.CFG + flags.INFO):
        raise UsageError(f"--cfg and --info show the config of a sweep. Leave out the command {name}.")
    arguments.remove(name)
    return module.run(arguments)


def _command_in(arguments: list[str]) -> str | None:
    for before, word in flags.bare_words(arguments):
        if word in COMMANDS:
            return word
        if not before:
            raise UsageError(
                f"{unknown('command', word, COMMANDS)} A run takes only key=value, as lowbudget --help shows."
            )
    return None
