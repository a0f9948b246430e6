-- What the last run did not compare with its own past, and why. The rarest reasons come first.
SELECT compares, subject, u.path, reason, c.model, c.measured_at, count(*) OVER () AS total
FROM uncompared u LEFT JOIN scorecard c USING (series_id)
ORDER BY count(*) OVER (PARTITION BY reason), reason, compares, subject, u.path LIMIT 25000;
