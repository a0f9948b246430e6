-- Which operator types cost the most across the zoo on a device? Each lineage counts once, by its newest profile.
-- params: device = "%"
SELECT device, coalesce(op_type, name) AS op_type, sum(iteration_s) AS iteration_s,
       sum(iteration_s) / sum(sum(iteration_s)) OVER (PARTITION BY device) AS share, count(DISTINCT version_id) AS profiles
FROM profiles
WHERE coalesce(device, '') ILIKE $device AND NOT communication AND iteration_s IS NOT NULL AND version_id IN (
    SELECT arg_max(version_id, seq) FROM history.artifacts WHERE is_current AND status = 'ok' GROUP BY source, lineage)
GROUP BY device, coalesce(op_type, name) ORDER BY device, iteration_s DESC;
