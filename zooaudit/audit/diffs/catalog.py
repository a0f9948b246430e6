"""Two catalogs, or built-in runtimes, operator by operator."""

from typing import Any

from zooaudit import sql
from zooaudit.audit.scratch import Scratch, Side
from zooaudit.catalogs.drift import LINEAGES, pair_catalogs
from zooaudit.core.errors import UsageError
from zooaudit.core.wording import counted

EFFECTS = ("breaking", "silent", "harmless")
FRAMEWORKS = "SELECT framework FROM store.version_parts JOIN store.catalog_rows USING (part_id) ORDER BY seq"
CHANGES = """
SELECT effect, change, op_type, attribute, key, before, after, message FROM catalog_changes
ORDER BY list_position($effects, effect), op_type, try_cast(key AS INTEGER) NULLS FIRST, key NULLS FIRST, change
"""


def compare(scratch: Scratch, old: Side, new: Side) -> dict[str, Any]:
    before, after = (row["framework"] for row in scratch.rows(FRAMEWORKS))
    if before and after and before != after:
        raise UsageError(f"{old.path} is for {before} and {new.path} for {after}; give two catalogs of one framework.")
    scratch.need(LINEAGES, CHANGES, sql.folder("derive")["catalog_differences"])
    pair_catalogs(scratch.con)
    changes = scratch.rows(CHANGES, {"effects": list(EFFECTS)})
    counts = {effect: sum(row["effect"] == effect for row in changes) for effect in EFFECTS}
    tally = ", ".join(f"{count:,} {effect}" for effect, count in counts.items())
    return {
        "framework": after,
        "summary": f"{counted(len(changes), 'change')}: {tally}." if changes else "No catalog drift.",
        "counts": counts,
        "lines": [f"{row['effect']:<9}{row['message']}" for row in changes],
        "changes": changes,
    }
