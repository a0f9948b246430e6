-- What stands against a release: errors and broken budgets that nobody has accepted.
SELECT concat_ws(': ', 'incident ' || incident_id, if(series_id IS NULL AND NOT starts_with(message, path), path, NULL), message)
FROM findings WHERE severity = 'error' OR (check_name = 'over_budget' AND severity <> 'note')
ORDER BY severity, incident_id, path, subject;
