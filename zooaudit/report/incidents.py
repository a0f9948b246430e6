"""Takes incidents with their findings and series, and gives what the report tells of each."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from zooaudit.alerts.details import members, number
from zooaudit.report.charts import Chart, chart

Row = dict[str, Any]
MOST_IN_FULL = 40
MOST_CHARTS = 3
MOST_NOTES = 6
MOST_CULPRITS = 8
MOST_CHANGES = 12


class Culprit(NamedTuple):
    op_type: str
    name: str
    change: str
    added_s: float
    before_s: float | None
    after_s: float | None
    bar: float
    """Its added time as a percentage of the largest."""


class Changes(NamedTuple):
    shown: list[tuple[str, str, str | None, str | None]]
    """The kind of change, the field, and its value before and after."""
    total: int


class Story(NamedTuple):
    incident: Row
    findings: list[Row]
    """Each with the `notes` that no finding before it has."""
    charts: list[Chart]
    culprits: list[Culprit]
    culprits_of: str | None
    """The series, or else the file, that they explain."""
    changes: Changes
    advice: str | None


def stories(rows: dict[str, list[Row]], as_of: datetime) -> list[Story]:
    advice = {check["check_name"]: check["advice"] for check in rows["checks"]}
    series = {row["series_id"]: row for row in rows["charts"]}
    findings: dict[int, list[Row]] = {}
    for finding in rows["findings"]:
        findings.setdefault(finding["incident_id"], []).append(finding)
    return [
        _story(incident, findings[incident["incident_id"]], series, advice.get(incident["check_name"]), as_of)
        for incident in rows["incidents"]
        if incident["incident_id"] in findings
    ]


def _story(incident: Row, findings: list[Row], series: dict[str, Row], advice: str | None, as_of: datetime) -> Story:
    details = [found if isinstance(found := _parsed(each["details"]), dict) else {} for each in findings]
    told: set[str] = set()
    for finding, each in zip(findings, details, strict=True):
        finding["notes"] = [note for note in members(each.get("notes"), str)[:MOST_NOTES] if note not in told]
        told.update(finding["notes"])
    charted = list(dict.fromkeys(each["series_id"] for each in findings if each["series_id"] in series))
    silent_until = as_of if incident["category"] == "coverage" else None
    names = [series[each["series_id"]]["name"] if each["series_id"] in series else each["path"] for each in findings]
    breakdowns = ((_culprits(each.get("culprits")), name) for each, name in zip(details, names, strict=True))
    culprits, culprits_of = next((pair for pair in breakdowns if pair[0]), ([], None))
    return Story(
        incident,
        findings,
        [chart(series[series_id], silent_until) for series_id in charted[:MOST_CHARTS]],
        culprits,
        culprits_of,
        changes(next(filter(None, (each.get("changes") for each in details)), None)),
        advice,
    )


def changes(listed: Any) -> Changes:
    """From `details.changes`, parsed or as JSON."""
    found = members(_parsed(listed), dict)
    words = [[_word(each.get(key)) for key in ("change", "field", "before", "after")] for each in found[:MOST_CHANGES]]
    return Changes([(change or "", field or "", before, after) for change, field, before, after in words], len(found))


def _culprits(listed: Any) -> list[Culprit]:
    found = [each for each in members(listed, dict) if number(each.get("added_s"))][:MOST_CULPRITS]
    largest = max((abs(each["added_s"]) for each in found), default=1)
    return [
        Culprit(
            _word(each.get("op_type")) or "",
            _word(each.get("name")) or "",
            _word(each.get("change")) or "",
            each["added_s"],
            number(each.get("before_s")),
            number(each.get("after_s")),
            round(100 * (abs(each["added_s"]) / largest), 1),
        )
        for each in found
    ]


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def _word(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
