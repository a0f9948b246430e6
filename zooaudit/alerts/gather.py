"""Gathers what a mail or `zooaudit explain` tells, as plain data. It only reads, and only the rows that are shown."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.alerts.news import Digest, Finding, Gap, Group, Incident, Run
from zooaudit.config.loading import load
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError

MOST_FINDINGS = 5
MOST_EXAMPLES = 3
MOST_POINTS = 60

_INCIDENTS = """
SELECT incident_id, title, state, severity, category, owners, opened_at, quiet_until, inventory,
       -- An incident that came and went between two mails is no news.
       CASE WHEN closed_at IS NOT NULL THEN if('resolved' IN untold AND 'opened' NOT IN untold, 'resolved', NULL)
            WHEN 'opened' IN untold THEN 'opened' WHEN 'worsened' IN untold THEN 'worsened'
            WHEN 'reopened' IN untold THEN 'reopened' END AS news,
       coalesce(events, [])
FROM store.incidents
LEFT JOIN (SELECT incident_id, list(event) AS untold, list(event_id ORDER BY event_id) AS events
           FROM store.incident_events WHERE untold GROUP BY incident_id) USING (incident_id)
WHERE if($only IS NULL, closed_at IS NULL OR news IS NOT NULL, incident_id = $only)
ORDER BY store.gravity(severity) DESC, category <> 'regression', findings DESC, incident_id
"""

# Of an incident that has ended, the findings that it had last. With $varied, other incidents come before more of one.
_GROUPS = """
WITH members AS (
    FROM store.findings WHERE incident_id IN (SELECT unnest($ids::INTEGER[]))
    QUALIFY closed_run IS NOT DISTINCT FROM first(closed_run) OVER (
        PARTITION BY incident_id ORDER BY closed_run DESC NULLS FIRST)
), turns AS (
    SELECT *, row_number() OVER (PARTITION BY check_name, incident_id ORDER BY size DESC, path, line, key) AS turn,
           -- A mail about findings that joined must show those, even if the ones told before are worse.
           coalesce(first_run >= news_run, false) AS joined
    FROM members
    LEFT JOIN (SELECT incident_id, min(run_id) AS news_run FROM store.incident_events WHERE untold
               GROUP BY incident_id HAVING bool_and(event = 'worsened')) USING (incident_id)
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY check_name ORDER BY if($varied, turn, 0), joined DESC,
                                 store.gravity(severity) DESC, size DESC, path, line, key) AS rank
    FROM turns
)
SELECT check_name, coalesce(any_value(c.title), check_name), arg_max(f.severity, store.gravity(f.severity)),
       any_value(c.advice), count(*) AS findings, count(DISTINCT f.path),
       list((details, incident_id, subject, message, f.path, line, v.commit, series_id) ORDER BY rank)
           FILTER ($most IS NULL OR rank <= $most)
FROM ranked f LEFT JOIN store.check_results c USING (check_name) LEFT JOIN store.versions v USING (version_id)
GROUP BY check_name
ORDER BY max(store.gravity(f.severity)) DESC, bool_or(f.category = 'regression') DESC, findings DESC, check_name
"""


def incidents(con: DuckDBPyConnection) -> list[Incident]:
    """Those that stand or are news, gravest first, without their findings."""
    return [Incident(*row) for row in con.execute(_INCIDENTS, {"only": None}).fetchall()]


def incident(con: DuckDBPyConnection, incident_id: int) -> Incident:
    """One incident with all of its findings."""
    row = con.execute(_INCIDENTS, {"only": incident_id}).fetchone()
    if row is None:
        raise UsageError(f"There is no incident {incident_id}; `zooaudit incidents` lists them.")
    return _in_full(con, Incident(*row), None)


def digest(con: DuckDBPyConnection, config: Config, mine: Sequence[Incident], *, everything: bool = False) -> Digest:
    """The mail about these incidents. With `everything`, the open ones are told in full although they are no news."""
    standing = [i for i in mine if i.news != "resolved"]
    stock = {i.incident_id for i in standing if i.inventory and i.news == "opened"}
    fresh = [i for i in standing if i.incident_id not in stock and (i.news or (everything and i.state == "open"))]
    most, mentioned = config.mail.most_incidents, stock | {i.incident_id for i in fresh}
    return Digest(
        last_run(con),
        options(config),
        report_link(config),
        told=[_in_full(con, i, MOST_FINDINGS) for i in fresh[:most]],
        cut=fresh[most:],
        inventory=_groups(con, sorted(stock), MOST_EXAMPLES, varied=True) if stock else [],
        still_open=sorted((i for i in standing if i.incident_id not in mentioned), key=lambda i: i.inventory),
        resolved=[i for i in mine if i.news == "resolved"],
    )


def last_run(con: DuckDBPyConnection) -> Run:
    row = con.execute(
        """SELECT run_id, as_of, compared, subjects, files_seen, reasons, next_due_at
        FROM store.runs WHERE finished_at IS NOT NULL ORDER BY run_id DESC LIMIT 1"""
    ).fetchone()
    if row is None:
        raise UsageError("No run has finished in this warehouse; run `zooaudit run` first.")
    gaps = []
    [(undecided,)] = con.execute(
        "SELECT count(*) FROM checks WHERE compares IS NULL AND compared < subjects"
    ).fetchall()
    for noun, missed, reasons in con.execute(
        "SELECT compares, subjects - compared, not_compared FROM run_coverage ORDER BY check_name"
    ).fetchall():
        gaps += [Gap(reason["subjects"], noun, reason["reason"]) for reason in reasons]
        if rest := missed - sum(reason["subjects"] for reason in reasons):
            gaps.append(Gap(rest, noun, "other reasons"))
    run_id, as_of, compared, subjects, files, reasons, due = row
    gaps.sort(key=lambda gap: -gap.count)
    return Run(run_id, as_of, compared, subjects, files, reasons or [], gaps, undecided, due)


def options(config: Config) -> list[str]:
    """What a command needs to find this warehouse from any folder."""
    warehouse = ["--warehouse", str(config.warehouse)]
    if config.file:
        with suppress(UsageError):  # the file may have been edited since the run began
            return ["--config", str(config.file), *(warehouse * (load(config.file).warehouse != config.warehouse))]
    return warehouse


def report_link(config: Config) -> str:
    return config.mail.report_url or str(config.report)


def _in_full(con: DuckDBPyConnection, brief: Incident, most: int | None) -> Incident:
    groups = _groups(con, [brief.incident_id], most, varied=False)
    points = []
    if groups and (series_id := groups[0].findings[0].series_id):
        points = con.execute(
            "SELECT measured_at, value FROM store.points WHERE series_id = ? ORDER BY measured_at DESC LIMIT ?",
            [series_id, MOST_POINTS],
        ).fetchall()
    return replace(brief, groups=groups, points=points[::-1])


def _groups(con: DuckDBPyConnection, ids: Sequence[int], most: int | None, *, varied: bool) -> list[Group]:
    rows = con.execute(_GROUPS, {"ids": ids, "most": most, "varied": varied}).fetchall()
    return [
        Group(check, title, severity, advice, count, files, [_finding(*found) for found in worst])
        for check, title, severity, advice, count, files, worst in rows
    ]


def _finding(details: str | None, *columns: Any) -> Finding:
    """A user's own check may put anything in `details`."""
    with suppress(ValueError):
        if isinstance(parsed := json.loads(details or "{}"), dict):
            return replace(Finding(*columns), details=parsed)
    return Finding(*columns)
