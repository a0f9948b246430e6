-- The last ten edits of each variant, each in a sentence.
WITH checkpoints AS (
    SELECT source, lineage, changed_at, arg_min(path, from_run) AS path,
           arg_min(precision, from_run) AS precision, arg_min(quantity(bytes, 'bytes'), from_run) AS size
    FROM history.inventory WHERE framework IN ('safetensors', 'gguf', 'pytorch') AND status <> 'rejected'
    GROUP BY source, lineage, changed_at
), edits AS (
    SELECT source, lineage, path, version_at, commit,
           coalesce(summary, nullif(array_to_string(changes[:3], '; '), ''), 'the same graph in another file') AS summary
    FROM model_edits
    UNION ALL
    SELECT source, lineage, path, changed_at, NULL,
           concat_ws('; ', 'new weights', nullif(lag(precision) OVER own, precision) || ' to ' || precision,
                     nullif(lag(size) OVER own, size) || ' to ' || size)
    FROM checkpoints WINDOW own AS (PARTITION BY source, lineage ORDER BY changed_at)
    QUALIFY row_number() OVER own > 1
)
SELECT model, path, version_at, commit, summary
FROM edits JOIN (SELECT DISTINCT model, source, lineage FROM inventory) USING (source, lineage)
QUALIFY row_number() OVER (PARTITION BY source, lineage ORDER BY version_at DESC) <= 10
ORDER BY version_at DESC, path LIMIT 10000;
