"""The worker processes of a run, and whoever is told of its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from zooaudit.config.settings import Config
from zooaudit.core.progress import Progress, silent
from zooaudit.ingest.workers import Workers


class Pools:
    def __init__(self, config: Config, progress: Progress) -> None:
        self.progress = progress
        self.readers = Workers(config.workers, prepare=_prepare_reader)
        self.suite_pool = Workers(min(self.readers.count, 1))
        """Runs Great Expectations."""
        self._warm = False

    def warm_up(self, slow_imports: Callable[[], None]) -> None:
        """Has the suites' process make its imports now, while other work goes on."""
        if self.suite_pool.count and not self._warm:
            self.suite_pool.submit(slow_imports)
            self._warm = True

    def close(self) -> None:
        """Ends the processes, whatever they are doing."""
        self.readers.close()
        self.suite_pool.close()


_CURRENT: ContextVar[Pools | None] = ContextVar("pools", default=None)


@contextmanager
def worker_pools(config: Config, progress: Progress = silent) -> Iterator[Pools]:
    """Reuses the caller's worker pools, or starts new ones. That is how they reach a flow, which takes only data."""
    if pools := _CURRENT.get():
        yield pools
        return
    pools = Pools(config, progress)
    token = _CURRENT.set(pools)
    try:
        yield pools
    finally:
        _CURRENT.reset(token)
        pools.close()


def _prepare_reader() -> None:
    from zooaudit.core.arrow import spare_pandas

    spare_pandas()
