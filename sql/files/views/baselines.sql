-- The version of each lineage that is judged: its newest usable one among the paths that still exist. A lineage that
-- vanished whole keeps its head, since missing data resolves nothing, until its going is accepted.
CREATE VIEW store.heads AS
FROM store.timeline
WHERE is_usable
QUALIFY row_number() OVER (PARTITION BY source, lineage ORDER BY is_present DESC, seq DESC) = 1
    AND (is_present OR (source, lineage) NOT IN (
        SELECT (source, lineage) FROM store.accepted_versions JOIN store.timeline USING (version_id)
        WHERE aspect = 'presence'));

-- What a head may be compared with: the earlier usable versions of its lineage, from the last accepted one on. The
-- oldest of them is the anchor. Each version appears under two aspects, its kind and 'format', accepted separately.
CREATE VIEW store.pasts AS
WITH aspects AS (
    SELECT version_id AS head_id, source, lineage, kind, seq AS head_seq, unnest([kind, 'format']) AS aspect
    FROM store.heads WHERE seq > 1
), accepted AS (
    SELECT source, lineage, aspect, max(seq) AS accepted_seq
    FROM store.accepted_versions JOIN store.timeline USING (version_id) GROUP BY ALL
)
SELECT h.head_id, h.aspect, t.*, t.seq = min(t.seq) OVER (PARTITION BY h.head_id, h.aspect) AS is_anchor
FROM aspects h
JOIN store.timeline t USING (source, lineage, kind)
LEFT JOIN accepted a USING (source, lineage, aspect)
WHERE t.is_usable AND t.seq < h.head_seq AND t.seq >= coalesce(a.accepted_seq, 0);
