-- title: Weights became all zeros
-- category: model_drift
-- severity: warning
-- advice: Restore the earlier file, or accept if the tensors were pruned or reset on purpose.
-- reads: weights
-- baseline: zeros
WITH weights AS NOT MATERIALIZED (
    -- Single numbers and lists of integers are counters, shapes and zero points, for which zero is usual.
    SELECT version_id, name, shape, zeros = elements AS is_zero
    FROM history.tensors WHERE elements > 1 AND (len(shape) > 1 OR NOT regexp_matches(dtype, 'int|bool'))
), judged AS (
    SELECT version_id, source, lineage, seq FROM store.heads WHERE version_id IN (SELECT version_id FROM weights)
), accepted AS (
    SELECT source, lineage, max(seq) AS accepted_seq
    FROM store.accepted_versions JOIN store.timeline USING (version_id) WHERE aspect = 'zeros' GROUP BY ALL
), earlier AS (
    SELECT m.version_id, t.version_id AS earlier_id
    FROM judged m JOIN store.timeline t USING (source, lineage) LEFT JOIN accepted USING (source, lineage)
    WHERE t.seq < m.seq AND t.seq >= coalesce(accepted_seq, 0) AND t.is_usable
), same_shapes AS (
    -- Exporters number their tensors anew each time. A matrix with a new name goes by those of its shape.
    SELECT version_id, n.name,
           if(bool_or(o.name = n.name), bool_or(o.name = n.name AND NOT o.is_zero),
              len(n.shape) > 1 AND NOT bool_or(o.is_zero)) AS had_values
    FROM earlier JOIN weights n USING (version_id)
    JOIN (SELECT version_id AS earlier_id, name, shape, is_zero FROM weights) o USING (earlier_id, shape)
    WHERE n.is_zero
    GROUP BY version_id, earlier_id, n.name, n.shape
), wiped AS (
    SELECT version_id, list(DISTINCT name ORDER BY name) AS names FROM same_shapes WHERE had_values GROUP BY version_id
)
SELECT version_id, 'weights' AS subject, has_past IS NULL AS is_baseline,
       if(is_baseline, NULL, names IS NOT NULL) AS failed, len(names) AS size,
       counted(len(names), 'tensor') || ' became all zeros: ' || some_of(names, 6) AS message,
       counted(len(names), 'tensor') || ' of {path} became all zeros' AS title
FROM judged
LEFT JOIN (SELECT DISTINCT version_id, true AS has_past FROM earlier) USING (version_id)
LEFT JOIN wiped USING (version_id);
