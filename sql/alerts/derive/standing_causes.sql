-- The causes that a new finding can join: that of each standing incident, and those of its findings about files.
-- Reads: store.incidents, store.findings; the variable as_of.
WITH causes AS (
    SELECT incident_id, cause FROM store.incidents
    UNION
    SELECT incident_id, cause FROM store.findings WHERE closed_run IS NULL AND series_id IS NULL
)
SELECT c.cause, incident_id, since, state = 'muted' AND quiet_until > getvariable('as_of') AS is_muted
FROM store.incidents JOIN causes c USING (incident_id)
WHERE closed_at IS NULL
ORDER BY incident_id, c.cause;
