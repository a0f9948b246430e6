"""Words a digest for the templates: the subject, and a card of ready lines for each incident."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from zooaudit.alerts.details import members, moment, number
from zooaudit.alerts.news import Digest, Finding, Group, Incident, Run
from zooaudit.core.wording import counted, duration, quantity, safe

LABELS = {"opened": "new", "worsened": "worse", "reopened": "due again"}
MOST_LISTED = 5
MOST_NOTES = 6
LONGEST_LINE = 400
LONGEST_NAME = 64


@dataclass(frozen=True)
class Part:
    """What one check found in an incident."""

    lines: list[tuple[str, str]]
    """Place and message."""
    table: list[list[str]]
    """The first row is the heading; empty if the findings have no figures."""
    rest: int
    notes: list[str]
    advice: str | None


@dataclass(frozen=True)
class Card:
    incident: Incident
    label: str
    parts: list[Part]
    commands: list[tuple[str, str]]
    link: str


def subject(news: Digest) -> str:
    fresh = [*news.told, *news.cut]
    gist = news.told[0].title if news.told else news.resolved[0].title if news.resolved and not news.inventory else ""
    counts = _counts(news) if fresh or news.inventory or news.resolved else [f"No news, {len(news.still_open):,} open"]
    start = "Incomplete run, " if news.run.reasons else ""
    return f"{start}{', '.join(counts)}{': ' if gist else ''}{clip(gist, 90)} ({coverage(news.run)})"


def tally(news: Digest) -> str:
    counts = _counts(news) or ["nothing new"]
    return ", ".join([*counts, *([f"{len(news.still_open):,} still open"] if news.still_open else [])])


def coverage(run: Run) -> str:
    return f"compared {run.compared:,} of {run.subjects:,}"


def _counts(news: Digest) -> list[str]:
    kinds = Counter(LABELS.get(incident.news or "", "open") for incident in (*news.told, *news.cut))
    counts = [f"{kinds[label]:,} {label}" for label in (*LABELS.values(), "open") if kinds[label]]
    if news.inventory:
        counts.append(f"{counted(sum(group.count for group in news.inventory), 'finding')} in a first audit")
    if news.resolved:
        counts.append(f"{len(news.resolved):,} resolved")
    return counts


def standing(incident: Incident, as_of: datetime) -> str:
    day = f"day {max((as_of.date() - incident.opened_at.date()).days, 0) + 1}"
    return f"{day}, {incident.state} until {incident.quiet_until:%Y-%m-%d}" if incident.quiet_until else day


def extent(group: Group) -> str:
    files = counted(group.files, "file")
    if group.files == group.count:
        return files
    return counted(group.count, "finding") + (f" in {files}" if group.files else "")


def card(incident: Incident, options: Sequence[str], report: str, *, whole: bool = False) -> Card:
    parts, said = [], set[str | None]()
    for part in (_part(group, whole) for group in incident.groups):
        notes = [note for note in part.notes if note not in said]
        parts.append(replace(part, notes=notes, advice=None if part.advice in said else part.advice))
        said |= {*part.notes, part.advice}
    number, commands = str(incident.incident_id), []
    if incident.state not in ("accepted", "resolved"):
        commands.append(("On it", command(["ack", number, "--days", "7"], options)))
        commands.append(("Intended", command(["accept", number, "--reason", "intended"], options)))
    if any(part.rest for part in parts):
        commands.append(("All of it", command(["explain", number], options)))
    label = incident.state if whole else LABELS.get(incident.news or "", incident.state)
    return Card(incident, label, parts, commands, f"{report}#incident-{number}")


def command(arguments: Sequence[str], options: Sequence[str]) -> str:
    return shlex.join(["zooaudit", *arguments, *options])


def _part(group: Group, whole: bool) -> Part:
    findings, worst = group.findings, group.findings[0]
    measured = [finding for finding in findings if figures(finding)]
    # The table speaks for the findings that are in it, except the worst, whose message is the gist.
    spoken = [finding for finding in findings if whole or finding is worst or not figures(finding)]
    notes = _notes(worst, whole)
    seen = set(notes)
    for finding in findings[1:]:
        own = [note for note in members(finding.details.get("notes"), str) if note not in seen]
        notes += [f"{clip(finding.subject, LONGEST_NAME)}: {note}" for note in own]
        seen.update(own)
    longest = None if whole else LONGEST_LINE
    return Part(
        [(place(finding), clip(finding.message, longest)) for finding in spoken],
        _table(measured, whole) if whole or len(measured) > 1 or not _says_figures(worst) else [],
        group.count - len(findings),
        [clip(note, longest) for note in (notes if whole else notes[: max(MOST_NOTES, len(_notes(worst, whole)))])],
        group.advice,
    )


def _says_figures(finding: Finding) -> bool:
    pair, told = figures(finding), finding.message[:LONGEST_LINE]
    return pair is not None and all(quantity(value, finding.details.get("unit")) in told for value in pair)


def _notes(finding: Finding, whole: bool) -> list[str]:
    details = finding.details
    good, bad = moment(details.get("last_good_at")), moment(details.get("first_bad_at"))
    form = "%Y-%m-%d %H:%M" if good and bad and good.date() == bad.date() else "%Y-%m-%d"
    nights = ", ".join(f"{name} {at:{form}}" for name, at in (("last good", good), ("first bad", bad)) if at)
    notes = [f"{nights.capitalize()}."] if nights else []
    told = finding.message[: None if whole else LONGEST_LINE].lower()
    further = [note for note in members(details.get("notes"), str) if note.lower().rstrip(".") not in told]
    notes += further[: None if whole else MOST_NOTES]
    said = " ".join([finding.message[:LONGEST_LINE], *notes])
    blamed = culprits(finding)[: None if whole else 3]
    if blamed and (whole or not any(str(row.get("op_type") or row.get("name")) in said for row in blamed)):
        added = (f"{operator(row)} {signed(row['added_s'])}" for row in blamed)
        notes.append(f"Where the time went: {', '.join(added)}.")
    changes = [row for row in members(details.get("changes"), dict) if whole or str(row.get("field")) not in said]
    shown = changes if whole else changes[:MOST_LISTED]
    notes += map(_change, shown)
    if rest := len(changes) - len(shown):
        notes.append(f"And {counted(rest, 'more change')}.")
    return notes


def _change(row: Mapping[str, Any]) -> str:
    values = " -> ".join(str(row[side]) for side in ("before", "after") if row.get(side) is not None)
    what = " ".join(str(row[key]) for key in ("field", "change") if row.get(key))
    return f"{what}: {values}" if values else what


def _table(findings: Sequence[Finding], whole: bool) -> list[list[str]]:
    if not findings:
        return []
    one_file = len({finding.path for finding in findings}) == 1
    alike = len({finding.subject for finding in findings}) < len(findings) and not one_file
    ending, names = shared_ending([safe(finding.path if alike else finding.subject) for finding in findings])
    rows = [[clip(ending, LONGEST_NAME), "before", "after", "change", "usual noise", "line"]]
    for name, finding in zip(names, findings, strict=True):
        before, after = figures(finding) or (0, 0)
        unit, noise = safe(finding.details.get("unit") or ""), number(finding.details.get("noise"))
        rows.append(
            [
                clip(name, None if whole else LONGEST_NAME),
                quantity(before, unit),
                quantity(after, unit),
                share((after - before) / abs(before), "+") if before else "",
                "" if noise is None else share(noise),
                str(finding.line) if one_file and finding.line is not None and len(findings) > 1 else "",
            ]
        )
    filled = [column for column in range(len(rows[0])) if not column or any(row[column] for row in rows[1:])]
    return [[row[column] for column in filled] for row in rows]


def shared_ending(names: Sequence[str]) -> tuple[str, list[str]]:
    """Takes off an "on DEVICE" or "(TARGET)" that all the names end in, so that a table fits a phone."""
    endings = (names[0][found.start() :] for found in re.finditer(r" on | \(", names[0]))
    shared = [ending for ending in endings if len(names) > 1 and all(name.endswith(ending) for name in names)]
    ending = shared[0] if shared else ""
    return ending.strip(), [name.removesuffix(ending) for name in names]


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip() for name, *cells in table]


def place(finding: Finding) -> str:
    if not finding.path:
        return ""
    line = "" if finding.line is None else f" line {finding.line}"
    return finding.path + line + (f" (commit {finding.commit[:10]})" if finding.commit else "")


def figures(finding: Finding) -> tuple[float, float] | None:
    before, after = (number(finding.details.get(side)) for side in ("before", "after"))
    return None if before is None or after is None else (before, after)


def culprits(finding: Finding) -> list[Mapping[str, Any]]:
    return [row for row in members(finding.details.get("culprits"), dict) if number(row.get("added_s"))]


def operator(culprit: Mapping[str, Any]) -> str:
    kind, name = culprit.get("op_type"), culprit.get("name")
    return f"{kind} ({clip(str(name), 40)})" if kind and name and name != kind else str(kind or name or "unnamed")


def signed(seconds: float) -> str:
    return f"{'+' if seconds > 0 else ''}{duration(seconds)}"


def share(fraction: float, sign: str = "") -> str:
    return f"{fraction:{sign}.{1 if abs(fraction) < 0.0995 else 0}%}" if math.isfinite(fraction) else ""


def clip(text: str, most: int | None) -> str:
    return text if most is None or len(text) <= most else f"{text[: most - 1].rstrip()}…"
