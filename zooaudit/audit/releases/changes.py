"""All that differs between two states of the zoo, by model."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from zooaudit.audit.releases import states
from zooaudit.audit.releases.states import Row, State, When
from zooaudit.config.settings import Config
from zooaudit.core.errors import UsageError
from zooaudit.core.wording import clip, quantity
from zooaudit.packages.licenses import comparable

MOST_SETTINGS = 5


def changes(con: DuckDBPyConnection, config: Config, since: When, until: When | None) -> Row:
    old = states.at(con, config, since, end_of_day=False)
    new = states.current(con, config) if until is None else states.at(con, config, until, end_of_day=True)
    if until is not None and (new.day, new.run_id) < (old.day, old.run_id):
        raise UsageError(f"{new.name} is before {old.name}; swap --since and --until.")
    return between(con, old, new)


def between(con: DuckDBPyConnection, old: State, new: State) -> Row:
    files = [_by_model(row for row in states.inventory(con, each) if row["is_newest"]) for each in (old, new)]
    packages = [_by_model(states.package_files(con, each)) for each in (old, new)]
    results = [_by_model(each.results) for each in (old, new)]
    earlier = {row["series_id"]: row for row in old.results}  # a series stays when its model gets another name
    models = []
    for model in sorted({name for side in (*files, *results) for name in side}):
        before, after = (side.get(model, []) for side in files)
        # A model that has no file is in the zoo for as long as its results are.
        was, is_there = (any(row["is_present"] for row in side.get(model, [])) for side in results)
        if before or after:
            was, is_there = bool(before), bool(after)
        edits = [*_file_changes(before, after)]
        if was and is_there:
            edits += _package_changes(*(side.get(model, []) for side in packages))
        change = "added" if is_there and not was else "removed" if was and not is_there else "edited" if edits else None
        licenses = [sorted({row["license"] or "none" for row in side}) for side in (before, after)]
        is_relicensed = before and after and set(map(comparable, licenses[0])) != set(map(comparable, licenses[1]))
        found = {
            "change": change,
            "files": edits,
            "license": dict(zip(("before", "after"), licenses, strict=True)) if is_relicensed else None,
            **_result_changes(earlier, results[1].get(model, [])),
        }
        if any(found.values()):
            models.append({"model": model, **found})
    told = {(row["event_id"], row["incident_id"], row["event"]) for row in old.events}
    events = [row for row in new.events if (row["event_id"], row["incident_id"], row["event"]) not in told]
    ends = [{"name": each.name, "day": each.day, "run_id": each.run_id or None} for each in (old, new)]
    return {"since": ends[0], "until": ends[1], "models": models, "incidents": events, "sheet": new.sheet}


def _by_model(rows: Iterable[Row]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row["model"]].append(row)
    return found


def _result_changes(earlier: dict[str, Row], rows: Sequence[Row]) -> dict[str, Any]:
    moves, added, behind = [], [], []
    for row in rows:
        old = earlier.get(row["series_id"])
        if old is None:
            added.append({key: row[key] for key in ("series_id", "name", "value", "unit")})
        elif (old["value"], old["measured_at"]) == (row["value"], row["measured_at"]):
            behind.append(row)
        elif moved := _move(old, row):
            before, after = moved
            is_better = (after > before) == row["higher_is_better"]
            effect = "changed" if row["higher_is_better"] is None else "better" if is_better else "worse"
            named = {key: row[key] for key in ("series_id", "name", "variant", "metric", "device", "runtime", "unit")}
            moves.append((_step(before, after), named | {"effect": effect, "before": before, "after": after}))
    # That a result was not measured again is news only if it had kept up, and the model's others have gone on.
    was_newest = max(
        (earlier[row["series_id"]]["measured_at"] for row in rows if row["series_id"] in earlier), default=""
    )
    has_gone_on = len(behind) < len(rows)
    stopped = [row["name"] for row in behind if has_gone_on and row["measured_at"][:10] == was_newest[:10]]
    moves.sort(key=lambda move: (-move[0], move[1]["name"]))
    return {"results": [move for _, move in moves], "new_results": added, "not_measured_again": stopped}


def _move(old: Row, new: Row) -> tuple[float, float] | None:
    """Before and after, if the change counts. In a noisy series one night proves nothing, so the detector decides."""
    key, least = "value", new["least_change"]
    if new["is_judged_by_level"]:
        rose, fell = (new[shifts] > old[shifts] for shifts in ("rises", "falls"))
        if not (rose if new["level"] > old["level"] else fell):
            return None
        # After a shift and its recovery, what remains must stand out from the noise.
        key, least = "level", least if rose and fell else new["min_change"]
    return (old[key], new[key]) if _step(old[key], new[key]) > math.log1p(least or 0) else None


def _step(before: float, after: float) -> float:
    if before > 0 and after > 0:
        return abs(math.log(after) - math.log(before))
    return abs(after - before) / (max(abs(before), abs(after)) or 1)


def _file_changes(before: Sequence[Row], after: Sequence[Row]) -> Iterator[str]:
    old, new = ({(row["source"], row["lineage"]): row for row in side} for side in (before, after))
    gone = [row for key, row in old.items() if key not in new]
    for key, row in new.items():
        if key in old:
            yield from _edit(old[key], row)
        elif moved := next((each for each in gone if each["sha256"] == row["sha256"]), None):
            gone.remove(moved)
            yield f"{moved['path']} was moved to {row['path']}"
        else:
            facts = row["precision"], _size(row), row["license"] or "no licence", _loading(row, only_if_bad=True)
            yield f"{row['path']} was added: {', '.join(filter(None, facts))}"
    yield from (f"{row['path']} was removed" for row in gone)


def _edit(old: Row, new: Row) -> Iterator[str]:
    is_edited = any(old[key] != new[key] for key in ("sha256", "bytes", "changed_at", "path"))
    pairs = [(old["precision"], new["precision"]), (_size(old), _size(new))] if is_edited else []
    facts = [f"{before} to {after}" for before, after in pairs if before and after and before != after]
    for key, noun in (("parameters", "parameters"), ("macs", "MACs")):
        if is_edited and old[key] and new[key] and old[key] != new[key]:
            facts.append(f"{old[key]:,} to {new[key]:,} {noun}")
    if old["loads"] != new["loads"]:
        facts.append(f"it {'now ' * bool(new['loads'])}{_loading(new)}")
    if is_edited or facts:
        what = "was edited" if old["path"] == new["path"] else f"was replaced by {new['path']}"
        yield f"{old['path']} {what if is_edited else 'is unchanged'}" + (f": {', '.join(facts)}" if facts else "")


def _package_changes(before: Sequence[Row], after: Sequence[Row]) -> Iterator[str]:
    old, new = ({(row["source"], row["path"]): row for row in side} for side in (before, after))
    for key, row in new.items():
        if key not in old:
            yield f"{row['path']} was added"
        elif old[key]["sha256"] != row["sha256"]:
            was, now = (json.loads(each["settings"] or "{}") for each in (old[key], row))
            differing = [name for name in sorted(was.keys() | now.keys()) if was.get(name) != now.get(name)]
            facts = [
                f"{name} from {clip(str(was.get(name, 'nothing')), 40)} to {clip(str(now.get(name, 'nothing')), 40)}"
                for name in differing[:MOST_SETTINGS]
            ] + [f"and {len(differing) - MOST_SETTINGS:,} more"] * (len(differing) > MOST_SETTINGS)
            yield f"{row['path']} was edited" + (f": {', '.join(facts)}" if facts else "")
    yield from (f"{row['path']} was removed" for key, row in old.items() if key not in new)


def _size(row: Row) -> str | None:
    return None if row["bytes"] is None else quantity(row["bytes"], "bytes")


def _loading(row: Row, *, only_if_bad: bool = False) -> str | None:
    if row["loads"] is False:
        return "does not load"
    return None if only_if_bad else "loads" if row["loads"] else "can no longer be judged"
