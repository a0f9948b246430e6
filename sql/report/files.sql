-- The files, with why each was not read whole. Those that were come last.
WITH causes AS (
    SELECT version_id, first(message ORDER BY severity <> 'error', line) AS cause
    FROM problems WHERE severity <> 'note' GROUP BY version_id
), owned AS (
    SELECT source, path, min(model) AS model, min(role) AS role
    FROM (SELECT source, path, model, role FROM package_files UNION ALL SELECT source, path, model, NULL FROM inventory)
    GROUP BY source, path
)
SELECT path, status, format, size, o.model,
       CASE status WHEN 'ok' THEN NULL WHEN 'companion' THEN 'read with ' || lead_path
                   WHEN 'skipped' THEN coalesce('no artifact, but watched as a package file: ' || replace(role, '_', ' '),
                                                note, 'in no format that zooaudit reads')
                   ELSE cause END AS reason,
       count(*) OVER () AS total
FROM artifacts LEFT JOIN causes USING (version_id) LEFT JOIN owned o USING (source, path)
ORDER BY list_position(['rejected', 'partial', 'skipped', 'ok', 'companion'], status), note IS NULL, o.model IS NULL, path
LIMIT 20000;
