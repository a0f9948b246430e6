-- The incidents that are, or were, about each model's files or results.
WITH members AS (
    SELECT DISTINCT incident_id, source, path, series_id
    FROM history.findings JOIN (SELECT incident_id, closed_at FROM incidents) USING (incident_id)
    WHERE closed_run IS NULL AND NOT accepted OR closed_at IS NOT NULL
), model_files AS (
    SELECT model, source, path FROM inventory UNION SELECT model, source, path FROM package_files
)
SELECT model, incident_id FROM members JOIN model_files USING (source, path)
UNION
SELECT model, incident_id FROM members JOIN scorecard USING (series_id) WHERE model IS NOT NULL
ORDER BY ALL;
