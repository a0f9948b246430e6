"""What a source is: a listing of files, and a way to open one. It is only ever read."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from typing import BinaryIO, NamedTuple

from zooaudit.core.rows import Problem

VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})


class SourceError(Exception):
    """The source cannot be listed to its end. Nothing is concluded from such a listing. The text holds no secret."""


class Unreachable(SourceError, OSError):
    """Opening a file failed for a cause that holds for the whole source."""


class Replaced(OSError):
    """The file is no longer the one that was listed."""


class Archived(OSError):
    """The file is in cold storage, and cannot be opened until someone restores it. Nothing is wrong with it."""


class Entry(NamedTuple):
    path: str
    size: int
    stamp: str | None
    """Differs whenever the bytes may; None if that cannot be promised."""
    ref: str | None = None
    """What `open` needs, if not the path."""
    problem: Problem | None = None
    """Why it cannot be opened. With `unreadable_folder`, what was known under the path is kept."""


class Origin(NamedTuple):
    """The commit that last changed a file."""

    commit: str
    at: datetime
    order: int


class Change(NamedTuple):
    """What a commit did to the listing."""

    origin: Origin
    entries: Mapping[str, Entry | None]
    """None for a path that is gone."""


class Source(ABC):
    """Sources are pickled to worker processes, so they hold settings and connect lazily."""

    @abstractmethod
    def list(self) -> Iterator[Entry]:
        """Every file that the config takes, or `SourceError`."""

    @abstractmethod
    def open(self, entry: Entry) -> AbstractContextManager[BinaryIO]:
        """The listed bytes, seekable, or `OSError`."""

    def as_opened(self, entry: Entry, raw: BinaryIO) -> Entry:
        """The entry with the size and stamp that the open file has now, if those can change."""
        return entry

    def origins(self, groups: Mapping[str, Collection[str]]) -> Mapping[str, Origin]:
        """By group, the last commit that changed or removed one of its paths; nothing, if there are no commits."""
        return {}


class Versioned(Source):
    """A source with a history of its own, which a backfill replays."""

    @abstractmethod
    def commits(self) -> tuple[str, ...]:
        """Oldest first."""

    @abstractmethod
    def history(self, start: int) -> Iterator[Change]:
        """The whole listing at `commits()[start]`, then each change. Meanwhile `origins` answers as of the latest."""
