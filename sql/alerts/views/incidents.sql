-- One row per incident, which is the findings with one cause; past ones included.
-- decided_by: Who last acknowledged, muted or accepted it.
CREATE VIEW incidents AS
SELECT i.*, e.actor AS decided_by, e.reason
FROM store.incidents i
LEFT JOIN (
    FROM store.incident_events WHERE run_id IS NULL
    QUALIFY row_number() OVER (PARTITION BY incident_id ORDER BY event_id DESC) = 1
) e USING (incident_id);

-- One row per thing that happened to an incident.
CREATE VIEW incident_events AS FROM store.incident_events;
