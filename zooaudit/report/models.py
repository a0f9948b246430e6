"""Words the models, their files and what was not compared, for the page's script."""

from collections import defaultdict
from collections.abc import Sequence

from zooaudit.alerts.prose import plain
from zooaudit.config.patterns import natural_key
from zooaudit.core.wording import counted, quantity
from zooaudit.report.embedding import Row
from zooaudit.report.results import NO_MODEL


def tables(rows: dict[str, list[Row]], options: Sequence[str]) -> dict[str, list[Row]]:
    return {
        "models": _models(rows),
        "variants": [_variant(row) for row in rows["variants"]],
        "interfaces": rows["interfaces"],
        "packages": [row | {"problem": row["problem"] and plain(row["problem"], options)} for row in rows["packages"]],
        "edits": [row | {"summary": plain(row["summary"])} for row in rows["edits"]],
        "files": [
            row | {"sizeText": _size(row["size"]), "reason": row["reason"] and plain(row["reason"], options)}
            for row in rows["files"]
        ],
        "uncompared": rows["uncompared"],
        "incidents": [
            {"id": row["incident_id"], "title": plain(row["title"])}
            | {key: row[key] for key in ("severity", "state", "opened_at", "closed_at")}
            for row in rows["incidents"]
        ],
    }


def _models(rows: dict[str, list[Row]]) -> list[Row]:
    """Those that have a file or a result, in the order of their worst standing incident and then by name."""
    places = {row["incident_id"]: place for place, row in enumerate(rows["incidents"])}
    standing = sum(not row["closed_at"] for row in rows["incidents"])
    incidents = defaultdict(list)
    for row in rows["model_incidents"]:
        if row["incident_id"] in places:
            incidents[row["model"]].append(row["incident_id"])

    def worst_first(name: str) -> tuple[int, str, str]:
        return min([standing, *(places[number] for number in incidents[name])]), natural_key(name), name

    names = {row["model"] or NO_MODEL for row in (*rows["variants"], *rows["series"])}
    return [
        {"name": name, "incidents": tuple(sorted(incidents[name], key=places.__getitem__))}
        for name in sorted(names, key=worst_first)
    ]


def _variant(row: Row) -> Row:
    return row | {
        "owners": tuple(row["owners"] or ()),
        "refusals": ", ".join((row["refusals"] or [])[:3]),
        "unknown_reason": row["unknown_reason"] and plain(row["unknown_reason"]),
        "bytesText": _size(row["bytes"]),
        **{f"{key}Text": _compact(row[key]) for key in ("ops", "parameters", "macs")},
    }


def _size(size: int | None) -> str | None:
    return None if size is None else counted(1, "byte") if size == 1 else quantity(size, "bytes")


def _compact(count: int | None) -> str | None:
    if count is None:
        return None
    scale, letter = next((pair for pair in ((1e12, "T"), (1e9, "G"), (1e6, "M")) if count >= pair[0] * 0.9995), (0, ""))
    return f"{count / scale:.3g} {letter}" if scale else f"{count:,}"
