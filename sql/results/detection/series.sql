-- What the detector must know of each due series: its metric, its settings and its peers.
-- Reads: `due_series`; the store's series and places.
SELECT coalesce(metric, '') AS metric, coalesce(unit, '') AS unit, coalesce(checks, '') AS checks,
       CASE higher_is_better WHEN true THEN -1 WHEN false THEN 1 ELSE 0 END AS sign,
       coalesce(kind = 'profile', false) AS is_profile,
       p.version IS NOT NULL AS has_version,
       dense_rank() OVER (ORDER BY metric, s.model) AS model,
       dense_rank() OVER (ORDER BY metric, s.model, s.runtime) AS model_and_runtime,
       dense_rank() OVER (ORDER BY metric, coalesce(s.device, source), s.runtime) AS device_and_runtime,
       dense_rank() OVER (ORDER BY metric, coalesce(s.device, source)) AS device
FROM due_series
LEFT JOIN store.series s USING (series_id)
LEFT JOIN store.places p USING (source, path)
ORDER BY series;
