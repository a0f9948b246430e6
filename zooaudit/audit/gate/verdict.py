"""What the gate concludes, as plain data. The words about each cause come from the alerts' cards."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts import cards, news
from zooaudit.alerts.prose import plain
from zooaudit.audit.gate.allowed import NOT_COMPARED, Allow
from zooaudit.core.rows import SEVERITIES
from zooaudit.store.database import as_dicts

MOST_IN_CARD = 10
NIGHTS = ("last_good_at", "first_bad_at")
"""A change has no nights; the times of the throw-away runs would only mislead."""


@dataclass(frozen=True)
class Worse:
    """A finding that the change opens or makes worse, or something that could not be compared."""

    check: str
    name: str
    severity: str
    message: str
    path: str | None = None
    line: int | None = None
    series_id: str | None = None
    is_new: bool = True
    allowed: str | None = None
    """The reason for which it was let through."""


@dataclass(frozen=True)
class Move:
    """A result that differs from the base's."""

    series_id: str
    name: str
    model: str | None
    variant: str | None
    metric: str
    device: str | None
    runtime: str | None
    effect: str
    """worse, better, changed (it is not known which way is better) or same (too small to count)."""
    before: float
    after: float
    unit: str | None
    judged_as: str
    usual_noise: float | None
    least_change: float
    """The smallest change that counts for it, as a share."""


@dataclass(frozen=True)
class Cause:
    title: str
    severity: str
    findings: int
    only_results: bool
    """The table of results says all that there is to say."""
    lines: list[str]


@dataclass(frozen=True)
class Verdict:
    base: str
    fail_on: str
    findings: list[Worse]
    causes: list[Cause]
    """The warnings and errors that are not allowed, by cause."""
    results: list[Move]
    not_compared: list[Worse]
    reasons: list[str]
    """Why the audit of a side is incomplete."""
    mended: list[str]
    already_there: int
    """How many warnings and errors of the base still stand."""
    files: dict[str, str]
    """By path: added, edited or removed."""
    checks: list[str]
    unchecked: list[str]
    unused_allows: list[str]

    @property
    def failing(self) -> list[Worse]:
        grave = SEVERITIES[: SEVERITIES.index(self.fail_on) + 1]
        return [each for each in self.findings if each.severity in grave and not each.allowed]

    @property
    def status(self) -> str:
        """`failed`, `incomplete` or `passed`."""
        is_incomplete = self.reasons or any(not each.allowed for each in self.not_compared)
        return "failed" if self.failing else "incomplete" if is_incomplete else "passed"

    @property
    def exit_status(self) -> int:
        return {"passed": 0, "failed": 1, "incomplete": 3}[self.status]


def verdict_of(
    con: DuckDBPyConnection,
    run_id: int,
    base: str,
    fail_on: str,
    allows: Sequence[Allow],
    reasons: list[str],
    unchecked: list[str],
) -> Verdict:
    queries, used = sql.folder("gate"), set()

    def reason_for(check: str, name: str) -> str | None:
        covering = [entry for entry in allows if entry.covers(check, name)]
        used.update(covering)
        return covering[0].reason if covering else None

    findings, incidents = [], defaultdict(list)
    for row in as_dicts(con.execute(queries["worse"], {"run_id": run_id})):
        check, path = row["check_name"], row["path"]
        name = path if path and not row["series_id"] else row["subject"]
        message, reason = plain(row["message"].removeprefix(f"{path}: ")), reason_for(check, name)
        place = path, row["line"], row["series_id"]
        findings.append(Worse(check, name, row["severity"], message, *place, row["is_new"], reason))
        if row["severity"] != "note" and not reason:
            incidents[row["incident_id"]].append(row)
    not_compared = [
        Worse(NOT_COMPARED, name, "error", why, allowed=reason_for(NOT_COMPARED, name))
        for name, why in con.execute(queries["not_compared"], {"run_id": run_id}).fetchall()
    ]
    checks = dict(con.execute("SELECT check_name, error FROM store.check_results ORDER BY 1").fetchall())
    broken = {f"check {name} is broken": error for name, error in checks.items()}
    reasons = [f"{reason}: {broken[reason]}" if broken.get(reason) else reason for reason in reasons]
    if not con.execute("FROM store.versions LIMIT 1").fetchall():
        reasons.append("neither side has a file that zooaudit reads")
    standing = con.execute(queries["standing"]).fetchall()
    moves = f"SELECT {', '.join(Move.__annotations__)} FROM moves ORDER BY step DESC, name"
    return Verdict(
        base=base,
        fail_on=fail_on,
        findings=findings,
        causes=[_cause(rows) for rows in incidents.values()],
        results=[Move(*row) for row in con.execute(moves).fetchall()],
        not_compared=not_compared,
        reasons=reasons,
        mended=[plain(message) for message, stands in standing if not stands],
        already_there=sum(stands for _, stands in standing),
        files=dict(con.execute(queries["files"]).fetchall()),
        checks=[name for name in checks if name != "check_broken"],
        unchecked=unchecked,
        unused_allows=[f"{entry.check}: {entry.name}" for entry in allows if entry not in used],
    )


def _cause(rows: Sequence[dict[str, Any]]) -> Cause:
    """`rows` are the findings of one incident that are the change's doing."""
    worst, by_check = rows[0], defaultdict(list)
    for row in rows:
        by_check[row["check_name"]].append(row)
    # The incident's own title may count findings that the base has, or that are allowed.
    is_whole = worst["incident_findings"] == len(rows)
    title = plain(worst["incident_title"] if is_whole else worst["check_title"])
    groups = [_group(members) for members in by_check.values()]
    kind = worst["severity"], worst["category"]
    incident = news.Incident(worst["incident_id"], title, "open", *kind, (), datetime.min, None, False, groups=groups)
    card, lines = cards.card(incident, ()), []
    for part in card.parts:
        lines += [
            ": ".join(filter(None, (at, message))) if message else f"See {at}."
            for at, message in part.lines
            if at or message
        ]
        lines += [f"{name}: {before} to {after}" for name, before, after, *_ in part.table[1:]]
        lines += [f"And {part.rest:,} more."] if part.rest else []
        lines += [*part.notes, *part.breakdown, *filter(None, [part.advice])]
    only_results = all(row["check_name"] == "series_slower" and "first_bad_at" not in row["details"] for row in rows)
    return Cause(title, worst["severity"], len(rows), only_results, lines)


def _group(rows: Sequence[dict[str, Any]]) -> news.Group:
    findings = []
    for row in rows[:MOST_IN_CARD]:
        parsed = json.loads(row["details"] or "{}")
        details = {key: parsed[key] for key in parsed if key not in NIGHTS} if isinstance(parsed, dict) else {}
        place = row["path"], row["line"], None, row["series_id"]
        findings.append(news.Finding(row["incident_id"], row["subject"], row["message"], *place, details))
    first = rows[0]
    # Advice to accept is for an incident in a warehouse, and the gate leaves none.
    advice = None if "accept" in (first["advice"] or "").lower() else first["advice"]
    files = len({row["path"] for row in rows})
    return news.Group(first["check_name"], first["check_title"], first["severity"], advice, len(rows), files, findings)
