"""The report: takes a connection, gathers rows with the queries in sql/report/, and writes one HTML file."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts import gather as alerts
from zooaudit.alerts.cards import card
from zooaudit.report.page import Gathered, failure_notice, notice_in, page, with_failure
from zooaudit.report.sparklines import TREND_DAYS
from zooaudit.store.database import as_dicts

MOST_IN_FULL = 40
MOST_LISTED = 1000
MOST_FINDINGS = 12


def render(con: DuckDBPyConnection, options: Sequence[str], standing: Path | None = None) -> str:
    """If the `standing` report says that the last run failed, so does this one: only a run can end that."""
    text = page(gather(con, options))
    notice = notice_in(_text_of(standing)) if standing else None
    return with_failure(text, notice) if notice else text


def mark_failed(file: Path, reason: str, at: datetime) -> None:
    """Makes the report say that a run failed. On a full disk a short page is written over it, in place."""
    notice = failure_notice(reason, at)
    try:
        write(with_failure(_text_of(file), notice), file)
    except OSError:
        with suppress(OSError), file.open("r+", encoding="utf-8", errors="replace") as old:
            old.write(with_failure("", notice))
            old.truncate()


def _text_of(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""


def write(text: str, file: Path) -> Path:
    """Under another name first, so that a web server never hands out half of it."""
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    return file


def gather(con: DuckDBPyConnection, options: Sequence[str]) -> Gathered:
    gathered = Gathered({}, {}, [], list(options))

    def ask(name: str, **values: Any) -> list[dict[str, Any]]:
        query = sql.folder("report")[name]
        rows = gathered.rows[name] = []
        if all(values.values()):
            gathered.queries[name] = _filled(query, values)
            rows += as_dicts(con.execute(query, values))
        return rows

    for name in ("sources", "checks", "expectations", "coverage", "drift", "models", "files", "problems", "notes"):
        ask(name)
    as_of = ask("runs")[0]["as_of"]

    standing = [incident for incident in alerts.incidents(con) if incident.news != "resolved"]
    ask("incidents", worst_first=[incident.incident_id for incident in standing[:MOST_LISTED]] or [0])
    told = alerts.in_full(con, standing[:MOST_IN_FULL], MOST_FINDINGS)
    gathered.cards.extend(card(incident, gathered.options, as_of=as_of) for incident in told)

    cells = ask("grid")
    # A zoo that was last measured long ago still shows its trends, and a point from the future does not hide them.
    newest = max((cell["last_at"] for cell in cells if cell["last_at"] <= as_of), default=as_of)
    since = datetime.combine(newest.date(), datetime.min.time()) - timedelta(days=TREND_DAYS - 1)
    ask("trends", series=[cell["series_id"] for cell in cells], since=since)
    return gathered


def _filled(query: str, values: dict[str, Any]) -> str:
    """As a user can run it: with the values in place of the parameters, and long lists cut to their first few."""
    for name, value in values.items():
        literal = json.dumps(value[:12] if isinstance(value, list) else str(value))
        query = query.replace(f"${name}", literal.replace("'", "''").replace('"', "'"))
    return query
