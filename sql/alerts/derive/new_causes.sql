-- The causes and nights of the warnings and errors that have no incident yet. The night that most findings share comes
-- first, so that the nights either side of it join that one.
-- `crowd` is the same for five or more causes that are each the same fault in one file, such as an upload that was cut.
-- Reads: store.findings, store.finding_owners; the variable quietly_growing.
WITH new_findings AS (
    SELECT f.*, o.owners,
           -- Damage is alike when its message begins alike, figures and quoted values aside.
           if(category = 'validation', regexp_replace(message, '''[^'']*''|"[^"]*"|`[^`]*`|[0-9]+', '', 'g')[:40],
              replace(message, path, '')) AS fault
    FROM store.findings f JOIN store.finding_owners o USING (check_name, key)
    WHERE f.closed_run IS NULL AND f.incident_id IS NULL
), causes AS (
    SELECT cause, date_trunc('day', since)::TIMESTAMP AS onset,
           bool_and(list_contains(getvariable('quietly_growing'), check_name)) AS grows_quietly,
           max(store.gravity(severity)) AS gravity, bool_or(category = 'regression') AS is_regression,
           count(*) AS findings,
           if(count(DISTINCT path) = 1 AND count(series_id) = 0 AND NOT is_regression,
              first(concat_ws(' ', check_name, source, severity, owners::VARCHAR, fault)
                    ORDER BY store.gravity(severity) DESC, check_name, fault), NULL) AS likeness
    FROM new_findings GROUP BY cause, onset
)
SELECT cause, onset, grows_quietly, if(count(likeness) OVER (PARTITION BY likeness) >= 5, likeness, NULL) AS crowd
FROM causes
ORDER BY gravity DESC, is_regression DESC, findings DESC, cause, onset;
