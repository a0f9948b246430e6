-- Which slowdowns were accepted, by whom and why?
SELECT incident_id, title, closed_at AS accepted_at, decided_by, reason
FROM incidents WHERE state = 'accepted' AND category = 'regression' ORDER BY accepted_at DESC, incident_id;
