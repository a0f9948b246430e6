"""The check stage: derives, runs SQL checks and expectation suites, and keeps findings and incidents."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.alerts import incidents, routing
from zooaudit.audit.derive import derive, fingerprints
from zooaudit.checks import findings, suites
from zooaudit.checks.definitions import Check
from zooaudit.config.settings import Config
from zooaudit.core.ids import digest
from zooaudit.ingest.workers import Died, Workers
from zooaudit.store.database import transaction
from zooaudit.store.timeline import place_skipped_files


def run_checks(
    con: DuckDBPyConnection, config: Config, checks: Sequence[Check], suite_pool: Workers, run_id: int, as_of: datetime
) -> list[str]:
    """Returns the names of the checks that are broken. `suite_pool` runs Great Expectations."""

    def judge(suite: Mapping[str, Any], rows: Any) -> Any:
        (verdicts,) = suite_pool.map(_judge, [[(suite, rows)]], alone=True)
        if isinstance(verdicts, Died):
            raise ValueError("the process that ran the suite died")
        return verdicts

    state = fingerprints(con, config)
    derive(con, config, state)
    place_skipped_files(con, config)
    state["unread"] = _unread_fingerprint(con)
    con.execute("SET VARIABLE audits_whole_config = ?", [config.has_all_sources])
    found = findings.examine_all(con, config, checks, state, judge, run_id, as_of)
    with transaction(con):
        findings.record(con, found, run_id)
        routing.store_rules(con, config)
        incidents.update(con, run_id, as_of, [check.name for check in checks if check.grows_quietly])
    return [name for name, error in found.errors.items() if error]


def _unread_fingerprint(con: DuckDBPyConnection) -> str:
    """A fingerprint of the unread sources and files. They change the checks' counts even if no row has landed."""
    views = ("unread_sources", "unread_lineages", "skipped_successors")
    return digest([con.execute(f"SELECT bit_xor(hash(v))::VARCHAR FROM store.{view} v").fetchall() for view in views])


def _judge(batch: Sequence[tuple[Mapping[str, Any], Any]]) -> Any:
    return suites.judge(*batch[0])
