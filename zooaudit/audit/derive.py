"""Refreshes what the checks and views read besides landed rows: places, the timeline, points and shifts.

Each step remembers a fingerprint of its inputs, so it costs nothing when they are the same, and a run that was killed
between landing and checking is simply caught up with.
"""

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.checks.definitions import KIND_GROUPS
from zooaudit.config.settings import Config
from zooaudit.core.ids import digest
from zooaudit.inventory import update as inventory
from zooaudit.operators.landing import land_runtimes, tables_digest
from zooaudit.store import clock
from zooaudit.store.database import transaction
from zooaudit.store.subject import State
from zooaudit.store.timeline import changed, locate
from zooaudit.subjects import SUBJECTS


def fingerprints(con: DuckDBPyConnection, config: Config) -> dict[str, str]:
    """One for each kind of artifact, each group, `any` kind, and the `rules`: config, accepts, dates and SQL."""
    kinds = con.execute(
        """SELECT coalesce(kind, 'rejected'), bit_xor(hash(v.version_id, content_id, f.path, f.version_id))::VARCHAR
        FROM store.versions v JOIN store.contents USING (content_id) LEFT JOIN store.files f USING (source, path)
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    if packages := inventory.package_fingerprint(con):
        kinds.append(("package", packages))
    accepts = con.execute("SELECT count(*) FROM store.incident_events WHERE event = 'accepted'").fetchall()
    ours = sql.folder("derive"), sql.folder("views"), tables_digest()
    rules = digest(config.judgement, accepts, clock.state(con), *ours)
    groups = {name: [each for each in kinds if each[0] in members] for name, members in KIND_GROUPS.items()}
    together = {name: digest(found) for name, found in {**groups, "any": kinds}.items() if found}
    return {**dict(kinds), **together, "rules": rules}


def derive(con: DuckDBPyConnection, config: Config, state: State) -> None:
    with transaction(con):
        locate(con, config, state)
        if changed(con, "runtimes", tables_digest()):
            land_runtimes(con)
        for subject in SUBJECTS.values():
            if subject.derive:
                subject.derive(con, config, state)
        inventory.update(con, config, state)
