"""Decides which checks have anything new to look at, runs them, and records what they found."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.checks import running
from zooaudit.checks.definitions import Check
from zooaudit.checks.running import Judge
from zooaudit.config.settings import Config
from zooaudit.core.arrow import to_batch
from zooaudit.core.ids import digest
from zooaudit.store.check_settings import CheckSettings, settings_by_path

BROKEN = Check(
    "check_broken",
    title="A check or suite is broken",
    category="coverage",
    severity="error",
    advice="Mend it or turn it off; until then, what it looks for is unchecked.",
)


class Ran(NamedTuple):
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
    """The checks to run, each with the fingerprint of its inputs. `state` has one for each kind that the zoo has."""
    last = dict(con.execute("SELECT check_name, inputs FROM store.check_results WHERE error IS NULL").fetchall())
    found = {}
    for check in checks:
        inputs = digest(check.query, check.suite, [state.get(kind) for kind in ("rules", "unread", *check.reads)])
        if not check.reads or last.get(check.name) != inputs or "as_of" in sql.parameters(check.query):
            found[check.name] = inputs if check.reads else None
    return found


def examine_all(
    con: DuckDBPyConnection,
    config: Config,
    checks: Sequence[Check],
    state: Mapping[str, str],
    judge: Judge,
    run_id: int,
    as_of: datetime,
) -> Callable[[], list[str]]:
    """Examines now. The function that it returns records the findings, and names the broken checks."""
    running.start(con)
    variants_of, inputs = settings_by_path(con, config), due(con, checks, state)
    ran: list[Ran] = []
    errors: dict[str, str | None] = {}
    for check in sorted(checks, key=lambda check: check.suite is not None):  # suites last: their process is starting
        if check.name in inputs:
            variants = variants_of(check.name, check.params)
            enabled = any(variant.settings["enabled"] for variant in variants)
            has_subjects = not check.reads or check.reads[0] in state
            error = running.examine(con, check, variants, judge, run_id, as_of) if enabled and has_subjects else None
            errors[check.name] = error
            ran += _rows(check, variants, inputs[check.name], error, retired=not enabled)
    names = {BROKEN.name, *(check.name for check in checks)}
    for (name,) in con.execute("SELECT check_name FROM store.check_results").fetchall():
        if name not in names:
            ran += _rows(Check(name), [CheckSettings({}, [])], None, None, retired=True)
    ran += _rows(BROKEN, [CheckSettings({}, [])], None, None, retired=False)
    con.execute(
        """INSERT INTO examined BY NAME
        SELECT $check AS check_name, 0 AS variant, name AS subject, error IS NOT NULL AS failed,
               'broken ' || name AS cause,
               name || ' could not run: ' || error AS message, 'Check ' || name || ' is broken' AS title
        FROM (SELECT unnest($names::VARCHAR[]) AS name, unnest($errors::VARCHAR[]) AS error)""",
        {"check": BROKEN.name, "names": [c.name for c in checks], "errors": [errors.get(c.name) for c in checks]},
    )

    def record() -> list[str]:
        con.register("incoming", to_batch(Ran, ran))
        con.execute("CREATE OR REPLACE TEMP TABLE ran AS FROM incoming")
        con.unregister("incoming")
        con.execute("SET VARIABLE run_id = ?", [run_id])
        con.execute(sql.folder("derive")["findings"])
        return [name for name, error in errors.items() if error]

    return record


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
