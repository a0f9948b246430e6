-- The inputs and outputs of the newest version of each graph: the first 20 of either.
SELECT i.model, i.path, direction, name, dtype, '[' || array_to_string(shape, ', ') || ']' AS shape,
       count(*) OVER (PARTITION BY version_id, direction) AS ports
FROM model_io JOIN inventory i USING (version_id)
WHERE i.is_newest
QUALIFY position < 20
ORDER BY i.model, i.path, direction, position LIMIT 50000;
