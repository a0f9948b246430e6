"""Chooses the baseline of each lineage of catalogs and compares the head with it, by `sql/catalogs/derive/`.

The baseline starts at the anchor and moves on to each later version that changed nothing but harmless things. So what
was added and then removed again is a removal, a bad version never becomes the baseline, and a revert is no change.
"""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from zooaudit import sql
from zooaudit.store.database import insert

LINEAGES = """
WITH versions AS (
    SELECT head_id, version_id FROM store.pasts WHERE aspect = 'catalog'
    UNION SELECT head_id, head_id FROM store.pasts WHERE aspect = 'catalog'
)
SELECT list((version_id, part_id, format, status) ORDER BY seq)
FROM versions JOIN store.version_parts USING (version_id) GROUP BY head_id
"""


class Version(NamedTuple):
    version_id: int
    part_id: int
    format: str
    status: str


class Pair(NamedTuple):
    version_id: int
    baseline_id: int
    old_part: int
    new_part: int


def pair_catalogs(con: DuckDBPyConnection, *, anew: bool = False) -> None:
    """Comparisons are kept, so a night pays only for new contents; `anew` forgets them."""
    if anew:
        con.execute("DELETE FROM store.catalog_comparisons; DELETE FROM store.catalog_differences")
    known = con.execute(
        """SELECT (old_part, new_part), coalesce(bool_or(effect <> 'harmless'), false)
        FROM store.catalog_comparisons LEFT JOIN store.catalog_differences USING (old_part, new_part) GROUP BY 1"""
    )
    harmful: dict[tuple[int, int], bool] = dict(known.fetchall())

    def has_drifted(old: Version, new: Version) -> bool:
        parts = old.part_id, new.part_id
        if parts not in harmful:
            harmful[parts] = old.part_id != new.part_id and _compare(con, old, new)
        return harmful[parts]

    pairs = []
    for (lineage,) in con.execute(LINEAGES).fetchall():
        baseline, *between, head = (Version(*version) for version in lineage)
        for version in between:
            if version.status == "ok" and not has_drifted(baseline, version):
                baseline = version
        has_drifted(baseline, head)
        pairs.append(Pair(head.version_id, baseline.version_id, baseline.part_id, head.part_id))
    con.execute("DELETE FROM store.catalog_pairs")
    insert(con, "store.catalog_pairs", pairs)


def _compare(con: DuckDBPyConnection, old: Version, new: Version) -> bool:
    """Stores the differences, and says whether any is harmful."""
    parts = [old.part_id, new.part_id]
    values = {"old": old.part_id, "new": new.part_id, "alike": old.format == new.format}
    con.execute(sql.folder("derive")["catalog_differences"], values)
    con.execute("INSERT INTO store.catalog_comparisons VALUES (?, ?)", parts)
    query = "FROM store.catalog_differences WHERE old_part = ? AND new_part = ? AND effect <> 'harmless' LIMIT 1"
    return bool(con.execute(query, parts).fetchall())
