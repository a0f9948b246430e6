-- What changed in formats, catalogs and models. Files that changed in the same way are one row.
SELECT category, severity, incident_id, message, details -> 'changes' AS changes, min(path) AS path,
       count(DISTINCT path) AS files, count(*) OVER () AS total
FROM findings
WHERE category IN ('format_drift', 'catalog_drift', 'model_drift') AND check_name <> 'unknown_field'
GROUP BY category, severity, incident_id, message, changes
ORDER BY incident_id NULLS LAST, changes IS NULL, category, path, message LIMIT 100;
