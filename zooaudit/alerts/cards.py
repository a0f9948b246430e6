"""One `Card` per incident: all that is told of it, in words. The mail, chat, the report and `explain` only render it.

This is the only module that looks into a finding's `details`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from zooaudit.alerts.charts import Chart, chart
from zooaudit.alerts.news import Finding, Group, Incident
from zooaudit.alerts.prose import Command, command, in_words, plain
from zooaudit.core.times import utc
from zooaudit.core.wording import change, clip, counted, duration, quantity, safe

LABELS = {"opened": "new", "worsened": "worse", "reopened": "due again"}
MOST_CHANGES = 5
MOST_CULPRITS = 3
MOST_NOTES = 6
LONGEST_LINE = 400
LONGEST_EXAMPLE = 240
LONGEST_NAME = 64


class Culprit(NamedTuple):
    """An operator whose time changed."""

    op_type: str
    name: str
    change: str
    added_s: float
    before_s: float | None
    after_s: float | None

    @property
    def label(self) -> str:
        both = self.op_type and self.name and self.name != self.op_type
        return f"{self.op_type} ({clip(self.name, 40)})" if both else self.op_type or self.name or "unnamed"

    @property
    def added(self) -> str:
        return f"{'+' if self.added_s > 0 else ''}{duration(self.added_s)}"


class Change(NamedTuple):
    change: str
    field: str
    before: str | None
    after: str | None

    def __str__(self) -> str:
        values = " -> ".join(side for side in (self.before, self.after) if side is not None)
        what = f"{self.field} {self.change.replace('_', ' ')}".strip()
        return f"{what}: {values}" if values else what


class Figures(NamedTuple):
    """A value that moved."""

    finding: Finding
    before: float
    after: float
    unit: str
    noise: float | None
    newest: str
    """In words; empty if it is not known, or the same as `after`."""

    @property
    def is_in_message(self) -> bool:
        message = self.finding.message[:LONGEST_LINE]
        return all(quantity(value, self.unit) in message for value in (self.before, self.after))

    @property
    def change(self) -> str:
        return change(self.before, self.after, self.unit) or ""


class Example(NamedTuple):
    incident_id: int
    place: str
    message: str
    notes: list[str]


@dataclass(frozen=True)
class Part:
    """What one check found in an incident."""

    lines: list[tuple[str, str]]
    """Places and message. The message is empty if the title says it."""
    table: list[list[str]]
    """The first row is the heading; empty if the findings have no figures."""
    rest: int
    """How many findings are left out."""
    notes: list[str]
    breakdown: list[str]
    """The culprits and changes as sentences, for an output that has no room to draw them."""
    advice: str | None


@dataclass(frozen=True)
class Card:
    incident: Incident
    label: str
    parts: list[Part]
    commands: list[tuple[str, Command]]
    charts: list[Chart]
    figures: list[tuple[str, Figures]]
    """Those of its first part, each with a short name."""
    culprits: list[Culprit]
    culprits_of: str | None
    changes: list[Change]


def card(incident: Incident, options: Sequence[str], *, whole: bool = False, as_of: datetime | None = None) -> Card:
    """With `whole`, no text is cut short. With `as_of`, the chart of a silent series runs on to that time."""
    findings = [finding for group in incident.groups for finding in group.findings]
    # A slowdown quotes the operators of its profile. If that profile is in the incident, it names them itself.
    quoted = tuple(f" {finding.path}." for finding in findings if _culprits(finding))
    said = {note for finding in findings for note in _notes(finding, options) if note.endswith(quoted)}
    parts = [_part(group, plain(incident.title), options, said, whole) for group in incident.groups]
    number, commands = str(incident.incident_id), []
    if incident.state not in ("accepted", "resolved"):
        commands.append(("On it", command(["ack", number, "--days", "7"], options)))
        commands.append(("Intended", command(["accept", number, "--reason", "intended"], options)))
    if any(part.rest for part in parts) or (not whole and any(each.details.get("summarized") for each in findings)):
        commands.append(("All of it", command(["explain", number], options)))
    measured = [found for group in incident.groups[:1] for found in map(_figures, group.findings) if found]
    blamed = next(filter(_culprits, findings), None)
    return Card(
        incident,
        incident.state if whole else LABELS.get(incident.news or "", incident.state),
        parts,
        commands,
        [chart(series, as_of if incident.category == "coverage" else None) for series in incident.series],
        list(zip(_short_names(measured)[1], measured, strict=True)),
        _culprits(blamed) if blamed else [],
        (blamed.subject if blamed.series_id else blamed.path) if blamed else None,
        next(filter(None, (changes(finding.details.get("changes")) for finding in findings)), []),
    )


def examples(group: Group, options: Sequence[str]) -> list[Example]:
    """How a first audit shows what one check found."""
    said: set[str] = set()
    return [
        Example(
            alike[0].incident_id,
            ", ".join(filter(None, map(place, alike))),
            clip(_message(alike[0], options), LONGEST_EXAMPLE),
            [clip(note, LONGEST_EXAMPLE) for note in _unsaid(_notes(alike[0], options)[:MOST_NOTES], said)],
        )
        for alike in _by_message(group.findings)
    ]


def place(finding: Finding) -> str:
    if not finding.path:
        return ""
    line = "" if finding.line is None else f" line {finding.line}"
    return finding.path + line + (f" (commit {finding.commit[:10]})" if finding.commit else "")


def _part(group: Group, title: str, options: Sequence[str], said: set[str], whole: bool) -> Part:
    """`said` holds the sentences of the earlier parts, and gains those of this one."""
    findings, worst, longest = group.findings, group.findings[0], None if whole else LONGEST_LINE
    # The worst finding speaks in its own words. The table speaks for the others that have figures.
    spoken = [finding for finding in findings if whole or finding is worst or not _figures(finding)]
    told = {id(finding) for finding in spoken}
    tabled = [
        each for each in map(_figures, findings) if each and not (id(each.finding) in told and each.is_in_message)
    ]
    lines = []
    for alike in _by_message(spoken):
        places, message = dict.fromkeys(filter(None, map(place, alike))), _message(alike[0], options)
        lines.append((", ".join(places), "" if message in title and not whole else clip(message, longest)))
    lead = _figures(worst)
    is_lead_apart = lead is not None and lead.is_in_message
    newest = (
        [f"The newest value is {lead.newest}."] if lead and is_lead_apart and lead.newest not in worst.message else []
    )
    notes = _unsaid(newest + _nights(worst) + _notes(worst, options), said)
    for finding in findings[1:]:
        notes += [f"{clip(finding.subject, LONGEST_NAME)}: {note}" for note in _unsaid(_notes(finding, options), said)]
    notes = [clip(note, longest) for note in notes[: None if whole else MOST_NOTES]]
    in_sight = " ".join([worst.message[:longest], *notes, *_notes(worst, options)[:MOST_NOTES]])
    breakdown = _breakdown(worst, "" if whole else in_sight, whole)
    return Part(
        [(places, message) for places, message in lines if message or places not in title],
        _table(tabled, "also" if is_lead_apart else "", whole),
        group.count - len(findings),
        notes,
        [clip(plain(sentence), longest) for sentence in _unsaid(breakdown, said)],
        next(iter(_unsaid([plain(group.advice or "", options)], said)), None),
    )


def _by_message(findings: Sequence[Finding]) -> list[list[Finding]]:
    """What holds for several files is said once."""
    alike: dict[tuple[int, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.incident_id, finding.message), []).append(finding)
    return list(alike.values())


def _message(finding: Finding, options: Sequence[str]) -> str:
    return plain(finding.message.removeprefix(f"{finding.path}: "), options)


def _unsaid(sentences: Sequence[str], said: set[str]) -> list[str]:
    new = [sentence for sentence in dict.fromkeys(sentences) if sentence and sentence not in said]
    said.update(new)
    return new


def _nights(finding: Finding) -> list[str]:
    good, bad = (_moment(finding.details.get(key)) for key in ("last_good_at", "first_bad_at"))
    form = "%Y-%m-%d %H:%M" if good and bad and good.date() == bad.date() else "%Y-%m-%d"
    nights = ", ".join(f"{name} {at:{form}}" for name, at in (("last good", good), ("first bad", bad)) if at)
    return [f"{nights.capitalize()}."] if nights else []


def _notes(finding: Finding, options: Sequence[str]) -> list[str]:
    message, notes = finding.message[:LONGEST_LINE].lower(), _members(finding.details.get("notes"), str)
    return [plain(note, options) for note in notes if note.lower().rstrip(".") not in message]


def _breakdown(finding: Finding, told: str, whole: bool) -> list[str]:
    sentences = []
    blamed = _culprits(finding)[: None if whole else MOST_CULPRITS]
    if blamed and not any((each.op_type or each.label) in told for each in blamed):
        sentences.append(f"Where the time went: {', '.join(f'{each.label} {each.added}' for each in blamed)}.")
    if finding.details.get("summarized") and not whole:
        return sentences
    untold = [each for each in changes(finding.details.get("changes")) if not each.field or each.field not in told]
    shown = untold[: None if whole else MOST_CHANGES]
    sentences += map(str, shown)
    if rest := len(untold) - len(shown):
        sentences.append(f"And {counted(rest, 'more change')}.")
    return sentences


def _table(measured: Sequence[Figures], heading: str, whole: bool) -> list[list[str]]:
    if not measured:
        return []
    ending, names = _short_names(measured)
    rows = [[clip(f"{heading} {ending}".strip(), LONGEST_NAME), "before", "after", "change", "newest", "noise"]]
    for name, each in zip(names, measured, strict=True):
        noise = "" if each.noise is None else f"{each.noise:.{1 if each.noise < 0.0995 else 0}%}"
        values = [quantity(value, each.unit) for value in (each.before, each.after)]
        rows.append([clip(name, None if whole else LONGEST_NAME), *values, each.change, each.newest, noise])
    filled = [column for column in range(len(rows[0])) if not column or any(row[column] for row in rows[1:])]
    return [[row[column] for column in filled] for row in rows]


def _short_names(measured: Sequence[Figures]) -> tuple[str, list[str]]:
    """Takes off an "on DEVICE" or "(TARGET)" that all the names end in, so that a table fits a phone."""
    names = [safe(each.finding.subject) for each in measured]
    if len(set(names)) < len(names) and len({each.finding.path for each in measured}) > 1:
        names = [safe(each.finding.path) for each in measured]
    endings = (names[0][found.start() :] for found in re.finditer(r" on | \(", names[0])) if names[1:] else ()
    ending = next((ending for ending in endings if all(name.endswith(ending) for name in names)), "")
    return ending.strip(), [name.removesuffix(ending) for name in names]


# A user's check may put anything in `details`, so below a value of the wrong type counts as none.


def changes(listed: object) -> list[Change]:
    return [
        Change(_text(row, "change") or "", _text(row, "field") or "", _text(row, "before"), _text(row, "after"))
        for row in _members(listed, dict)
    ]


def _figures(finding: Finding) -> Figures | None:
    before, after, newest, noise = (_number(finding.details, key) for key in ("before", "after", "newest", "noise"))
    if before is None or after is None:
        return None
    unit = safe(finding.details.get("unit") or "")
    latest = "" if newest is None or quantity(newest, unit) == quantity(after, unit) else quantity(newest, unit)
    return Figures(finding, before, after, unit, noise, latest)


def _culprits(finding: Finding) -> list[Culprit]:
    found = []
    for row in _members(finding.details.get("culprits"), dict):
        op_type, name, how = (_text(row, key) or "" for key in ("op_type", "name", "change"))
        if added_s := _number(row, "added_s"):
            found.append(Culprit(op_type, name, how, added_s, _number(row, "before_s"), _number(row, "after_s")))
    return found


def _members(listed: object, kind: type) -> list[Any]:
    return [each for each in listed if each and isinstance(each, kind)] if isinstance(listed, list) else []


def _text(row: Mapping[str, Any], key: str) -> str | None:
    return None if row.get(key) is None else plain(in_words(row[key]))


def _number(row: Mapping[str, Any], key: str) -> float | None:
    value = row.get(key)
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300
    return float(row[key]) if is_number else None


def _moment(value: object) -> datetime | None:
    try:
        return utc(datetime.fromisoformat(str(value)))
    except (ValueError, OverflowError):
        return None
