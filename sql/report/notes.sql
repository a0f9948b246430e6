-- Notes, which are never mailed: the first 50 of each check.
SELECT check_name, path, line, message, count(*) OVER () AS total
FROM findings
WHERE severity = 'note'
QUALIFY row_number() OVER (PARTITION BY check_name ORDER BY path, line, subject) <= 50
ORDER BY check_name, path, line, subject LIMIT 300;
