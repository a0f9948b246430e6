"""Words each series for the page's script, which draws figures and never words them."""

from functools import cache

from zooaudit.config.patterns import natural_key
from zooaudit.core.vocabulary import meaning, mentions
from zooaudit.core.wording import change, clip, quantity
from zooaudit.report.embedding import Row

NO_MODEL = "(no model)"
LEAST_SPAN = 0.3
"""A trend line is at least this share of its level high, so that noise looks like noise."""


def series(rows: dict[str, list[Row]]) -> list[Row]:
    """In the order of their incidents, the largest change first; the others by name."""
    histories = {row["series_id"]: row for row in rows["histories"]}
    places = {row["incident_id"]: place for place, row in enumerate(rows["incidents"])}
    by_name, axis = cache(natural_key), cache(_axis)

    def incident(row: Row) -> int | None:
        return min(row["incidents"], key=places.__getitem__) if row["incidents"] else None

    def worst_first(row: Row) -> tuple[int, float, str]:
        return places.get(incident(row), len(places)), -(row["ratio"] or 1), by_name(row["model"] or "")

    return [
        {
            "model": row["model"] or NO_MODEL,
            "precision": row["precision"],
            "variant": row["variant"],
            "device": row["device"],
            "runtime": row["runtime"],
            "metric": row["metric"],
            "unit": row["unit"],
            "kind": row["kind"],
            "higher": row["higher_is_better"],
            "axis": axis(row["metric"], row["unit"], row["higher_is_better"]),
            "file": row["model_path"],
            "value": None if row["value"] is None else float(f"{row['value']:.6g}"),
            "text": _quantity(row["value"], row["unit"]),
            "day": row["last_at"],
            "baseline": _quantity(row["baseline"], row["unit"]),
            "incident": incident(row),
            "moved": _since_baseline(row) if row["regressed"] else None,
            "badFrom": row["first_bad_at"],
            "failed": _failure(row) if row["failed_at"] else None,
            "stale": row["stale"],
            "reason": row["reason"],
            **_history(row, histories.get(row["series_id"])),
        }
        for row in sorted(rows["series"], key=worst_first)
    ]


def _quantity(value: float | None, unit: str | None) -> str | None:
    return None if value is None else quantity(value, unit)


def _since_baseline(row: Row) -> str:
    before, now = row["baseline"], row["value"]
    moved = None if before is None else change(before, now, row["unit"])
    return f"{'▲' if now >= before else '▼'} {moved}" if moved else "worse"


def _failure(row: Row) -> str:
    return f"on {row['failed_at']:%Y-%m-%d}" + (f": {clip(row['failure'], 120)}" if row["failure"] else "")


def _axis(metric: str, unit: str | None, higher_is_better: bool | None) -> str | None:
    """The axis that a metric can take in the picture of speed against accuracy."""
    if higher_is_better is None:
        return None
    if unit in ("s", "fps", "qps") or (unit or "").endswith("/s"):
        return "speed"
    is_score = unit in (None, "", "%", "score", "ratio", "dB") and meaning(metric).kind != "noisy"
    return "accuracy" if is_score and not mentions(metric, "passed size params parameters flops macs") else None


def _history(row: Row, history: Row | None) -> Row:
    """`span` is the share of a trend line's height that its values fill, and `base` the height of the baseline."""
    if not history:
        return dict.fromkeys(("days", "heights", "low", "high", "span", "base"))
    low, high = history["low"], history["high"]
    half, least = high / 2 - low / 2, LEAST_SPAN / 2 * abs(low / 2 + high / 2)
    base = None if row["baseline"] is None else (row["baseline"] / 2 - low / 2) / half if half else 0.5
    return {
        "days": history["days_before"].replace(" ", ""),
        "heights": history["heights"].replace(" ", ""),
        "low": quantity(low, row["unit"]),
        "high": quantity(high, row["unit"]),
        "span": 1 if half >= least else round(half / least, 2),
        "base": round(99 * base) if base is not None and 0 <= base <= 1 and (half or row["baseline"] == low) else None,
    }
