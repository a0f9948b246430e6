"""The report's headline."""

from typing import NamedTuple

from zooaudit.core.wording import counted
from zooaudit.report.embedding import Row


class Tally(NamedTuple):
    """Numbers of incidents. An acknowledged or muted one still counts as an error or a warning."""

    errors: int = 0
    warnings: int = 0
    new: int = 0
    old: int = 0
    quiet: int = 0
    resolved: int = 0


class Verdict(NamedTuple):
    tone: str
    """error, warning, good or unknown."""
    headline: str
    rest: list[str]


def tally(incidents: list[Row]) -> Tally:
    standing = [row for row in incidents if not row["closed_at"]]
    opened = [row for row in standing if row["state"] == "open"]
    errors, new = sum(row["severity"] == "error" for row in standing), sum(bool(row["news"]) for row in opened)
    resolved = sum(row["news"] == "resolved" for row in incidents)
    return Tally(errors, len(standing) - errors, new, len(opened) - new, len(standing) - len(opened), resolved)


def verdict(run: Row, counts: Tally) -> Verdict:
    """Only a complete run that compared everything, and in which no incident stands, is plainly good."""
    new, old, quiet = counts.new, counts.old, counts.quiet
    news = f"{counted(new, 'incident')} {'is' if new == 1 else 'are'} new or worse"
    rest = [f"{old:,} from earlier runs still open"] * bool(old)
    rest += [f"{quiet:,} acknowledged or muted"] * bool(quiet)
    rest += [f"{counts.resolved:,} resolved in this run"] * bool(counts.resolved)
    tone = "error" if counts.errors else "warning"
    if run["status"] != "complete":
        return Verdict("error", "The audit is incomplete", [news] * bool(new) + rest)
    if new:
        return Verdict(tone, news, rest)
    if old:
        return Verdict(tone, f"Nothing new; {counted(old, 'incident')} still open", rest[1:])
    if quiet:
        return Verdict(tone, f"Nothing new; {counted(quiet, 'incident')} acknowledged or muted", rest[1:])
    if not run["compared"]:
        return Verdict("unknown", "No open incident, but nothing was compared", rest)
    if run["compared"] < run["subjects"]:
        return Verdict("unknown", "No open incident in what was compared", rest)
    return Verdict("good", "No open incident", rest)
