"""What the warehouse keeps of results: their rows, and the points, series and shifts that follow from them."""

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.settings import Config
from zooaudit.results.budgets import budgets
from zooaudit.results.detection import CHECK, DEFAULTS, update_shifts
from zooaudit.results.rows import Measurement
from zooaudit.store import clock
from zooaudit.store.check_settings import settings_by_path
from zooaudit.store.database import insert
from zooaudit.store.subject import State, Subject
from zooaudit.store.timeline import changed


def derive(con: DuckDBPyConnection, config: Config, state: State) -> None:
    """A profile's time per iteration is a series too, so this also runs for profiles."""
    if changed(con, "series_keys", [(s.name, s.patterns, s.timezone) for s in config.sources], *_identity(config)):
        con.execute("UPDATE store.folded SET version_at = NULL")
    if changed(con, "budgets", config.budgets):
        con.execute("DELETE FROM store.budgets")
        insert(con, "store.budgets", budgets(config))
    if state.keys() & {"benchmark", "profile"}:
        if changed(con, "points", state.get("benchmark"), state.get("profile"), state["rules"]):
            _update_points(con)
        _detect(con, config)


def _update_points(con: DuckDBPyConnection) -> None:
    scripts = sql.folder("derive")
    sql.run(con, scripts["results"], {"horizon": clock.horizon(con)})
    [(since,)] = con.execute("SELECT since::VARCHAR FROM first_changed_day").fetchall()  # as text: it can be infinite
    sql.run(con, scripts["points"], {"since": since})
    sql.run(con, scripts["series"], {"since": since})
    con.execute("DROP TABLE first_changed_day; DROP TABLE file_values")


def _identity(config: Config) -> tuple[object, ...]:
    keys = ("match", "source", "model", "device", "labels")
    blocks = [block for block in config.artifacts if block.keys() & keys[2:]]
    return config.aliases, [[block.get(key) for key in keys] for block in blocks]


def _detect(con: DuckDBPyConnection, config: Config) -> None:
    usual, *own = settings_by_path(con, config)(CHECK, DEFAULTS)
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


SUBJECT = Subject("results", "benchmark", {Measurement: "measurement_rows"}, derive)
