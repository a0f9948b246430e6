"""Groups findings into incidents and moves those through their life. Time is always passed in."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts import slowdowns
from zooaudit.core.errors import UsageError

SAME_ONSET = timedelta(days=1)
FLAPPING = timedelta(days=7)
"""A fault that returns within this time comes and goes. Its end is then mailed only once it has stayed away as long."""
ANYTHING_STANDS = """
SELECT 1 FROM store.findings WHERE closed_run IS NULL AND (severity <> 'note' OR incident_id IS NOT NULL)
UNION SELECT 1 FROM store.incidents WHERE closed_at IS NULL OR settles_at IS NOT NULL
"""
Decision = Literal["acknowledged", "muted", "accepted"]


def update(con: DuckDBPyConnection, run_id: int, as_of: datetime, quietly_growing: Collection[str]) -> None:
    """Gives each new warning or error an incident, and notes what is new, worse, due again or resolved."""
    if not con.execute(ANYTHING_STANDS).fetchall():
        return
    variables = {"run_id": run_id, "as_of": as_of, "flapping": FLAPPING, "quietly_growing": ["", *quietly_growing]}
    for name, value in variables.items():
        con.execute(f"SET VARIABLE {name} = ?", [value])
    con.execute(sql.folder("derive")["returning"])
    active: dict[str, list[tuple[int, datetime | None]]] = {}
    muted = set()
    for cause, number, since, is_muted in con.execute(sql.folder("derive")["standing_causes"]).fetchall():
        active.setdefault(cause, []).append((number, since))
        if is_muted:
            muted.add(number)
    last = con.execute("SELECT coalesce(max(incident_id), 0) FROM store.incidents").fetchall()[0][0]
    last = slowdowns.assign(con, last)
    groups = con.execute(sql.folder("derive")["new_causes"]).fetchall()
    numbers, crowds = [], dict[str, int]()
    for cause, onset, grows_quietly, crowd in groups:
        near = (n for n, since in active.get(cause, ()) if not (onset and since) or abs(onset - since) <= SAME_ONSET)
        # A mute covers what it was set for. A finding that would be news needs an incident of its own.
        joinable = (n for n in near if grows_quietly or n not in muted)
        if (incident_id := next(joinable, None)) is None:
            if (incident_id := crowds.get(crowd)) is None:
                incident_id = last = last + 1
            if crowd:
                crowds[crowd] = incident_id
            active.setdefault(cause, []).append((incident_id, onset))
        numbers.append(incident_id)
    con.execute(
        """CREATE OR REPLACE TEMP TABLE assigned AS
        SELECT unnest(?::VARCHAR[]) AS cause, unnest(?::TIMESTAMP[]) AS onset, unnest(?::INTEGER[]) AS incident_id,
               unnest(range(?::BIGINT)) AS rank""",
        [[group[0] for group in groups], [group[1] for group in groups], numbers, len(numbers)],
    )
    con.execute(sql.folder("derive")["incidents"])


def decide(
    con: DuckDBPyConnection,
    incident_id: int,
    decision: Decision,
    at: datetime,
    *,
    until: datetime | None = None,
    actor: str | None = None,
    reason: str | None = None,
) -> str:
    """Records what a user decided, and returns the incident's title."""
    row = con.execute("SELECT state, title FROM store.incidents WHERE incident_id = ?", [incident_id]).fetchone()
    if row is None:
        raise UsageError(f"There is no incident {incident_id}; `zooaudit incidents` lists them.")
    if row[0] in ("accepted", "resolved"):
        raise UsageError(f"Incident {incident_id} is {row[0]} already; `zooaudit incidents` lists the open ones.")
    con.execute(
        "UPDATE store.incidents SET state = ?, quiet_until = ?, closed_at = ? WHERE incident_id = ?",
        [decision, until, at if decision == "accepted" else None, incident_id],
    )
    con.execute("UPDATE store.incident_events SET untold = false WHERE incident_id = ?", [incident_id])
    con.execute(
        """INSERT INTO store.incident_events
        SELECT coalesce(max(event_id), 0) + 1, ?, ?, ?, NULL, ?, ?, false FROM store.incident_events""",
        [incident_id, decision, at, actor, reason],
    )
    if decision == "accepted":
        con.execute("SET VARIABLE incident_id = ?", [incident_id])
        con.execute(sql.folder("derive")["accept"])
    return str(row[1])
