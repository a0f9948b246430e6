"""Feeds the detector from the warehouse, and stores what it concludes.

Takes store.points, store.accepted_levels and store.stale_series; gives store.shifts and store.series_states.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.core.arrow import to_batch
from zooaudit.core.vocabulary import Meaning
from zooaudit.results.detector import standing
from zooaudit.results.detector.baselines import State
from zooaudit.results.detector.changes import Settings
from zooaudit.results.detector.peers import Groups
from zooaudit.results.detector.replay import Event, Nights, Replay, Shift

CHECK = "series_slower"
DEFAULTS: dict[str, Any] = sql.defaults(sql.folder("checks")[CHECK])
"""The detector's settings are the parameters of that check."""
VERSION = 2
"""Raise it when the same points would give other shifts. Every series is then judged again."""
Meanings = Callable[[str, str], Meaning]
"""What a metric in a unit means."""


def update_shifts(
    con: DuckDBPyConnection,
    settings: Mapping[str, Mapping[str, Any]],
    meaning: Meanings,
) -> None:
    """Judges again from the day of the oldest change, inside the caller's transaction.

    `settings` has the parameters that the user set: for each value of `store.places.checks` that changes them, and
    under "" for all other places.
    """
    ((since,),) = con.execute("SELECT date_trunc('day', min(since))::TIMESTAMP FROM store.stale_series").fetchall()
    if since is None:
        return
    scripts = sql.folder("detection")
    sql.run(con, scripts["due"], {"since": since})
    series = con.execute(scripts["series"]).fetchnumpy()
    nights = con.execute(scripts["nights"]).fetchnumpy()
    own = _settings(series, settings, meaning)
    # An exact value has no noise that a median could remove, so the day's last one is how it stands.
    is_exact = np.where(own.kind == "auto", own.usual_kind, own.kind) == "exact"
    nights["value"] = np.where(is_exact[nights["series"]], nights.pop("last_value"), nights["value"])
    groups = Groups(*(series[name] for name in Groups._fields))
    replay = Replay(Nights(**nights), own, groups, _states(con, len(is_exact)))
    replay.run(np.datetime64(since), _accepts(con, since))
    _save(con, replay)


def _settings(series: Mapping[str, Any], settings: Mapping[str, Mapping[str, Any]], meaning: Meanings) -> Settings:
    @cache
    def parameters(metric: str, unit: str, place: str, is_profile: bool) -> tuple[Any, ...]:
        known, values = meaning(metric, unit), dict(DEFAULTS)
        if known.min_change is not None:
            values["min_creep"] *= known.min_change / values["min_change"]
            values["min_change"] = known.min_change
        values |= settings.get(place, settings.get("", {}))
        if is_profile:  # `profile_slower` judges a single night itself
            values["kind"] = "noisy"
        return known.kind or "unknown", *(values[name] for name in Settings._fields[3:])

    rows = map(parameters, series["metric"], series["unit"], series["checks"], series["is_profile"].tolist())
    return Settings(series["sign"], series["has_version"], *map(np.array, zip(*rows, strict=True)))


def _states(con: DuckDBPyConnection, count: int) -> list[State]:
    states = [State()] * count
    for number, *fields in con.execute(
        f"""SELECT series, {", ".join(State._fields)} FROM store.series_events JOIN due_series USING (series_id)
        QUALIFY event = max(event) OVER (PARTITION BY series)"""
    ).fetchall():
        states[number] = State(*fields)
    return states


def _accepts(con: DuckDBPyConnection, since: datetime) -> list[tuple[int, datetime]]:
    return con.execute(
        "SELECT series, data_at FROM store.accepted_levels JOIN due_series USING (series_id) WHERE data_at >= ?",
        [since],
    ).fetchall()


def _save(con: DuckDBPyConnection, replay: Replay) -> None:
    events = to_batch(Event, [event for event, _ in replay.events]), to_batch(State, [s for _, s in replay.events])
    tables = {
        "new_shifts": to_batch(Shift, replay.shifts),
        "new_events": pa.table({name: batch[name] for batch in events for name in batch.schema.names}),
        "new_states": to_batch(standing.Standing, list(standing.standings(replay))),
        "new_bookmarks": to_batch(standing.Bookmark, list(standing.bookmarks(replay))),
    }
    for name, table in tables.items():
        con.register(name, pa.table(table))
    con.execute(sql.folder("detection")["save"])
    for name in tables:
        con.unregister(name)
