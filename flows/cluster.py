"""Probes and reads on a Dask cluster, through prefect-dask, in place of local processes.

Batches go as plain calls rather than Prefect tasks: a task reports to the Prefect API from its worker, and the server
that `zooaudit run` embeds cannot be reached from another machine.
"""

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from zooaudit.config.loading import without_secrets
from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.ingest import remote
from zooaudit.ingest.pools import Pools
from zooaudit.ingest.workers import Died, Item, Result, Workers

CONNECT_S = 20.0
NO_WORKERS_S = 300.0
"""How long a cluster may have no worker while there is work: time enough for one to be restarted or scaled up."""


@contextmanager
def on_cluster(pools: Pools, address: str | None) -> Iterator[None]:
    """Sends the pools' reading to that cluster until the block ends. With no address it does nothing."""
    if not address:
        yield
        return
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise UsageError("Reading on a Dask cluster needs the `dask` extra: `pip install 'zooaudit[dask]'`.") from None
    shown = without_secrets(address)
    pools.progress(f"Connecting to Dask at {shown}")
    with ExitStack() as stack:
        runner = stack.enter_context(DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_S}))
        try:
            cluster = Cluster(runner.client, shown)
        except (ValueError, TypeError):
            raise UsageError(f"`{shown}` is not the address of a Dask scheduler, such as tcp://host:8786.") from None
        except OSError:
            raise ZooauditError(
                f"The Dask scheduler at {shown} does not answer; start it, or remove `dask_scheduler` to read here."
            ) from None
        stack.callback(cluster.close)
        stack.callback(setattr, pools, "readers", pools.readers)
        pools.readers = cluster
        yield


class Cluster(Workers):
    """Dask itself runs a lost batch again. If it keeps killing its workers, each of its files is tried alone.

    A file is blamed only when it has failed like that twice.
    """

    share_disk = False

    def __init__(self, client: Any, address: str) -> None:
        super().__init__()
        self._client, self._address = client, address
        self._run = uuid.uuid4().hex
        self._closed = False
        self._threads, self._counted_at, self._had_workers_at = 0, 0.0, 0.0

    def map(
        self, work: Callable[[Sequence[Item]], Result], batches: Iterable[Sequence[Item]], *, alone: bool = False
    ) -> Iterator[Result | Died[Item]]:
        from distributed import KilledWorker

        waiting, suspects = deque(batches), list[Item]()
        running: dict[Any, Sequence[Item]] = {}
        killed_once: Sequence[Item] | None = None
        self._had_workers_at = time.monotonic()
        while waiting or running:
            try:
                room = 2 * max(self._count_threads(), 1)
                while waiting and len(running) < (1 if alone else room):
                    running[self._submit(work, waiting[0])] = waiting[0]
                    waiting.popleft()
                done = self._finished(list(running))
            except (CancelledError, OSError):
                raise self._lost() from None
            for future in done:
                try:
                    result = future.result(timeout=CONNECT_S)
                except TimeoutError:  # its worker died with the result, which is being made again
                    if future.status == "error":
                        raise
                except CancelledError:
                    raise self._lost() from None
                except KilledWorker:
                    batch = running.pop(future)
                    if not alone or len(batch) > 1:
                        suspects += batch
                    elif batch is killed_once:
                        yield Died(batch[0])
                    else:  # it may have been sent to a worker that was already dying
                        killed_once = batch
                        waiting.appendleft(batch)
                else:
                    del running[future]
                    yield result
        if suspects:
            yield from self.map(work, ([item] for item in suspects), alone=True)

    def close(self) -> None:
        self._closed = True
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(remote.clean_up, self._run, on_error="ignore")

    def _submit(self, work: Callable[[Sequence[Item]], Result], batch: Sequence[Item]) -> Any:
        call = pickle.dumps((work, batch))
        key = f"zooaudit-{uuid.uuid4().hex}"
        return self._client.submit(remote.serve, self._run, remote.reader_versions(), call, key=key, pure=False)

    def _finished(self, futures: list[Any]) -> list[Any]:
        """Comes back after a second at most, so that a cluster that lost its workers is noticed."""
        from distributed import wait

        with self._client.as_current(), suppress(TimeoutError):
            wait(futures, timeout=1, return_when="FIRST_COMPLETED")  # type: ignore[no-untyped-call]
        return [future for future in futures if future.done()]

    def _count_threads(self) -> int:
        now = time.monotonic()
        if self._closed or self._client.status != "running":
            raise self._lost()
        if now - self._counted_at > 1:
            self._threads, self._counted_at = sum(self._client.nthreads().values()), now
        if self._threads:
            self._had_workers_at = now
        elif now - self._had_workers_at > NO_WORKERS_S:
            raise ZooauditError(
                f"The Dask cluster at {self._address} has had no worker for {NO_WORKERS_S:.0f} s; start one with "
                f"`dask worker {self._address}`."
            )
        return self._threads

    def _lost(self) -> ZooauditError:
        return ZooauditError(f"The Dask scheduler at {self._address} stopped answering; run again when it is back.")
