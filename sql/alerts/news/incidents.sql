-- Incidents with the news that no message has carried yet: those that stand or are news, or else the one that is $only.
-- Their order here is the order everywhere: by severity, and then by size.
WITH untold_events AS (
    SELECT incident_id, list(event) AS untold,
           -- After a restore the numbers are used again, but not at the same time.
           list(concat_ws(' ', event_id, r.started_at) ORDER BY event_id) AS events
    FROM store.incident_events LEFT JOIN store.runs r USING (run_id) WHERE untold GROUP BY incident_id
), sizes AS (
    SELECT incident_id, max(size) AS times_worse FROM store.findings
    WHERE closed_run IS NULL AND category = 'regression' GROUP BY incident_id
)
SELECT incident_id, title, state, severity, category, owners, opened_at, quiet_until, inventory,
       -- An incident that came and went between two messages is no news.
       CASE WHEN closed_at IS NOT NULL THEN if('resolved' IN untold AND 'opened' NOT IN untold, 'resolved', NULL)
            WHEN 'opened' IN untold THEN 'opened' WHEN 'worsened' IN untold THEN 'worsened'
            WHEN 'reopened' IN untold THEN 'reopened' END AS news,
       coalesce(events, [])
FROM store.incidents LEFT JOIN untold_events USING (incident_id) LEFT JOIN sizes USING (incident_id)
WHERE if($only IS NULL, closed_at IS NULL OR news IS NOT NULL, incident_id = $only)
-- What has no such figure counts by its findings: ten of them rank with twice as slow, a thousand with four times.
-- A result that fell to nothing is no number of times worse, and counts as at least twice.
ORDER BY store.gravity(severity) DESC,
         coalesce(times_worse, if(category = 'regression', 2, 1) + log10(greatest(findings, 1))) DESC,
         findings DESC, incident_id;
