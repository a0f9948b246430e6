-- Incidents with the news that no message has carried yet: those that stand or are news, or else the one that is $only.
WITH untold_events AS (
    SELECT incident_id, list(event) AS untold, list(event_id ORDER BY event_id) AS events
    FROM store.incident_events WHERE untold GROUP BY incident_id
)
SELECT incident_id, title, state, severity, category, owners, opened_at, quiet_until, inventory,
       -- An incident that came and went between two messages is no news.
       CASE WHEN closed_at IS NOT NULL THEN if('resolved' IN untold AND 'opened' NOT IN untold, 'resolved', NULL)
            WHEN 'opened' IN untold THEN 'opened' WHEN 'worsened' IN untold THEN 'worsened'
            WHEN 'reopened' IN untold THEN 'reopened' END AS news,
       coalesce(events, [])
FROM store.incidents LEFT JOIN untold_events USING (incident_id)
WHERE if($only IS NULL, closed_at IS NULL OR news IS NOT NULL, incident_id = $only)
ORDER BY store.gravity(severity) DESC, category <> 'regression', findings DESC, incident_id;
