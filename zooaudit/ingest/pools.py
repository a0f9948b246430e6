"""The processes that an audit hands work to, and whoever it reports its progress to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from zooaudit.config.settings import Config
from zooaudit.ingest.workers import Workers

Progress = Callable[[str], None]


class Pools:
    def __init__(self, config: Config, tell: Progress) -> None:
        self.tell = tell
        self.readers = Workers(config.workers, prepare=_prepare_reader)
        self.suite_pool = Workers(min(self.readers.count, 1))
        self._warm = False

    def warm_up(self) -> None:
        """Starts importing Great Expectations now, beside other work."""
        if self.suite_pool.count and not self._warm:
            self.suite_pool.submit(_warm_up)
            self._warm = True

    def dismiss(self) -> None:
        """Ends the processes, whatever they are doing."""
        self.readers.close()
        self.suite_pool.close()


_HIRED: ContextVar[Pools | None] = ContextVar("pools", default=None)


@contextmanager
def worker_pools(config: Config, tell: Progress = lambda _: None) -> Iterator[Pools]:
    """A new pools, or that of an enclosing `worker_pools`: so it reaches through a flow, whose parameters must be data."""
    if pools := _HIRED.get():
        yield pools
        return
    pools = Pools(config, tell)
    token = _HIRED.set(pools)
    try:
        yield pools
    finally:
        _HIRED.reset(token)
        pools.dismiss()


def _prepare_reader() -> None:
    from zooaudit.core.arrow import spare_pandas

    spare_pandas()


def _warm_up() -> None:
    from zooaudit.checks import suites

    suites.warm_up()
