"""The ways to reach people. A channel renders and sends; routing, the outbox and retries are shared."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from zooaudit.alerts.news import Digest, Notice
from zooaudit.core.errors import ZooauditError


@dataclass(frozen=True)
class Envelope:
    to: str
    key: str
    """Identifies the message: the same news for the same recipient has the same key."""
    at: datetime
    replies_to: Sequence[str] = ()
    """The keys of the first messages about its incidents, that of the worst first."""


class Undelivered(ZooauditError):
    """The `verdict` is on the message (`refused` for good, or `deferred`), or on the `server`, for every message.

    With `temporary`, it is worth trying again at once.
    """

    def __init__(self, why: str, verdict: Literal["refused", "deferred", "server"], *, temporary: bool = False) -> None:
        super().__init__(why)
        self.verdict = verdict
        self.temporary = temporary


class Channel(Protocol):
    noun: str
    """What one message is called."""
    suffix: str
    """Of its files in the outbox."""
    can_send: bool
    """If not, its messages are only written to the outbox."""

    def render(self, news: Digest | Notice, envelope: Envelope) -> bytes: ...

    def recipient(self, message: bytes) -> str: ...

    def send(self, message: bytes) -> None:
        """One attempt. Raises `Undelivered`."""

    def close(self) -> None: ...
