-- The head of each lineage: its newest usable version, from a path that still exists if there is one.
-- A lineage whose files are all gone keeps its head until a user accepts that, since missing data resolves no finding.
CREATE VIEW store.heads AS
FROM store.timeline
WHERE is_usable
QUALIFY row_number() OVER (PARTITION BY source, lineage ORDER BY is_present DESC, seq DESC) = 1
    AND (is_present OR (source, lineage) NOT IN (
        SELECT (source, lineage) FROM store.accepted_versions JOIN store.timeline USING (version_id)
        WHERE aspect = 'presence'));

-- The earlier usable versions that a head may be compared with, from the last accepted one on. is_anchor marks the oldest.
-- Each appears twice: under its kind, and under 'format'. A user accepts these two aspects separately.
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

-- One row per lineage: the version that drift checks judge, and the version that they compare it with.
-- version_id: The newest usable version of the lineage.
-- baseline_id: The first version, or the last accepted one; for graphs and catalogs, a later one that changed nothing
--   that matters. NULL if there is none to compare with. Join it to the version_id of any history view.
CREATE VIEW baselines AS
WITH chosen AS (
    SELECT version_id, baseline_id FROM store.catalog_pairs
    UNION ALL
    SELECT version_id, baseline_id FROM store.graph_baselines
    UNION ALL
    SELECT head_id, version_id FROM store.pasts WHERE is_anchor AND aspect NOT IN ('format', 'catalog', 'graph')
)
SELECT source, path, lineage, kind, version_id, baseline_id FROM store.heads LEFT JOIN chosen USING (version_id);
