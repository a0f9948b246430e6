-- Reads: the Arrow table `placed`, which has an incident and a title for each row of slowdowns.sql.
-- Writes: store.findings.
UPDATE store.findings f
SET incident_id = p.incident_id, title = if(f.check_name = 'series_slower', p.title, f.title),
    -- One that joins an incident is news only if it is worse than all that was told of that incident.
    told_size = if(f.incident_id IS NULL, least(f.told_size, told.size), f.told_size)
FROM placed p
LEFT JOIN (
    SELECT incident_id, max(told_size) AS size FROM store.findings WHERE closed_run IS NULL GROUP BY incident_id
) told USING (incident_id)
WHERE f.rowid = p.finding;
