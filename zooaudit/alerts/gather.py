"""Reads the news from the warehouse, with the queries in sql/alerts/news/.

They also run on a warehouse that no run has upgraded yet, so they use nothing that its format lacks.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts.news import Digest, Finding, Gap, Group, Incident, Run, Series
from zooaudit.config.loading import load
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError

MOST_FINDINGS = 5
MOST_EXAMPLES = 3
MOST_CHARTS = 3


def incidents(con: DuckDBPyConnection) -> list[Incident]:
    """Those that stand or are news, the worst first, without their findings."""
    return [Incident(*row) for row in _ask(con, "incidents", only=None)]


def incident(con: DuckDBPyConnection, incident_id: int) -> Incident:
    """One incident with all of its findings."""
    for row in _ask(con, "incidents", only=incident_id):
        return in_full(con, [Incident(*row)], None)[0]
    raise UsageError(f"There is no incident {incident_id}; `zooaudit incidents` lists them.")


def in_full(
    con: DuckDBPyConnection, briefs: Sequence[Incident], most: int | None, own: Sequence[str] = ()
) -> list[Incident]:
    """With the `most` worst findings of each check, and the first few of their series."""
    groups = _groups(con, [brief.incident_id for brief in briefs], most, own, pooled=False)
    charted = {
        number: list(dict.fromkeys(f.series_id for group in found for f in group.findings if f.series_id))[:MOST_CHARTS]
        for number, found in groups.items()
    }
    ids = [series_id for listed in charted.values() for series_id in listed]
    series = {series_id: Series(*row) for series_id, *row in _ask(con, "series", ids=ids)} if ids else {}
    return [
        replace(
            brief,
            groups=groups.get(brief.incident_id, ()),
            series=[series[each] for each in charted.get(brief.incident_id, ()) if each in series],
        )
        for brief in briefs
    ]


def digest(
    con: DuckDBPyConnection, config: Config, mine: Sequence[Incident], to: str = "", *, everything: bool = False
) -> Digest:
    """The news for one recipient. With `everything`, the open ones are told in full although they are no news."""
    standing = [i for i in mine if i.news != "resolved"]
    first_seen = {i.incident_id for i in standing if i.inventory and i.news == "opened"}
    fresh = [i for i in standing if i.incident_id not in first_seen and (i.news or (everything and i.state == "open"))]
    most, mentioned = config.mail.most_incidents, first_seen | {i.incident_id for i in fresh}
    # An incident can hold the models of many owners, and each must find theirs among the few that are shown.
    own = [key for (key,) in _ask(con, "owned", owner=to)] if to and config.owners else []
    resolved = [i for i in mine if i.news == "resolved"]
    return Digest(
        last_run(con),
        options(config),
        report_link(config),
        told=in_full(con, fresh[:most], MOST_FINDINGS, own),
        cut=fresh[most:],
        inventory=_groups(con, sorted(first_seen), MOST_EXAMPLES, own, pooled=True).get(0, []),
        still_open=[i for i in standing if i.incident_id not in mentioned],
        resolved=resolved,
        headline=next((i.title for i in [*(i for i in standing if i.incident_id in mentioned), *resolved]), ""),
    )


def last_run(con: DuckDBPyConnection) -> Run:
    for *run, gaps in _ask(con, "run"):
        return replace(Run(*run), gaps=[Gap(*gap) for gap in gaps or ()])
    raise UsageError("No run has finished in this warehouse; run `zooaudit run` first.")


def options(config: Config) -> list[str]:
    """What a command needs to find this warehouse from any folder."""
    warehouse = ["--warehouse", str(config.warehouse)]
    if config.file:
        with suppress(UsageError):  # the file may have been edited since the run began
            return ["--config", str(config.file), *(warehouse * (load(config.file).warehouse != config.warehouse))]
    return warehouse


def report_link(config: Config) -> str:
    return config.mail.report_url or str(config.report)


def _ask(con: DuckDBPyConnection, name: str, **values: object) -> list[tuple[Any, ...]]:
    return con.execute(sql.folder("news")[name], values).fetchall()


def _groups(
    con: DuckDBPyConnection, ids: Sequence[int], most: int | None, own: Sequence[str], *, pooled: bool
) -> dict[int, list[Group]]:
    groups: dict[int, list[Group]] = {}
    rows = _ask(con, "findings", ids=ids, most=most, own=own, pooled=pooled) if ids else []
    for pool, check, title, severity, advice, count, files, worst in rows:
        findings = [_finding(*found) for found in worst]
        groups.setdefault(pool, []).append(Group(check, title, severity, advice, count, files, findings))
    return groups


def _finding(details: str | None, *columns: Any) -> Finding:
    """A user's own check may put anything in `details`."""
    with suppress(ValueError):
        if isinstance(parsed := json.loads(details or "{}"), dict):
            return replace(Finding(*columns), details=parsed)
    return Finding(*columns)
