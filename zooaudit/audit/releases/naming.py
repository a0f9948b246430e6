"""`zooaudit release`: names the last run, and keeps how the zoo stood."""

from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.alerts.prose import plain
from zooaudit.audit.decide import locked, login
from zooaudit.audit.releases import states
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError, ZooauditError
from zooaudit.core.progress import Progress
from zooaudit.core.wording import safe
from zooaudit.store import runs
from zooaudit.store.database import as_dicts


class Refused(ZooauditError):
    exit_status = 1

    def __init__(self, name: str, stood: list[str]) -> None:
        more = f", and {len(stood) - 1:,} more" if stood[1:] else ""
        super().__init__(f"{name} is not released: {stood[0]}{more}.")
        self.stood = stood


def release(config: Config, name: str, progress: Progress, *, force: bool) -> dict[str, Any]:
    if not name or name != safe(name).strip():
        raise UsageError("A release needs a name on one line, with no space around it, such as v1.2.")
    if states.as_time(name):
        raise UsageError(f"`changes` would take {name} for a date; name the release v{name}, for example.")
    with locked(config, progress) as writer:
        con = writer.con
        if con.execute("FROM store.releases WHERE name = ?", [name]).fetchall():
            raise UsageError(f"There is a release {name} already, and it never changes; choose another name.")
        if runs.broke_off(con):
            raise ZooauditError("The last run broke off, so there is no whole state to name; run `zooaudit run` again.")
        state = states.current(con, config)
        stood = _obstacles(con)
        if stood and not force:
            raise Refused(name, stood)
        at = runs.clock(con).replace(microsecond=0)
        facts = {"released_at": str(at), "released_by": login(), "forced": bool(stood), "stood": stood}
        queries = sql.folder("releases")
        sheet = facts | {
            "models": as_dicts(con.execute(queries["sheet"])),
            "not_checked": [plain(sentence) for (sentence,) in con.execute(queries["not_checked"]).fetchall()],
        }
        con.execute(
            "INSERT INTO store.releases VALUES (?, ?, ?, ?, ?, ?, ?)",
            [name, state.run_id, *facts.values(), replace(state, name=name, sheet=sheet).to_json()],
        )
        writer.publish(config.keep_generations)
    return {"name": name, "run_id": state.run_id, **facts}


def _obstacles(con: DuckDBPyConnection) -> list[str]:
    [(status, reasons)] = con.execute("SELECT status, reasons FROM store.runs ORDER BY run_id DESC LIMIT 1").fetchall()
    how = "failed" if status == "failed" else f"was {status}"
    gaps = [] if status == "complete" else [f"the last run {how}: {why}" for why in reasons or ["it did not end"]]
    return [*gaps, *(plain(line) for (line,) in con.execute(sql.folder("releases")["obstacles"]).fetchall())]
