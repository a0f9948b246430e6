-- The latest runs.
SELECT run_id, as_of, status, reasons, command, epoch(finished_at - started_at) AS took_s, files_seen, files_read,
       compared, subjects, errors, warnings, count(*) OVER () AS total
FROM runs
ORDER BY run_id DESC LIMIT 90;
