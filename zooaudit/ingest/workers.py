"""Runs batches of work in other processes. A worker that dies costs the one item that killed it."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, Generic, NamedTuple, TypeVar

from zooaudit.core.garbage import collect_seldom

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_WORKERS = 8
BATCH_BYTES = 8 * 2**20
BATCH_ITEMS = 500


class Died(NamedTuple, Generic[Item]):
    """Stands for the result of an item that took its worker down, also when it ran alone."""

    item: Item


class Workers:
    """A pool that starts on first use, with one process until there is work for more.

    With a `count` of 0, work runs in this process.
    """

    share_disk = True
    """Whether they can write to the run's spool."""

    def __init__(self, count: int | None = None, prepare: Callable[[], None] | None = None) -> None:
        self.count = min(os.cpu_count() or 1, MOST_WORKERS) if count is None else count
        self._prepare = prepare
        self._pool: Any = None
        self._size = 1

    def map(
        self, work: Callable[[Sequence[Item]], Result], batches: Iterable[Sequence[Item]], *, alone: bool = False
    ) -> Iterator[Result | Died[Item]]:
        """One result per batch, in no order. `alone` runs one batch at a time, for work that takes much memory."""
        if not self.count:
            yield from map(work, batches)
            return
        waiting = deque(batches)
        if len(waiting) > 1 and not alone and self._size < self.count:
            self.close()
            self._size = self.count
        running: dict[Future[Result], Sequence[Item]] = {}
        while waiting or running:
            try:
                while waiting and len(running) < (1 if alone else 2 * self.count):
                    running[self.submit(work, waiting[0])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield future.result()
                    del running[future]
            except BrokenExecutor:
                self.close()
                suspects, running = [item for batch in running.values() for item in batch], {}
                if alone and len(suspects) == 1:
                    yield Died(suspects[0])
                else:
                    yield from self.map(work, ([item] for item in suspects), alone=True)

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        if self._pool is None:
            # Unlike multiprocessing, loky does not run the caller's script again in each worker.
            from loky import ProcessPoolExecutor

            self._pool = ProcessPoolExecutor(self._size, initializer=_start, initargs=(os.getpid(), self._prepare))
        future: Future[Result] = self._pool.submit(work, *arguments)
        return future

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)


def batched(items: Iterable[Item], size: Callable[[Item], int]) -> list[list[Item]]:
    """Largest first, so that the cores finish together."""
    batches: list[list[Item]] = []
    room = 0
    for item in sorted(items, key=size, reverse=True):
        if room <= 0 or len(batches[-1]) >= BATCH_ITEMS:
            batches.append([])
            room = BATCH_BYTES
        batches[-1].append(item)
        room -= size(item)
    return batches


def _start(parent: int, prepare: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C, and stops us
    collect_seldom()
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    if prepare:
        prepare()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.3)
    os._exit(1)
