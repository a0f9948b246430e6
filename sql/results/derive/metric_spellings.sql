-- Finds the benchmarks whose metric is written in several letter cases. The first spelling stays: it is in the series' id.
-- reads: new_rows and new_versions, which results.sql gives; store.folded and series
-- writes: store.metric_spellings
CREATE OR REPLACE TEMP TABLE starts_anew AS
SELECT NOT EXISTS (FROM store.folded ANTI JOIN new_versions USING (version_id)) AS is_true;

DELETE FROM store.metric_spellings WHERE (FROM starts_anew);
INSERT INTO store.metric_spellings BY NAME
WITH spellings AS (
    SELECT model, device, runtime, metric, min(measured_at) AS first_at FROM new_rows GROUP BY ALL
    UNION ALL
    SELECT model, device, runtime, metric, '-infinity' FROM store.series WHERE NOT (FROM starts_anew)
), named AS (
    SELECT store.benchmark_of(s) AS benchmark, metric, first_at FROM spellings s
)
SELECT benchmark, first(metric ORDER BY first_at, metric) AS metric
FROM named ANTI JOIN store.metric_spellings USING (benchmark)
GROUP BY benchmark HAVING min(metric) <> max(metric);

DROP TABLE starts_anew;
