-- How each series stood at $moment: its newest result, and its level and shifts as the detector knew them then.
-- least_change is the smallest change from one result to another that counts.
WITH nights AS (
    -- Counted as in detection/nights.sql, since the detector's events refer to nights by number.
    SELECT series_id, median(value) AS value,
           row_number() OVER (PARTITION BY series_id ORDER BY measured_at::DATE) AS night,
           count(*) OVER (PARTITION BY series_id) AS nights
    FROM store.points
    WHERE measured_at <= $moment::TIMESTAMP
      AND NOT EXISTS (FROM store.unit_doubts doubt
                      WHERE doubt.series_id = points.series_id AND measured_at >= from_at AND measured_at < until_at)
    GROUP BY series_id, measured_at::DATE
), starts AS (
    SELECT series_id, arg_max(level_from, event) FILTER (event_at <= $moment::TIMESTAMP) AS level_from
    FROM store.series_events GROUP BY series_id
), levels AS (
    SELECT series_id, median(value) AS level, max(nights) AS nights
    FROM nights LEFT JOIN starts USING (series_id)
    WHERE night >= coalesce(level_from, 1) AND night > nights - $level_nights
    GROUP BY series_id
), shift_counts AS (
    SELECT series_id, count(*) FILTER (after > before AND detected_at <= $moment::TIMESTAMP) AS rises,
           count(*) FILTER (after < before AND detected_at <= $moment::TIMESTAMP) AS falls
    FROM store.shifts GROUP BY series_id
)
SELECT series_id, coalesce(c.model, s.model, s.path) AS model, s.name, s.metric, s.unit, s.higher_is_better, s.device,
       s.runtime, s.variant, p.value, p.measured_at::VARCHAR AS measured_at, c.model_source, c.model_path, c.stale,
       $moment::TIMESTAMP < 'infinity' OR (s.source, s.path) IN (SELECT (source, path) FROM store.files) AS is_present,
       greatest(s.min_change, CASE WHEN s.judged_as <> 'noisy' THEN 0 WHEN s.nights >= 5 THEN 5 * s.noise
                                   ELSE $min_jump END) AS least_change,
       coalesce(s.judged_as = 'noisy' AND s.compared AND l.nights > $min_nights, false) AS is_judged_by_level,
       coalesce(l.level, p.value) AS level, s.min_change, coalesce(rises, 0) AS rises, coalesce(falls, 0) AS falls
FROM series s
JOIN (SELECT series_id, arg_max(value, measured_at) AS value, max(measured_at) AS measured_at
      FROM store.points WHERE measured_at <= $moment::TIMESTAMP GROUP BY series_id) p USING (series_id)
LEFT JOIN scorecard c USING (series_id)
LEFT JOIN levels l USING (series_id)
LEFT JOIN shift_counts USING (series_id)
ORDER BY s.name, series_id;
