-- title: A checkpoint's tensors changed
-- category: model_drift
-- severity: warning
-- advice: Accept the change if it was meant, or restore the earlier file; `zooaudit sql tensor_changes` lists all of it.
-- reads: checkpoint, benchmark
-- baseline: checkpoint
-- compares: checkpoints
WITH differences AS MATERIALIZED (
    FROM store.tensor_differences JOIN store.checkpoint_baselines USING (version_id)
), edited AS (
    SELECT version_id, count(*) AS edits, list(text ORDER BY rank, name)[:3] AS texts,
           list(json_object('change', change, 'field', name, 'before', before, 'after', after)
                ORDER BY rank, name)[:100] AS changes
    FROM differences WHERE old_id = baseline_id AND change NOT IN ('values', 'unknown') GROUP BY version_id
), retrained AS (
    SELECT version_id, count(*) AS tensors
    FROM differences WHERE old_id = previous_id AND change = 'values' GROUP BY version_id
), words AS (
    SELECT new_id AS version_id, conversion, sizes, effects
    FROM store.edit_words((SELECT list({old_id: baseline_id, new_id: version_id}) FROM edited JOIN store.checkpoint_baselines USING (version_id)))
)
SELECT version_id, 'tensors' AS subject, baseline_id IS NULL AS is_baseline,
       if(is_baseline, NULL, edits IS NOT NULL OR tensors IS NOT NULL) AS failed,
       CASE WHEN edits IS NULL THEN 'new values in ' || counted(tensors, 'tensor') || ' of the same shape and type'
            WHEN conversion IS NOT NULL THEN concat(conversion, ', ' || sizes, '; ' || effects)
            ELSE concat_ws('; ', array_to_string(texts, '; '), if(edits > 3, counted(edits - 3, 'more change'), NULL), sizes, effects)
       END AS message,
       if(edits IS NULL, 'note', NULL) AS severity, edits AS size, 'checkpoint ' || source || '/' || lineage AS cause,
       '{path} was ' || coalesce(conversion, concat('edited', ': ' || if(edits = 1, texts[1], counted(edits, 'tensor') || ' changed'))) AS title,
       if(edits IS NOT NULL, json_object('changes', changes, 'summarized', conversion IS NOT NULL), NULL) AS details
FROM store.heads
LEFT JOIN store.checkpoint_baselines USING (version_id)
LEFT JOIN edited USING (version_id)
LEFT JOIN retrained USING (version_id)
LEFT JOIN words USING (version_id)
WHERE kind = 'checkpoint';
