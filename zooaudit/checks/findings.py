"""Decides which checks have anything new to look at, runs them, and records what they found."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.checks import running, suite_results
from zooaudit.checks.definitions import Check
from zooaudit.checks.suites import Judge
from zooaudit.config.settings import Config
from zooaudit.core.arrow import to_batch
from zooaudit.core.ids import digest
from zooaudit.store.check_settings import CheckSettings, settings_by_path
from zooaudit.store.database import insert_arrow

BROKEN = Check(
    "check_broken",
    title="A check or suite is broken",
    category="coverage",
    severity="error",
    advice="Mend it or turn it off; until then, what it looks for is unchecked.",
)


class Ran(NamedTuple):
    """A check that ran, under one of its settings. It is `retired` if it was turned off or removed."""

    check_name: str
    variant: int
    places: list[str]
    category: str
    title: str
    advice: str | None
    severity: str
    forced_severity: str | None
    baseline: str | None
    compares: str | None
    kind: str | None
    inputs: str | None
    error: str | None
    retired: bool


def due(con: DuckDBPyConnection, checks: Sequence[Check], state: Mapping[str, str]) -> dict[str, str | None]:
    """The checks that have to run, each with a fingerprint of its inputs."""
    last = dict(con.execute("SELECT check_name, inputs FROM store.check_results WHERE error IS NULL").fetchall())
    found = {}
    for check in checks:
        inputs = digest(check.query, check.suite, [state.get(kind) for kind in ("rules", "unread", *check.reads)])
        if not check.reads or last.get(check.name) != inputs or "as_of" in sql.parameters(check.query):
            found[check.name] = inputs if check.reads else None
    return found


class Examined(NamedTuple):
    """What the checks of one run found, before it is recorded."""

    ran: list[Ran]
    rows: list[pa.Table]
    errors: dict[str, str | None]
    """For every check, why it is broken."""


def examine_all(
    con: DuckDBPyConnection,
    config: Config,
    checks: Sequence[Check],
    state: Mapping[str, str],
    judge: Judge,
    run_id: int,
    as_of: datetime,
) -> Examined:
    variants_of, inputs = settings_by_path(con, config), due(con, checks, state)
    found = Examined([], [], dict.fromkeys(check.name for check in checks))

    def examine(check: Check, variants: list[CheckSettings]) -> None:
        if check.suite:
            suite_results.refresh(con, check, judge)
        found.rows.extend(running.examine(con, check, variants, run_id, as_of))

    for check in sorted(checks, key=lambda check: check.suite is not None):  # their process may still be starting
        if check.name in inputs:
            variants = variants_of(check.name, check.params)
            enabled = any(variant.settings["enabled"] for variant in variants)
            # A suite runs on an empty view too, since it may expect some rows.
            if enabled and (check.suite or not check.reads or check.reads[0] in state):
                found.errors[check.name] = running.why_broken(check, partial(examine, check, variants))
            found.ran.extend(_rows(check, variants, inputs[check.name], found.errors[check.name], retired=not enabled))
    for (name,) in con.execute("SELECT check_name FROM store.check_results").fetchall():
        if name != BROKEN.name and name not in found.errors:
            found.ran.extend(_rows(Check(name), [CheckSettings({}, [])], None, None, retired=True))
    found.ran.extend(_rows(BROKEN, [CheckSettings({}, [])], None, None, retired=False))
    return found


def record(con: DuckDBPyConnection, found: Examined, run_id: int) -> None:
    """Opens, updates and closes findings, in the caller's transaction."""
    columns = ", ".join(f"{name} {kind}" for name, kind in running.COLUMNS.items())
    con.execute(f"CREATE OR REPLACE TEMP TABLE examined (check_name VARCHAR, variant INTEGER, {columns})")
    if found.rows:
        insert_arrow(con, "examined", pa.concat_tables(found.rows))
    con.execute(
        """INSERT INTO examined BY NAME
        SELECT $check AS check_name, 0 AS variant, name AS subject, error IS NOT NULL AS failed,
               'broken ' || name AS cause,
               name || ' could not run: ' || error AS message, 'Check ' || name || ' is broken' AS title
        FROM (SELECT unnest($names::VARCHAR[]) AS name, unnest($errors::VARCHAR[]) AS error)""",
        {"check": BROKEN.name, "names": list(found.errors), "errors": list(found.errors.values())},
    )
    con.register("incoming", to_batch(Ran, found.ran))
    con.execute("CREATE OR REPLACE TEMP TABLE ran AS FROM incoming")
    con.unregister("incoming")
    con.execute("SET VARIABLE run_id = ?", [run_id])
    con.execute(sql.folder("derive")["findings"])


def _rows(
    check: Check, variants: list[CheckSettings], inputs: str | None, error: str | None, *, retired: bool
) -> list[Ran]:
    return [
        Ran(
            check.name,
            number,
            variant.places,
            check.category,
            check.title or check.name,
            check.advice,
            check.severity,
            variant.settings.get("severity"),
            check.baseline,
            check.compares,
            check.reads[0] if check.reads else None,
            inputs,
            error,
            retired,
        )
        for number, variant in enumerate(variants)
    ]
