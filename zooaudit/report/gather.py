"""The report: takes a connection, gathers rows with the queries in sql/report/, and writes one HTML file."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts import gather as alerts
from zooaudit.alerts.cards import card
from zooaudit.report.page import Gathered, failure_notice, notice_in, page, with_failure
from zooaudit.store.database import as_dicts

MOST_IN_FULL = 40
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
    """No query has a parameter, so the page can show each as it is."""
    rows = {name: as_dicts(con.execute(query)) for name, query in sql.folder("report").items()}
    standing = [incident for incident in alerts.incidents(con) if incident.news != "resolved"]
    places = {incident.incident_id: place for place, incident in enumerate(standing)}
    rows["incidents"].sort(key=lambda row: places.get(row["incident_id"], len(places)))
    told = alerts.in_full(con, standing[:MOST_IN_FULL], MOST_FINDINGS)
    as_of = rows["runs"][0]["as_of"]
    return Gathered(rows, [card(incident, options, as_of=as_of) for incident in told], list(options))
