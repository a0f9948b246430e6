"""The notify stage: writes the news as one mail per recipient, and delivers what waits in the outbox.

A mail is first saved in the outbox, then its news is marked as told, and then it is sent. So a crash at any point can
repeat a mail, but cannot lose one.
"""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from duckdb import DuckDBPyConnection

from zooaudit.alerts import gather
from zooaudit.alerts.channels.mail import message as mail
from zooaudit.alerts.channels.mail.smtp import Server, Undelivered, recipient
from zooaudit.alerts.news import Incident
from zooaudit.alerts.outbox import Outbox
from zooaudit.config.settings import Config
from zooaudit.core.ids import digest
from zooaudit.core.times import now
from zooaudit.store import schema
from zooaudit.store.database import transaction

# Nightly runs start a little more or less than a day apart, which must not delay a heartbeat by a night.
JITTER = timedelta(hours=1)


@dataclass
class Outcome:
    lines: list[str] = field(default_factory=list)
    """What became of each mail."""
    troubles: list[str] = field(default_factory=list)
    """Why some were not delivered."""
    changed: bool = False
    """News was marked as told."""


def notify(con: DuckDBPyConnection, config: Config, run_id: int, as_of: datetime) -> Outcome:
    outcome, outbox = (
        drop_backfill_news(con),
        Outbox(config.warehouse),
    )  # a backfill may have been killed before it got to that
    incidents = gather.incidents(con)
    if config.mail.host and schema.meta(con, "mail_went_to") == "files":
        # Nobody received the mail that was written while there was no server, so what is open is news again.
        incidents = [replace(i, news="opened") if i.state == "open" else i for i in incidents]
    by_recipient = {to: mine for to, mine in audiences(config, incidents).items() if any(i.news for i in mine)}
    if not by_recipient and _heartbeat_is_due(con, config, as_of):
        by_recipient = dict.fromkeys(default_recipients(config), incidents)
    for to, mine in by_recipient.items():
        events = sorted([incident.incident_id, *incident.events] for incident in mine if incident.news)
        key = digest(schema.meta(con, "id"), address(to), events or ("heartbeat", schema.meta(con, "mailed_at")))
        content = mail.digest(gather.digest(con, config, mine), config.mail.subject_prefix)
        message = mail.message(content, config.mail.sender, to, key, now(), _report(config))
        file = outbox.put(message, f"{as_of:%Y%m%dT%H%M%S}-run{run_id}", key, to_send=bool(config.mail.host))
        if not config.mail.host:
            outcome.lines.append(f"written to {file}")
    with transaction(con):
        told = con.execute("UPDATE store.incident_events SET untold = false WHERE untold").fetchall()[0][0]
        schema.set_meta(con, "mail_went_to", "server" if config.mail.host else "files")
        if by_recipient:
            schema.set_meta(con, "mailed_at", as_of.isoformat())
    outcome.changed |= told > 0
    return deliver(config, outcome)


def drop_backfill_news(con: DuckDBPyConnection) -> Outcome:
    """What a backfill found is history, not news."""
    told = con.execute(
        """UPDATE store.incident_events SET untold = false
        WHERE untold AND run_id IN (SELECT run_id FROM store.runs WHERE command = 'backfill')"""
    ).fetchall()[0][0]
    return Outcome(changed=told > 0)


def deliver(config: Config, outcome: Outcome) -> Outcome:
    """Sends what waits, oldest first. The caller holds the warehouse's lock."""
    outbox = Outbox(config.warehouse)
    if not config.mail.host:
        if waiting := len(outbox.pending()):
            outcome.lines.append(f"{waiting} waiting in {outbox.folder / 'pending'} until mail.host is set again")
        return outcome
    with Server(config.mail) as server:
        for file in outbox.pending():
            message = file.read_bytes()
            to = recipient(message)
            try:
                server.send(message)
            except Undelivered as failure:
                if failure.verdict == "server":
                    outcome.troubles.append(f"mail was not delivered: {failure}")
                    break
                if failure.verdict == "refused":
                    outcome.lines.append(f"refused for {to}; set aside as {outbox.mark_refused(file)}")
                outcome.troubles.append(f"mail to {to} was {failure.verdict}: {failure}")
            else:
                outbox.mark_sent(file)
                outcome.lines.append(f"sent to {to}")
    if waiting := len(outbox.pending()):
        outcome.lines.append(f"{waiting} waiting for the next run or `zooaudit mail flush`")
    return outcome


def mail_failure(config: Config, reason: str) -> None:
    """Says that a run did not finish. It needs no database and sends before it writes, since the disk may be full."""
    at, settings = now(), config.mail
    content = mail.failure(reason, at, gather.options(config), settings.subject_prefix)
    reachable = bool(settings.host)
    with Server(settings) as server:
        for to in default_recipients(config):
            key = digest(uuid.uuid4().hex)
            message = mail.message(content, settings.sender, to, key, at)
            if reachable:
                try:
                    server.send(message)
                    continue
                except Undelivered as failure:
                    reachable = failure.verdict != "server"
            with suppress(OSError):
                Outbox(config.warehouse).put(message, f"{at:%Y%m%dT%H%M%S}-failed", key, to_send=bool(settings.host))


def default_recipients(config: Config) -> list[str]:
    """Who hears of what has no owner: `mail.to`, else every owner, else nobody, which is the empty address."""
    everyone = config.mail.to or [to for block in config.artifacts for to in block.get("owners", ())]
    return list({address(to): to for to in everyone}.values()) or [""]


def audiences(config: Config, incidents: Sequence[Incident]) -> dict[str, list[Incident]]:
    """Each recipient's incidents. Two spellings of one address are one recipient."""
    spelling: dict[str, str] = {}
    mine: dict[str, dict[int, Incident]] = {}
    general = default_recipients(config)
    for incident in incidents:
        for to in (*(general if config.mail.to or not incident.owners else ()), *incident.owners):
            mine.setdefault(spelling.setdefault(address(to), to), {})[incident.incident_id] = incident
    return {to: list(found.values()) for to, found in mine.items()}


def address(to: str) -> str:
    return mail.address(to).lower()


def _heartbeat_is_due(con: DuckDBPyConnection, config: Config, as_of: datetime) -> bool:
    if config.mail.heartbeat_days is None:
        return False
    if mailed_at := schema.meta(con, "mailed_at"):
        since = datetime.fromisoformat(mailed_at)
    else:
        since = con.execute("SELECT min(as_of) FROM store.runs").fetchall()[0][0]
    return as_of > since and (as_of - since + JITTER) / timedelta(days=1) >= config.mail.heartbeat_days


def _report(config: Config) -> bytes | None:
    return config.report.read_bytes() if config.mail.attach_report and config.report.is_file() else None
