-- The series $ids, each with its 60 newest points, for a chart.
SELECT s.series_id, s.name, s.unit, s.baseline, s.noise, s.first_bad_at,
       list((p.measured_at, p.value, p.runtime_version) ORDER BY p.measured_at)[-60:] AS points
FROM series s JOIN points p USING (series_id)
WHERE s.series_id IN (SELECT unnest($ids::VARCHAR[]))
GROUP BY ALL;
