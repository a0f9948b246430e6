"""The check stage: derives, runs SQL checks and expectation suites, and keeps findings and incidents."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.checks import findings, incidents, suites
from zooaudit.checks.definitions import Check
from zooaudit.config.settings import Config
from zooaudit.stages.derive import derive, fingerprints
from zooaudit.stages.workers import Died, Workers
from zooaudit.store.database import transaction


def check(
    con: DuckDBPyConnection, config: Config, checks: Sequence[Check], judges: Workers, run_id: int, as_of: datetime
) -> list[str]:
    """Returns the names of the checks that are broken. `judges` runs Great Expectations."""

    def judge(suite: Mapping[str, Any], rows: Any) -> Any:
        (verdicts,) = judges.map(_judge, [[(suite, rows)]], alone=True)
        if isinstance(verdicts, Died):
            raise ValueError("the process that ran the suite died")
        return verdicts

    state = fingerprints(con, config)
    derive(con, config, checks, state)
    record = findings.examine_all(con, config, checks, state, judge, run_id, as_of)
    with transaction(con):
        broken = record()
        incidents.update(con, run_id, as_of, [check.name for check in checks if check.grows_quietly])
    return broken


def _judge(batch: Sequence[tuple[Mapping[str, Any], Any]]) -> Any:
    return suites.judge(*batch[0])
