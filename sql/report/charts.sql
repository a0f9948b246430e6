-- The series that are charted, with their points of the 60 days up to each one's newest.
SELECT s.series_id, s.name, s.unit, s.baseline, s.noise, s.first_bad_at,
       list((p.measured_at, p.value, p.runtime_version) ORDER BY p.measured_at)[-120:] AS points
FROM series s JOIN points p USING (series_id)
WHERE s.series_id IN (SELECT unnest($series::VARCHAR[])) AND p.measured_at > s.last_at - INTERVAL 60 DAY
GROUP BY ALL;
