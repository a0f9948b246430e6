"""The zoo at one time: now, at a date, or at a release."""

import json
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.core.times import utc
from zooaudit.core.wording import nearest
from zooaudit.results.detector.baselines import LEVEL_NIGHTS
from zooaudit.store import schema
from zooaudit.store.database import as_dicts

Row = dict[str, Any]
When = str | date | datetime
LAST_RUN = "SELECT run_id, as_of FROM store.runs WHERE finished_at IS NOT NULL AND as_of <= ? ORDER BY 1 DESC LIMIT 1"
COMPANIONS = "SELECT source, lead_path, path, sha256 FROM store.files WHERE lead_path IS NOT NULL ORDER BY ALL"


@dataclass(frozen=True)
class State:
    """It holds what later runs may correct. The inventory of its run never changes, so that is looked up."""

    name: str
    day: str
    run_id: int
    """0 before the first run."""
    results: list[Row]
    events: list[Row]
    companions: list[Row] = field(default_factory=list)
    sheet: Row | None = None
    """Only a release has one."""

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @staticmethod
    def from_json(text: str) -> "State":
        return State(**json.loads(text))


def current(con: DuckDBPyConnection, config: Config) -> State:
    require_inventory(con)
    [(run_id, as_of)] = con.execute(LAST_RUN, [datetime.max]).fetchall()
    rows = _results_and_events(con, config, "infinity")
    return State(f"{as_of:%Y-%m-%d}", f"{as_of:%Y-%m-%d}", run_id, *rows, as_dicts(con.execute(COMPANIONS)))


def at(con: DuckDBPyConnection, config: Config, when: When, *, end_of_day: bool) -> State:
    """`when` is a release, a time, or a day."""
    require_inventory(con)
    if (moment := as_time(when, end_of_day=end_of_day)) is None:
        return of_release(con, str(when), hint="nor is it a date like 2031-03-14")
    run = con.execute(LAST_RUN, [moment]).fetchone()
    day = f"{moment:%Y-%m-%d}"
    name = day if moment.time() in (time.min, time.max) else f"{moment:%Y-%m-%d %H:%M}"
    return State(name, day, run[0] if run else 0, *_results_and_events(con, config, moment.isoformat()))


def of_release(con: DuckDBPyConnection, name: str, hint: str = "") -> State:
    require_inventory(con)
    for (text,) in con.execute("SELECT state FROM store.releases WHERE name = ?", [name]).fetchall():
        return State.from_json(text)
    names = [each for (each,) in con.execute("SELECT name FROM store.releases").fetchall()]
    ending = nearest(name, names) if names else "; `zooaudit release NAME` makes one."
    raise UsageError(f"There is no release `{name}`{hint and f', {hint}'}{ending}")


def as_time(when: When, *, end_of_day: bool = False) -> datetime | None:
    """None for any other text. A date needs its hyphens, since 20310314 is a usual name for a release."""
    text = when if isinstance(when, str) else when.isoformat()
    try:
        moment = utc(datetime.fromisoformat(text)) if text[4:5] == text[7:8] == "-" else None
    except (ValueError, OverflowError):
        return None
    is_day = len(text) == len("2031-03-14")
    return datetime.combine(moment, time.max) if moment and is_day and end_of_day else moment


def inventory(con: DuckDBPyConnection, state: State) -> list[Row]:
    return as_dicts(con.execute("FROM inventory_at(?) ORDER BY model, source, path", [state.run_id]))


def package_files(con: DuckDBPyConnection, state: State) -> list[Row]:
    query = """FROM store.package_versions WHERE from_run <= $run AND coalesce(until_run > $run, true)
        ORDER BY model, source, path"""
    return as_dicts(con.execute(query, {"run": state.run_id}))


def require_inventory(con: DuckDBPyConnection) -> None:
    has_run = con.execute(LAST_RUN, [datetime.max]).fetchall()
    if not has_run or schema.meta(con, "inputs of inventory") is None:
        raise UsageError("No run of this zooaudit has finished in the warehouse; run `zooaudit run` first.")


def _results_and_events(con: DuckDBPyConnection, config: Config, moment: str) -> tuple[list[Row], list[Row]]:
    queries = sql.folder("releases")
    settings = sql.defaults(sql.folder("checks")["series_slower"]) | config.checks.get("series_slower", {})
    values = {name: settings[name] for name in ("min_jump", "min_nights")} | {"level_nights": LEVEL_NIGHTS}
    results = as_dicts(con.execute(queries["results"], {"moment": moment, **values}))
    return results, as_dicts(con.execute(queries["events"], {"moment": moment}))
