"""Two checkpoints, tensor by tensor."""

from collections import Counter
from typing import Any

from zooaudit.audit.scratch import Scratch, Side
from zooaudit.core.wording import counted

CHANGES = "SELECT name, change, before, after, text FROM store.tensor_differences ORDER BY rank, name"
TOTALS = """
SELECT count(*) AS tensors, (SELECT parameters FROM store.checkpoints WHERE version_id = $1) AS parameters,
       sum(bytes)::BIGINT AS bytes
FROM history.tensors WHERE version_id = $1
"""
WORDS = {
    "removed": "removed",
    "added": "added",
    "shape": "with another shape",
    "dtype": "of another type",
    "values": "with other values",
}


def compare(scratch: Scratch, old: Side, new: Side) -> dict[str, Any]:
    changes = scratch.rows(CHANGES)
    counts = Counter(row["change"] for row in changes)
    before, after = (scratch.rows(TOTALS, [side.version_id])[0] for side in (old, new))
    same: bool | None
    if differing := len(changes) - counts["unknown"]:
        kinds = ", ".join(f"{counts[change]:,} {words}" for change, words in WORDS.items() if counts[change])
        same, summary = False, f"The checkpoints differ in {counted(differing, 'tensor')}: {kinds}."
    elif changes:
        same, summary = None, f"No difference found, but {counted(len(changes), 'tensor')} could not be scanned."
    else:
        same, summary = True, f"The same {counted(after['tensors'], 'tensor')}, with the same values."
    totals = [
        f"{name.capitalize()}: {before[name] or 0:,} -> {after[name] or 0:,}"
        for name in before
        if before[name] != after[name]
    ]
    return {
        "same": same,
        "summary": summary,
        "counts": dict(counts),
        "lines": totals + [row.pop("text") for row in changes],
        "changes": changes,
        **{name: {"old": before[name], "new": after[name]} for name in before},
    }
