"""The warehouse's record of runs."""

from datetime import datetime

from duckdb import DuckDBPyConnection

from zooaudit.core.rows import SEVERITIES
from zooaudit.core.summary import Summary
from zooaudit.core.times import now
from zooaudit.store.database import transaction


def begin(con: DuckDBPyConnection, command: str, as_of: datetime, next_due_at: datetime | None = None) -> int:
    """Records a new run as interrupted, until `finish` or `fail` changes that. So a killed run needs no cleanup."""
    with transaction(con):
        run_id: int = con.execute("SELECT coalesce(max(run_id), 0) + 1 FROM store.runs").fetchall()[0][0]
        last = con.execute("SELECT next_due_at FROM store.runs ORDER BY run_id DESC LIMIT 1").fetchone()
        if not next_due_at and last and last[0] and last[0] > as_of:
            next_due_at = last[0]  # a run by hand between two scheduled ones
        con.execute(
            """INSERT INTO store.runs (run_id, started_at, as_of, status, command, next_due_at)
            VALUES (?, ?, ?, 'interrupted', ?, ?)""",
            [run_id, now(), as_of, command, next_due_at],
        )
    return run_id


def fail(con: DuckDBPyConnection, run_id: int, reason: str) -> None:
    con.execute("UPDATE store.runs SET status = 'failed', reasons = [?] WHERE run_id = ?", [reason, run_id])


def broke_off(con: DuckDBPyConnection) -> bool:
    """Whether a run has landed rows that no run has checked since."""
    query = "FROM store.sources WHERE last_run > ALL (SELECT run_id FROM store.runs WHERE finished_at IS NOT NULL)"
    return bool(con.execute(query).fetchall())


def unread(con: DuckDBPyConnection, sources: list[str]) -> list[str]:
    """A reason why the run is incomplete, if the system refused to read some file or folder."""
    [(count, first)] = con.execute(
        """SELECT count(*), min(path) FROM problems
        WHERE code IN ('unreadable', 'unreadable_folder') AND list_contains(?::VARCHAR[], source)""",
        [sources],
    ).fetchall()
    return [f"{first}{f' and {count - 1:,} more' if count > 1 else ''} could not be read"] if count else []


def finish(con: DuckDBPyConnection, summary: Summary) -> None:
    """Fills the summary in from the warehouse, and records it. It may be called again with further `reasons`."""
    summary.files = dict(con.execute("SELECT status, count(*) FROM artifacts GROUP BY ALL ORDER BY 2 DESC").fetchall())
    severities = dict(con.execute("SELECT severity, count(*) FROM findings GROUP BY ALL").fetchall())
    summary.findings = {severity: severities.get(severity, 0) for severity in SEVERITIES}
    coverage = con.execute(
        "SELECT compared, subjects, compares, not_compared FROM run_coverage ORDER BY check_name"
    ).fetchall()
    summary.compared, summary.subjects = (sum(row[column] for row in coverage) for column in (0, 1))
    summary.not_compared = [f"{r['subjects']:,} of the {noun}: {r['reason']}" for *_, noun, rs in coverage for r in rs]
    news = con.execute(
        """SELECT event, incident_id, title
        FROM store.incident_events JOIN store.incidents USING (incident_id) WHERE run_id = ? ORDER BY event_id""",
        [summary.run_id],
    )
    summary.news = [f"{event} #{incident_id}: {title}" for event, incident_id, title in news.fetchall()]
    [(summary.open_incidents,)] = con.execute("SELECT count(*) FROM store.incidents WHERE closed_at IS NULL").fetchall()
    con.execute(
        """UPDATE store.runs SET finished_at = ?, status = ?, reasons = ?, files_seen = ?, files_read = ?,
        rows_landed = ?, compared = ?, subjects = ?, errors = ?, warnings = ? WHERE run_id = ?""",
        [
            *(now(), summary.status, summary.reasons, summary.files_seen, summary.files_read, summary.rows_landed),
            *(summary.compared, summary.subjects, summary.findings["error"], summary.findings["warning"]),
            summary.run_id,
        ],
    )


def clock(con: DuckDBPyConnection) -> datetime:
    """The last run's `as_of` time, plus the real time that has passed since that run started."""
    row = con.execute("SELECT as_of, started_at FROM store.runs ORDER BY run_id DESC LIMIT 1").fetchone()
    return row[0] + (now() - row[1]) if row else now()
