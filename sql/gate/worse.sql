-- The findings that the run $run_id opened or made worse, the worst first.
-- reads: base_findings; the store's findings, incidents and check_results
SELECT f.check_name, f.severity, coalesce(f.incident_id, 0) AS incident_id, f.subject, f.message, f.path, f.line,
       f.series_id, f.details, f.category, b.key IS NULL AS is_new, c.title AS check_title, c.advice,
       i.title AS incident_title, i.findings AS incident_findings
FROM store.findings f
LEFT JOIN base_findings b USING (check_name, key)
LEFT JOIN store.incidents i USING (incident_id)
JOIN store.check_results c ON c.check_name = f.check_name
WHERE f.closed_run IS NULL AND NOT f.accepted AND f.check_name <> 'check_broken'
  AND (f.first_run = $run_id OR store.is_worse(f.size, f.severity, b.size, b.severity)
       OR store.has_new_fault(f.faults, b.faults))
ORDER BY store.gravity(f.severity) DESC, f.category = 'regression', f.size DESC, f.path, f.line, f.key;
