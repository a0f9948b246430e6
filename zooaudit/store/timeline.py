"""Orders the versions of each lineage, and remembers which derived tables are up to date."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.places import place
from zooaudit.config.settings import Config, SourceConfig
from zooaudit.core.ids import digest
from zooaudit.store import clock
from zooaudit.store.database import insert
from zooaudit.store.schema import meta, set_meta
from zooaudit.store.subject import State


class Alias(NamedTuple):
    field: str
    old_name: str
    new_name: str


def locate(con: DuckDBPyConnection, config: Config, state: State) -> None:
    """Applies the config to new paths, or to all if it changed, and puts every version in its lineage."""
    if not changed(con, "timeline", state.get("any"), state["rules"]):
        return
    sources = {source.name: source for source in config.sources}
    if changed(con, "places", config.judgement):
        con.execute("DELETE FROM store.places WHERE list_contains(?::VARCHAR[], source)", [list(sources)])
        con.execute("DELETE FROM store.aliases")
        insert(con, "store.aliases", [Alias(key, *pair) for key, to in config.renames.items() for pair in to.items()])
    unplaced = con.execute(
        "SELECT DISTINCT source, path FROM store.versions ANTI JOIN store.places USING (source, path)"
    )
    places = [
        place(config, sources.get(name) or SourceConfig(name=name, url=""), path) for name, path in unplaced.fetchall()
    ]
    insert(con, "store.places", places)
    sql.run(con, sql.folder("derive")["timeline"], {"horizon": clock.horizon(con)})
    clock.correct_timeline(con)


def place_skipped_files(con: DuckDBPyConnection, config: Config) -> None:
    """Gives skipped files a lineage too: under a path pattern, one may be the new version of an artifact."""
    for source in config.sources:
        if source.patterns:
            paths = con.execute(
                """SELECT path FROM store.files ANTI JOIN store.places USING (source, path)
                WHERE source = ? AND version_id IS NULL AND lead_path IS NULL""",
                [source.name],
            ).fetchall()
            insert(con, "store.places", [place(config, source, path) for (path,) in paths])


def changed(con: DuckDBPyConnection, step: str, *inputs: object) -> bool:
    """Whether the step's inputs differ from last time. Call it in the transaction that then does the step."""
    fingerprint = digest(*inputs)
    if meta(con, f"inputs of {step}") == fingerprint:
        return False
    set_meta(con, f"inputs of {step}", fingerprint)
    return True
