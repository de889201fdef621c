"""A campaign whose optimizer thinks on this machine, and whose evaluations are jobs."""

from collections.abc import Sequence

from lowbudget.benchmark.cluster import slurm
from lowbudget.benchmark.cluster.job import Mailboxes
from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.benchmark.sweep.local import run_locally
from lowbudget.components.spec import RunSpec
from lowbudget.store.runs import Store


def run_with_jobs(
    spec: RunSpec, store: Store, settings: RunSettings, listener: Listener, stop: Sequence[int]
) -> None:
    """Returns when the run is stored, or `stop` has a signal."""
    is_on_slurm = settings.launcher is not None and settings.launcher.cluster == "slurm"
    listener.say("Each evaluation is a job. This command submits them, so keep it running.")
    run_locally([spec], store, 1, settings, listener, stop)
    if is_on_slurm and (jobs := Mailboxes(spec, store).unanswered()):
        listener.say(
            "The jobs in the queue go on, and repeating the command collects them. To cancel them: "
            + slurm.cancel_command(jobs)
        )
