-- Files by status.
SELECT status, count(*) AS files FROM artifacts GROUP BY status ORDER BY files DESC, status;
