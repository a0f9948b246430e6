"""Who is told of which incidents, and through which channel. A recipient is a mail address, or `chat VARIABLE`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit.alerts.channels import Channel
from zooaudit.alerts.channels.apprise import PREFIX, Chat
from zooaudit.alerts.channels.mail.channel import Mail
from zooaudit.alerts.channels.mail.message import address
from zooaudit.alerts.news import Incident
from zooaudit.config.settings import Config
from zooaudit.store.database import insert
from zooaudit.store.timeline import changed


class OwnerRule(NamedTuple):
    model: str | None
    device: str | None
    runtime: str | None
    metric: str | None
    owners: list[str]


def store_rules(con: DuckDBPyConnection, config: Config) -> None:
    """Copies the `[[owner]]` blocks to the warehouse, where SQL gives findings their owners."""
    rules = [
        OwnerRule(o.model, o.device, o.runtime, o.metric, [*o.to, *([PREFIX + o.url_env] if o.url_env else [])])
        for o in config.owners
    ]
    if changed(con, "owner_rules", rules):
        con.execute("DELETE FROM store.owner_rules")
        insert(con, "store.owner_rules", rules)


@contextmanager
def channels(config: Config) -> Iterator[dict[str, Channel]]:
    """By the names that `channel_of` gives."""
    with closing(Mail(config)) as mail:
        yield {"mail": mail, "chat": Chat(config)}


def channel_of(to: str) -> str:
    return "chat" if to.startswith(PREFIX) and "@" not in to else "mail"


def identity(to: str) -> str:
    """Two spellings of one address are one recipient."""
    return address(to).lower() if channel_of(to) == "mail" else to


def default_recipients(config: Config) -> list[str]:
    """Who hears of what has no owner: each `[[notify]]`, and `mail.to` or else every owner's address.

    With no address at all, the mail is written for the empty one.
    """
    addresses = {identity(to): to for to in config.mail.to or config.owner_addresses}
    return [*(addresses.values() or [""]), *_chats(config)]


def audiences(config: Config, incidents: Sequence[Incident]) -> dict[str, list[Incident]]:
    """Each recipient's incidents."""
    spelling: dict[str, str] = {}
    mine: dict[str, dict[int, Incident]] = {}
    general = default_recipients(config)
    for incident in incidents:
        for to in (*config.mail.to, *_chats(config), *(incident.owners or general)):
            mine.setdefault(spelling.setdefault(identity(to), to), {})[incident.incident_id] = incident
    return {to: list(found.values()) for to, found in mine.items()}


def _chats(config: Config) -> list[str]:
    return list(dict.fromkeys(PREFIX + chat.url_env for chat in config.chats))
