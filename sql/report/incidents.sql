-- Incidents that stand, in the order that the mail has too; then those that ended. News is what the last run said of one.
SELECT i.incident_id, i.state, i.severity, i.category, i.title, i.check_name, i.findings, i.owners, i.since,
       i.opened_at, i.quiet_until, i.closed_at, i.decided_by, i.reason, e.event AS news,
       count(*) OVER () AS total,
       count(*) FILTER (state = 'open') OVER () AS open,
       count(*) FILTER (state = 'open' AND severity = 'error') OVER () AS open_errors,
       count(*) FILTER (state = 'open' AND news IS NOT NULL) OVER () AS open_news,
       count(*) FILTER (state IN ('acknowledged', 'muted')) OVER () AS quiet,
       count(*) FILTER (news = 'resolved') OVER () AS resolved
FROM incidents i
LEFT JOIN incident_events e ON e.incident_id = i.incident_id AND e.run_id = (SELECT max(run_id) FROM runs)
ORDER BY closed_at DESC NULLS FIRST, list_position($worst_first::INTEGER[], i.incident_id), i.incident_id
LIMIT 1000;
