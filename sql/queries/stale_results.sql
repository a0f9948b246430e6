-- Which results are stale or fit no one file of their model, and which variants have no result?
-- params: device = "%"
WITH results AS (FROM scorecard WHERE coalesce(device, '') ILIKE $device)
SELECT if(stale, 'stale', 'no file') AS state, model, precision, model_path, device, runtime, metric, measured_at, note
FROM results WHERE stale OR (model_path IS NULL AND model IN (SELECT model FROM inventory))
UNION ALL BY NAME
SELECT 'missing' AS state, model, precision, path AS model_path
FROM inventory i ANTI JOIN results r ON r.model_source = i.source AND r.model_path = i.path WHERE is_newest
ORDER BY state DESC, model, precision, model_path, device, runtime, metric;
