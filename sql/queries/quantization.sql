-- What does each quantized variant gain and cost against its model's float variant: in size, speed and accuracy?
-- params: model = "%", device = "%"
WITH figures AS (
    SELECT model, precision, model_path AS path, device, runtime, store.without_precision(variant) AS labels, metric, value,
           unit, higher_is_better, stale
    FROM scorecard WHERE coalesce(device, '') ILIKE $device
    UNION ALL BY NAME
    SELECT model, precision, path, framework, 'file_size' AS metric, bytes AS value, 'bytes' AS unit,
           false AS higher_is_better, false AS stale
    FROM inventory WHERE is_newest AND status <> 'rejected'
)
SELECT q.model, q.precision, q.path, q.metric, q.device, q.runtime, q.labels, f.precision AS against,
       from_to(f.value, q.value, q.unit) AS change, times_worse(q.value, f.value, q.higher_is_better) AS times_better,
       q.stale OR f.stale AS stale
FROM figures q
JOIN figures f ON f.model = q.model AND f.metric = q.metric AND f.precision IN ('fp32', 'bf16', 'fp16')
              AND (f.device, f.runtime, f.labels, f.unit, f.framework IS NULL)
                  IS NOT DISTINCT FROM (q.device, q.runtime, q.labels, q.unit, q.framework IS NULL)
WHERE q.model ILIKE $model AND q.precision NOT IN ('fp32', 'fp64') AND (f.precision = 'fp32' OR q.precision NOT IN ('bf16', 'fp16'))
-- Of several float files, that of the same format and the most similar name is the original.
QUALIFY row_number() OVER (
    PARTITION BY q.model, q.precision, q.path, q.metric, q.device, q.runtime, q.labels, q.unit, q.framework
    ORDER BY f.framework IS DISTINCT FROM q.framework, f.precision <> 'fp32', levenshtein(f.path, q.path), f.path) = 1
ORDER BY ALL;
