"""Who is told of which incidents, and through which channel."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from zooaudit.alerts.channels import Channel
from zooaudit.alerts.channels.mail.channel import Mail
from zooaudit.alerts.channels.mail.message import address
from zooaudit.alerts.news import Incident
from zooaudit.config.settings import Config


@contextmanager
def channels(config: Config) -> Iterator[dict[str, Channel]]:
    """By the names that `channel_of` gives."""
    with closing(Mail(config)) as mail:
        yield {"mail": mail}


def channel_of(to: str) -> str:
    return "mail"


def identity(to: str) -> str:
    """Two spellings of one address are one recipient."""
    return address(to).lower()


def default_recipients(config: Config) -> list[str]:
    """Who hears of what has no owner: `mail.to`, else every owner, else nobody, which is the empty address."""
    everyone = config.mail.to or [to for block in config.artifacts for to in block.get("owners", ())]
    return list({identity(to): to for to in everyone}.values()) or [""]


def audiences(config: Config, incidents: Sequence[Incident]) -> dict[str, list[Incident]]:
    """Each recipient's incidents."""
    spelling: dict[str, str] = {}
    mine: dict[str, dict[int, Incident]] = {}
    general = default_recipients(config)
    for incident in incidents:
        for to in (*config.mail.to, *(incident.owners or general)):
            mine.setdefault(spelling.setdefault(identity(to), to), {})[incident.incident_id] = incident
    return {to: list(found.values()) for to, found in mine.items()}
