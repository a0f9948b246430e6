"""Every key of `zooaudit.toml`, stated once. The docstrings become `schemas/config.json` and the reference page.

A block that is a TypedDict holds only the keys that were set, so adding a key changes no fingerprint.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Required, cast

from annotated_types import Ge, Gt, Le
from typing_extensions import TypedDict

from zooaudit.config.patterns import globs, may_match_inside
from zooaudit.config.recipients import NotifyConfig, Owner
from zooaudit.config.results import MetricConfig, ResultsConfig
from zooaudit.config.rules import Budget, PolicyConfig
from zooaudit.config.values import (
    ONE_OR_MORE,
    Address,
    Checked,
    Encoding,
    Globs,
    LocalPath,
    Patterns,
    Quantity,
    Text,
    Variable,
    Zone,
)
from zooaudit.core.errors import UsageError
from zooaudit.core.ids import digest
from zooaudit.core.limits import Limits

CheckSettings = dict[str, dict[str, bool | int | float | str]]


@dataclass(frozen=True, kw_only=True)
class SourceConfig:
    url: Text
    """A folder, `s3://bucket/prefix`, `hf://owner/model`, `hf://owner`, or a git URL such as `git+file:///srv/zoo`."""
    name: str = ""
    """Its name in the warehouse. History belongs to the name. By default it is the last part of `url`."""
    branch: Text | None = None
    """For git and the Hub: the branch. By default it is the repository's main one."""
    include: Globs = ()
    """Globs of the paths to audit. By default it is all of them."""
    exclude: Globs = ()
    """Globs of paths to leave out, also of those that `include` names."""
    patterns: Patterns = ()
    """Path patterns. The first that matches gives a file its identity and date."""
    timezone: Zone = "UTC"
    """The zone of times that state none, in paths and in files."""
    follow_links: bool = False
    """Read files that links lead to outside the folder."""

    def takes(self, path: str) -> bool:
        """Whether `include` and `exclude` leave this file in the audit."""
        is_included = not self.include or globs(self.include).fullmatch(path)
        return bool(is_included) and not globs(self.exclude).fullmatch(path)

    def takes_some_of(self, folder: str) -> bool:
        """False if nothing in the folder can be in the audit, so that it need not be listed."""
        is_included = not self.include or any(may_match_inside(glob, folder) for glob in self.include)
        return is_included and not any(map(globs(self.exclude).fullmatch, (folder, f"{folder}/")))


class ArtifactConfig(TypedDict, total=False):
    match: Required[Globs]
    """Globs of the paths."""
    source: Text
    """Apply the block only in the source of this name."""
    owners: list[Address]
    """Who is mailed about these paths, besides `mail.to`."""
    input_shapes: dict[str, list[Annotated[int, Ge(1), Le(2**31)]]]
    """Shapes of graph inputs by name, where the file states none."""
    runtime: Text
    """The release that must load these models or logs, such as `ncnn 20221128` or `tvm 0.12`. For the `runtime`
    column of results, see `labels`."""
    custom_ops: list[Text]
    """Operators that the application registers itself."""
    model: Text
    """The model's name, where neither the file nor its path gives one."""
    device: Text
    """The device of results that name none."""
    metric: Text
    """The metric of results that name none."""
    unit: Text
    """The unit of results that state none."""
    labels: dict[str, Text]
    """Further names that tell series apart. `labels = { runtime = "ncnn" }` sets the results' `runtime` column."""
    columns: dict[str, Text]
    """Your header for each of our columns of results, as in `{ model = "net", value = "time" }`."""
    identity_columns: list[Text]
    """Further headers that tell series apart."""
    encoding: Encoding
    """The encoding of these text files, such as `gbk` or `shift_jis`. UTF-8, Windows-1252 and UTF-16 with a
    byte-order mark need none."""
    decimal: Literal[".", ","]
    """The decimal mark, `.` or `,`, for numbers such as 1,234 that can be read in two ways."""
    date_order: Literal["dmy", "mdy"]
    """`dmy` or `mdy`: how to read a date such as 03/04/2026."""
    timezone: Zone
    """The zone of times in these files that state none."""
    higher_is_better: dict[str, bool]
    """By metric: whether more is better, where its name and unit do not say or mislead."""
    cadence_days: Annotated[float, Gt(0)]
    """How often these series report. With it, they can be overdue from their first point on."""
    checks: CheckSettings
    """Like the top-level `checks`, for these paths."""


def _last_names(names: dict[str, str]) -> dict[str, str]:
    """Leads each old name to the end of its chain of renames."""
    result = {}
    for old in names:
        seen, new = {old}, names[old]
        while new in names and new not in seen:
            seen.add(new)
            new = names[new]
        result[old] = new
    return result


Renames = Annotated[dict[str, Text], Checked(_last_names)]


class Aliases(TypedDict, total=False):
    model: Renames
    """Renamed models."""
    device: Renames
    """Renamed devices."""
    runtime: Renames
    """Renamed runtimes."""
    metric: Renames
    """Renamed metrics."""


