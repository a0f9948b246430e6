-- Which variants are on the frontier of speed and accuracy, so that no other is both as fast and better?
-- params: device = "%", metric = "%"
SELECT device, labels, metric, latency_metric, latency_s, value, unit, model, precision, runtime, model_path
FROM (SELECT *, if(higher_is_better, value, -value) AS merit FROM tradeoffs)
WHERE coalesce(device, '') ILIKE $device AND metric ILIKE $metric
QUALIFY coalesce(merit > max(merit) OVER (
    PARTITION BY device, labels, latency_metric, metric, unit ORDER BY latency_s, merit DESC
    RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE GROUP), true)
ORDER BY ALL;
