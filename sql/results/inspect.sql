-- What `zooaudit inspect` says of benchmark results. Each metric has the sum of its values, in its unit.
WITH results AS (FROM store.measurement_rows)
SELECT count(value) AS results, count(*) - count(value) AS failed_results,
       count(DISTINCT (model, device, runtime, variant, metric)) FILTER (value IS NOT NULL) AS series,
       list(DISTINCT model ORDER BY model) FILTER (model IS NOT NULL) AS models,
       list(DISTINCT device ORDER BY device) FILTER (device IS NOT NULL) AS devices,
       (SELECT map_from_entries(list((metric, total) ORDER BY metric))
        FROM (SELECT concat(metric, ' (' || unit || ')') AS metric, fsum(value) AS total
              FROM results WHERE value IS NOT NULL GROUP BY ALL)) AS sums,
       min(measured_at) AS first_at, max(measured_at) AS last_at
FROM results;
