-- Why files were rejected or only partly read: the first five problems of each.
SELECT a.path, a.status, p.line, p.code, p.message, p.text, count(*) OVER () AS total
FROM artifacts a JOIN problems p USING (version_id)
WHERE a.status IN ('rejected', 'partial') AND p.severity <> 'note'
QUALIFY row_number() OVER (PARTITION BY version_id ORDER BY p.severity <> 'error', p.line) <= 5
ORDER BY a.status DESC, a.path, p.line LIMIT 300;
