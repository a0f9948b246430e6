"""The processes that an audit hands work to, and whoever it reports its progress to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from zooaudit.config.settings import Config
from zooaudit.ingest.workers import Workers

Progress = Callable[[str], None]


class Crew:
    def __init__(self, config: Config, tell: Progress) -> None:
        self.tell = tell
        self.readers = Workers(config.workers, prepare=_prepare_reader)
        self.judges = Workers(min(self.readers.count, 1))
        self._warm = False

    def warm_up(self) -> None:
        """Starts importing Great Expectations now, beside other work."""
        if self.judges.count and not self._warm:
            self.judges.submit(_warm_up)
            self._warm = True

    def dismiss(self) -> None:
        """Ends the processes, whatever they are doing."""
        self.readers.close()
        self.judges.close()


_HIRED: ContextVar[Crew | None] = ContextVar("crew", default=None)


@contextmanager
def hired(config: Config, tell: Progress = lambda _: None) -> Iterator[Crew]:
    """A new crew, or that of an enclosing `hired`: so it reaches through a flow, whose parameters must be data."""
    if crew := _HIRED.get():
        yield crew
        return
    crew = Crew(config, tell)
    token = _HIRED.set(crew)
    try:
        yield crew
    finally:
        _HIRED.reset(token)
        crew.dismiss()


def _prepare_reader() -> None:
    from zooaudit.core.arrow import spare_pandas

    spare_pandas()


def _warm_up() -> None:
    from zooaudit.checks import suites

    suites.warm_up()
