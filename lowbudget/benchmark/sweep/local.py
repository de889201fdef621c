"""Runs on this machine's cores."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from lowbudget.benchmark.settings import RunSettings
from lowbudget.benchmark.sweep.listener import Listener
from lowbudget.benchmark.sweep.mirror import bytes_for
from lowbudget.benchmark.sweep.supervisor import Flight, Worker
from lowbudget.components.spec import RunSpec
from lowbudget.core.record import StoredRun
from lowbudget.store.activity import Heartbeat
from lowbudget.store.runs import Store, Writer
from lowbudget.system.processes import with_news

_TICK_SECONDS = 0.1


def run_locally(
    specs: Sequence[RunSpec],
    store: Store,
    workers: int,
    settings: RunSettings,
    listener: Listener,
    stop: Sequence[int],
    prefix: str = "",
) -> None:
    """Carry out the runs in order, and store each as it ends. Returns once `stop` has a signal."""
    with ExitStack() as stack:
        writer, heartbeat = Writer(store, prefix), Heartbeat(store)
        stack.callback(heartbeat.stop)
        stack.callback(writer.close)
        pool = _Pool(specs, workers, settings, listener, heartbeat)
        stack.callback(pool.kill)
        while pool.has_work() and not stop:
            for result in pool.step(stop):
                # A worker that died together with the whole job did not fail.
                if result.record.status == "done" or not stop:
                    listener.finished(result.record, writer.write(result))
            writer.sync_if_due()


class _Pool:
    """Keeps up to `size` workers busy, and replaces those that die."""

    def __init__(
        self,
        specs: Sequence[RunSpec],
        size: int,
        settings: RunSettings,
        listener: Listener,
        heartbeat: Heartbeat,
    ) -> None:
        self._queue = deque(map(Flight, specs))
        self._size, self._settings, self._listener, self._heartbeat = size, settings, listener, heartbeat
        self._mirror_bytes = max(map(bytes_for, specs), default=0)
        self._workers: list[Worker] = []
        self._elsewhere: list[Flight] = []
        self._announced: set[str] = set()
        self._next_tick = 0.0

    def has_work(self) -> bool:
        return bool(self._queue or self._elsewhere or self._flights())

    def step(self, stop: Sequence[int]) -> list[StoredRun]:
        """Wait a moment at most, and return the runs that have ended."""
        busy = {worker.connection: worker for worker in self._workers if worker.flight}
        ended = [self._follow(busy[each], busy[each].receive) for each in with_news(list(busy), self._wait())]
        if time.monotonic() >= self._next_tick:
            ended += self._tick()
        if not stop:
            self._dispatch()
        return [result for result in ended if result]

    def _wait(self) -> float:
        return max(0.0, self._next_tick - time.monotonic())

    def _flights(self) -> list[Flight]:
        return [worker.flight for worker in self._workers if worker.flight]

    def _tick(self) -> list[StoredRun | None]:
        self._next_tick = time.monotonic() + _TICK_SECONDS
        self._listener.progressed()
        if self._heartbeat.is_due():
            self._beat()
            self._queue.extend(self._elsewhere)
            self._elsewhere.clear()
        return [self._follow(worker, worker.inspect) for worker in list(self._workers) if worker.flight]

    def _beat(self, *claimed: RunSpec) -> None:
        specs = [*claimed, *(flight.spec for flight in self._flights())]
        self._heartbeat.beat([name for spec in specs for name in _claims(spec)])

    def _follow(self, worker: Worker, look: Callable[[], StoredRun | Flight | None]) -> StoredRun | None:
        if (ended := look()) and not worker.alive:
            self._workers.remove(worker)
        if isinstance(ended, Flight):
            self._queue.appendleft(ended)
            return None
        return ended

    def _dispatch(self) -> None:
        while self._queue and len(self._flights()) < self._size:
            flight = self._queue.popleft()
            if flight.spec.journal and not self._claim(flight.spec):
                self._put_off(flight)
                continue
            worker = next((worker for worker in self._workers if not worker.flight), None)
            if worker is None:
                worker = Worker(self._mirror_bytes, self._settings, self._listener)
                self._workers.append(worker)
            if not flight.crash:
                self._listener.started(flight.spec)
            worker.send(flight)

    def _claim(self, spec: RunSpec) -> bool:
        """Announce the run, and only then look: of two sweeps that do so at once, both step back."""
        self._beat(spec)
        if is_taken := not self._heartbeat.others().isdisjoint(_claims(spec)):
            self._beat()
        return not is_taken

    def _put_off(self, flight: Flight) -> None:
        """Once the other sweep has ended this run, its journal answers ours for free."""
        flight.crash = None
        self._elsewhere.append(flight)
        if flight.spec.run_id not in self._announced:
            self._announced.add(flight.spec.run_id)
            self._listener.say(f"Waiting for another command, which is running {flight.spec}.")

    def kill(self) -> None:
        for worker in self._workers:
            worker.kill()


def _claims(spec: RunSpec) -> list[str]:
    return [spec.run_id, spec.journal.name] if spec.journal else [spec.run_id]
