-- Which incidents are open, whose are they, and how many days old were they at the last run?
SELECT incident_id, state, severity, title, owners,
       date_diff('day', opened_at, (SELECT max(as_of) FROM runs)) AS days_old
FROM incidents WHERE closed_at IS NULL ORDER BY opened_at, incident_id;
