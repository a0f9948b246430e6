"""What the warehouse keeps of results: their rows, and the points, series and shifts that follow from them."""

from functools import partial

from duckdb import DuckDBPyConnection

from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.core.units import dimension_of
from zooaudit.core.vocabulary import meaning, vocabulary
from zooaudit.results.points import update_points
from zooaudit.results.rows import Measurement
from zooaudit.results.sharing import share_rows
from zooaudit.store.check_settings import settings_by_path
from zooaudit.store.subject import State, Subject
from zooaudit.store.timeline import changed

KINDS = ("auto", "noisy", "exact", "sparse")


def derive(con: DuckDBPyConnection, config: Config, state: State) -> None:
    """A profile's time per iteration is a series too, so this also runs for profiles."""
    if changed(con, "series_keys", [(s.name, s.patterns, s.timezone) for s in config.sources], *_identity(config)):
        con.execute("UPDATE store.folded SET version_at = NULL")
    if state.keys() & {"benchmark", "profile"}:
        inputs = state.get("benchmark"), state.get("profile"), state["rules"]
        if changed(con, "points", *inputs):
            update_points(con, partial(_keep_so_far, con, config, inputs))
        _detect(con, config)


def _keep_so_far(con: DuckDBPyConnection, config: Config, inputs: tuple[object, ...]) -> None:
    """Judges the nights so far and commits, since DuckDB frees a dropped table only then. A killed run goes on here."""
    _detect(con, config)
    changed(con, "points", "unfinished")
    con.commit()
    con.begin()
    changed(con, "points", *inputs)


def _identity(config: Config) -> tuple[object, ...]:
    keys = ("match", "source", "model", "device", "labels")
    blocks = [block for block in config.artifacts if block.keys() & keys[2:]]
    return config.aliases, [[block.get(key) for key in keys] for block in blocks]


def _detect(con: DuckDBPyConnection, config: Config) -> None:
    from zooaudit.results import detection  # `inspect` and `diff` load this module too, and start faster without it

    settings = {
        place: {name: value for name, value in each.settings.items() if name in detection.DEFAULTS}
        for each in settings_by_path(con, config)(detection.CHECK, {})
        for place in each.places or [""]
    }
    for kind in {each.get("kind", "auto") for each in settings.values()} - set(KINDS):
        raise UsageError(f"{config.file}: `kind` of check `series_slower` is `{kind}`; it can be {', '.join(KINDS)}.")
    if changed(con, "shifts", settings, config.metrics, vocabulary()["metric"], detection.DEFAULTS, detection.VERSION):
        con.execute("INSERT INTO store.stale_series SELECT series_id, '-infinity' FROM store.series")
    detection.update_shifts(con, settings, lambda metric, unit: meaning(metric, dimension_of(unit), config.metrics))


SUBJECT = Subject("results", "benchmark", {Measurement: "measurement_rows"}, derive, share_rows=share_rows)
