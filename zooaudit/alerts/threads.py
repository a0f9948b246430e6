"""Remembers the first message that told each recipient of an incident, so that later ones can reply to it."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit.alerts.news import Incident
from zooaudit.store.database import insert


class FirstMessage(NamedTuple):
    incident_id: int
    recipient: str
    message_key: str


def follow(
    con: DuckDBPyConnection, recipient: str, key: str, news: Sequence[Incident]
) -> tuple[list[str], list[FirstMessage]]:
    """For the message `key` about this news: the keys that it replies to, and the threads that it starts."""
    known = con.execute("SELECT incident_id, message_key FROM store.first_messages WHERE recipient = ?", [recipient])
    first = dict(known.fetchall())
    earlier = {i.incident_id: first[i.incident_id] for i in news if i.incident_id in first}
    started = [FirstMessage(i.incident_id, recipient, key) for i in news if i.incident_id not in earlier]
    return list(dict.fromkeys(earlier.values())), started


def remember(con: DuckDBPyConnection, started: Sequence[FirstMessage]) -> None:
    insert(con, "store.first_messages", started)


def forget(con: DuckDBPyConnection) -> None:
    """For when the earlier mails were never sent."""
    con.execute("DELETE FROM store.first_messages")
