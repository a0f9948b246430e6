-- Which model files grew in the last days: in size, parameters or MACs?
-- params: days = 30
WITH earlier AS (
    -- As it stood so many days before the last run, or else when it was first seen.
    SELECT source, lineage, coalesce(arg_max(i, from_run) FILTER (as_of <= (SELECT max(as_of) FROM runs) - to_days($days::INTEGER)),
                                     arg_min(i, from_run)) AS old
    FROM history.inventory i JOIN runs ON run_id = from_run WHERE is_newest AND i.status <> 'rejected' GROUP BY ALL
)
SELECT model, precision, path, from_to(old.bytes, bytes, 'bytes') AS size, bytes - old.bytes AS more_bytes,
       parameters - old.parameters AS more_parameters, macs - old.macs AS more_macs, changed_at
FROM inventory JOIN earlier USING (source, lineage)
WHERE is_newest AND (sha256 <> old.sha256 OR changed_at <> old.changed_at) AND greatest(more_bytes, more_parameters, more_macs) > 0
ORDER BY more_bytes DESC, path;
