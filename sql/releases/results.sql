-- The newest result of each series up to $moment, with the smallest change from another result that counts.
SELECT series_id, coalesce(c.model, s.model, s.path) AS model, s.name, s.metric, s.unit, s.higher_is_better, s.device,
       s.runtime, s.variant, p.value, p.measured_at::VARCHAR AS measured_at, c.model_source, c.model_path, c.stale,
       $moment::TIMESTAMP < 'infinity' OR (s.source, s.path) IN (SELECT (source, path) FROM store.files) AS is_present,
       greatest(s.min_change, CASE WHEN s.judged_as <> 'noisy' THEN 0 WHEN s.nights >= 5 THEN 5 * s.noise
                                   ELSE $min_jump END) AS least_change
FROM series s
JOIN (SELECT series_id, arg_max(value, measured_at) AS value, max(measured_at) AS measured_at
      FROM store.points WHERE measured_at <= $moment::TIMESTAMP GROUP BY series_id) p USING (series_id)
LEFT JOIN scorecard c USING (series_id)
ORDER BY s.name, series_id;
