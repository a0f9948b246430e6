-- Where is int8 slower than float?
-- params: device = "%"
SELECT model, device, runtime, metric, min(level_s) FILTER (precision = 'int8') AS int8_s,
       min(level_s) FILTER (coalesce(precision, '') NOT LIKE 'int%') AS float_s, int8_s / float_s AS ratio
FROM latencies WHERE coalesce(device, '') ILIKE $device
GROUP BY model, device, runtime, metric HAVING int8_s > float_s ORDER BY ratio DESC, model;
