-- The worst findings of the incidents that are told in full.
SELECT incident_id, severity, path, line, message, details, series_id
FROM findings
WHERE list_contains($incidents::INTEGER[], incident_id)
QUALIFY row_number() OVER (
    PARTITION BY incident_id ORDER BY severity <> 'error', size DESC NULLS LAST, path, subject) <= 12
ORDER BY incident_id, severity <> 'error', size DESC NULLS LAST, path, subject;
