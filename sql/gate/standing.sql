-- The warnings and errors of the base, each with whether it still stands.
-- reads: base_findings, store.findings
SELECT concat_ws(': ', if(series_id IS NULL, path, NULL), message) AS message,
       (check_name, key) IN (SELECT (check_name, key) FROM store.findings WHERE closed_run IS NULL) AS stands
FROM base_findings WHERE severity <> 'note' AND NOT accepted AND check_name <> 'check_broken' ORDER BY ALL;
