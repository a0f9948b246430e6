-- Which model is best under a latency budget on a device, and which file is that?
-- params: ms = 10, device = "%", metric = "%"
SELECT device, labels, metric, model, precision, model_path, runtime, latency_metric, latency_s, value, unit
FROM tradeoffs WHERE latency_s <= $ms / 1000 AND coalesce(device, '') ILIKE $device AND metric ILIKE $metric
QUALIFY rank() OVER (PARTITION BY device, labels, latency_metric, metric, unit
                     ORDER BY if(higher_is_better, -value, value), latency_s) = 1
ORDER BY ALL;
