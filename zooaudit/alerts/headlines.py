"""Words for a whole message, in any channel: its subject, its counts, and the notices that tell of no incident."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from zooaudit.alerts.cards import LABELS
from zooaudit.alerts.news import Digest, Group, Incident, Notice, Run
from zooaudit.alerts.prose import command, plain
from zooaudit.core.wording import clip, counted, safe

TRIAL = Notice("Test message", "This is a test from zooaudit. The nightly news will reach you the same way.\n")


def failure(reason: str, at: datetime, options: Sequence[str]) -> Notice:
    reason = safe(plain(" ".join(reason.split()), options))
    text = (
        f"The audit failed at {at:%Y-%m-%d %H:%M} UTC, so the zoo is unchecked, not healthy.\n\n"
        f"  {clip(reason, 2000)}\n\n"
        "The warehouse still shows the last run that was published. Once the cause is mended, running again is all it "
        "takes:\nwhatever this run would have told is told then.\n\n"
        f"  {safe(command(['doctor'], options))}\n"
    )
    return Notice(f"The audit failed: {clip(reason, 80)} (compared nothing)", text)


def subject(news: Digest) -> str:
    fresh = [*news.told, *news.cut]
    gist = plain(news.headline)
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
