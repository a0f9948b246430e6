"""The table of results before and after, for the gate and for `changes`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from zooaudit.alerts.document import Table
from zooaudit.core.wording import change, quantity

NAMES = ("model", "variant", "metric", "device", "runtime")
FIGURES = ("before", "after", "change")
_NEEDLESS_KEY = re.compile(r"(^|,)(?:precision|component)=")


def result_table(moves: Sequence[Mapping[str, Any]], more: Mapping[str, Sequence[str]]) -> Table:
    """A move has the keys in `NAMES`, and before, after and unit. `more` has further columns."""
    is_all_latency = all(move["metric"] == "latency" for move in moves)
    rows = [
        (
            move["model"] or "",
            _NEEDLESS_KEY.sub(r"\1", move["variant"] or "").replace(",", ", "),
            "" if is_all_latency else move["metric"],
            move["device"] or "",
            move["runtime"] or "",
            *(quantity(move[side], move["unit"]) for side in ("before", "after")),
            change(move["before"], move["after"], move["unit"]) or "",
            *(column[number] for column in more.values()),
        )
        for number, move in enumerate(moves)
    ]
    return Table((*NAMES, *FIGURES, *more), rows, (*FIGURES, *more))
