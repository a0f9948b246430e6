-- What is the latest latency of every model by runtime and device, and which cells are empty?
-- params: model = "%", metric = "%"
WITH chosen AS (FROM latencies WHERE model ILIKE $model AND metric ILIKE $metric)
SELECT m.model, p.device, p.runtime, precision, variant, metric, latency_s, last_at
FROM (SELECT DISTINCT model FROM chosen) m
CROSS JOIN (SELECT DISTINCT device, runtime FROM latencies WHERE metric ILIKE $metric) p
LEFT JOIN chosen l ON l.model = m.model AND l.device IS NOT DISTINCT FROM p.device AND l.runtime IS NOT DISTINCT FROM p.runtime
ORDER BY ALL;
