-- The incidents that were opened, accepted or resolved up to $moment.
SELECT event_id, incident_id, event, happened_at::VARCHAR AS happened_at, actor, e.reason, title, severity
FROM store.incident_events e JOIN store.incidents USING (incident_id)
WHERE event IN ('opened', 'accepted', 'resolved') AND happened_at <= $moment::TIMESTAMP
ORDER BY event_id;
