"""Refreshes what the checks and views read besides landed rows: places, the timeline, points and shifts.

Each step remembers a fingerprint of its inputs, so it costs nothing when they are the same, and a run that was killed
between landing and checking is simply caught up with.
"""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.catalogs import drift
from zooaudit.checks import running
from zooaudit.checks.definitions import DETECTOR, Check
from zooaudit.config.places import place
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.ids import digest
from zooaudit.graphs import conformance
from zooaudit.graphs.drift import update_graph_diffs
from zooaudit.graphs.edits import VERSION as GRAPH_DIFF
from zooaudit.results.budgets import budgets
from zooaudit.results.detection import DEFAULTS, update_shifts
from zooaudit.store import clock
from zooaudit.store.database import insert, transaction
from zooaudit.store.schema import meta, set_meta


class Alias(NamedTuple):
    field: str
    old_name: str
    new_name: str


def fingerprints(con: DuckDBPyConnection, config: Config) -> dict[str, str]:
    """Of each kind of artifact that the warehouse has, of `any`, and of the `rules`: config, accepts, dates, SQL."""
    kinds = con.execute(
        """SELECT coalesce(kind, 'rejected'), bit_xor(hash(v.version_id, content_id, f.path, f.version_id))::VARCHAR
        FROM store.versions v JOIN store.contents USING (content_id) LEFT JOIN store.files f USING (source, path)
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    accepts = con.execute("SELECT count(*) FROM store.incident_events WHERE event = 'accepted'").fetchall()
    ours = sql.folder("derived"), sql.folder("views"), conformance.tables_digest()
    rules = digest(config.judgement, accepts, clock.state(con), *ours)
    return {**dict(kinds), **({"any": digest(kinds)} if kinds else {}), "rules": rules}


def derive(con: DuckDBPyConnection, config: Config, checks: Sequence[Check], state: dict[str, str]) -> None:
    with transaction(con):
        locate(con, config, state)
        _conform(con, state)
        if "graph" in state and changed(con, "graph_diffs", state["graph"], state["rules"], GRAPH_DIFF):
            update_graph_diffs(con, anew=changed(con, "graph_diff_version", GRAPH_DIFF))
        if changed(con, "series_keys", [(s.name, s.patterns, s.timezone) for s in config.sources], *_identity(config)):
            con.execute("UPDATE store.folded SET version_at = NULL")
        if changed(con, "budgets", config.budgets):
            con.execute("DELETE FROM store.budgets")
            insert(con, "store.budgets", budgets(config))
        if state.keys() & {"benchmark", "profile"}:
            if changed(con, "points", state.get("benchmark"), state.get("profile"), state["rules"]):
                _update_points(con)
            _detect(con, config, next((c for c in checks if c.name == DETECTOR), Check(DETECTOR, params=DEFAULTS)))


def locate(con: DuckDBPyConnection, config: Config, state: dict[str, str]) -> None:
    """Applies the config to new paths, or to all if it changed, and puts every version in its lineage."""
    if not changed(con, "timeline", state.get("any"), state["rules"]):
        return
    sources = {source.name: source for source in config.sources}
    if changed(con, "places", config.judgement):
        con.execute("DELETE FROM store.places WHERE list_contains(?::VARCHAR[], source)", [list(sources)])
        con.execute("DELETE FROM store.aliases")
        insert(con, "store.aliases", [Alias(key, *pair) for key, to in config.aliases.items() for pair in to.items()])
    unplaced = con.execute(
        "SELECT DISTINCT source, path FROM store.versions ANTI JOIN store.places USING (source, path)"
    )
    places = [place(config, sources.get(name) or SourceConfig(name, ""), path) for name, path in unplaced.fetchall()]
    insert(con, "store.places", places)
    sql.run(con, sql.folder("derived")["timeline"], {"horizon": clock.horizon(con)})
    clock.correct_timeline(con)


def changed(con: DuckDBPyConnection, step: str, *inputs: object) -> bool:
    """Whether the step's inputs differ from last time. Call it in the transaction that then does the step."""
    fingerprint = digest(*inputs)
    if meta(con, f"inputs of {step}") == fingerprint:
        return False
    set_meta(con, f"inputs of {step}", fingerprint)
    return True


def _conform(con: DuckDBPyConnection, state: dict[str, str]) -> None:
    """Lands the built-in runtimes, judges graphs by them, and compares catalogs with their baselines."""
    tables, derived, macros = conformance.tables_digest(), sql.folder("derived"), sql.folder("views")["catalog_changes"]
    if changed(con, "runtimes", tables):
        conformance.land_runtimes(con)
    if "graph" in state:
        conformance.judge(con, anew=changed(con, "causes", tables, derived["conformance"], macros))
    if "catalog" in state and changed(con, "catalog_pairs", state["catalog"], state["rules"]):
        anew = changed(con, "catalog_differences", derived["catalog_differences"], macros)
        drift.pair_catalogs(con, anew=anew)


def _update_points(con: DuckDBPyConnection) -> None:
    scripts = sql.folder("derived")
    sql.run(con, scripts["results"], {"horizon": clock.horizon(con)})
    [(since,)] = con.execute("SELECT since::VARCHAR FROM first_changed_day").fetchall()  # as text: it can be infinite
    sql.run(con, scripts["points"], {"since": since})
    sql.run(con, scripts["series"], {"since": since})
    con.execute("DROP TABLE first_changed_day; DROP TABLE file_values")


def _identity(config: Config) -> tuple[object, ...]:
    keys = ("match", "source", "model", "device", "labels")
    blocks = [block for block in config.artifacts if block.keys() & keys[2:]]
    return config.aliases, [[block.get(key) for key in keys] for block in blocks]


def _detect(con: DuckDBPyConnection, config: Config, check: Check) -> None:
    usual, *own = running.variants(con, config)(check)
    if changed(con, "shifts", usual, own, sql.folder("detection")):
        con.execute("INSERT INTO store.stale_series SELECT series_id, '-infinity' FROM store.series")
    for variant in (*own, usual):
        series = None
        if variant.places:
            rows = con.execute(
                """SELECT series_id FROM store.series JOIN store.places USING (source, path)
                WHERE list_contains(?::VARCHAR[], checks)""",
                [variant.places],
            )
            series = [series_id for (series_id,) in rows.fetchall()]
        update_shifts(con, {name: variant.settings[name] for name in DEFAULTS}, series)
