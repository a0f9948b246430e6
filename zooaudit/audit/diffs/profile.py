"""Two profiles, operator by operator. The verdict is that of the check `profile_slower`."""

import json
from typing import Any

from zooaudit.audit.scratch import Scratch, Side

ERRATIC = "its iterations vary too much to tell"  # a reason that `profile_slower` gives
TOTALS = """
SELECT o.iteration_s AS old_s, n.iteration_s AS new_s, new_s / old_s AS ratio, o.spread AS old_spread,
       n.spread AS new_spread, from_to(old_s, new_s, 's') AS text,
       store.thousands(ratio) <> 0 AND store.thousands(ratio) = (
           SELECT store.thousands(exp(median(ln(after_s / before_s))))
           FROM store.operator_pairs([{old_id: $old, new_id: $new}])
           WHERE before_s > 0 AND after_s > 0) AS unit_jump
FROM store.timed_profiles o, store.timed_profiles n WHERE o.version_id = $old AND n.version_id = $new
"""
CHANGES = """
SELECT * EXCLUDE (rank),
       concat(rpad(change, 12, ' '), op_type || ' ', name[:70], ': ', duration(before_s),
              if(before_s + after_s IS NULL, '', ' -> '), duration(after_s), ', was part of ' || fused_type,
              ', ' || nullif(old_placement, new_placement) || ' -> ' || new_placement, ', line ' || line) AS text
FROM profile_diff($old, $new) WHERE change <> 'same' ORDER BY rank
"""


def compare(scratch: Scratch, old: Side, new: Side) -> dict[str, Any]:
    sides = {"old": old.version_id, "new": new.version_id}
    totals = scratch.rows(TOTALS, sides)
    if not totals:
        cut = [side.path for side in (old, new) if side.status == "partial"]
        reason = f"{cut[0]} is incomplete, so its total means nothing" if cut else "one of the two holds no times"
        return {"regression": False, "compared": False, "summary": f"Not compared: {reason}."} | _no_changes()
    (total,) = totals
    figures = total.pop("text")
    if total["unit_jump"]:
        summary = f"Not compared: the unit has probably changed, as an iteration went {figures}."
        return {"regression": False, "compared": False, "summary": summary, **total} | _no_changes()
    (verdict,) = scratch.check("profile_slower")
    if verdict["failed"] is None and verdict["message"] != ERRATIC:
        summary = f"Not compared: {verdict['message']}."
        return {"regression": False, "compared": False, "summary": summary} | _no_changes()
    changes = scratch.rows(CHANGES, sides)
    margin = verdict["margin"]
    if verdict["failed"] is None:
        summary = f"Cannot tell: an iteration went {figures}, but the iterations vary by up to {margin:.0%}."
    elif verdict["failed"]:
        summary = f"Slower: {verdict['message']}."
    elif 1 / total["ratio"] > 1 + margin:
        summary = f"Faster: an iteration went {figures}."
    else:
        summary = f"No slowdown: an iteration went {figures}, within the margin of {margin:.0%}."
    return {
        "regression": bool(verdict["failed"]),
        "compared": verdict["failed"] is not None,
        "summary": summary,
        **total,
        "margin": margin,
        "culprits": json.loads(verdict["details"])["culprits"] if verdict["failed"] else [],
        "lines": [row.pop("text") for row in changes],
        "changes": changes,
    }


def _no_changes() -> dict[str, Any]:
    return {"culprits": [], "lines": [], "changes": []}
