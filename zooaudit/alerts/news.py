"""What a message tells, as plain data: `gather` reads it from the warehouse, and `cards` words it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Finding:
    incident_id: int
    subject: str
    message: str
    path: str | None = None
    line: int | None = None
    commit: str | None = None
    series_id: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    """What one check found: the worst findings, and how many there are in all."""

    check_name: str
    title: str
    severity: str
    advice: str | None
    count: int
    files: int
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Series:
    name: str
    unit: str | None
    baseline: float | None
    noise: float | None
    first_bad_at: datetime | None
    points: Sequence[tuple[datetime, float, str | None]]
    """Time, value and runtime version, oldest first."""


@dataclass(frozen=True)
class Incident:
    incident_id: int
    title: str
    state: str
    severity: str
    category: str
    owners: Sequence[str]
    opened_at: datetime
    quiet_until: datetime | None
    inventory: bool
    news: str | None = None
    """opened, worsened, reopened or resolved, if no mail has said so yet."""
    events: Sequence[str] = ()
    """What identifies the events that no message has carried."""
    groups: Sequence[Group] = ()
    """Filled in only for an incident that is told in full, as is `series`."""
    series: Sequence[Series] = ()
    """Those of its worst findings."""


@dataclass(frozen=True)
class Gap:
    """Subjects that could not be compared, for one reason."""

    count: int
    noun: str
    reason: str


@dataclass(frozen=True)
class Run:
    run_id: int
    as_of: datetime
    compared: int
    subjects: int
    files: int
    reasons: Sequence[str] = ()
    """Why it is incomplete."""
    undecided: int = 0
    """How many checks outside "compared N of M" could not judge every subject."""
    next_due_at: datetime | None = None
    gaps: Sequence[Gap] = ()


@dataclass(frozen=True)
class Notice:
    """A message that tells of no incident."""

    subject: str
    text: str


@dataclass(frozen=True)
class Digest:
    """One recipient's news."""

    run: Run
    options: Sequence[str]
    """The --config and --warehouse that a command needs to find this warehouse."""
    report: str
    """URL or path of report.html."""
    told: Sequence[Incident] = ()
    cut: Sequence[Incident] = ()
    """News beyond `most_incidents`."""
    inventory: Sequence[Group] = ()
    still_open: Sequence[Incident] = ()
    resolved: Sequence[Incident] = ()
    headline: str = ""
    """The title of the worst incident that is news."""
