"""Which runs were handed to which of SLURM's tasks, so that no run is submitted twice."""

from collections.abc import Container
from contextlib import suppress

import msgspec

from lowbudget.store.files import write_whole
from lowbudget.store.runs import Store


class Submitted(msgspec.Struct):
    task_id: str
    prefix: str
    """Starts the names of the task's `.runs` files."""
    log: str
    run_ids: list[str]
    cluster: str = ""
    """Where it went, if the user named a cluster."""

    @property
    def job_id(self) -> str:
        """The id of the task's whole array."""
        return self.task_id.partition("_")[0]


def save(store: Store, tasks: list[Submitted]) -> None:
    write_whole(store.root / "cluster" / f"{tasks[0].prefix}tasks.json", msgspec.json.encode(tasks))


def read(store: Store, but: Container[str] = ()) -> list[Submitted]:
    """The tasks of all arrays, but for those whose first task has one of the prefixes `but`."""
    tasks = []
    for path in (store.root / "cluster").glob("*tasks.json"):
        if path.name.removesuffix("tasks.json") not in but:
            # A damaged list costs only that its runs may be submitted again.
            with suppress(ValueError, msgspec.DecodeError):
                tasks += msgspec.json.decode(path.read_bytes(), type=list[Submitted])
    return tasks
