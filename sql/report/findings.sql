-- The worst findings of the incidents that are told in full.
SELECT incident_id, path, line, message, details, series_id,
       row_number() OVER (
           PARTITION BY incident_id ORDER BY f.check_name <> i.check_name, size DESC NULLS LAST, path, subject) AS rank
FROM findings f JOIN incidents i USING (incident_id)
WHERE list_contains($incidents::INTEGER[], incident_id)
QUALIFY rank <= 12
ORDER BY incident_id, rank;
