-- What has crept up over 90 days without tripping an alert? It compares the first five points with the last five.
-- params: days = 90, threshold = 0.02
SELECT name, list_median(arg_min(value, measured_at, 5)) AS before, list_median(arg_max(value, measured_at, 5)) AS now,
       s.unit, times_worse(before, now, s.higher_is_better) AS worse, noise
FROM points JOIN series s USING (series_id)
WHERE measured_at >= last_at - to_days($days::INTEGER) AND series_id NOT IN (
    SELECT series_id FROM regressions r WHERE r.series_id = s.series_id AND r.detected_at >= s.last_at - to_days($days::INTEGER))
GROUP BY series_id, name, s.unit, s.higher_is_better, noise
HAVING count(*) >= 10 AND worse > 1 + greatest($threshold, 3 * noise) ORDER BY worse DESC, name;
