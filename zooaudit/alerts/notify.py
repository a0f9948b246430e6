"""The notify stage: writes the news as one message per recipient, and delivers what waits in the outbox.

A message is first saved in the outbox, then its news is marked as told, and then it is sent. So a crash at any point
can repeat a message, but cannot lose one.
"""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from duckdb import DuckDBPyConnection

from zooaudit.alerts import gather, headlines, routing, threads
from zooaudit.alerts.channels import Channel, Envelope, Undelivered
from zooaudit.alerts.news import Incident
from zooaudit.alerts.outbox import Outbox
from zooaudit.config.settings import Config
from zooaudit.core.ids import digest
from zooaudit.core.times import now
from zooaudit.store import schema
from zooaudit.store.database import transaction

JITTER = timedelta(hours=1)
"""Nightly runs start a little more or less than a day apart, which must not delay a heartbeat by a night."""
PAUSES_S: tuple[float, ...] = (0.5, 2.0)
"""Between attempts to send. Anything longer is left to the next run."""


@dataclass
class Outcome:
    lines: list[str] = field(default_factory=list)
    """What became of each message."""
    troubles: list[str] = field(default_factory=list)
    """Why some were not delivered."""
    changed: bool = False
    """News was marked as told."""


def notify(con: DuckDBPyConnection, config: Config, run_id: int, as_of: datetime) -> Outcome:
    outcome = drop_backfill_news(con)  # a backfill may have been killed before it did this
    audiences, started = _audiences(con, config, as_of), []
    with routing.channels(config) as channels:
        for to, mine in audiences.items():
            channel, who, news = channels[routing.channel_of(to)], routing.identity(to), [i for i in mine if i.news]
            events = sorted([incident.incident_id, *incident.events] for incident in news)
            # A run that repeats a killed one must arrive at the same key. Only a heartbeat has no events.
            key = digest(schema.meta(con, "id"), who, events or as_of.isoformat(), schema.meta(con, "mailed_at"))
            replies_to, first = threads.follow(con, who, key, news)
            started += first
            message = channel.render(gather.digest(con, config, mine, to), Envelope(to, key, now(), replies_to))
            stamp = f"{as_of:%Y%m%dT%H%M%S}-run{run_id}"
            file = Outbox(config.warehouse).put(message, stamp, key + channel.suffix, to_send=channel.can_send)
            if not channel.can_send:
                outcome.lines.append(f"written to {file}")
    with transaction(con):
        [(told,)] = con.execute("UPDATE store.incident_events SET untold = false WHERE untold").fetchall()
        threads.remember(con, started)
        schema.set_meta(con, "mail_went_to", "server" if config.mail.host else "files")
        if audiences:
            schema.set_meta(con, "mailed_at", as_of.isoformat())
    outcome.changed |= told > 0
    return deliver(config, outcome)


def _audiences(con: DuckDBPyConnection, config: Config, as_of: datetime) -> dict[str, list[Incident]]:
    """Those who get a message now, each with their incidents."""
    incidents = gather.incidents(con)
    audiences = routing.audiences(config, incidents)
    if config.mail.host and schema.meta(con, "mail_went_to") == "files":
        # Nobody received the mail that was written while there was no server, so what is open is news again.
        threads.forget(con)
        for to, mine in audiences.items():
            if routing.channel_of(to) == "mail":
                mine[:] = [replace(i, news="opened") if i.state == "open" else i for i in mine]
    audiences = {to: mine for to, mine in audiences.items() if any(i.news for i in mine)}
    if not audiences and _heartbeat_is_due(con, config, as_of):
        return dict.fromkeys(routing.default_recipients(config), incidents)
    return audiences


def drop_backfill_news(con: DuckDBPyConnection) -> Outcome:
    """What a backfill found is history, not news."""
    [(told,)] = con.execute(
        """UPDATE store.incident_events SET untold = false
        WHERE untold AND run_id IN (SELECT run_id FROM store.runs WHERE command = 'backfill')"""
    ).fetchall()
    return Outcome(changed=told > 0)


def deliver(config: Config, outcome: Outcome) -> Outcome:
    """Sends what waits, oldest first. The caller holds the warehouse's lock."""
    outbox = Outbox(config.warehouse)
    with routing.channels(config) as channels:
        for channel in channels.values():
            if channel.can_send:
                _deliver(channel, outbox, outcome)
            elif waiting := len(outbox.pending(channel.suffix)):
                outcome.lines.append(f"{waiting} waiting in {outbox.folder / 'pending'} until mail.host is set again")
    return outcome


def _deliver(channel: Channel, outbox: Outbox, outcome: Outcome) -> None:
    for file in outbox.pending(channel.suffix):
        message = file.read_bytes()
        to = channel.recipient(message)
        try:
            send(channel, message)
        except Undelivered as failure:
            if failure.verdict == "server":
                outcome.troubles.append(f"{channel.noun} was not delivered: {failure}")
                break
            if failure.verdict == "refused":
                outcome.lines.append(f"refused for {to}; set aside as {outbox.mark_refused(file)}")
            outcome.troubles.append(f"{channel.noun} to {to} was {failure.verdict}: {failure}")
        else:
            outbox.mark_sent(file)
            outcome.lines.append(f"sent to {to}")
    if waiting := len(outbox.pending(channel.suffix)):
        outcome.lines.append(f"{waiting} waiting for the next run or `zooaudit mail flush`")


def send(channel: Channel, message: bytes) -> None:
    """Tries again after a failure that may pass. Raises `Undelivered`."""
    for pause in PAUSES_S:
        try:
            return channel.send(message)
        except Undelivered as failure:
            if not failure.temporary:
                raise
        time.sleep(pause)
    return channel.send(message)


def mail_failure(config: Config, reason: str) -> None:
    """Says that a run did not finish. It needs no database and sends before it writes, since the disk may be full."""
    at, down = now(), set()
    notice = headlines.failure(reason, at, gather.options(config))
    with routing.channels(config) as channels:
        for to in routing.default_recipients(config):
            channel, key = channels[routing.channel_of(to)], digest(uuid.uuid4().hex)
            message = channel.render(notice, Envelope(to, key, at))
            if channel.can_send and channel not in down:
                try:
                    send(channel, message)
                    continue
                except Undelivered as failure:
                    if failure.verdict == "server":
                        down.add(channel)
            with suppress(OSError):
                stamp = f"{at:%Y%m%dT%H%M%S}-failed"
                Outbox(config.warehouse).put(message, stamp, key + channel.suffix, to_send=channel.can_send)


def _heartbeat_is_due(con: DuckDBPyConnection, config: Config, as_of: datetime) -> bool:
    if config.mail.heartbeat_days is None:
        return False
    if mailed_at := schema.meta(con, "mailed_at"):
        since = datetime.fromisoformat(mailed_at)
    else:
        since = con.execute("SELECT min(as_of) FROM store.runs").fetchall()[0][0]
    return as_of > since and (as_of - since + JITTER) / timedelta(days=1) >= config.mail.heartbeat_days
