-- The incidents that stand, and the last 1,000 that ended. News is what the last run said of one.
SELECT i.incident_id, i.state, i.severity, i.category, i.title, i.check_name, i.findings, i.owners, i.since,
       i.opened_at, i.quiet_until, i.closed_at, i.decided_by, i.reason, e.event AS news, count(*) OVER () AS total
FROM incidents i
LEFT JOIN (
    SELECT incident_id, arg_max(event, event_id) AS event FROM incident_events
    WHERE run_id = (SELECT max(run_id) FROM runs) GROUP BY incident_id
) e USING (incident_id)
QUALIFY closed_at IS NULL OR row_number() OVER (ORDER BY closed_at DESC NULLS LAST, incident_id) <= 1000
ORDER BY closed_at DESC NULLS FIRST, incident_id;