@dataclass(frozen=True)
class MailConfig:
    host: Text | None = None
    """The SMTP server."""
    port: Annotated[int, Gt(0), Le(65535)] | None = None
    """By default 587 for `starttls`, 465 for `tls` and 25 for `none`."""
    security: Literal["starttls", "tls", "none"] = "starttls"
    """`starttls` (encrypt after connecting), `tls` (encrypt from the start) or `none`. Certificates are verified."""
    ca_file: LocalPath | None = None
    """The certificate of a private authority to trust."""
    sender: Address = field(default="zooaudit@localhost", metadata={"alias": "from"})
    """The sender."""
    to: Annotated[tuple[Address, ...], ONE_OR_MORE] = ()
    """Who gets every incident."""
    user: Text | None = None
    """The login."""
    password_env: Variable | None = None
    """The environment variable that holds the password."""
    subject_prefix: str = "[zoo]"
    """Starts every subject."""
    heartbeat_days: Annotated[float, Gt(0)] | None = None
    """Send a sign of life when nothing was mailed for this long."""
    digest_days: Annotated[float, Gt(0)] | None = None
    """Mail all that changed, for better or worse, at this interval: what `zooaudit changes` tells."""
    report_url: Text | None = None
    """Where you serve report.html; mails link to it."""
    attach_report: bool = False
    """Attach report.html to each mail."""
    most_incidents: Annotated[int, Gt(0)] = 8
    """How many incidents one mail tells in full; the rest are counted."""


class Schedule(TypedDict, total=False):
    cron: Text
    """When runs are due, such as `0 2 * * *`."""
    timezone: Zone
    """The zone of `cron`; by default UTC."""


@dataclass(frozen=True)
class Settings:
    """The config. Relative paths start at the file."""

    warehouse: LocalPath = Path("warehouse")
    """The folder that runs write to."""
    check_folders: tuple[LocalPath, ...] = ()
    """Folders of your own SQL checks."""
    suite_folders: tuple[LocalPath, ...] = ()
    """Folders of your own expectation suites."""
    workers: Annotated[int, Ge(0)] | None = None
    """Processes that read files; 0 reads in the run's own process. By default one per core, at most 8."""
    dask_scheduler: Text | None = None
    """The address of a Dask scheduler whose workers read the files. Needs the `dask` extra."""
    memory_mb: Annotated[int, Ge(128)] = 1024
    """Memory that DuckDB may use before it spills to disk."""
    keep_generations: Annotated[int, Gt(0)] = 3
    """How many published copies of the warehouse to keep."""
    lock_wait_minutes: Annotated[float, Ge(0)] = 10
    """How long to wait for another run on the same warehouse."""
    timeout_minutes: Annotated[float, Gt(0)] | None = None
    """A run that takes longer is stopped, and mails its failure."""
    checks: CheckSettings = field(default_factory=dict)
    """Settings of checks and suites by name: `enabled`, `severity`, and the check's own parameters."""
    sources: tuple[SourceConfig, ...] = field(default=(), metadata={"alias": "source"})
    """Where a zoo lives."""
    artifacts: tuple[ArtifactConfig, ...] = field(default=(), metadata={"alias": "artifact"})
    """Settings for the paths that match. A later block wins, key by key."""
    results: tuple[ResultsConfig, ...] = ()
    """What the columns or keys of the files that match mean. Every block that fits a table is used."""
    metrics: tuple[MetricConfig, ...] = field(default=(), metadata={"alias": "metric"})
    """What your own metrics mean. A later block wins, key by key."""
    units: dict[str, Quantity] = field(default_factory=dict)
    """Your own units, each as a quantity in a known one: `{ jiffies = "10 ms" }`."""
    aliases: Aliases = field(default_factory=Aliases)
    """Old name = new name, so that a series goes on across a rename."""
    budgets: tuple[Budget, ...] = field(default=(), metadata={"alias": "budget"})
    """A limit on the newest value of the series that match, or on model files. It alerts at once."""
    policy: PolicyConfig = field(default_factory=PolicyConfig)
    """Rules that every model must keep."""
    mail: MailConfig = field(default_factory=MailConfig)
    """Without `host`, mail is written as .eml files to WAREHOUSE/outbox/."""
    chats: tuple[NotifyConfig, ...] = field(default=(), metadata={"alias": "notify"})
    """A chat channel that hears of every incident, beside mail."""
    owners: tuple[Owner, ...] = field(default=(), metadata={"alias": "owner"})
    """Who else hears of a model, device, runtime or metric. Every block that matches counts, in any letter case."""
    schedule: Schedule = field(default_factory=Schedule)
    """Defaults for `zooaudit schedule`. With a `cron`, any run notices a missed night."""
    limits: Limits = field(default_factory=Limits)
    """A file that is over a limit is refused, and the run goes on."""


@dataclass(frozen=True)
class Config(Settings):
    """The settings as the program uses them: paths are absolute, and every source has a name."""

    file: Path | None = None
    has_all_sources: bool = False
    """The sources are exactly those of the config file, and were not replaced by zoos on the command line."""

    @property
    def report(self) -> Path:
        """Where each run writes its report."""
        return self.warehouse / "report.html"

    @property
    def renames(self) -> Mapping[str, Mapping[str, str]]:
        """The aliases, for code that treats all of their kinds alike."""
        return cast(Mapping[str, Mapping[str, str]], self.aliases)

    @property
    def owner_addresses(self) -> list[str]:
        by_path = [to for block in self.artifacts for to in block.get("owners", ())]
        return by_path + [to for owner in self.owners for to in owner.to]

    @property
    def chat_variables(self) -> list[str]:
        """The names of the variables that hold the URL of a chat."""
        return [chat.url_env for chat in self.chats] + [owner.url_env for owner in self.owners if owner.url_env]

    @property
    def judgement(self) -> str:
        """A hash of the settings that can change what is concluded from the same rows."""
        sources = [(source.name, source.patterns, source.timezone) for source in self.sources]
        return digest(
            sources, self.artifacts, self.aliases, self.budgets, self.checks, self.metrics, self.policy.licenses
        )

    def require_sources(self) -> None:
        if not self.sources:
            raise UsageError(
                "There is no zoo to audit; name a folder, as in `zooaudit run ZOO`, or run `zooaudit init`."
            )
