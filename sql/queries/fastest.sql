-- Which runtime and precision is fastest for each model on a device?
-- params: device = "%"
SELECT model, device, metric, runtime, precision, variant, level_s
FROM latencies WHERE coalesce(device, '') ILIKE $device
QUALIFY rank() OVER (PARTITION BY model, device, metric ORDER BY level_s) = 1
ORDER BY ALL;
