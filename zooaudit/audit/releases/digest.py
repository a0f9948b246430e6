"""Mails the changes every `mail.digest_days`. This is where new models and speed-ups are announced."""

from datetime import datetime, timedelta

from duckdb import DuckDBPyConnection

from zooaudit.alerts import routing
from zooaudit.alerts.channels import Envelope
from zooaudit.alerts.channels.mail.channel import Mail
from zooaudit.alerts.document import as_text
from zooaudit.alerts.gather import options
from zooaudit.alerts.news import Notice
from zooaudit.alerts.notify import JITTER
from zooaudit.alerts.outbox import Outbox
from zooaudit.alerts.prose import command
from zooaudit.audit.releases import changes, render, states
from zooaudit.config.settings import Config
from zooaudit.core.ids import digest
from zooaudit.core.times import now
from zooaudit.store.database import transaction
from zooaudit.store.schema import meta, set_meta

MOST_MODELS, MOST_ROWS = 30, 30


def write_if_due(con: DuckDBPyConnection, config: Config, run_id: int, as_of: datetime) -> list[str]:
    """Puts it in the outbox, and says where if no server will send it. The first run only starts the period."""
    if (days := config.mail.digest_days) is None:
        return []
    last, lines = meta(con, "digest_at"), []
    if last and timedelta(0) <= as_of - datetime.fromisoformat(last) < timedelta(days=days) - JITTER:
        return []
    state = states.current(con, config)
    if last and (earlier := meta(con, "digest_state")):
        found = changes.between(con, states.State.from_json(earlier), state)
        if found["models"] or found["incidents"]:
            whole = command(["changes", "--since", found["since"]["day"]], options(config))
            text = as_text([*render.blocks(found, MOST_MODELS), f"To see it again: {whole}"], MOST_ROWS)
            notice, mail = Notice(f"Digest: {render.headline(found)}", text), Mail(config)
            for to in (to for to in routing.default_recipients(config) if routing.channel_of(to) == "mail"):
                # A run that repeats a killed one arrives at the same key, and so replaces its mail.
                key = digest(meta(con, "id"), routing.identity(to), "digest", last)
                message, stamp = mail.render(notice, Envelope(to, key, now())), f"{as_of:%Y%m%dT%H%M%S}-run{run_id}"
                file = Outbox(config.warehouse).put(message, stamp, key + mail.suffix, to_send=mail.can_send)
                lines += [] if mail.can_send else [f"written to {file}"]
    with transaction(con):
        set_meta(con, "digest_at", as_of.isoformat())
        set_meta(con, "digest_state", state.to_json())
    return lines
