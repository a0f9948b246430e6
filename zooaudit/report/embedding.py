"""Writes tables into the page as compact JSON. `templates/data.js` makes rows of them again."""

import json
from datetime import datetime
from typing import Any

from markupsafe import Markup

from zooaudit.core.wording import clip, safe

Row = dict[str, Any]
LONGEST_TEXT = 500


def as_json(tables: dict[str, list[Row]]) -> Markup:
    packed = {
        name: {key: _column([row[key] for row in rows]) for key in (rows[0] if rows else ())}
        for name, rows in tables.items()
    }
    text = json.dumps(packed, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))  # so that no name can end the script element


def shown(value: Any) -> Any:
    if isinstance(value, str):
        return safe(clip(value, LONGEST_TEXT))
    if isinstance(value, tuple):
        return [shown(each) for each in value]
    return value.date().isoformat() if isinstance(value, datetime) else value


def _column(values: list[Any]) -> dict[str, list[Any]]:
    """Each value once, and for each row its number in that list. Most columns repeat a few names."""
    numbers: dict[Any, int] = {}
    rows = [numbers.setdefault(value, len(numbers)) for value in values]
    return {"values": [shown(value) for value in numbers], "rows": rows}
