"""Two tuning logs, workload by workload."""

from typing import Any

from zooaudit.audit.scratch import Scratch, Side

CHANGES = """
SELECT CASE WHEN baseline_s IS NULL THEN 'new' WHEN cost_s IS NULL THEN 'gone'
            WHEN ratio > 1 + $threshold THEN 'slower' WHEN 1 / ratio > 1 + $threshold THEN 'faster' END AS change,
       subject, hardware, workload_id, baseline_s AS old_s, cost_s AS new_s, ratio, line,
       concat(rpad(change, 7, ' '), subject, ': ',
              coalesce(from_to(old_s, new_s, 's'), duration(old_s), duration(new_s)), ', line ' || line) AS text
FROM tuning_changes
ORDER BY list_position(['slower', 'gone', 'faster', 'new'], change), abs(ln(ratio)) DESC, subject
"""


def compare(scratch: Scratch, old: Side, new: Side) -> dict[str, Any]:
    threshold = scratch.params("tuning_slower")["threshold"]
    rows = scratch.rows(CHANGES, {"threshold": threshold})
    changes = [row for row in rows if row["change"]]
    counts = {kind: sum(row["change"] == kind for row in rows) for kind in ("slower", "faster", "gone", "new")}
    common = sum(row["ratio"] is not None for row in rows)
    tally = ", ".join(f"{n:,} {kind}" for kind, n in counts.items())
    jumps = [row["message"] for row in scratch.check("tuning_unit_jump") if row["failed"]]
    return {
        "regression": counts["slower"] > 0 and not jumps,
        "summary": "; ".join([f"{common:,} workloads in common: {tally}", *jumps]) + ".",
        "counts": {"common": common, **counts},
        "lines": [row.pop("text") for row in changes],
        "changes": changes,
    }
